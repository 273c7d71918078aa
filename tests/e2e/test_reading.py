"""A debate's page as a reader uses it: Markdown, links to posts, and a live view."""

import json
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from onrecord.projections.site.markup.prose import prose
from support.answers import ballot, critique, solution
from support.provider import held
from support.speeches import SPEECH, mixed
from support.web import live, served

expect.set_options(timeout=30_000)


def outcome(page):
    page.locator("#verify-button").click()
    return page.locator("#verify-result[data-outcome] .outcome").inner_text()


def test_markdown_is_rendered_verified_and_shared(page, site, provider):
    site.adopt_short_arena_form()
    provider.script("a", "speech", SPEECH)
    provider.script("c", "ballot", ballot(reasoning="# Why\n\n- It was **clearer**."))
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c,d"
    site.cli("arena", "run", "--topic", "tariffs", *sides)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 360, "height": 800})
    with served(site.publish()) as (address, _):
        page.goto(f"{address}/debates/arena-1/")
        turn = page.locator(".turn").first
        expect(turn.get_by_role("cell", name="an estimate")).to_be_visible()
        assert turn.locator(".prose a").count() == 0
        turn.get_by_text("Exact text").click()
        assert turn.locator(".exact pre").inner_text() == SPEECH
        assert Axe().run(page).response["violations"] == []
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        turn.get_by_role("link", name="Link to this post").focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator(".announcer")).to_have_text("Copied")
        page.goto(page.evaluate("navigator.clipboard.readText()"))
        expect(page.locator(":target")).to_contain_text("The burden falls at home")
        page.get_by_role("link", name="Model-c voted for the affirmative, and scored it 28").click()
        expect(page.locator(":target h4")).to_have_text("Why")

        assert outcome(page) == "Verified."
        turn.locator(".exact pre").evaluate("it => it.append('*')")
        assert outcome(page).startswith("Failed.")
        turn.locator(".exact").evaluate("it => it.remove()")
        assert outcome(page).startswith("Failed.")

        refused = page.evaluate(
            """async (pairs) => {
              const load = (name) => import(`/assets/verify/${name}.js`);
              const [compare, visible] = await Promise.all(["compare", "visible"].map(load));
              return pairs.filter(([text, html]) => {
                document.body.innerHTML = `<div class="prose">${html}</div>`;
                return compare.firstDifference(visible.readVisible().text, compare.prose(text));
              });
            }""",
            [[text, str(prose(text, 4).html)] for text in mixed(1500)],
        )
    assert refused == []


@pytest.mark.parametrize(
    ("scores", "lead"),
    [
        ({"rebuttal": 8.5}, "was in rebuttal: 8.5 points to 6, over all ballots."),
        ({"evidence": 7, "rhetoric": 7}, "was 1 point, over all ballots, in each of evidence and"),
    ],
)
def test_a_verdict_singles_out_no_criterion_that_others_equal(page, site, provider, scores, lead):
    site.adopt_short_arena_form()
    given = json.loads(ballot(affirmative=6))
    given["affirmative"] |= scores
    provider.script("c", "ballot", json.dumps(given))
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c"
    site.cli("arena", "run", "--topic", "tariffs", *sides)
    with served(site.publish()) as (address, _):
        page.goto(f"{address}/debates/arena-1/")
        expect(page.locator(".verdict")).to_contain_text(f"Its widest lead {lead}")
        assert outcome(page) == "Verified."


def test_a_live_page_connects_again_after_a_silence_and_catches_up(page, site, provider):
    proposed, judged, unanswered = threading.Event(), threading.Event(), []
    provider.script("a", "propose", held(solution("a"), proposed))
    provider.script("a", "critique", held(critique(), judged))
    site.spawn_debate()
    provider.wait_for("a", "propose")
    ticker = page.locator("#live [role=status]")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    with live(site) as client:
        page.route("**/events?*", lambda route: unanswered.append(route), times=1)
        with page.expect_request("**/events?*"):
            page.goto(f"{client.base_url}debates/solutions-1/")
        proposed.set()
        provider.wait_for("a", "critique")
        page.clock.run_for(44_000)
        assert ticker.text_content() == ""
        assert page.locator("#solution-a").count() == 0
        page.clock.run_for(1_000)
        assert ticker.text_content() == "Reconnecting…"
        page.clock.run_for(2_000)
        expect(page.locator("#solution-a")).to_be_visible()

        # The same once it has heard something, and it then asks only for what came since.
        first = int(page.locator("#live").get_attribute("data-after"))
        with page.expect_request("**/events?*") as again:
            for _ in range(5):
                page.clock.run_for(50_000)
        assert int(again.value.url.rpartition("after=")[2]) > first
        page.clock.resume()
        judged.set()
        expect(page.locator(".badges .pick").first).to_be_visible()
        expect(ticker).to_have_text("The debate is over.")


def test_a_live_page_holds_still_and_outlasts_a_bad_gateway(page, site, provider):
    proposed, judged = threading.Event(), threading.Event()
    provider.choices = {"a": ("d", "c"), "b": ("d", "c"), "c": ("d", "b"), "d": ("a", "c")}
    provider.script("a", "propose", held(solution("a"), proposed))
    provider.script("c", "propose", solution("c", cost="It is **cheap**."))
    provider.script("a", "critique", held(critique("D", "C"), judged))
    site.spawn_debate()
    provider.wait_for("a", "propose")

    def order():
        return "".join(page.locator(".card").evaluate_all("all => all.map(it => it.id.at(-1))"))

    with live(site) as client:
        page.route("**/events?*", lambda route: route.fulfill(status=502), times=1)
        page.goto(f"{client.base_url}debates/solutions-1/")
        expect(page.locator(".card")).to_have_count(3)
        first, summary = order(), page.locator("#solution-c summary")
        summary.click()
        summary.evaluate("it => it.scrollIntoView({block: 'center'})")
        top = summary.bounding_box()["y"]
        proposed.set()
        expect(page.locator("#live")).to_contain_text("Model-")
        judged.set()
        expect(page.locator(".badges .pick")).to_have_count(1)
        assert order() == first + "a"
        assert abs(summary.bounding_box()["y"] - top) < 3
        expect(summary).to_be_focused()
        expect(page.locator("#solution-c .exact pre")).to_be_visible()
        expect(page.locator("#live")).to_contain_text("The debate is over.")
        assert outcome(page) == "Verified."
        assert order()[:2] == "da"


def test_a_debate_whose_process_died_says_so_until_it_is_resumed(page, site, provider):
    never = threading.Event()
    provider.script("a", "propose", held(solution("a"), never))
    runner = site.spawn_debate()
    provider.wait_for("a", "propose")
    with live(site) as client, site.home() as home:
        page.goto(f"{client.base_url}debates/solutions-1/")
        expect(page.locator(".card")).to_have_count(3)
        expect(page.locator(".status")).to_have_text("running")
        runner.kill()
        runner.wait()
        expect(page.locator(".status")).to_have_text("interrupted")
        assert "running" not in page.locator("#debate").inner_text().lower()
        home.signer.sign()
        assert outcome(page) == "Verified."
        never.set()
        site.cli("resume", "solutions-1")
        expect(page.locator(".status")).to_have_count(0)
