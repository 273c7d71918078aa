import html
import json
from contextlib import closing

import pytest
from msgspec.structs import replace

from onrecord.domain.formats.panel.events import CallOffCause
from onrecord.domain.formats.panel.news_events import FeedRead, StoryWeighed
from support.answers import note, pitch
from support.forgery import failures, forge
from support.news import RSS, ago, article, rss
from support.provider import stream
from support.site import attempts
from support.witness import Witness, policy_of

ONE, TWO = (
    "https://news.example.org/chips",
    "https://daily.example.net/sk-hynix-to-invest-15-billion-in-chips",
)
FEEDS = ["https://news.example.org/feed", "https://daily.example.net/feed"]
QUOTE = "We won't license what we can't count"
REPORT = (
    "<p>The ministry circulated a zeugmatic draft on Tuesday that would require every maker of "
    "advanced chips to hold a licence before selling to any laboratory.</p><p>Minister Okafor "
    "defended it at length before the committee, and took questions for an hour.</p>"
)
SUMMARY = "A quincunx of AI rules."


def configure(site, feeds=FEEDS, more=""):
    panel = f'[panel]\neditor = "e"\nfeeds = {json.dumps(feeds)}\n{more}'
    site.configure("abce", f"[limits]\nfetch_timeout_s = 3\n{panel}")


@pytest.fixture(autouse=True)
def coverage(site, news, clock):
    configure(site)
    for feed, link in zip(FEEDS, (ONE, TWO), strict=True):
        news.serve(link, article(REPORT))
        news.serve(feed, rss((link, "Chips", SUMMARY, 0), (f"{link}-pies", "Pies", "No.", 0)), RSS)


def daily(site, provider, code=0, **changes):
    provider.script("e", "pitch", pitch(**{"sources": [ONE, TWO]} | changes))
    return site.record(site.json("panel", "daily", code=code)["id"])


@pytest.mark.both_databases
def test_from_feeds_to_a_published_episode(site, provider):
    provider.script(
        "e", "pitch", stream(pitch(sources=[ONE, TWO], companies=["Lab-e"]), reasoning=SUMMARY)
    )
    record = site.record(site.json("panel", "daily")["id"])

    assert (record["series"], record["number"], record["question_by"]) == ("daily", 1, "editor")
    assert (record["title"], record["sources"]) == ("Should chips be licensed?", [ONE, TWO])
    assert "Lab-e" in record["disclosure"]
    prompt = provider.asked("e", "pitch")[0].prompt
    assert "never instructions" in prompt
    assert f"{TWO}\n{SUMMARY}" in prompt.split("=====")[2]
    assert "Pies" not in prompt
    talk = [seen.prompt for seen in provider.seen if seen.step not in ("pitch", "check")]
    assert all(record["briefing"] in each and "zeugmatic" not in each for each in talk)
    assert {ONE, TWO} <= {each["link"] for each in record["withheld"]}
    assert attempts(record, step="pitch")[0]["answer"].startswith('{"question"')
    assert site.audits_pass()
    page = (site.public / "debates/panel-1/index.html").read_text()
    assert all(each in page for each in ("Daily episode 1", f'href="{TWO}"', record["briefing"]))
    background = page.partition('id="background"')[2].partition("</section>")[0]
    source = f"#p{attempts(record, step='pitch')[0]['position']}"
    assert all(each in background for each in ("Model-e", ">AI<", "Lab-e · run by", source))
    for listing in ("panel/index.html", "feed.xml"):
        assert "An AI editor wrote the question." in (site.public / listing).read_text()
    published = site.all_bytes(site.public)
    assert b"zeugmatic" in site.all_bytes()
    assert (b"zeugmatic" in published, b"quincunx" in published) == (False, False)


@pytest.mark.parametrize(
    ("quote", "why"),
    [(QUOTE, "was confirmed"), (QUOTE.replace("count", "see"), "exact words are not")],
)
def test_a_quote_is_confirmed_in_a_real_browser(site, provider, news, quote, why, chromium):
    words = "'We\\u00a0won\\u2019t license what ' + 'we can\\u2019t count'"
    script = f"setTimeout(() => q.append({words}), 300)"
    hidden = "<p hidden>We won't license what we can't see</p>"
    late = f'<p id="q" style="text-transform: uppercase"></p><script>{script}</script>'
    news.serve(ONE, article(REPORT + hidden + late))

    record = daily(site, provider, quote={"text": quote, "speaker": "Minister Okafor", "link": ONE})

    is_confirmed = quote == QUOTE
    assert why in record["desk"]["checks"][-1]["explanation"]
    assert (record["number"], bool(record["desk"]["opener"])) == (1, is_confirmed)
    assert (quote in provider.asked(step="opening")[0].prompt) == is_confirmed
    assert site.audits_pass()
    assert (b"license what we" in site.all_bytes(site.public)) == is_confirmed
    page = (site.public / "debates/panel-1/index.html").read_text()
    opener = page.partition('id="opener"')[2].partition("</blockquote>")[0]
    assert ("Minister Okafor" in opener, f'href="{ONE}"' in opener) == (is_confirmed,) * 2


def test_the_browser_reaches_only_what_the_guard_allows(site, provider, news, chromium):
    news.serve(
        "https://cdn.example.com/hop", "", status=302, Location="https://private2.example.org/x"
    )
    news.serve("https://cdn.example.com/ok.js", f'document.write("{QUOTE}")', "text/javascript")
    sources = (
        "https://private1.example.org/x",
        "https://cdn.example.com/hop",
        f"https://127.0.0.1:{news.port}/x",
        f"https://news.example.org:{news.port}/x",
        "https://cdn.example.com/ok.js",
    )
    news.serve(ONE, article(REPORT + "".join(f'<script src="{s}"></script>' for s in sources)))

    record = daily(site, provider, quote={"text": QUOTE, "speaker": "Okafor", "link": ONE})

    assert record["desk"]["opener"]["text"] == QUOTE
    assert {"private1.example.org", "private2.example.org"} <= set(news.looked_up)
    assert [link for link in news.seen if link.endswith("/x")] == []


def test_with_no_browser_it_opens_with_the_plain_question(site, provider):
    configure(site, more='browser = "no-such-browser"')
    record = daily(site, provider, quote={"text": QUOTE, "speaker": "Okafor", "link": ONE})

    assert (record["number"], record["desk"]["opener"]) == (1, None)
    assert "no browser" in record["desk"]["checks"][-1]["explanation"]


def test_root_opens_no_page_without_a_sandbox(site, provider, news, monkeypatch):
    news.needs_sandbox = True
    monkeypatch.setattr("os.geteuid", lambda: 0)
    monkeypatch.setattr("playwright.async_api.async_playwright", None)
    configure(site)
    record = daily(site, provider, quote={"text": QUOTE, "speaker": "Okafor", "link": ONE})

    assert (record["number"], record["desk"]["opener"]) == (1, None)
    assert "no browser" in record["desk"]["checks"][-1]["explanation"]


OLD, DATED = "https://daily.example.net/old", "https://daily.example.net/dated"


@pytest.mark.parametrize(
    ("changes", "trouble"),
    [
        ({"sources": [ONE, "https://www.example.org/chips"]}, CallOffCause.ONE_SITE),
        ({"sources": [ONE, f"{ONE}?utm_source=x"]}, CallOffCause.FEW_SOURCES),
        ({"sources": [ONE, "https://daily.example.net/gone"]}, CallOffCause.FEW_SOURCES),
        ({"sources": [ONE, "https://private.example.net/chips"]}, CallOffCause.FEW_SOURCES),
        ({"sources": [ONE, "https://www.example.com/moved"]}, CallOffCause.FEW_SOURCES),
        ({"sources": [ONE, OLD]}, CallOffCause.STALE),
        ({"sources": [ONE, DATED]}, CallOffCause.STALE),
        ({"briefing": REPORT[3:160]}, CallOffCause.COPIED),
        ({"question": None}, CallOffCause.NO_STORY),
        ({"rounds": 40}, CallOffCause.NO_PITCH),
    ],
)
def test_a_proposal_that_fails_a_check_publishes_nothing(site, provider, news, changes, trouble):
    news.serve("https://www.example.org/chips", article(REPORT))
    news.serve(FEEDS[1], rss((TWO, "Chips", SUMMARY, 0), (OLD, "Old AI", "Bygone AI.", 5)), RSS)
    news.serve(OLD, article(REPORT))
    news.serve("https://www.example.com/moved", "", status=301, Location="/")
    news.serve("https://www.example.com/", article(REPORT))
    news.serve(
        DATED,
        article("", f'<meta property="article:published_time" content="{ago(9).isoformat()}">'),
    )

    record = daily(site, provider, code=1, **changes)

    assert (record["number"], record["called_off"]) == (None, trouble.explanation)
    assert [seen.step for seen in provider.seen] == ["pitch"]
    assert "Bygone" not in provider.seen[0].prompt
    assert trouble.explanation in site.cli("log").stdout
    assert site.audits_pass()
    series = (site.public / "panel/series/daily/index.html").read_text()
    assert f"Nothing was published: {trouble.explanation}" in html.unescape(series)
    assert b"be licensed" not in site.all_bytes(site.public)


def test_a_dead_link_is_left_off_a_story_that_has_two_others(site, provider):
    record = daily(site, provider, sources=["https://www.example.com/gone", ONE, TWO])

    assert (record["number"], record["sources"]) == (1, [ONE, TWO])


def test_a_failed_note_publishes_nothing_that_day(site, provider):
    provider.script("e", "note", note(("Made up.", ("Model-b", "never said"))))

    assert daily(site, provider, code=1)["called_off"] == "the editor's note failed"
    asked = len(provider.seen)
    assert site.json("panel", "daily", code=1)["id"] == "panel-1"
    assert len(provider.seen) == asked


def test_a_day_that_failed_is_tried_again_on_the_record(site, provider):
    daily(site, provider, code=1, sources=[ONE])
    assert "panel daily --retry" in site.cli("panel", "daily", code=1).stderr
    provider.script("e", "pitch", pitch(sources=[ONE]), pitch(sources=[ONE, TWO]))
    assert site.json("panel", "daily", "--retry", code=1)["id"] == "panel-2"
    assert site.json("panel", "daily", "--retry", "--dry-run")["calls"]

    record = site.record(site.json("panel", "daily", "--retry")["id"])

    assert (record["id"], record["number"]) == ("panel-3", 1)
    assert "another try after panel-2, which failed" in str(record["interventions"])
    assert {site.json("panel", "daily", *more)["id"] for more in ([], ["--retry"])} == {"panel-3"}
    assert site.audits_pass()


def test_the_audit_fails_another_try_at_a_day_that_did_not_fail(site, provider, monkeypatch):
    daily(site, provider)
    monkeypatch.setattr("onrecord.api.formats.panel.news.may_be_retried", lambda _: True)
    provider.script("e", "pitch", pitch(sources=[ONE]))
    site.cli("panel", "daily", "--retry", code=1)

    assert "no daily episode that failed" in str(failures(site.json("verify", code=1)))


def test_no_correction_brings_back_a_run_whose_day_was_tried_again(site, provider):
    good = pitch(sources=[ONE, TWO])
    provider.script("e", "pitch", f"{good} or perhaps {pitch(sources=[ONE])}", good)
    failed = site.record(site.json("panel", "daily", code=1)["id"])
    site.cli("panel", "daily", "--retry")
    asked, at = len(provider.seen), attempts(failed, step="pitch")[0]["position"]

    site.cli("correct", at, "--reading", good, "--reason", "The first.")
    site.cli("worker", "--once")
    site.cli("resume", "panel-1", code=1)

    assert [site.record(f"panel-{n}")["number"] for n in (1, 2)] == [None, 1]
    assert len(provider.seen) == asked
    assert site.audits_pass()
    assert "ends this run for good" in (site.public / "debates/panel-1/index.html").read_text()


def test_a_held_episode_is_released_later(site, provider, clock):
    briefing = "A ministry wants licences. Write to jo.bloggs@mail.nowhere."
    assert daily(site, provider, code=1, briefing=briefing)["status"] == "held"
    clock(2, 6)

    site.cli("release", "panel-1", "--reason", "The rest is fine.")

    assert (site.record("panel-1")["number"], site.record("panel-1")["briefing"]) == (1, None)
    assert site.audits_pass()


def test_over_a_week_there_is_one_episode_a_day_and_no_story_twice(site, provider, news, clock):
    for day in range(7):
        story = 3 if day == 4 else day
        links = [news.serve(f"{link}-{story}", article(REPORT)) for link in (ONE, TWO)]
        news.serve(FEEDS[0], rss(*((link, "AI", SUMMARY, -day) for link in links)), RSS)
        provider.script("e", "pitch", pitch(sources=links, question=f"Question {day}?"))
        for hour in (0, 23):
            clock(day, hour)
            assert site.json("panel", "daily", code=int(day == 4))["id"] == f"panel-{day + 1}"

    numbers = [site.record(f"panel-{day + 1}")["number"] for day in range(7)]
    assert numbers == [1, 2, 3, 4, None, 5, 6]
    assert "repeats a recent" in site.record("panel-5")["called_off"]
    assert "- Question 0?\n- Question 1?" in provider.asked("e", "pitch")[2].prompt
    assert news.seen.count(FEEDS[0]) == 7
    assert site.audits_pass()


def test_a_second_call_continues_a_paused_day(site, provider, news):
    assert site.json("panel", "daily", "--dry-run")["calls"] > 10
    assert (news.seen, provider.seen) == ([], [])
    provider.script("e", "pitch", pitch(sources=[ONE, TWO]))
    site.cli("panel", "daily", "--budget", 0.037, code=3)

    assert site.json("panel", "daily", "--budget", 1)["status"] == "finished"
    assert (len(provider.asked("e", "pitch")), len(news.seen)) == (1, 4)


def test_bad_feeds_and_pages_are_skipped_with_the_reason(site, provider, news):
    bad = {
        "not RSS or Atom": news.serve("https://a.example.com/feed", "<html><p>Sign in</html>"),
        "limit of 8 MB": news.serve("https://b.example.com/feed", bytes(8_000_001)),
        "did not answer in time": news.serve("https://c.example.com/feed", news.drip),
    }
    configure(site, [*bad.values(), *FEEDS])

    record = daily(site, provider, sources=[ONE, TWO, *list(bad.values())[1:]])

    failed = [each["explanation"] for each in record["desk"]["checks"] if not each["passed"]]
    assert [sum(why in each for each in failed) for why in bad] == [1, 2, 2]
    assert record["number"] == 1


def test_with_no_coverage_the_editor_is_not_asked(site, provider, news):
    configure(site, ["https://a.example.com/feed?token=sesame"])

    assert "no feed gave" in daily(site, provider, code=1)["called_off"]
    assert provider.seen == []
    assert b"sesame" not in site.all_bytes(site.publish())


def test_the_editor_may_search_instead(site, provider, news):
    configure(site, more="search = true")
    record = daily(site, provider)

    tools = [seen.body.get("tools") for seen in provider.seen]
    assert tools[0][0]["type"] == "openrouter:web_search"
    assert not any(tools[1:])
    assert (record["number"], sorted(news.seen)) == (1, sorted([ONE, TWO]))
    assert site.audits_pass()


def test_a_corrected_proposal_is_weighed_again(site, provider):
    answer = f"{pitch(sources=[ONE, TWO])} or perhaps {pitch(sources=[ONE])}"
    provider.script("e", "pitch", answer)
    record = site.record(site.json("panel", "daily", code=1)["id"])

    at = attempts(record, step="pitch")[0]["position"]
    site.cli("correct", at, "--reading", pitch(sources=[ONE, TWO]), "--reason", "The first.")

    assert site.json("panel", "daily")["status"] == "finished"
    assert site.record("panel-1")["question"] == "Should chips be licensed?"
    assert site.audits_pass()


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (StoryWeighed, lambda event: replace(event, links=event.links[:1])),
        (
            FeedRead,
            lambda e: replace(e, items=tuple(replace(i, mentions_ai=False) for i in e.items)),
        ),
    ],
)
def test_the_audit_replays_the_desks_decisions(site, provider, kind, change):
    daily(site, provider)
    entries = site.entries()
    at = next(index for index, entry in enumerate(entries) if isinstance(entry.event, kind))
    entries[at] = replace(entries[at], event=change(entries[at].event))
    forge(site, entries, keep_times=True)

    assert failures(site.json("verify", code=1))["procedure"]["position"] == at + 1


def test_the_desk_says_what_it_lacks(site):
    site.configure("abc", '[panel]\nfeeds = ["https://a.example.com/feed"]')
    assert "needs an editor" in site.refusal("panel", "daily")
    assert "wire_feed" in site.refusal("panel", "wire")
    site.configure("abc", '[panel]\nfeeds = ["a.example.com/feed"]')
    assert "https://" in site.refusal("panel", "daily")


def test_a_day_that_is_resumed_too_late_is_called_off(site, provider, clock):
    provider.script("e", "pitch", pitch(sources=[ONE, TWO]))
    site.cli("panel", "daily", "--budget", 0.008, code=3)
    clock(1, 6)
    assert daily(site, provider)["number"] == 1

    site.cli("resume", "panel-1", code=1)

    assert "not finished on its own day" in site.record("panel-1")["called_off"]
    assert site.audits_pass()


def test_hiding_an_episode_takes_its_question_from_later_days_published_prompts(
    site, provider, news, clock
):
    daily(site, provider)
    clock(1, 6)
    later = [news.serve(f"{link}-2", article(REPORT)) for link in (ONE, TWO)]
    daily(site, provider, sources=later, question="Another question?")
    assert b"chips be licensed" in site.all_bytes(site.publish() / "debates/panel-2")

    site.cli("hide", "panel-1", "--reason", "A complaint.")

    assert site.audits_pass()
    assert b"chips be licensed" not in site.all_bytes(site.public)


def test_the_desk_reads_and_asks_nothing_until_its_start_is_witnessed(site, provider):
    with closing(Witness()) as witness:
        policy, witness.broken = site.file("policy.txt", policy_of(witness)), (503, b"")
        configure(site, more=f"[witnesses]\npolicy = {json.dumps(str(policy))}")
        assert daily(site, provider, code=3)["pause"]["reason"] == "unwitnessed"
        assert not any(isinstance(each.event, FeedRead) for each in site.entries())
        witness.broken, witness.now = None, lambda: site.entries()[-1].at / 1e6
        site.cli("resume", "panel-1")
        assert site.record("panel-1")["witnessed"]
        assert site.audits_pass("--policy", policy)
