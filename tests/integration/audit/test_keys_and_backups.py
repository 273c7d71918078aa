import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from onrecord.log.key_file import make_key
from support.forgery import failures
from support.provider import wait_until
from support.site import TITLE, Site

REPLACE = ("key", "--replace", "--reason", "It was lost.")


def test_each_command_that_appends_ends_by_signing(site):
    site.debate()
    assert stat.S_IMODE((site.path / "signing.key").stat().st_mode) == 0o600
    for words in ((), ("note", "n"), ("hide", "solutions-1", "--reason", "r")):
        if words:
            site.cli(*words)
        audit = site.json("verify")
        assert audit["size"] == len(site.entries())
    assert audit["key"] == site.json("key")["key"]
    with closing(sqlite3.connect(site.path / "log.sqlite3")) as database:
        for statement in ("DELETE FROM checkpoints", "UPDATE checkpoints SET note = ''"):
            with pytest.raises(sqlite3.IntegrityError):
                database.execute(statement)


def test_a_long_debate_is_signed_as_it_goes_and_can_be_audited_meanwhile(site, provider):
    provider.script("a", "reply", provider.hang())
    provider.choices = {"b": ("c", "a")}
    site.spawn_debate()
    provider.wait_for("a", "reply")
    asked = len(site.entries())
    wait_until(lambda: site.json("verify")["size"] >= asked)
    assert "not over" in site.json("verify")["notes"][0]
    assert site.audits_pass()


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_lost_or_swapped_key_stops_appends_until_it_is_replaced_openly(site, is_swapped):
    site.debate()
    old_key, size = site.json("key")["key"], len(site.entries())
    kept = site.file("kept", site.cli("checkpoint").stdout)
    (site.path / "signing.key").unlink()
    if is_swapped:
        make_key(site.path / "signing.key")
    site.cli("init")
    for words in (("note", "n"), ("solutions", "run", "--title", TITLE)):
        assert "key --replace" in site.refusal(*words)
    assert len(site.entries()) == size

    new_key = site.json(*REPLACE)["key"]
    assert new_key != old_key
    assert "It was lost." in site.cli("log").stdout
    site.cli("note", "n")
    assert site.audits_pass("--since", kept)
    assert f"key was replaced at position {size + 1}" in site.audit_site()["notes"][0]
    assert "signatures" in failures(
        site.json("verify", "--site", site.public, "--key", old_key, code=1)
    )


def test_a_backup_is_a_whole_home_without_the_key(site, tmp_path):
    record = site.debate()
    copy = Site(tmp_path / "copy", site.provider)
    assert site.json("backup", copy.path)["size"] == len(site.entries())
    assert b"PRIVATE+KEY" not in copy.all_bytes()
    assert copy.record() == record
    assert copy.json("verify", "--key", site.json("key")["key"])["ok"]
    assert "not empty" in site.refusal("backup", copy.path)
    assert "inside the home" in site.refusal("backup", site.path / "copy")

    shutil.copy(site.path / "signing.key", copy.path)
    said = copy.refusal("note", "n")
    assert "is a backup" in said
    assert "Having signing.key does not rule that out" in said
    assert "cannot tell from tampering" in said
    shutil.copy(site.path / "last.checkpoint", copy.path)
    copy.cli("note", "Nothing was lost.")
    assert copy.json("verify")["notes"] == []


def test_an_older_backup_is_never_signed_over_in_silence(site, tmp_path):
    site.debate()
    early = site.file("early", site.cli("checkpoint").stdout)
    site.cli("backup", tmp_path / "copy")
    site.cli("note", "This will be lost.")
    late = site.json("checkpoint")
    site.publish()
    shutil.copy(tmp_path / "copy" / "log.sqlite3", site.path)

    for words in (("note", "n"), ("checkpoint",), ("publish", tmp_path / "new"), ("resume",)):
        assert "second history" in site.refusal(*words)
    assert "older backup" in failures(site.json("verify", code=1))["tree"]["problem"]

    site.cli(*REPLACE)
    assert site.json("checkpoint")["origin"] != late["origin"]
    assert f"abandoning a checkpoint of {late['size']} events" in site.cli("log").stdout
    assert "does not continue" in site.refusal("publish", site.public)
    shutil.rmtree(site.public)
    assert site.audits_pass("--since", early)
    audit = site.audit_site("--since", site.file("late", late["checkpoint"]), code=1)
    assert "restored from a backup" in audit["notes"][0]


def test_keys_and_checkpoints_that_are_not_what_they_should_be_are_refused(site):
    site.cli("note", "n")
    secret = (site.path / "signing.key").read_text()
    assert "private key" in site.refusal("verify", "--key", secret)
    assert "not a verifier key" in site.refusal("verify", "--key", "x" * 5_000)
    assert "cannot be used" in site.refusal("verify", "--since", site.file("junk", "junk"))
    assert site.json("verify", "--key", site.file("key", site.cli("key").stdout))["ok"]
    site.cli("verify", "--site", site.public, code=2)
