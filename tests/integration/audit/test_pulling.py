import shutil

import pytest
from msgspec.structs import replace

from onrecord import api
from onrecord.domain.events.attempts import Answered, Asked
from onrecord.log.sqlite.clone import CloneLog
from onrecord.log.transparency.tree import TILE_WIDTH
from onrecord.projections.audit import debates
from support.clones import clone_of, files_in, hosting, no_waiting
from support.forgery import forge, rewrite_bundle, rewrite_texts
from support.site import TITLE, Site, position_of
from support.web import live
from support.witness import Witness, policy_of

FAILED, COULD_NOT_CHECK, UNCHANGED, FORK = 1, 3, 0, 1


@pytest.fixture(autouse=True)
def _quickly(monkeypatch, site):
    no_waiting(monkeypatch)
    site.configure("abc")


def copy_of(site):
    """As an operator would take one, to try another history."""
    other = Site(site.path.with_name("other"), site.provider)
    ignored = shutil.ignore_patterns("copies.json", "ledgers")
    shutil.copytree(site.path, other.path, ignore=ignored, dirs_exist_ok=True)
    return other


def pad(site, events):
    with site.home() as home, home.signing() as log:
        note = api.note(home, "Padding.").position
        event = log.entry(note).event
        with log.transaction() as transaction:
            for _ in range(events):
                draft = home.drafts().new()
                own = replace(event, text=draft.add("Padding."), by=draft.add("operator"))
                transaction.append("site", own, draft)


def test_a_pull_reports_debates_decisions_and_ratings(site):
    site.configure("abcde").adopt_short_arena_form()
    clone = clone_of(site)
    assert clone.json("pull", code=UNCHANGED)["result"] == "unchanged"
    site.cli("arena", "run", "--topic", TITLE, "--affirmative", "a", "--negative", "b")
    site.publish()
    pulled = clone.json("pull")
    assert [each["id"] for each in pulled["changes"]["debates"]] == ["arena-1"]
    first = site.json("arena", "leaderboard")["models"][0]
    moved = next(each["figures"] for each in pulled["standings"] if each["slug"] == "a")
    assert moved["rating"] == {"before": None, "after": first["rating"]}

    before = clone.json("checkpoint")["size"]
    site.cli(
        "correct", position_of(site.record("arena-1"), "c", "ballot"), "--void", "--reason", "r"
    )
    site.publish()
    said = clone.cli("pull").stdout
    now = site.json("arena", "leaderboard")["models"][0]
    assert f"rating {first['rating']:,} to {now['rating']:,}" in said
    assert "voided" in said
    assert clone.json("arena", "leaderboard", "--at", before)["models"][0] == first
    assert clone.json("verify")["ok"]


def test_a_pull_costs_what_is_new_at_any_size(site, monkeypatch):
    replayed, replay, costs = [], debates.StreamReplays.__call__, []
    monkeypatch.setattr(
        debates.StreamReplays, "__call__", lambda *a: replayed.extend(a[1]) or replay(*a)
    )
    site.debate()
    with hosting(site.publish()) as host:
        clone = clone_of(site, host.url)
        for bundles in (1, 5):
            pad(site, bundles * TILE_WIDTH + 10 - len(site.entries()))
            site.publish()
            clone.cli("pull")
            new = site.debate()["id"]
            site.publish()
            host.sent.clear(), replayed.clear()
            clone.cli("pull")
            assert replayed == [new]
            costs.append((len(host.sent), sum(size for _, size in host.sent)))
        host.sent.clear()
        clone.cli("pull", code=UNCHANGED)
        assert [path for path, _ in host.sent] == ["log/checkpoint"]
    print(costs)
    assert [requests for requests, _ in costs] == [3, 3]
    assert costs[1][1] < 1.05 * costs[0][1]
    assert clone.json("verify")["ok"]


def test_withheld_words_leave_the_clones_files_and_come_back_when_they_are_public(site):
    site.debate()
    pad(site, TILE_WIDTH)  # so that the texts are in a bundle that is full
    clone = clone_of(site)
    with live(clone) as client:
        assert TITLE in client.get("debates/solutions-1/").text
        site.cli("hide", "solutions-1", "--reason", "r")
        hidden = clone.json("pull")["texts_erased"]
        assert TITLE.encode() not in clone.all_bytes()
        assert TITLE not in client.get("debates/solutions-1/").text

        site.cli("unhide", "solutions-1", "--reason", "r")
        assert clone.json("pull")["texts_made_public"] == hidden > 0
        assert TITLE in client.get("debates/solutions-1/").text

        phrase = site.file("phrase", "hand leftovers")
        site.cli("redact", "--phrase-file", phrase, "--reason", "r", "--yes")
        assert b"hand leftovers" in clone.all_bytes()
        clone.cli("pull")
        assert b"hand leftovers" not in clone.all_bytes()
    assert clone.record() == site.record()
    assert clone.json("verify")["ok"]


def test_a_pull_says_what_withheld_text_kept_it_from_checking(site):
    site.debate()
    clone = clone_of(site)
    site.cli("hide", position_of(site.debate(title="Buses"), "a", "critique"), "--reason", "r")
    site.publish()
    assert "from being checked in full" in clone.json("pull")["notes"][0]
    site.debate(title="Trains")
    site.publish()
    assert clone.json("pull")["notes"] == []


def test_an_erasure_that_was_cut_short_is_finished_by_the_next_command(site, monkeypatch):
    site.debate()
    clone = clone_of(site)
    site.cli("hide", "solutions-1", "--reason", "r")
    with clone.home() as reader:
        assert reader.log.size
        with monkeypatch.context() as patch:
            patch.setattr(CloneLog, "finish_erasure", lambda *_: False)
            assert "next command" in clone.json("pull")["notes"][-1]
        assert TITLE.encode() in clone.all_bytes()
        clone.cli("list")
        assert TITLE.encode() not in clone.all_bytes()


def test_a_live_site_is_cloned_and_pulled(site):
    site.cli("note", "n")
    with live(site) as client:
        clone = clone_of(site, str(client.base_url))
        site.debate()
        assert clone.json("pull")["size"] == len(site.entries())
    assert clone.record() == site.record()
    assert "FAILED" not in clone.cli("pull", code=COULD_NOT_CHECK).stdout


@pytest.mark.parametrize("notes", [1, 2, 3], ids=["shorter", "as long", "longer"])
def test_a_fork_is_refused_and_both_checkpoints_are_kept(site, notes):
    site.cli("note", "Shared.")
    other, shared = copy_of(site), len(site.entries())
    site.cli("note", "One."), site.cli("note", "Two.")
    clone = clone_of(site)
    for _ in range(notes):
        other.cli("note", "Another history.")
    pulled = clone.json("pull", "--site", other.publish(), code=FORK)
    assert (pulled["result"], pulled["fork"]["position"]) == ("fork", shared + 1)
    kept = files_in(next((clone.path / "forks").iterdir()))
    assert kept["ours.checkpoint"].decode() == site.json("checkpoint")["checkpoint"]
    assert kept["theirs.checkpoint"].decode() == other.json("checkpoint")["checkpoint"]
    assert clone.entries() == site.entries()
    assert "FORK" in clone.cli("pull", "--site", other.public, code=FORK).stdout
    assert "1 fork" in clone.json("pull", code=UNCHANGED)["notes"][0]
    detailed = "pull", "--detailed-exit-code"
    clone.cli(*detailed, "--site", other.public, code=5)
    clone.cli(*detailed, code=0)
    site.cli("note", "News.")
    site.publish()
    clone.cli(*detailed, code=4)


def test_a_stale_checkpoint_is_never_a_fork(site):
    site.cli("note", "One.")
    old = files_in(site.publish())["log/checkpoint"]
    site.cli("note", "Two.")
    with hosting(site.publish()) as host:
        clone = clone_of(site, host.url)
        host.before = lambda path, _: path == "log/checkpoint" and (200, old, {})
        assert "cache" in clone.json("pull", code=COULD_NOT_CHECK)["problem"]
        site.cli("note", "Three.")
        site.publish()
        host.before = lambda path, past: path == "log/checkpoint" and not past and (200, old, {})
        assert clone.json("pull")["result"] == "changed"
    assert not (clone.path / "forks").exists()


def test_a_folder_that_is_empty_as_an_unmounted_one_is_could_not_be_checked(site):
    site.cli("note", "n")
    clone = clone_of(site)
    shutil.rmtree(site.public)
    site.public.mkdir()
    assert "no published site" in clone.json("pull", code=COULD_NOT_CHECK)["problem"]


def changed_entry(site):
    def change(rows):
        rows[-1][3] = rows[-1][3].replace(b'"at":1', b'"at":2')

    rewrite_bundle(site.publish(), change)


def changed_text(site):
    rewrite_texts(site.publish(), lambda lines: [*lines[:-1], lines[-1] | {"text": "Forged"}])


def missing_text(site):
    rewrite_texts(site.publish(), lambda lines: lines[:-1])


def forged(site, kind, change):
    entries = site.entries()
    at = max(n for n, entry in enumerate(entries) if isinstance(entry.event, kind))
    entries[at] = replace(entries[at], event=change(entries[at].event))
    shutil.rmtree(site.public)
    forge(site, entries, keep_times=True)
    site.publish()


def negative_cost(site):
    forged(site, Answered, lambda event: replace(event, usage=replace(event.usage, cost=-1)))


def swapped_votes(site):
    def swap(event):
        choices = event.reading.choices
        swapped = choices | {"strongest": choices["weakest"], "weakest": choices["strongest"]}
        return replace(event, reading=replace(event.reading, choices=swapped))

    entries = site.entries()
    at = position_of(site.record("solutions-2"), "a", "critique") - 1
    entries[at] = replace(entries[at], event=swap(entries[at].event))
    shutil.rmtree(site.public)
    forge(site, entries, keep_times=True)
    site.publish()


def over_the_days_budget(site):
    """Only with what the clone already holds does the day go over."""
    spent = round(site.json("spend")["total"]["cost_usd"] * 1e9)
    forged(
        site,
        Asked,
        lambda e: replace(e, terms=replace(e.terms, day_limit=e.reserved + spent - 2_000_000)),
    )


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [
        (changed_entry, "root that was signed"),
        (changed_text, "was changed"),
        (missing_text, "was removed"),
        (negative_cost, "cost is negative"),
        (swapped_votes, "reading"),
        (over_the_days_budget, "should have waited"),
    ],
)
def test_a_failed_check_leaves_the_clone_as_it_was(site, tamper, problem):
    site.debate()
    clone = clone_of(site)
    before = clone.entries()
    site.debate(title="Buses are late")
    tamper(site)
    pulled = clone.json("pull", code=FAILED)
    assert (pulled["result"], pulled["fork"]) == ("failed", None)
    assert problem in pulled["problem"]
    assert clone.entries() == before
    assert clone.json("verify")["ok"]


def test_a_clone_keeps_its_policy_and_the_cosignatures(site, request):
    witness, stranger = Witness(), Witness("other.example/w2")
    request.addfinalizer(witness.close), request.addfinalizer(stranger.close)
    (policy := site.path / "witnesses.txt").write_text(policy_of(witness))
    site.configure("abc", '[witnesses]\npolicy = "witnesses.txt"').debate()
    clone = clone_of(site, options=("--policy", policy))
    site.debate(title="Buses are late")
    site.publish()
    assert "2 of 2 debates" in " ".join(clone.json("pull")["notes"])
    assert witness.name in clone.json("checkpoint")["checkpoint"]
    assert clone.json("verify", "--policy", policy)["ok"]
    clone.cli("pull", "--policy", policy, code=UNCHANGED)
    clone.cli("pull", "--policy", site.file("other.txt", policy_of(stranger)), code=FAILED)

    site.configure("abc").cli("note", "No witness sees this.")
    site.publish()
    assert "lacks a quorum" in clone.json("pull", code=FAILED)["problem"]


def test_a_clone_keeps_but_does_not_serve_what_was_redacted_without_its_quorum(site, request):
    request.addfinalizer((witness := Witness()).close)
    (policy := site.path / "witnesses.txt").write_text(policy_of(witness))
    witnessed = '[witnesses]\npolicy = "witnesses.txt"'
    noted = site.configure("abc", witnessed).json("note", "Spoke to Zebrowski.")["position"]
    clone = clone_of(site, options=("--policy", policy))
    mirror = shutil.copytree(site.public, site.path.with_name("mirror"))

    site.configure("abc").publish()
    with live(clone) as client:
        clone.cli("pull", code=FAILED)  # nothing is withdrawn yet
        assert "Zebrowski" in client.get("log/texts/000.jsonl").text
        site.cli("redact", noted, "--reason", "r", "--yes")
        failed = clone.json("pull", code=FAILED)
        assert "lacks a quorum" in failed["problem"]
        assert "still holds words" in failed["notes"][0]
        clone.cli("pull", "--site", mirror, code=UNCHANGED)
        for path in ("", "log/texts/000.jsonl", "api/v1/debates"):
            assert client.get(path).status_code == 503
        own = clone.cli("log")
        assert ("Zebrowski" in own.stdout, "still holds words" in own.stderr) == (True, True)
        assert clone.json("verify")["ok"]

        site.configure("abc", witnessed).publish()
        assert clone.json("pull")["texts_erased"] == 1
        assert "Zebrowski" not in client.get("log/texts/000.jsonl").raise_for_status().text
    assert clone.cli("log").stderr == ""
    assert b"Zebrowski" not in clone.all_bytes()


def test_a_new_key_is_followed_only_once_the_auditor_gives_it(site):
    site.cli("note", "n")
    clone, old = clone_of(site), shutil.copytree(site.public, site.path.with_name("old"))
    key = site.json("key", "--replace", "--reason", "Leaked.")["key"]
    site.publish()
    assert "pull --key" in clone.json("pull", code=FAILED)["problem"]
    assert "key was replaced" in clone.json("pull", "--key", key)["notes"][0]
    clone.cli("pull", code=UNCHANGED)
    clone.cli("pull", "--site", old, code=COULD_NOT_CHECK)
    assert clone.json("verify", "--key", key)["ok"]
