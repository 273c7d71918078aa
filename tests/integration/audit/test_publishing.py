import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from onrecord import api
from onrecord.adapters.web.sites import WebSite
from support.answers import solution
from support.clones import no_waiting
from support.forgery import check_named, failures
from support.provider import error
from support.site import Site
from support.web import live, served


@pytest.mark.both_databases
def test_a_stranger_audits_a_site_from_its_address(site, tmp_path, monkeypatch):
    no_waiting(monkeypatch)
    site.debate()
    site.cli("note", "So that earlier partial tiles exist.")
    files = [each for each in site.publish().rglob("[!.]*") if each.is_file()]
    with served(tmp_path) as (address, requests):
        where = f"{address}/{site.public.name}"
        assert site.audit_site(where=where) == site.audit_site()
        assert sorted(requests) == sorted(f"/{each.relative_to(tmp_path)}" for each in files)
        (site.public / "log/key").write_bytes(bytes(1_000_000))
        assert "over the" in failures(site.audit_site(where=where, code=1))["signatures"]["problem"]
        assert "Nothing was audited" in refusal(site, f"{where}/debates/")
    assert "Nothing was audited" in refusal(site, where)
    assert "http://" in refusal(site, where.removeprefix("http://"))


def refusal(site, where):
    return site.refusal("verify", "--site", where, "--key", site.json("key")["key"], "--json")


def after_each_fetch(monkeypatch, act):
    fetch = WebSite.open

    @contextmanager
    def fetch_and_act(self, path, most_bytes):
        with fetch(self, path, most_bytes) as file:
            yield file
        act(path)

    monkeypatch.setattr(WebSite, "open", fetch_and_act)


def test_a_live_site_that_grows_during_its_audit_passes_as_of_the_checkpoint(site, monkeypatch):
    site.debate()
    with live(site) as client:
        size = site.json("checkpoint")["size"]
        after_each_fetch(monkeypatch, lambda path: path == "site.json" and site.debate())
        audit = site.audit_site(where=str(client.base_url))
        assert (audit["ok"], audit["size"], len(site.entries()) > size) == (True, size, True)


def test_the_view_at_a_checkpoint_follows_later_hides_and_its_audit_begins_again(site, monkeypatch):
    site.debate()
    with live(site) as client:
        then = {"checkpoint": site.json("checkpoint")["size"]}
        paths = "debates/solutions-1/", "log/texts/000.jsonl"
        assert all("Plan A" in client.get(path, params=then).text for path in paths)
        hides = [("hide", "solutions-1", "--reason", "r")]
        after_each_fetch(monkeypatch, lambda p: p == "log/key" and hides and site.cli(*hides.pop()))
        audit = site.audit_site(where=str(client.base_url))
        assert "read again" in audit["notes"][-1]
        assert not any("Plan A" in client.get(path, params=then).text for path in paths)
        for size in ("0", "1", "x", "9" * 30):
            assert client.get("/", params={"checkpoint": size}).status_code == 404


def test_only_a_passing_audit_keeps_its_checkpoint_and_the_next_names_what_was_erased(
    site, tmp_path
):
    at, kept = site.debate()["attempts"][0]["position"], tmp_path / "kept"
    site.publish()
    site.audit_site("--keep", kept)
    first = kept.read_text()
    assert first == site.json("checkpoint")["checkpoint"]
    (erased,) = site.json("redact", at, "--reason", "r", "--yes")["positions"]
    (site.publish() / "arena/winner.html").write_text("Not from the log.")
    notes = " ".join(site.audit_site("--since", kept)["notes"])
    assert f"erased at position {erased}" in notes
    assert "unchecked: arena/winner.html." in notes
    (site.public / "index.html").write_text("Changed.")
    site.audit_site("--keep", kept, code=1)
    assert kept.read_text() == first


def test_keep_replaces_neither_the_proof_of_a_rewrite_nor_another_file(site, tmp_path):
    site.cli("note", "n")
    fork = Site(tmp_path / "fork", site.provider)
    shutil.copytree(site.path, fork.path, dirs_exist_ok=True)
    site.cli("note", "Ours."), fork.cli("note", "Theirs.")
    kept = site.file("kept", theirs := fork.json("checkpoint")["checkpoint"])
    public, key = site.publish(), site.file("key.txt", site.json("key")["key"])
    assert "since" in failures(site.audit_site("--keep", kept, code=1))
    assert kept.read_text() == theirs
    ours = site.file("ours", site.json("checkpoint")["checkpoint"])
    assert "since" in failures(site.audit_site("--since", ours, "--keep", kept, code=1))
    assert "since" in failures(site.json("verify", "--since", ours, "--keep", kept, code=1))
    assert kept.read_text() == theirs
    refused = site.cli("verify", "--site", public, "--key", key, "--keep", key, code=2)
    assert "other than a checkpoint" in refused.stderr
    assert "such as --site" in site.cli("verify", public, code=2).stderr
    with live(site) as client:
        site.cli("verify", "--site", f"{client.base_url}index.html", "--key", key)


def test_keep_moves_on_once_the_log_continues_both_checkpoints(site):
    files = []
    for name in ("kept", "since", "latest"):
        site.cli("note", name)
        files.append(site.file(name, site.json("checkpoint")["checkpoint"]))
    kept, since, latest = files
    site.cli("verify", "--since", since, "--keep", kept)
    assert kept.read_text() == latest.read_text()


def test_a_strict_audit_tells_each_intervention_once(site):
    site.cli("hide", site.debate()["id"], "--reason", "r")
    said = site.cli("verify", "--strict", code=1).stdout
    assert said.count("An operator hid it") == 1
    assert "influence    FAILED\n  See the interventions marked ! below." in said


def test_a_site_cannot_send_the_auditor_elsewhere(site):
    site.cli("note", "n")
    with served(site.publish()) as (other, requests), served(site.public, other) as (address, _):
        said = site.refusal("verify", "--site", address, "--key", site.json("key")["key"])
    assert ("could not be checked" in said, "another site" in said, requests) == (True, True, [])


def test_only_public_text_is_published_and_the_rest_is_counted(site, provider):
    provider.script("a", "propose", solution("a", cost="Write to zebra@mail.nowhere."))
    provider.script("b", "propose", error(500, "Account zebra is broken."))
    site.debate()
    published = site.all_bytes(site.publish())
    assert b"zebra" not in published
    assert provider.url.encode() not in published
    assert (site.public / "debates/solutions-1/debate.json").read_text() == site.cli(
        "export", "--debate-id", "solutions-1", "--json"
    ).stdout
    assert check_named(site.audit_site(), "procedure")["withheld"] == 1
    assert check_named(site.json("verify"), "procedure")["withheld"] == 0


def test_publishing_again_changes_nothing_and_leaves_other_files_alone(site):
    site.debate()
    (site.publish() / "CNAME").write_text("example.org")
    dates = {file: file.stat().st_mtime_ns for file in site.public.rglob("*") if file.is_file()}
    site.cli("rebuild")
    site.publish()
    assert {file: file.stat().st_mtime_ns for file in dates} == dates
    assert site.audit_site()["ok"]


def test_an_empty_home_can_be_published_and_audited(site):
    assert site.json("verify")["ok"]
    assert site.audits_pass()


@pytest.mark.parametrize("taken", ["log/diary.txt", "debates/mine.txt", "site.json"])
def test_publishing_never_replaces_a_users_own_files(site, taken):
    (site.public / taken).parent.mkdir(parents=True)
    (site.public / taken).write_text("mine")
    assert "not from onrecord" in site.refusal("publish", site.public)
    assert "holds the home" in site.refusal("publish", site.path)
    assert (site.public / taken).read_text() == "mine"


def test_private_copies_and_published_folders_are_kept_apart(site, tmp_path):
    site.cli("note", "n")
    assert "inside a published site" in site.refusal("backup", site.publish() / "copy")
    site.cli("backup", tmp_path / "www" / "copy")
    assert "holds private text" in site.refusal("publish", tmp_path / "www")
    assert (site.path / "log.sqlite3").stat().st_mode & 0o077 == 0


def test_a_text_that_two_readers_would_read_differently_is_a_fault(site):
    site.cli("note", "True.")
    file = site.publish() / "log/texts/000.jsonl"
    file.write_text(file.read_text().replace('"text":"True."', '"text":"False.","text":"True."'))
    assert "key twice" in failures(site.audit_site(code=1))["texts"]["problem"]


def test_python_takes_the_key_and_a_kept_checkpoint_from_files_as_the_command_does(site):
    site.cli("note", "Something to sign.")
    log = site.publish() / "log"
    for given in (str, Path):
        audit = api.verify_site(site.public, given(log / "key"), since=given(log / "checkpoint"))
        assert audit.ok
        assert "since" in [each.name for each in audit.checks]


def test_the_published_index_dates_each_debate_as_its_record_does(site):
    record = site.debate()
    (listed,) = json.loads((site.publish() / "debates/index.json").read_bytes())["debates"]
    assert (listed["id"], listed["as_of"]) == (record["id"], record["as_of"])
