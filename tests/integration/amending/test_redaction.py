import json
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from onrecord.domain.engine.redaction import BLACKOUT
from onrecord.domain.events.amendments import Noted
from support.answers import critique, solution
from support.provider import error, held, stream, wait_until
from support.site import attempts, counts, position_of, solution_of

pytestmark = pytest.mark.both_databases

WHY = ("--reason", "Personal data.", "--yes")
SECRET = "Quixote Zebrowski"


def is_gone(site, words=SECRET):
    exports = [
        site.cli("export", "--debate-id", "solutions-1", "--private", "--json", "--at", at).stdout
        for at in range(7, len(site.entries()) + 1, 6)
    ]
    stored = site.all_bytes() + site.all_bytes(site.publish())
    return words.lower().encode() not in (stored + "".join(exports).encode()).lower()


@pytest.fixture
def leak(site, provider):
    answer = solution("a", mechanism=f"Ask {SECRET} for bread. " + "And more. " * 5)
    provider.script("a", "propose", stream(answer, reasoning=f"{SECRET} " + "thinking " * 2_000))
    return position_of(site.debate(), "a", "propose")


def test_a_redacted_answer_is_in_no_file_and_the_audit_still_passes(site, leak):
    before, earlier = site.record(), site.file("earlier", site.cli("checkpoint").stdout)
    assert not is_gone(site)
    assert site.json("redact", leak, *WHY)["erasure"] == "done"

    assert is_gone(site)
    after = site.record()
    assert [counts(after, r) for r in ("strongest", "weakest")] == [
        counts(before, r) for r in ("strongest", "weakest")
    ]
    assert solution_of(after, "a")["title"] is None
    assert "How it works: [redacted]" in attempts(after, "b", "critique")[0]["prompt"]
    assert {each["reason"] for each in after["withheld"]} == {"redacted"}
    assert site.audits_pass("--since", earlier)
    assert "erased already" in site.refusal("redact", leak, *WHY)
    assert "was redacted" in site.refusal("correct", leak, "--reason", "r", "--reading", "{}")


def test_without_yes_it_shows_what_it_would_erase_and_erases_nothing(site, leak):
    size = len(site.entries())
    shown = site.cli("redact", leak, "--reason", "r", code=1)
    assert "reading.fields.mechanism" in shown.stdout
    assert "Other texts repeat some of these words" in shown.stdout
    assert "--yes" in shown.stderr
    assert len(site.entries()) == size


@pytest.mark.parametrize(
    "saved", [SECRET, f"\ufeff{SECRET.upper()}\r\n", "\n Quixote\r\nZebrowski"]
)
def test_a_phrase_is_erased_everywhere_and_labelled_copies_stand_in(site, provider, saved):
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET} for bread."))
    escaped = critique(blame=f"Not {SECRET}.").replace("Q", "\\u0051")
    provider.script("b", "critique", escaped)
    site.debate("--details", f"As {SECRET.lower()} says.")
    site.cli("note", f"Spoke to {SECRET}.")
    site.cli("redact", "--phrase-file", site.file("phrase", saved), *WHY)

    assert is_gone(site)
    assert is_gone(site, "uixote")
    record = site.record()
    assert solution_of(record, "a")["fields"]["mechanism"] == f"Ask {BLACKOUT} for bread."
    assert f"Details: As {BLACKOUT} says." in record["attempts"][0]["prompt"]
    assert attempts(record, "b", "critique")[0]["answer"] is None
    copied = {(each["what"], each["operator_copy"]) for each in record["withheld"]}
    assert copied >= {("details", True), ("answer", True), ("answer", False)}
    assert "nobody can check" in site.markdown()
    assert site.audits_pass()


def test_copies_follow_later_redactions_and_hides(site, leak):
    for phrase in (SECRET, "for bread"):
        site.cli("redact", "--phrase-file", site.file("phrase", phrase), *WHY)
    assert solution_of(site.record(), "a")["fields"]["mechanism"].count(BLACKOUT) == 2
    site.cli("hide", leak, "--reason", "r")
    assert b"And more" not in site.all_bytes(site.publish())
    assert site.audits_pass()
    site.cli("redact", leak, *WHY)
    assert is_gone(site, "And more. And more.")
    assert site.audits_pass()


@pytest.mark.parametrize(
    ("phrase", "reason", "message"),
    [
        (SECRET, f"{SECRET} asked.", "holds the phrase"),
        ("never said by anyone", "r", "No text holds"),
        ("Criticise plans", "r", "a method's prompts"),
        (" \n", "r", "empty"),
        ("x" * 10_001, "r", "over the limit"),
        ("Q\0u\0", "r", "UTF-8"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.usefixtures("leak")
def test_a_phrase_that_cannot_be_redacted_is_refused(site, phrase, reason, message):
    size, file = len(site.entries()), site.file("phrase", phrase)
    assert message in site.refusal("redact", "--phrase-file", file, "--reason", reason, "--yes")
    assert len(site.entries()) == size


@pytest.mark.sqlite_only
def test_a_methods_prompts_cannot_be_redacted_by_position(site):
    site.cli("method", "adopt", "plain", "--reason", "To compare.")
    before = site.json("method", "show")["prompts"]
    adoption = site.json("log", "--type", "adopted")["entries"][-1]
    site.refusal("redact", adoption["position"], *WHY)
    assert site.json("method", "show")["prompts"] == before


@pytest.mark.sqlite_only
def test_a_redaction_says_first_what_it_erases_and_takes_the_salts_too(site):
    position = position_of(site.configure("a").debate(), "a", "propose")
    with site.home() as home:
        salts = {row.id: row.salt for row in home.log.every_text()}
    assert "reading.fields.mechanism" in site.cli("redact", position, *WHY).stderr
    erased = {each["text_id"] for each in site.record()["withheld"]}
    stored = site.all_bytes()
    assert {text for text, salt in salts.items() if salt not in stored} == erased != set()


@pytest.mark.sqlite_only
def test_erasure_is_pending_while_a_reader_holds_the_old_pages(site, leak, monkeypatch):
    monkeypatch.setattr("onrecord.api.operations.amending.redacting._READER_WAIT_S", 0.1)
    with closing(sqlite3.connect(site.path / "log.sqlite3")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM texts").fetchall()
        assert site.json("redact", leak, *WHY, code=3)["erasure"] == "pending"
        assert "erasure is pending" in site.cli("verify").stdout
        reader.rollback()
        site.cli("list")
        assert is_gone(site)
    assert "pending" not in site.cli("verify").stdout


@pytest.mark.sqlite_only
def test_an_erasure_that_is_killed_after_its_commit_ends_at_the_next_command(site, leak):
    script = (
        "import os, signal\n"
        "from onrecord.api.cli.main import main\n"
        "from onrecord.log.signer import CheckpointSigner\n"
        "CheckpointSigner.sign = lambda _: os.kill(os.getpid(), signal.SIGKILL)\n"
        "main()"
    )
    words = [sys.executable, "-c", script, "--home", site.path, "redact", str(leak), *WHY]
    with closing(sqlite3.connect(site.path / "log.sqlite3")) as idle:
        idle.execute("SELECT count(*) FROM texts").fetchall()
        assert subprocess.run(words, capture_output=True).returncode == -signal.SIGKILL
        assert SECRET.encode() in site.all_bytes()
        site.cli("list")
        assert SECRET.encode() not in site.all_bytes()
    assert site.audits_pass()


def test_a_running_debate_is_paused_and_its_open_asks_are_awaited(site, provider):
    release = threading.Event()
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    provider.script("b", "critique", held(critique(blame=f"{SECRET} is away."), release))
    running = site.spawn_debate()
    provider.wait_for("b", "critique")
    redacting = site.spawn("redact", "--phrase-file", site.file("phrase", SECRET), *WHY, "--json")
    wait_until(lambda: site.json("list")["debates"][0]["status"] == "paused")
    assert redacting.poll() is None
    release.set()

    assert json.loads(redacting.communicate()[0])["paused"] == ["solutions-1"]
    assert running.wait() == 3
    assert is_gone(site)
    asked = len(provider.seen)
    assert site.json("resume", "solutions-1")["status"] == "finished"
    later = [each.prompt for each in provider.seen[asked:]]
    assert any(f"{BLACKOUT} is away." in prompt for prompt in later)
    assert sorted(later) == sorted(a["prompt"] for a in attempts(site.record(), step="reply"))
    assert is_gone(site)
    assert site.audits_pass()


@pytest.mark.sqlite_only
def test_judges_asked_after_a_redaction_get_a_marker_in_its_place(site, provider):
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    provider.script("c", "propose", error(401))
    site.cli("redact", position_of(site.configure("abc").debate(code=3), "a", "propose"), *WHY)
    site.cli("resume")
    shown = [each.prompt for each in provider.asked(step="critique")]
    assert [(SECRET in p, "How it works: [redacted]" in p) for p in shown] == [(False, True)] * 3


def test_a_debate_goes_on_after_its_seats_settings_were_erased(site, provider):
    provider.script("a", "propose", provider.hang())
    running = site.configure(a={"lab": "Zebra Labs"}).spawn_debate()
    provider.wait_for("a", "propose")
    running.kill()
    running.wait()
    site.configure().cli(
        "redact", "--phrase-file", site.file("phrase", "Zebra Labs"), *WHY, "--vacuum"
    )
    reviewed = f"reviewed = {site.entries()[-1].position}"
    assert reviewed in site.refusal("resume", "solutions-1")
    site.configure(preamble=f"[site]\n{reviewed}")
    assert site.json("resume", "solutions-1")["status"] == "finished"
    assert is_gone(site, "Zebra Labs")
    assert site.audits_pass()


def test_a_phrase_in_hundreds_of_texts_is_erased_in_one_command(site):
    with site.home() as home, home.signing() as log, log.transaction() as transaction:
        for number in range(400):
            draft = home.drafts().new()
            transaction.append(
                "site", Noted(draft.add(f"{SECRET} {number}"), draft.add("x")), draft
            )
    done = site.json("redact", "--phrase-file", site.file("phrase", SECRET), *WHY)
    assert (len(done["texts"]), len(done["positions"])) == (400, 3)
    assert SECRET.encode() not in site.all_bytes()
    assert site.audits_pass()
