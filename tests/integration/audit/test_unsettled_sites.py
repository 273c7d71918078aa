"""A site that is unreachable, stale or changing is neither passed nor called a forgery."""

import json
import shutil

import pytest

from onrecord.projections.audit.figures import LATER_RELEASE, difference
from onrecord.projections.audit.site_pages import where_it_differs
from support.clones import clone_of, files_in, hosting, no_waiting
from support.forgery import check_named, failures
from support.witness import Witness, witnessed_by

PAGE = "decisions/index.html"


@pytest.fixture
def host(site, monkeypatch):
    """Its `old` is the site as it was published before."""
    no_waiting(monkeypatch)
    site.cli("note", "One.")
    old = files_in(site.publish())
    site.cli("note", "Two.")
    with hosting(site.publish()) as host:
        host.old = old
        yield host


def could_not_check(site, host, *words):
    said = site.refusal("verify", "--site", host.url, "--key", site.json("key")["key"], *words)
    assert "could not be checked" in said
    assert "FAILED" not in said
    return said


@pytest.mark.parametrize("status", [403, 429, 503])
def test_an_outage_is_waited_out_or_else_named(site, host, status):
    outages = iter([(status, b"", {})] * 2)
    host.before = lambda path, _: path == PAGE and next(outages, None)
    assert site.audit_site(where=host.url)["ok"]
    host.before = lambda path, _: path == PAGE and (status, b"", {})
    assert f"{PAGE} could not be fetched (HTTP status {status})" in could_not_check(site, host)


@pytest.mark.parametrize("stale", ["log/checkpoint", "log/texts/000.jsonl", PAGE])
def test_a_stale_file_is_asked_for_past_the_cache(site, host, stale):
    host.before = lambda path, past: path == stale and not past and (200, host.old[path], {})
    assert "read again" in site.audit_site(where=host.url)["notes"][-1]
    host.before = lambda path, _: path == stale and (200, host.old[path], {"Age": 500})
    assert "cache" in could_not_check(site, host)


def test_a_stale_checkpoint_is_known_without_the_caches_saying_so(site, host):
    host.before = lambda path, _: path == "log/checkpoint" and (200, host.old[path], {})
    assert "site.json" in could_not_check(site, host)
    host.before = lambda path, _: path in host.old and (200, host.old[path], {})
    assert "you hold one" in could_not_check(site, host, "--since", site.public / "log/checkpoint")


def test_a_hosts_own_page_in_place_of_the_checkpoint_is_no_forgery(site, host):
    clone = clone_of(site, host.url)
    host.before = lambda *_: (200, b"\n<!doctype html><p>Back soon", {})
    assert "it is a web page" in could_not_check(site, host)
    assert clone.json("pull", code=3)["result"] == "could_not_check"


def test_cosignatures_that_come_a_moment_late_are_waited_for(site, host, request):
    request.addfinalizer((witness := Witness()).close)
    policy = "--policy", witnessed_by(site, witness)
    site.publish()
    clone = clone_of(site, host.url, options=policy)
    site.cli("note", "Three.")
    bare = (site.publish() / "log/checkpoint").read_bytes().splitlines(keepends=True)[:-1]

    def uncosigned(times):
        answers = iter([(200, b"".join(bare), {})] * times)
        host.before = lambda path, _: path == "log/checkpoint" and next(answers, None)

    uncosigned(99)
    assert "lacks a quorum" in clone.json("pull", code=1)["problem"]
    uncosigned(3)
    assert clone.json("pull")["result"] == "changed"
    uncosigned(3)
    assert site.audit_site(*policy, where=host.url)["ok"]


def test_a_site_that_keeps_changing_is_not_checked(site, host):
    def change(path, _):
        if path == "log/key":
            site.cli("note", "More.")
            site.publish()

    host.before = change
    assert "changed each time" in could_not_check(site, host)


@pytest.mark.parametrize("given", [(200, b"Forged", {"Age": 0}), (404, b"", {})])
def test_a_page_that_stays_wrong_fails(site, host, given):
    host.before = lambda path, _: path == PAGE and given
    audit = site.audit_site(where=host.url, code=1)
    assert failures(audit)["projections"]["file"] == PAGE
    assert audit["verdicts"] == {"log": "passed", "numbers": "passed", "pages": "failed"}


def test_one_file_serves_as_since_and_keep_from_the_first_run(site, tmp_path):
    site.cli("note", "n")
    site.publish()
    both = "--since", tmp_path / "kept", "--keep", tmp_path / "kept"
    site.cli("verify", "--since", tmp_path / "kept", "--keep", tmp_path / "other", code=2)
    names = [[each["name"] for each in site.audit_site(*both)["checks"]] for _ in range(2)]
    assert ["since" in each for each in names] == [False, True]


def test_another_release_may_reword_a_decision_but_not_an_issue():
    def differs(**rest):
        ours, theirs = (json.dumps({"summary": each, **rest}).encode() for each in "ab")
        return difference(theirs, ours, LATER_RELEASE)

    assert (differs(position=1), differs(position=1, details="")) == (None, " at summary")


def test_another_release_may_reword_a_turns_failure_but_not_invent_one():
    said = b'{"failure": "the model ran out of room"}'
    assert difference(said, b'{"failure": "it reached its limit"}', LATER_RELEASE) is None
    assert difference(said, b'{"failure": null}', LATER_RELEASE) == " at failure"


def test_json_that_is_only_spaced_differently_is_said_to_hold_the_same_values():
    assert "the values are the same" in where_it_differs("a.json", b'{"a": 1}', b'{"a":1}')
    assert "it says 2" in where_it_differs("a.json", b'{"a": 2}', b'{"a":1}')


def edit(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))


def test_a_later_release_is_held_to_its_numbers_and_no_other_name_earns_anything(site):
    site.debate()
    public = site.publish()
    (public / "index.html").write_text("Another look")
    edit(public / "site.json", lambda each: each | {"onrecord": "1.0.0", "build": "62864919f427"})
    assert site.audit_site(code=1)["verdicts"]["pages"] == "failed"

    edit(public / "site.json", lambda each: each | {"onrecord": "99.0.0"})
    totals = public / "debates/solutions-totals.json"
    edit(totals, lambda each: each | {"added": 1})
    audit = site.audit_site(code=1)
    assert list(audit["verdicts"].values()) == ["passed", "passed", "not_compared"]
    assert (audit["ok"], failures(audit)) == (False, {})
    assert "not compared" in failures(site.audit_site("--strict", code=1))["projections"]["problem"]
    said = site.cli("verify", "--site", public, "--key", site.json("key")["key"], code=1).stdout
    assert said.splitlines()[-1].startswith("The audit could not check the pages")
    assert "FAILED" not in said

    invented = "batches/batch-9/batch.json", "debates/solutions-9/debate.json"
    for path in invented:
        (public / path).parent.mkdir()
        shutil.copy(public / "debates/solutions-1/debate.json", public / path)
    faults = check_named(site.audit_site(code=1), "projections")["faults"]
    assert tuple(each["file"] for each in faults) == invented
    for path in invented:
        (public / path).unlink()
    edit(totals, lambda each: each | {"solutions": 9})
    assert site.audit_site(code=1)["verdicts"]["numbers"] == "failed"
