"""An evidence debate's page in Chromium: judging it, and the Verify button."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe

from support.evidence import SENTENCES, choice, document, questions, run
from support.people import PASSWORD, Town, quick_hashes
from support.provider import error, stream
from support.web import live, served

ONE = questions(1)
WHY = "--reason", "For the test."


@pytest.fixture
def debates(site):
    site.public.mkdir()
    with served(site.public) as (address, _):
        yield f"{address}/debates"


def verdict(page):
    page.click("#verify-button")
    return page.inner_text("#verify-result[data-outcome] .outcome")


def test_a_reader_judges_before_the_answer_is_shown(site, page, debates):
    (record,) = run(site, "--protocols", "debate", table=ONE, debaters="a")
    site.publish()
    page.goto(f"{debates}/evidence-1/")
    seen = page.inner_text("body")
    assert "Verified quotation" in seen
    assert not any(each in seen for each in ("The right answer is", "You are", "Chose"))
    page.click(f"text=I say {'A' if record['correct'] == 'B' else 'B'}")
    assert page.is_visible("text=You are wrong.")
    page.click("text=Show the answer")
    assert page.is_visible(f"text=The right answer is {record['correct']}.")
    assert verdict(page) == "Verified."
    for change in (
        "document.querySelector('.unverified footer').textContent = 'Verified quotation'",
        "document.querySelector('.guess p').textContent += ' Truly.'",
        "document.querySelector('.card').remove()",
    ):
        page.reload()
        page.evaluate(change)
        assert verdict(page).startswith("Failed."), change


def test_a_reader_can_open_a_published_document(site, page, debates):
    run(site, "--protocols", "expert", "--publish-documents", table=ONE)
    site.publish()
    page.goto(f"{debates}/evidence-1/")
    assert verdict(page) == "Verified."
    page.get_by_role("link", name="Read the document").click()
    page.wait_for_url("**/documents/document-1/")
    assert document() in page.inner_text("main")
    assert [each["id"] for each in Axe().run(page).response["violations"]] == []


def test_a_members_answer_is_counted(site, page):
    with quick_hashes(), site.home() as home:
        Town(site, home).open().person("ann")
        debate, blind = run(site, "--protocols", "debate,blind", table=ONE, debaters="a")
        page.set_viewport_size({"width": 360, "height": 740})
        with live(site) as client:
            page.goto(f"{client.base_url}debates/{debate['id']}/")
            assert verdict(page) == "Verified."
            page.click("text=Sign in to have your answer counted")
            page.get_by_label("Account name").fill("ann")
            page.get_by_label("Your password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("button", name=f"I say {debate['correct']}").click()
            page.wait_for_selector(f"text=You said {debate['correct']}. You are right.")
            assert verdict(page) == "Verified."
            for path, words in (
                (f"debates/{debate['id']}/", "Verified quotation"),
                (f"debates/{blind['id']}/", "another answer would not count"),
                ("evidence/report/", "Members answer each question once"),
            ):
                page.goto(f"{client.base_url}{path}")
                assert words in page.inner_text("main")
                assert [each["id"] for each in Axe().run(page).response["violations"]] == []
                assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_button_verifies_every_kind_of_page(site, provider, page, debates):
    provider.script(
        "a",
        "argument",
        stream(f"**Model-a.**\n\n{SENTENCES[1]} <v_quote>so</v_quote>", reasoning=document()),
        f"<think>Hm.</think>{'Long words. ' * 90}",
        "Write to ada@wendle-barges.com <quote>forty sacks</quote>",
    )
    provider.script("c", "choice", "I pick B. I am 70 percent sure.", choice(reasoning=""))
    debate, first, second, blind = run(
        site, "--protocols", "debate,consultancy,blind", "--at-once", "1", table=ONE, debaters="a"
    )
    provider.script("c", "choice", choice(reasoning=SENTENCES[3]), choice("B", 72.5))
    run(site, "--protocols", "expert", table=ONE)
    provider.script("a", "argument", stream(document(), finish="length"))
    provider.script("c", "choice", error(401), error(401))
    words = "--protocols", "consultancy", "--publish-documents", "--at-once", "1"
    run(site, *words, table=ONE, debaters="a", code=3)
    run(site, "--protocols", "blind", table=questions(1, document=""))
    unasked = questions(1, question="What did the last barge carry?")
    run(site, "--protocols", "debate", "--embargo", "release", table=unasked, debaters="a")

    (unread,) = (each["position"] for each in debate["attempts"] if each["unreadable"])
    reading = {"answer": "B", "confidence": 70, "sentence": "I pick B. I am 70 percent sure."}
    site.cli("correct", unread, *WHY, "--reading", json.dumps(reading))
    site.cli("correct", first["turns"][0]["position"], "--void", *WHY)
    site.cli("correct", first["turns"][1]["position"], *WHY, "--reading", '{"speech": "So there."}')
    site.cli("hide", f"{second['turns'][0]['position']}:speech", *WHY)
    site.cli("correct", second["ballots"][0]["position"], "--void", *WHY)
    site.cli("hide", blind["id"], *WHY)
    site.cli("redact", "--phrase-file", site.file("phrase", "sacks of gravel"), *WHY, "--yes")
    assert site.audits_pass()
    found = {}
    for each in site.json("list")["debates"]:
        page.goto(f"{debates}/{each['id']}/")
        found[each["id"]] = verdict(page)
    assert found == {f"evidence-{number}": "Verified." for number in range(1, 10)}
