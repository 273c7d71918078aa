"""An operator's embargo on a debate or a batch."""

import json
import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from onrecord import api
from onrecord.api.operations.amending.embargoes import expiring_embargoes
from onrecord.domain.events.embargoes import EmbargoEnded, EmbargoExpired, EmbargoSet
from support.answers import solution
from support.forgery import failures
from support.influence import resigned, with_event
from support.people import Town, quick_hashes
from support.site import attempts, position_of
from support.web import live

CHOICES = {"a": ("b", "c"), "b": ("a", "c"), "c": ("a", "b"), "d": ("a", "b")}
ISSUE = "--summary", "Numbats too.", "--category", "Bilbies"
SECRETS = (b"Wombats", b"Numbats", b"Bilbies", b"Quokkas", b"wombat", b"quokka")
WHY = "--reason", "The launch."


def run(site, provider, until="release"):
    provider.choices = CHOICES
    provider.script("a", "propose", solution("a", mechanism="Quokkas carry it."))
    return site.debate(*ISSUE, "--embargo", until, title="Wombats block the road")


def leaked(data):
    return [each for each in SECRETS if each in data]


def tomorrow():
    return datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)


def test_its_words_and_result_are_held_until_it_is_released(site, provider):
    record = run(site, provider)
    assert (record["status"], record["title"]) == ("held", None)
    assert (record["solutions"], record["critiques"], record["picks"]) == ([], [], [])
    assert site.record("solutions-1", "--private")["picks"] == ["a"]
    board = site.json("solutions", "scoreboard")
    assert (board["models"], board["debates"]["held"]) == ([], 1)
    assert site.json("solutions", "scoreboard", "--untouched")["models"] == []
    assert site.audits_pass()
    assert leaked(site.all_bytes(site.public)) == []
    assert b"solutions-1" not in (site.public / "feed.xml").read_bytes()
    page = (site.public / "debates/solutions-1/index.html").read_text()
    assert "under embargo until an operator releases it" in page
    assert not site.audit_site("--strict", code=1)["ok"]

    assert site.json("release", "solutions-1", *WHY)["status"] == "finished"
    assert site.record()["picks"] == ["a"]
    assert site.json("solutions", "scoreboard")["models"][0]["picks"] == 1
    assert site.audits_pass("--strict")
    assert leaked(site.all_bytes(site.public)) == list(SECRETS)
    assert "Only a held" in site.refusal("release", "solutions-1", *WHY)


def test_a_launch_leads_the_front_page_and_the_feed(site, provider):
    run(site, provider)
    site.debate("--models", "a")
    site.publish()
    with freeze_time(launch := tomorrow(), tick=True):
        site.cli("release", "solutions-1", *WHY)
        assert site.audits_pass()
    for file, order in (("index.html", "12"), ("feed.xml", "12"), ("debates/index.html", "21")):
        found = re.findall(r"debates/solutions-(\d)/", (site.public / file).read_text())
        assert "".join(dict.fromkeys(found)) == order, file
    assert f"<published>{launch.date()}" in (site.public / "feed.xml").read_text()
    assert "Nobody reads" not in site.cli("solutions", "scoreboard").stdout


def repeats_in(record):
    return [each["summary"] for each in record["interventions"] if each["kind"] == "repeat"]


@pytest.mark.parametrize("ender", [("release", "solutions-2", *WHY), ("publish", "elsewhere")])
def test_a_repeat_is_named_only_when_its_embargo_ends(site, provider, ender, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    site.debate(title="Wombats block the road")
    assert repeats_in(run(site, provider, tomorrow().isoformat())) == []
    assert not any(getattr(entry.event, "repeats", None) for entry in site.entries())
    assert site.audits_pass()
    with freeze_time(tomorrow() + timedelta(hours=1), tick=True):
        site.cli(*ender)
        assert repeats_in(site.record("solutions-2")) == [
            "It and solutions-1 ask the same question of the same models."
        ]
        assert site.audits_pass("--strict")
        resigned(site, lambda e: isinstance(e.event, EmbargoEnded) and with_event(e, repeats=None))
        failed = failures(site.json("verify", code=1))
        assert "repeats solutions-1" in failed["procedure"]["problem"]


def test_a_public_repeat_of_it_waits_for_its_release(site, provider):
    run(site, provider)
    again, size = ("solutions", "run", "--title", "Wombats block the road"), len(site.entries())
    assert "Release solutions-1 first" in site.refusal(*again)
    assert len(site.entries()) == size
    site.cli("release", "solutions-1", *WHY)
    assert repeats_in(site.debate(title=again[-1]))


@pytest.mark.parametrize("second", ["a member's", "released first"])
def test_no_other_debate_names_it_and_its_release_names_the_other(site, provider, second):
    title = "Wombats block the road"
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open("[people]\ndelay_minutes = 0\n", "ab")
        site.debate("--embargo", "release", title=title)
        if second == "a member's":
            town.post(town.person("ana"), title)
            town.work()
        else:
            site.debate("--embargo", "release", title=title)
            site.cli("release", "solutions-2", *WHY)
    assert site.record("solutions-2")["title"] == title
    assert not any(getattr(entry.event, "repeats", None) for entry in site.entries())
    assert site.audits_pass()
    assert "of solutions-2 again" in repeats_in(site.debate(title=title))[0]

    site.cli("release", "solutions-1", *WHY)
    assert repeats_in(site.record()) == [
        "It and solutions-2 ask the same question of the same models."
    ]
    assert site.audits_pass()
    resigned(site, lambda e: isinstance(e.event, EmbargoEnded) and with_event(e, repeats=None))
    assert "repeats solutions-2" in failures(site.json("verify", code=1))["procedure"]["problem"]


def test_a_clones_private_view_has_no_result(site, provider, tmp_path):
    run(site, provider)
    site.cli("clone", site.publish(), tmp_path / "clone", "--key", site.json("key")["key"])
    with api.Home(tmp_path / "clone") as clone:
        assert api.get_record(clone, "solutions-1", private=True).picks == []
    site.cli("redact", "--phrase-file", site.file("phrase", "Wombats"), *WHY, "--yes")
    assert site.record("solutions-1", "--private")["picks"] == ["a"]


def test_a_new_reading_and_a_blacked_out_copy_are_held_too(site, provider):
    position = position_of(run(site, provider), "a", "propose")
    attempt = attempts(site.record("solutions-1", "--private"), "a", "propose")[0]
    reading = json.loads(attempt["answer"]) | {"mechanism": "Quokkas carry"}
    site.cli("correct", position, "--reading", json.dumps(reading), *WHY)
    site.cli("redact", "--phrase-file", site.file("phrase", "block the road"), *WHY, "--yes")
    assert site.audits_pass()
    assert leaked(site.all_bytes(site.public)) == []


def test_no_output_tells_a_choice_even_after_a_correction(site, provider):
    record = run(site, provider)
    site.cli("correct", position_of(record, "b", "critique"), "--void", *WHY)
    site.cli("hide", "solutions-1", *WHY)
    site.publish()
    pages = ("debates/solutions-1", "decisions", "corrections", "solutions/scoreboard")
    files = (file for each in pages for file in (site.public / each).rglob("*.*"))
    told = [file.read_text() for file in files if file.suffix != ".png"]
    told += [site.cli(*each).stdout for each in (("log", "--all"), ("diff", 1))] + [site.markdown()]
    for words in ("named Model", "named a ", "pick did not", "pick changed", "pick was", ".letter"):
        assert not [each for each in told if words in each], words


def test_the_live_site_holds_it_now_and_in_the_past(site, provider):
    run(site, provider)
    start = next(e.position for e in site.entries() if e.stream == "solutions-1")
    paths = ("", "debates/", "solutions/", "debates/solutions-1/", "debates/solutions-1/record/")
    with live(site) as client:
        seen = [client.get(path, params=at) for path in paths for at in ({}, {"at": start})]
        calls = (
            "api/v1/debates",
            "api/v1/debates/solutions-1",
            "api/v1/debates/solutions-1/events",
        )
        seen += [client.get(path) for path in calls]
        assert leaked(b"".join(each.raise_for_status().content for each in seen)) == []
        assert "strongest" not in seen[-1].text
        site.cli("release", "solutions-1", *WHY)
        assert all("Wombats" in client.get(path).text for path in paths)
        assert "strongest" in client.get(calls[-1]).text


@pytest.mark.parametrize("ender", ["publish", "worker"])
def test_its_time_is_logged_as_come_and_not_before(site, provider, ender):
    until = tomorrow()
    run(site, provider, until.isoformat())
    words = {"publish": ("publish", site.public), "worker": ("worker", "--once")}[ender]
    for moment, status in ((until - timedelta(minutes=5), "held"), (until, "finished")):
        with freeze_time(moment, tick=True):
            site.cli(*words)
            assert site.record()["status"] == status
    with freeze_time(until + timedelta(minutes=5), tick=True):
        assert site.audits_pass("--strict")
    assert [e.event for e in site.entries()].count(EmbargoExpired()) == 1


def test_a_server_ends_it_with_no_request(site, provider, monkeypatch):
    run(site, provider, (until := tomorrow()).isoformat())
    with site.home() as home, expiring_embargoes(home):
        assert not home.log.last(EmbargoExpired)
        # Not freezegun, which leaves threads their real time.
        monkeypatch.setattr(time, "time_ns", lambda: int(until.timestamp()) * 10**9)
        for _ in range(600):
            if home.log.last(EmbargoExpired):
                break
            time.sleep(0.1)
    assert site.record()["status"] == "finished"


def test_a_batch_is_released_at_once(site):
    issues = site.file("issues.csv", "title\nWombats dig\nNumbats bite\n")
    ran = site.json("solutions", "run", "--issues", issues, "--batch", "B", "--embargo", "release")
    assert [each["status"] for each in ran["debates"]] == ["held", "held"]
    assert leaked(site.all_bytes(site.publish())) == []
    assert leaked(json.dumps(site.json("export", "--batch", "B")).encode()) == []
    released = site.json("release", "--batch", "B", *WHY)["debates"]
    assert [each["status"] for each in released] == ["finished", "finished"]
    assert "No debate of batch-1" in site.refusal("release", "batch-1", *WHY)
    assert site.audits_pass("--strict")


@pytest.mark.parametrize("dry", [(), ("--dry-run",)])
@pytest.mark.parametrize(("until", "why"), [("2020-01-01", "is past"), ("4/3/2099", "year first")])
def test_a_bad_time_is_refused_before_anything_is_logged(site, until, why, dry):
    assert why in site.refusal("solutions", "run", "--title", "T", "--embargo", until, *dry)
    assert site.entries() == []


@pytest.mark.parametrize("event", [EmbargoSet(), EmbargoExpired()])
def test_the_audit_fails_a_late_embargo_and_an_early_end(site, provider, event):
    run(site, provider, tomorrow().isoformat())
    with site.home() as home, home.signing() as log, log.transaction() as transaction:
        transaction.append("solutions-1", event)
    assert "procedure" in failures(site.json("verify", code=1))
