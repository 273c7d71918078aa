"""What this release does with a home or a site that a later one has written."""

import pytest

from onrecord.domain import events
from support.forgery import failures, rewrite_bundle, unguarded


@pytest.fixture(params=["from its start", "raised later"])
def key(request, site, monkeypatch):
    """Of a home in the next format, which has been published."""
    if request.param == "raised later":
        site.cli("note", "Written in this format.")
    with monkeypatch.context() as later_release:
        later_release.setattr(events, "LOG_FORMAT", events.LOG_FORMAT + 1)
        with site.home() as home, home.signing() as log, log.transaction() as transaction:
            transaction.append(events.SITE, events.LogOpened(events.LOG_FORMAT))
        site.publish()
        return site.json("key")["key"]


REFUSAL = f"is in format {events.LOG_FORMAT + 1}, and this onrecord reads up to"


@pytest.mark.both_databases
def test_a_newer_home_is_refused(site, key, tmp_path):
    for words in (["list"], ["verify"], ["note", "n"], ["account", "role", "boss", "member"]):
        assert REFUSAL in site.refusal(*words)
    assert REFUSAL in site.refusal("backup", tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_its_tables_are_left_as_they_were(site, key):
    with unguarded(site) as database:
        database.execute("DROP TABLE cleared")
    before = site.all_bytes()
    assert REFUSAL in site.refusal("list")
    assert site.all_bytes() == before


def test_a_newer_site_is_refused_and_not_failed(site, key):
    assert REFUSAL in site.refusal("verify", "--site", site.public, "--key", key)


def test_a_claim_of_a_newer_format_that_nobody_signed_fails_the_audit(site):
    site.cli("note", "Written in this format.")

    def claim(rows):
        rows[0][3] = rows[0][3].replace(b'"format":', b'"format":9')

    rewrite_bundle(site.publish(), claim)
    assert failures(site.audit_site(code=1))["tree"]["position"] == 1
