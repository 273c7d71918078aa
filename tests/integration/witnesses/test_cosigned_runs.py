import re
import socket

import httpx
import pytest

from onrecord.adapters.web import posting
from onrecord.api.worker import dispatcher
from onrecord.domain.events.witnesses import Cosigned
from support.forgery import check_named, failures
from support.people import OPEN, Town, quick_hashes
from support.provider import wait_until
from support.site import TITLE, Site, position_of
from support.web import Html
from support.witness import witnessed_by

DOWN = 503, b""
RUN = "solutions", "run", "--title", TITLE


def page(site, path):
    return Html((site.public / path / "index.html").read_text()).text


def batch(site, code=0):
    issues = site.file("issues.csv", "title\n" + "".join(f"{TITLE} {n}\n" for n in range(4)))
    return site.json("solutions", "run", "--issues", issues, "--at-once", 2, code=code)["debates"]


@pytest.mark.both_databases
def test_a_start_is_cosigned_before_its_first_ask_and_all_can_see_by_whom(site, witness):
    policy = witnessed_by(site, witness)
    record = site.debate()
    (seen,) = record["witnessed"]["witnesses"]
    assert (seen["name"], seen["key"]) == (witness.name, witness.key)
    assert record["witnessed"]["position"] < min(a["asked_position"] for a in record["attempts"])
    assert witness.statuses == [200, 200]
    assert site.json("verify", "--policy", policy)["ok"]
    assert site.audits_pass("--policy", policy)
    assert f"— {witness.name} " in (site.public / "log/checkpoint").read_text()
    assert f"— {witness.name} " in site.cli("checkpoint").stdout
    assert f"Start witnessed by {witness.name}, " in page(site, "debates/solutions-1").replace(
        "by" + witness.name, "by " + witness.name
    )
    assert "Start witnessed by witness.example" in site.markdown()
    assert witness.key in page(site, "verify")
    assert witness.url.encode() not in site.all_bytes(site.public)


def test_with_no_policy_the_verify_page_says_what_is_left_open(site):
    assert site.configure("abc").debate()["witnessed"] is None
    site.publish()
    assert "This log has no witnesses" in page(site, "verify")
    assert "witnessed by" not in page(site, "debates/solutions-1")


def test_a_batch_waits_for_one_round_trip_even_when_it_is_resumed(site, witness):
    policy, witness.broken = witnessed_by(site, witness), DOWN
    assert {run["pause"]["reason"] for run in batch(site, code=3)} == {"unwitnessed"}
    assert (witness.statuses, site.provider.seen) == ([503], [])
    witness.broken = None
    runs = site.json("resume")["debates"]
    assert witness.statuses == [503, 200, 200]
    assert [e.stream for e in site.entries() if isinstance(e.event, Cosigned)] == [
        "batch-1",
        "site",
    ]
    assert len({site.record(run["id"])["witnessed"]["position"] for run in runs}) == 1
    assert "the start of 4 of 4 debates" in site.cli("verify", "--policy", policy).stdout


@pytest.mark.parametrize(
    ("broken", "told"),
    [
        (DOWN, "HTTP status 503"),
        ((404, b""), "Ask it to add the key onrecord/"),
        ((200, b"<html>\xff"), "not a valid cosignature"),
        ((200, "— someone AAAAAAAA\n".encode()), "another key"),
        ((200, b"x" * 50_000), "over the limit"),
        ((409, b"soon"), "HTTP status 409"),
        ((409, b"1\n"), "keeps changing"),
    ],
    ids=range(7),
)
def test_with_no_quorum_a_debate_pauses_and_says_why(site, witness, broken, told):
    witnessed_by(site, witness)
    witness.broken = broken
    said = " ".join(site.cli(*RUN, code=3).output.split())
    assert told in said
    assert "resume solutions-1" in said
    assert site.provider.seen == []


def test_a_silent_witness_is_given_up_on(site, witness, monkeypatch):
    monkeypatch.setattr(posting, "DEADLINE_S", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        witness.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        witnessed_by(site, witness)
        assert "did not answer within" in " ".join(site.cli(*RUN, code=3).output.split())


@pytest.mark.parametrize(("ahead_s", "told"), [(3_600, "ahead of"), (-3_600, "behind")])
def test_a_cosignature_whose_time_an_audit_would_fault_is_not_used(site, witness, ahead_s, told):
    policy, witness.ahead_s = witnessed_by(site, witness), ahead_s
    assert f"seconds {told} the log's" in " ".join(site.cli(*RUN, code=3).output.split())
    witness.ahead_s = 0
    site.cli("resume", "solutions-1")
    assert site.json("verify", "--policy", policy)["ok"]


def test_a_quorum_does_without_one_witness_which_catches_up_later(site, new_witness):
    witnesses = [new_witness(f"witness.example/w{n}") for n in range(3)]
    policy, witnesses[1].broken = witnessed_by(site, *witnesses, needs=2), DOWN
    assert len(site.debate()["witnessed"]["witnesses"]) == 2
    witnesses[1].broken = None
    assert len(site.debate(title="Another")["witnessed"]["witnesses"]) == 3
    assert witnesses[1].statuses == [503, 503, 409, 200, 200]
    assert site.json("verify", "--policy", policy)["ok"]


def test_the_worker_resumes_a_debate_once_its_witness_is_back(site, witness, monkeypatch):
    policy, witness.broken = witnessed_by(site, witness), DOWN
    site.cli(*RUN, code=3)
    witness.broken = None
    monkeypatch.setitem(dispatcher._RESUME_AFTER, dispatcher.PauseReason.UNWITNESSED, 0)
    site.cli("worker", "--once")
    assert (site.record()["status"], bool(site.record()["witnessed"])) == ("finished", True)
    assert site.json("verify", "--policy", policy)["ok"]


def test_a_later_judge_waits_for_witnesses_though_the_debate_is_from_before(site, witness):
    site.configure("abcd").adopt_short_arena_form()
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c"
    site.cli("arena", "run", "--topic", "Resolved: Ban cars.", *sides)
    policy, witness.broken = witnessed_by(site, witness, models="abcd"), DOWN
    site.cli("arena", "rejudge", "arena-1", "--judges", "d", code=3)
    assert site.provider.asked("d") == []
    witness.broken = None
    site.cli("resume", "arena-1")
    assert site.provider.asked("d")
    assert site.record("arena-1")["witnessed"] is None
    site.publish()
    assert "1 debate is unwitnessed: arena-1." in site.audit_site("--policy", policy)["notes"]
    assert "nobody" in page(site, "debates/arena-1")


def test_publish_waits_for_witnesses_but_a_hide_does_not(site, witness):
    policy, record = witnessed_by(site, witness), site.debate()
    before = site.all_bytes(site.publish())
    witness.broken = DOWN
    site.cli("note", "A note.")
    assert "Nothing was published" in site.refusal("publish", site.public)
    assert site.all_bytes(site.public) == before
    words = TITLE.encode()
    assert words in before
    hidden = site.cli("hide", record["id"], "--reason", "r")
    assert "Publish again" in " ".join(hidden.output.split())
    assert words not in site.all_bytes(site.public)
    assert site.audit_site()["ok"]
    fault = failures(site.audit_site("--policy", policy, code=1))["witnesses"]
    assert (fault["file"], "lacks a quorum" in fault["problem"]) == ("log/checkpoint", True)
    witness.broken = None
    assert site.audits_pass("--policy", policy)


def test_a_redaction_reaches_the_site_though_the_policy_file_is_lost(site, witness):
    witnessed_by(site, witness)
    record = site.debate()
    site.publish()
    (site.path / "witnesses.txt").unlink()
    assert "no witness policy" in site.refusal(*RUN)
    site.cli("redact", position_of(record, "a", "propose"), "--reason", "r", "--yes")
    assert check_named(site.audit_site(), "texts")["withheld"]


def test_a_live_site_gives_a_cosigned_checkpoint(site, witness):
    policy = witnessed_by(site, witness)
    site.debate()
    address = re.search(r"http://\S+/", site.spawn("serve", "--port", 0).stdout.readline())[0]
    site.cli("note", "A note.")
    head = f"\n{len(site.entries())}\n"
    wait_until(
        lambda: head in (t := httpx.get(f"{address}log/checkpoint").text) and witness.name in t
    )
    asked = len(witness.statuses)
    for path in ("checkpoint", "proofs/1"):
        assert witness.name in httpx.get(f"{address}api/v1/{path}").json()["checkpoint"]
    assert site.audit_site("--policy", policy, where=address)["ok"]
    assert len(witness.statuses) == asked


def test_a_new_key_and_a_restore_say_that_witnesses_must_agree(site, witness, copy_of):
    policy = witnessed_by(site, witness)
    site.debate()
    older = copy_of(site)
    assert "witnesses must agree" in site.cli("key", "--replace", "--reason", "lost").stderr
    site.debate(title="Another")
    assert site.json("verify", "--policy", policy)["ok"]
    (older.path / "last.checkpoint").write_bytes((site.path / "last.checkpoint").read_bytes())
    assert "witnesses must agree" in older.refusal(*RUN)


def test_a_policy_whose_witnesses_cannot_be_asked_is_refused_before_a_start(site, witness):
    for witness.url, told in (("", "too few witnesses have a URL"), ("ftp://x", "http or https")):
        witnessed_by(site, witness)
        assert told in site.refusal(*RUN)
    assert site.entries() == []


def test_an_issue_from_the_queue_is_witnessed(site, witness):
    policy = witnessed_by(site, witness, preamble=f"{OPEN}[people]\ndelay_minutes = 0")
    site.publish()
    with site.home() as home, quick_hashes():
        town = Town(site, home)
        town.post(town.person("ana"))
        town.work()
    assert site.record()["witnessed"]
    assert site.audits_pass("--policy", policy)


def test_a_backup_keeps_the_policy_with_the_settings(site, witness):
    policy, backup = witnessed_by(site, witness), Site(site.path.with_name("backup"), site.provider)
    site.debate()
    site.cli("backup", backup.path)
    assert (backup.path / "witnesses.txt").read_text() == policy.read_text()
    assert backup.json("verify", "--policy", policy)["ok"]
