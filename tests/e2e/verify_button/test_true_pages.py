"""The Verify button passes every page that follows from the log."""

import json

from support.answers import ballot, critique, note, solution
from support.archive import archived, imported
from support.french import french
from support.provider import error, stream
from support.site import SHORT, position_of
from support.verify_button import PRESS, WHY, not_verified, press, unnoticed_changes
from support.web import live, served


def test_every_debate_is_verified_and_the_key_is_shown(tab, full_site, debates):
    assert not_verified(tab, full_site, debates) == {}
    key, said = full_site.json("key")["key"], press(tab)[2]
    assert f"fingerprint {key.split('+')[1]}: {key}" in said
    assert "no other up to the checkpoint" in said
    assert "script come from this site" in tab.run("() => document.body.innerText")


def test_a_dark_phone_gets_the_same_result(page, debates):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 600})
    for debate in ("solutions-1", "arena-7", "panel-11"):
        page.goto(f"{debates}/{debate}/")
        assert page.evaluate(PRESS)[1] == "Verified."


def test_a_debate_is_verified_under_embargo_and_after_it(in_chromium, site, provider):
    provider.script("a", "critique", error(400))
    site.debate("--embargo", "2099-01-01", "--summary", "Much of it.", code=3)
    site.configure(a={"route": "compatible"}).cli("resume", *WHY)
    site.cli("correct", position_of(site.record(), "b", "critique"), "--void", *WHY)
    site.debate("--embargo", "release", "--models", "b,c,d")
    with served(site.publish()) as (address, _):
        assert not_verified(in_chromium, site, f"{address}/debates") == {}
    site.cli("release", "solutions-1", *WHY)
    with served(site.publish()) as (address, _):
        assert not_verified(in_chromium, site, f"{address}/debates") == {}


def test_imported_debates_are_verified_word_for_word(in_chromium, site):
    unjudged = archived(2, critiques=[], replies=[{"model": "b", "text": "Still, it works."}])
    imported(site, archived(0), archived(1), unjudged)
    site.cli(
        "hide",
        f"{site.record('solutions-2')['critiques'][0]['choices'][0]['position']}:weakest",
        *WHY,
    )
    with served(site.publish()) as (address, _):
        assert not_verified(in_chromium, site, f"{address}/debates") == {}
        assert unnoticed_changes(in_chromium, f"{address}/debates/solutions-1/") == []


def test_experiments_and_a_methods_own_criteria_are_verified(in_chromium, site, provider):
    (folder := site.path.parent / "own").mkdir()
    (folder / "method.toml").write_text(SHORT + '[criteria]\nplain_words = "how plain it was."')
    for judge, score in zip("ccab", (9, 3, 8, 2), strict=True):
        scores = {"affirmative": {"plain_words": score}, "negative": {"plain_words": 5}}
        provider.script(judge, "ballot", json.dumps(scores | {"winner": "affirmative"}))
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c"
    site.cli("arena", "run", "--topic", "tariffs", *sides, "--method", folder)
    for variant in ("clipped", "debaters"):
        site.cli("arena", "rejudge", "arena-1", "--variant", variant)
    site.cli("correct", position_of(site.record("arena-1"), "b", "ballot"), "--void", *WHY)
    with served(site.publish()) as (address, _):
        assert not_verified(in_chromium, site, f"{address}/debates") == {}


def test_a_page_in_an_added_language_is_verified_by_the_logged_wording(in_chromium, site):
    site.cli("method", "adopt", french(site), *WHY)
    site.debate("--language", "fr")
    with served(site.publish()) as (address, _):
        assert not_verified(in_chromium, site, f"{address}/debates") == {}
        page = site.public / "debates/solutions-1/index.html"
        page.write_text(page.read_text().replace("Le choix", "Le rejet"))
        assert press(in_chromium, f"{address}/debates/solutions-1/index.html")[0] == "failed"


def test_a_page_that_runs_from_right_to_left_is_verified(in_chromium, site, tmp_path):
    site.cli("method", "show", "--to", tmp_path / "arabic", "--language", "ar")
    site.cli("method", "adopt", tmp_path / "arabic", *WHY)
    site.debate("--language", "ar", title="الحافلات متأخرة")
    with served(site.publish()) as (address, _):
        assert not_verified(in_chromium, site, f"{address}/debates") == {}


def test_every_debate_of_the_first_release_is_verified(in_chromium, sample):
    assert not_verified(in_chromium, *sample) == {}


def test_peoples_posts_are_said_not_to_be_covered(in_chromium, sample):
    with live(sample[0]) as client:
        assert not_verified(in_chromium, sample[0], f"{client.base_url}debates") == {}
        said = press(in_chromium, f"{client.base_url}debates/solutions-8/")[2]
    assert "Not covered, and now marked with a dashed line: people's posts and votes" in said


def test_every_moment_of_debates_that_go_wrong_is_verified(in_chromium, site, provider):
    site.configure("abcde", '[panel]\neditor = "e"\n[limits]\nmax_wait_s = 0')
    site.adopt_short_arena_form()
    provider.script("a", "propose", solution("a", cost="word " * 400), solution("a"))
    provider.script(
        "b", "propose", solution("b", title="Draft. Final", sources=["http://a.example"])
    )
    provider.script("d", "propose", solution("d", new="Write to d@mail.nowhere."))
    provider.script("b", "critique", critique("A", "B", "Z"))
    provider.script("c", "critique", critique("C", "B") + critique("B", "C"))
    provider.script("c", "reply", "No JSON.")
    record = site.debate("--models", "a,b,c,d")
    for model, step, reading in (
        ("c", "critique", critique("C", "B")),
        ("b", "propose", solution("b", title="Final", sources=["http://a.example"])),
    ):
        site.cli("correct", position_of(record, model, step), "--reading", reading, *WHY)
    site.cli("correct", position_of(record, "a", "propose"), "--void", *WHY)

    for model in "ab":
        provider.script(model, "propose", *[stream("")] * 4)
    site.debate("--models", "a,b", title="Buses come late", code=3)
    site.cli("resume", "solutions-2")

    provider.script("c", "ballot", ballot("negative") + ballot("affirmative", 12.5))
    provider.script("d", "ballot", error(402))
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c,d,e"
    site.cli("arena", "run", "--topic", "tariffs", *sides, code=3)
    site.cli("resume", "arena-3", "--without", "d")
    record = site.record("arena-3")
    meant = "--reading", ballot("affirmative", 12.5)
    site.cli("correct", position_of(record, "c", "ballot"), *meant, *WHY)
    site.cli("correct", position_of(record, "a", "speech"), "--void", *WHY)

    provider.script("a", "turn", "[Model-a] (smiling): It is **so**. Or not.")
    provider.script("e", "note", note(("A point.", ("Model-a", "Or not."))))
    record = site.episode("--panel", "a,b", "--host", "c", "--rounds", 1)
    site.cli("hide", position_of(record, "b", "answer"), *WHY)
    shorter = "--reading", json.dumps({"speech": "It is **so**."})
    site.cli("correct", position_of(record, "a", "answer"), *shorter, *WHY)

    moments = [e for e in site.entries() if "-" in e.stream and e.event.is_decision()]
    with live(site) as client:
        found = {
            each: press(in_chromium, f"{client.base_url}debates/{each}")[1]
            for each in (f"{e.stream}/?at={e.position}" for e in moments)
        }
    assert {each: words for each, words in found.items() if words != "Verified."} == {}
