"""A budget also holds against fees, and against routes that have no published price."""

import pytest

from onrecord.domain.events.attempts import Asked
from support.answers import usual_answer
from support.provider import stream
from support.site import TITLE

RUN = ("solutions", "run", "--title", TITLE)
UNPRICED = {"route": "compatible"}
UNDERPRICED = {"price_in": 0, "price_out": 0.001}


def bills(provider, cost):
    def respond(seen):
        provider.seen.append(seen)
        return stream(usual_answer(seen.model, seen.prompt, {}), cost=cost)

    provider.respond = respond


def everyone(site, seat, preamble=""):
    return site.configure(preamble=preamble, **dict.fromkeys("abcd", seat))


@pytest.mark.parametrize("seat", [UNPRICED, UNDERPRICED])
def test_a_cost_that_passed_its_reservation_is_reserved_from_then_on(site, provider, seat):
    bills(provider, 1.0)
    everyone(site, seat).cli(*RUN, "--budget", 6.5, code=3)
    assert len(provider.seen) == 6
    site.cli("resume", code=3)
    assert len(provider.seen) == 6
    assert site.audits_pass()


def test_it_holds_for_the_day_in_later_commands_too(site, provider):
    bills(provider, 1.0)
    everyone(site, UNPRICED, "[limits]\ndaily_budget_usd = 5.5").cli(*RUN, code=3)
    site.cli("solutions", "run", "--title", "Another issue", code=3)
    assert len(provider.seen) == 5


def test_a_server_that_bills_nothing_needs_no_budget(site, provider):
    bills(provider, None)
    assert everyone(site, UNPRICED).json(*RUN, "--budget", 0)["status"] == "finished"
    assert site.audits_pass()


def test_a_model_that_is_moved_to_a_free_server_is_no_longer_held_back(site, provider):
    bills(provider, 1.0)
    everyone(site, UNPRICED, "[limits]\ndaily_budget_usd = 4").cli(*RUN, code=3)
    bills(provider, None)
    moved = UNPRICED | {"base_url": f"{provider.url}/"}
    everyone(site, moved, "[limits]\ndaily_budget_usd = 4").cli("resume")


def test_a_fee_is_reserved_logged_and_charged(site, provider):
    bills(provider, None)
    seat = UNPRICED | {"price_in": 0, "price_out": 0, "price_request": 0.5}
    assert everyone(site, seat).json(*RUN, "--dry-run")["largest_call_usd"] == 0.5
    site.cli(*RUN, "--budget", 1.2, code=3)
    asks = [each.event for each in site.entries() if isinstance(each.event, Asked)]
    assert [(each.reserved, each.prices.request) for each in asks] == [(5 * 10**8,) * 2] * 2
    assert len(provider.seen) == 2
    assert site.audits_pass()


def test_a_fee_with_no_other_price_is_refused(site):
    assert "price_in" in everyone(site, UNPRICED | {"price_request": 0.5}).refusal(*RUN)


@pytest.mark.parametrize("model", ["a:online", "a:free:online", "perplexity/sonar"])
def test_a_model_that_always_searches_reserves_the_allowance(site, model):
    site.configure(a={"model": model, "price_in": 0, "price_out": 0})
    assert site.json(*RUN, "--dry-run")["largest_call_usd"] == 0.1
