import shutil

import pytest
from msgspec.structs import replace

from onrecord.domain.events.witnesses import Stamped
from onrecord.log.transparency import stamps
from support.forgery import check_named, failures, forge
from support.outside import lacking
from support.site import TITLE
from support.stamps import OpenSsl

pytestmark = pytest.mark.needs_program


@pytest.fixture
def service(site, tmp_path):
    if not shutil.which("openssl"):
        lacking("openssl")
    service = OpenSsl(tmp_path)
    site.configure("abc", f'[witnesses]\ntimestamps = "{service.url}"')
    yield service
    service.close()


def problem(site, *words):
    return failures(site.json("verify", *words, code=1))["witnesses"]["problem"]


def test_runs_and_publishing_are_dated_and_an_audit_checks_by_whom(site, service):
    site.debate()
    site.publish()
    assert service.statuses == [200]
    site.cli("note", "A note.")
    site.publish()
    audit = site.audit_site("--stamp-roots", service.folder / "root.pem")
    assert check_named(audit, "witnesses")["checked"] == 2
    assert f"The first {audit['size'] - 1} events existed by" in " ".join(audit["notes"])
    assert "Give --stamp-roots" in site.cli("verify").stdout
    assert "vouch for" in problem(site, "--stamp-roots", service.folder / "other.pem")
    assert "PEM" in site.refusal("verify", "--stamp-roots", service.folder / "tsa.cnf")
    *entries, last = site.entries()
    for change, told in (({"time": 1}, "not the one in"), ({"response": b"0"}, "not a time stamp")):
        forge(site, [*entries, replace(last, event=replace(last.event, **change))], keep_times=True)
        assert told in problem(site)


def test_a_service_that_fails_or_repeats_itself_is_told_of_and_holds_nothing_up(site, service):
    site.debate()
    site.cli("note", "A note.")
    refused = bytes.fromhex("30053003020102")
    for broken, told in (
        ((500, b""), "HTTP status 500"),
        ((200, b"<html>"), "not a time stamp"),
        ((200, refused), "no usable time stamp"),
        ((200, service.last), "another checkpoint"),
    ):
        service.broken = broken
        assert told in site.json("publish", site.public)["warnings"][0]
    assert sum(isinstance(each.event, Stamped) for each in site.entries()) == 1


def test_without_the_extra_a_run_is_refused_and_an_audit_says_so(site, service, monkeypatch):
    site.debate()
    monkeypatch.setattr(stamps, "find_spec", lambda _: None)
    assert "onrecord[timestamps]" in site.refusal("solutions", "run", "--title", TITLE)
    assert "went unchecked" in site.cli("verify").stdout
