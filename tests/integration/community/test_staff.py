"""Suspending, hiding and ruling, and who may undo what."""

import re
from urllib.parse import urljoin

import pytest

from onrecord import api
from onrecord.domain.events.amendments import Hidden, Unhidden
from support.forgery import failures
from support.people import PASSWORD, bearer, submit
from support.site import position_of
from support.web import Html, crawl, live

MODERATOR, ADMIN = "Mo (moderator)", "Al (admin)"


@pytest.fixture
def spammer(town):
    """With a debated issue, a waiting one, a solution, a topic, and an agent's comment."""
    home, ana = town.home, town.open("[people]\ndelay_minutes = 0", models="abc").person("ana")
    town.post(ana, "Quagga pills")
    town.work()
    town.post(ana, "Quagga loans")
    town.post(town.person("bob"), "Buses", wants_debate=False)
    api.post_solution(home, ana, "issue-3", "Quagga", "Buy Quagga.")
    api.post_comment(home, api.add_agent(home, ana, "Quagga bot").account, "issue-3", "Quagga!")
    api.suggest_topic(home, ana, "Resolved: Quagga.")
    return ana


@pytest.mark.both_databases
def test_one_act_suspends_an_account_and_hides_all_that_it_posted(town, spammer):
    home, site, bob = town.home, town.site, api.find_account(town.home, "bob")
    api.hide(home, "suggestion-1", "Spam by itself.")
    site.publish()
    site.cli("account", "suspend", "ana", "--reason", "Spam.", "--hide-posts")
    assert not re.search(b"Quagga|Public Ana", site.all_bytes(site.public))
    assert town.waits() == {}
    for who in (spammer, *home.accounts.agents_of(spammer.id)):
        with pytest.raises(api.Refused, match="suspended"):
            api.post_comment(home, who, "issue-3", "More.")
    with pytest.raises(api.Refused, match="suspended"):
        api.vote_for_solution(home, spammer, "issue-1", "a")
    with pytest.raises(api.Refused, match="takes no votes"):
        api.vote_for_solution(home, bob, "issue-3", "post-1")
    with pytest.raises(api.Refused, match="takes no votes"):
        api.vote_for_topic(home, bob, "suggestion-1")
    assert town.discussion("issue-3").posts[0].withheld_because.endswith("Reason: Spam.")

    site.cli("account", "reinstate", "ana", "--reason", "A mistake.")
    api.unhide(home, "author-1", "A mistake.")
    api.post_comment(home, spammer, "issue-3", "More.")
    assert [each.target for each in api.list_hides(home).hides] == ["suggestion-1"]
    assert site.audits_pass()


def test_a_models_hidden_solution_takes_no_votes(town, spammer):
    api.hide(town.home, position_of(town.site.record(), "a", "propose"), "Rude.")
    with pytest.raises(api.Refused, match="takes no votes"):
        api.vote_for_solution(town.home, spammer, "issue-1", "a")
    api.vote_for_solution(town.home, spammer, "issue-1", "b")
    assert town.discussion("issue-1").upvotes == {"b": 1}


@pytest.mark.parametrize("kind", [Unhidden, Hidden])
def test_the_audit_finds_a_moderator_who_ended_an_admins_hide(town, spammer, kind):
    api.hide(town.home, "post-1", "Rude.", by=MODERATOR)
    api.unhide(town.home, "post-1", "Fine.", by=MODERATOR)
    api.hide(town.home, "post-2", "Rude.", by=ADMIN)
    assert town.site.json("verify")["ok"]
    with town.home.signing() as log, log.transaction() as transaction:
        draft = town.home.drafts().new()
        event = kind(reason=draft.add("Mine now."), by=draft.add(MODERATOR))
        position = transaction.append("post-2", event, draft).position
    fault = failures(town.site.json("verify", code=1))["procedure"]
    assert (fault["position"], "an admin made" in fault["problem"]) == (position, True)


def test_a_moderator_lifts_an_admins_hide_by_no_route(town, spammer):
    home, start = town.home, town.home.log.stream("solutions-1")[0].position
    answer = position_of(town.site.record(), "a", "critique")

    def refused(target):
        with pytest.raises(api.Refused, match="only an admin"):
            api.unhide(home, target, "Fine.", by=MODERATOR)

    api.hide(home, f"{answer}:weakest", "Rude.")
    refused(answer)
    api.hide(home, "post-1", "Rude.", by=MODERATOR)
    api.hide(home, "post-1", "Let it stay so.", by=ADMIN)
    refused("post-1")
    api.hide(home, start, "Rude.", by=ADMIN)
    for act in (api.hide, api.unhide):
        act(home, "issue-1", "In and out.", by=MODERATOR)
    assert town.site.record()["title"] is None
    api.hide(home, "author-1", "Spam.", by=ADMIN)
    with pytest.raises(api.Refused, match="hidden already"):
        api.hide(home, "post-2", "Mine to lift.", by=MODERATOR)
    for target in ("author-1", "post-2", "issue-2"):
        refused(target)
    assert not any(each.can_unhide for each in api.list_hides(home, by=MODERATOR).hides)
    assert town.site.json("verify")["ok"]


def test_an_ordered_topic_is_debated_out_of_turn_and_an_unapproved_one_is_not(clock, town):
    home, ana = town.home, town.open().person("ana")
    town.site.adopt_short_arena_form()
    first, second = (api.suggest_topic(home, ana, f"Resolved: {n} rule.") for n in ("cats", "dogs"))
    with pytest.raises(api.Refused, match="not approved"):
        api.order_topic(home, second)
    for topic in (first, second):
        api.rule_on_topic(home, topic, approved=True)
    town.site.cli("topics", "unapprove", first, "--reason", "One-sided.")
    town.site.cli("topics", "order", second)
    town.work()
    clock.tick(40 * 86_400)
    town.work()
    assert [(t.status, t.reason, t.period) for t in api.list_topics(home).topics] == [
        ("suggested", "One-sided.", None),
        ("featured", None, "order"),
    ]
    assert town.site.record("arena-1")["origin"] == "operator"
    assert town.site.audits_pass()
    api.delete_post(home, ana, second)
    assert b"dogs rule" not in town.site.all_bytes() + town.site.all_bytes(town.site.public)
    assert town.site.audits_pass()


def test_a_preview_refuses_all_that_confirming_would(town, spammer):
    headers = bearer(town, town.person("boss", "admin"))
    answer = position_of(town.site.record(), "a", "critique")
    with live(town.site) as client:
        for action, body in (
            ("redact", {"phrase": "Quagga pills", "reason": "It said Quagga pills."}),
            ("redact", {"phrase": "Quagga pills", "reason": " "}),
            (
                "redact",
                {
                    "target": str(town.home.log.stream("author-1")[0].position),
                    "reason": "Public Ana asked.",
                },
            ),
            ("correct", {"position": answer, "reason": "Why.", "reading": "{}"}),
            ("correct", {"position": answer - 1, "reason": "", "void": True}),
            ("note", {"text": " "}),
            ("note", {"text": "Words.", "debate_id": "solutions-9"}),
        ):
            preview, confirmed = (
                client.post(f"api/v1/do/{action}", json=body | {"confirm": c}, headers=headers)
                for c in (False, True)
            )
            assert (preview.status_code, preview.json()) == (400, confirmed.json())
            assert not re.search("`onrecord| --", preview.text)


def test_a_correction_form_says_which_model_each_letter_is(town):
    town.person("boss", "admin")
    record = town.site.debate()
    (own,) = (each for each in record["critiques"] if each["model"] == "c")
    with live(town.site) as client:
        submit(client, "sign-in", name="boss", password=PASSWORD)
        page = client.get("do/correct", params={"position": position_of(record, "c", "critique")})
    for choice in own["choices"]:
        assert f"{choice['letter']} is Model-{choice['model']}" in Html(page.text).text


@pytest.mark.parametrize("login", ["ana", "bob", "mod"])
def test_every_button_that_is_shown_can_work(town, spammer, login):
    home, bob = town.home, api.find_account(town.home, "bob")
    town.person("mod", "moderator")
    api.post_solution(
        home, api.add_agent(home, bob, "Helper").account, "issue-3", "Own", "Agent's."
    )
    api.hide(home, town.post(bob, "Hidden", wants_debate=False), "Rude.")
    api.delete_post(home, bob, town.post(bob, "Erased"))
    api.report_post(home, api.note(home, "A note.").position, "Wrong.")
    api.suspend_account(home, "ana", "Spam.", hide_posts=True)
    own = re.compile(r"/(issues/issue|topics|account|console|debates/[^/]*/$|do/(?!sign|report))")
    with live(town.site) as client:
        submit(client, "sign-in", name=login, password=PASSWORD)
        base = str(client.base_url)
        starts = (
            f"{base}{path}"
            for path in ("account/", "topics/", *(f"issues/issue-{n}/" for n in range(1, 6)))
        )

        def follows(url):
            return own.search(url) and not re.search(
                r"at=|target=\d", url.replace("hide?target=", "")
            )

        pages, _ = crawl(client, *starts, within=base, follows=follows)
        pressed = set()
        for url, page in pages.items():
            for action, inner in re.findall(
                r'class="press" method="post" action="(.*?)"(.*?)</form>', page.text, re.DOTALL
            ):
                fields = {
                    each["name"]: each["value"]
                    for _, each in Html(inner).elements
                    if "name" in each
                }
                what = action.rpartition("/")[2], str(fields | {"form_token": ""})
                if what[0] != "sign-out" and what not in pressed:
                    pressed.add(what)
                    assert client.post(urljoin(url, action), data=fields).status_code == 303, what
    doors = {url.removeprefix(f"{base}do/") for url in pages}
    assert (
        not {"comment?subject=issue-4", "comment?subject=issue-5", "unhide?target=issue-4"} & doors
    )
    assert ("comment?subject=issue-3" in doors, bool(pressed)) == (login != "ana", True)


def test_a_topic_that_was_edited_since_the_console_showed_it_is_not_approved(town):
    home, ana = town.home, town.open().person("ana")
    town.person("bob", "moderator")
    topic = api.suggest_topic(home, ana, "Resolved: cats.")
    with live(town.site) as client:

        def fields_of(response):
            names = ("form_token", "topic", "approved", "revision")
            found = (each for _, each in Html(response.text).elements)
            return {each["name"]: each["value"] for each in found if each.get("name") in names}

        submit(client, "sign-in", name="bob", password=PASSWORD)
        seen = fields_of(client.get("console/"))
        api.edit_topic(home, ana, topic, "Resolved: buy Quagga.")
        refusal = client.post("do/rule-on-topic", data=seen)
        assert (refusal.status_code, "buy Quagga" in refusal.text) == (409, True)
        assert api.list_topics(home).topics[0].status == "suggested"
        client.post("do/rule-on-topic", data=fields_of(refusal))
    assert api.list_topics(home).topics[0].status == "approved"
