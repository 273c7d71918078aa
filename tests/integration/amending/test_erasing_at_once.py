"""Words are withheld while a redaction awaits an open attempt, and while groups await approval."""

import threading

import pytest

from onrecord import api
from onrecord.api.worker.dispatcher import _RESUME_AFTER, Dispatcher
from onrecord.api.worker.journal import Journal
from onrecord.domain.engine.redaction import BLACKOUT
from onrecord.domain.events.amendments import ErasureBegun
from onrecord.domain.events.debate import PauseReason
from onrecord.log.store import claim
from support.answers import critique, groups, solution
from support.people import Town, quick_hashes
from support.provider import held, stream, wait_until
from support.site import attempts, position_of

SECRET = "Quixote Zebrowski"
WHY = ("--reason", "Personal data.", "--yes")


def is_public(site):
    shown = site.all_bytes(site.public) + site.cli("export", "solutions-1", "--json").stdout_bytes
    return SECRET.encode() in shown


def until_waiting(redacting):
    assert any("Awaiting open attempts" in line for line in redacting.stderr)


@pytest.mark.both_databases
@pytest.mark.parametrize("is_killed", [False, True])
def test_the_words_are_withheld_first_and_so_is_a_late_answer(site, provider, is_killed):
    late, last = threading.Event(), threading.Event()
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    provider.script("b", "critique", held(critique(blame=f"{SECRET} is away."), late))
    provider.script("c", "critique", held(critique(), last))
    running = site.configure("abc").spawn_debate()
    for judge in "bc":
        provider.wait_for(judge, "critique")
    site.publish()
    assert is_public(site)
    words = "redact", "--phrase-file", site.file("phrase", SECRET), *WHY
    until_waiting(redacting := site.spawn(*words))
    assert not is_public(site)
    if is_killed:
        redacting.kill()

    late.set()
    wait_until(lambda: attempts(site.record(), "b", "critique"))
    assert site.audits_pass()
    assert not is_public(site)
    last.set()
    assert running.wait() == 3
    if is_killed:
        asked = len(site.entries())
        assert "Finish it first" in site.refusal("resume", "solutions-1")
        assert len(site.entries()) == asked
        # These erase every text that the first one named, and leave its phrase in copies.
        for other in ("Ask", "is away"):
            site.cli("redact", "--phrase-file", site.file("other", other), *WHY)
        assert site.audits_pass()
        assert not is_public(site)
        assert "has not finished" in site.cli("verify").stdout
        site.cli(*words)
    else:
        assert redacting.wait() == 0

    assert SECRET.encode() not in site.all_bytes() + site.all_bytes(site.public)
    record = site.record()
    late_words = f"{BLACKOUT} {BLACKOUT if is_killed else 'is away'}."
    assert late_words in attempts(record, "b", "critique")[0]["answer"]
    assert attempts(record, "c", "critique")[0]["answer"] == critique()
    assert site.audit_site()["ok"]
    assert site.json("verify")["ok"]
    assert site.json("resume", "solutions-1")["status"] == "finished"


def test_giving_up_a_redaction_hides_its_words_and_loses_none(site, provider):
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    late = threading.Event()
    provider.script("b", "critique", held(critique(blame=f"{SECRET} is away."), late))
    running = site.configure("abc").spawn_debate()
    provider.wait_for("b", "critique")
    until_waiting(redacting := site.spawn("redact", "--phrase-file", site.file("p", SECRET), *WHY))
    redacting.kill()
    late.set()
    assert running.wait() == 3
    begun = next(each for each in site.entries() if isinstance(each.event, ErasureBegun))
    site.cli("redact", f"{begun.position}:request", *WHY)
    assert site.json("resume", "solutions-1")["status"] == "finished"
    assert site.audits_pass()
    assert not is_public(site)
    kept = site.markdown("solutions-1", "--private")
    assert f"Ask {SECRET}." in kept
    assert f"{SECRET} is away." in kept


@pytest.mark.parametrize("ending", ["rerun", "give up"])
def test_the_worker_asks_nothing_until_a_redaction_is_finished(site, provider, monkeypatch, ending):
    monkeypatch.setitem(_RESUME_AFTER, PauseReason.REDACTION, 0)
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    provider.script("b", "critique", held(critique(), late := threading.Event()))
    running = site.configure("abc").spawn_debate()
    provider.wait_for("b", "critique")
    words = "redact", "--phrase-file", site.file("phrase", SECRET), *WHY
    until_waiting(redacting := site.spawn(*words))
    redacting.kill()
    late.set()
    assert running.wait() == 3
    site.cli("redact", position_of(site.record(), "a", "propose"), *WHY)

    def status_after_work():
        with site.home() as home:
            Dispatcher(home, Journal(lambda _: None)).run()
        return site.record()["status"]

    assert status_after_work() == "paused"
    begun = next(each for each in site.entries() if isinstance(each.event, ErasureBegun))
    site.cli(*words if ending == "rerun" else ("redact", f"{begun.position}:request", *WHY))
    assert status_after_work() == "finished"


def test_a_running_debates_copy_of_an_issue_is_erased_after_the_issue(site):
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open("[people]\ndelay_minutes = 0\n", "a")
        town.post(town.person("baker"), details=f"Ask {SECRET}.")
        town.work()
        posted = home.log.stream("issue-1")[0].position
        site.publish()
        with claim(home.log, "solutions-1"):
            until_waiting(redacting := site.spawn("redact", f"{posted}:details", *WHY))
            assert not is_public(site)
        assert redacting.wait() == 0
        assert api.verify(home).ok
    assert SECRET.encode() not in site.all_bytes()


def test_groups_are_in_no_public_output_until_they_are_approved(site, provider):
    site.configure("abcg").debate("--models", "a,b,c")
    provider.script("g", "group", stream(groups("ABC", name=SECRET), reasoning=f"Say {SECRET}."))
    assert SECRET in site.cli("solutions", "group", "solutions-1", "--grouper", "g").stdout
    answer = position_of(site.record(), "g", "group")
    site.cli("correct", answer, "--reason", "r", "--reading", groups("ABC", name=SECRET))
    assert site.audits_pass()
    assert not is_public(site)
    assert "unapproved" in {each["reason"] for each in site.record()["withheld"]}

    site.cli("solutions", "group", "solutions-1", "--approve")
    assert site.audits_pass()
    assert SECRET.encode() in site.all_bytes(site.public / "log/texts")
