"""A home that a release wrote opens in every later one. Never make one of these homes again."""

import json
import re

import psycopg
import pytest

from onrecord import api
from onrecord.api.operations.community.accounts import (
    check_password,
    new_recovery_code,
    recover_account,
)
from onrecord.domain.rules.editions import LOG_FORMAT
from support import samples
from support.people import PASSWORD
from support.samples import ERASED, HOMES, IS_FORMAT_OPEN, RELEASED_FORMAT, facts_of, opened


@pytest.fixture(params=HOMES, ids=lambda home: home.name)
def sample(request):
    return request.param


def assert_whole(site, sample):
    then, now = json.loads((sample / "facts.json").read_text()), facts_of(site)
    now["debates"] = {
        name: {key: facts.get(key) for key in then["debates"][name]}
        for name, facts in now["debates"].items()
    }
    assert now == then
    since = "--since", site.file("kept", then["checkpoint"])
    assert site.json("verify", "--key", then["key"], *since)["ok"]
    assert site.audit_site(*since)["ok"]
    with site.home() as home:
        assert check_password(home, "first", PASSWORD)


def test_it_opens_rebuilds_and_passes_its_audits_unchanged(sample, tmp_path):
    site = opened(sample, tmp_path)
    site.cli("rebuild")
    assert_whole(site, sample)
    assert ERASED.encode() not in site.all_bytes()


def test_its_unfinished_debates_are_finished_and_the_log_goes_on(sample, tmp_path, provider):
    site = opened(sample, tmp_path, provider)
    kept = site.file("kept", site.json("checkpoint")["checkpoint"])
    then = json.loads((sample / "facts.json").read_text())["debates"]
    unfinished = [name for name, each in then.items() if each["status"] in ("paused", "running")]
    resumed = {each["id"]: each["status"] for each in site.json("resume", "--budget", 1)["debates"]}
    assert resumed == dict.fromkeys(unfinished, "finished") != {}
    assert site.json("verify", "--since", kept)["ok"]


def test_its_member_gets_a_recovery_code_and_then_erases_the_account(sample, tmp_path):
    site = opened(sample, tmp_path)
    (site.path / "facts.json").unlink()  # the tests' own notes
    assert b"Who pays?" in site.all_bytes(site.publish())
    with site.home() as home:
        code = new_recovery_code(home, api.find_account(home, "first"))
        assert recover_account(home, "first", code, PASSWORD).login == "first"
    site.cli("account", "delete", "first", "--yes", "--erase-posts")
    left = site.all_bytes() + site.all_bytes(site.public)
    assert not re.search(rb"Who pays\?|Buses are late|Buses should be free|Public Tsrif", left)
    assert site.audits_pass()


def test_it_works_in_the_tables_that_its_release_made_in_postgresql(
    sample, tmp_path, postgres, monkeypatch
):
    site, url = opened(sample, tmp_path), postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute((sample / "postgresql.sql").read_text())
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
    site.cli("move")
    assert_whole(site, sample)


def test_there_is_a_sample_of_every_released_format():
    events = (event for home in HOMES for event in samples.events_in(home))
    versions = {event["format"] for event in events if event["type"] == "log.opened.v1"}
    assert versions == set(range(1, RELEASED_FORMAT + 1))
    assert LOG_FORMAT - RELEASED_FORMAT in (0, 1)


def test_no_released_type_of_event_or_reading_is_lost(sample):
    assert samples.types_in(sample) <= samples.known_types().keys()


def test_once_a_format_is_released_its_sample_has_every_type_that_it_can_write():
    assert IS_FORMAT_OPEN or samples.missing_from(HOMES[-1]) == [], (
        "A new type needs the next log format: see docs/reference/compatibility.md."
    )
