"""What a release published stays auditable. Never make these files again."""

import json
import zipfile
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from onrecord.api.cli.main import onrecord
from onrecord.domain.rules.editions import CURRENT_EDITION
from support.corpus import RELEASED
from support.published import BUNDLES, SITES, key_of
from support.samples import IS_FORMAT_OPEN

ADVICE = "Keep that release's definitions of its figures: see docs/reference/compatibility.md."


def named(archive):
    return f"{archive.parent.name}/{archive.stem}"


def audit_of(option, path, key):
    """Whatever its exit code, since pages that were not compared may give 1."""
    words = ["verify", option, str(path), "--key", key, "--json"]
    return json.loads(CliRunner().invoke(onrecord, words, catch_exceptions=False).stdout)


@pytest.mark.parametrize("archive", SITES, ids=named)
def test_a_sites_log_and_numbers_pass_and_a_later_release_spares_its_pages(archive, tmp_path):
    with zipfile.ZipFile(archive) as files:
        files.extractall(tmp_path)
    verdicts = audit_of("--site", tmp_path, key_of(archive))["verdicts"]
    assert (verdicts["log"], verdicts["numbers"]) == ("passed", "passed"), ADVICE
    # The pages were left out, so they fail if they are compared. Only their own release may do so.
    is_its_release = version("onrecord") == archive.parent.name
    assert verdicts["pages"] == ("failed" if is_its_release else "not_compared"), ADVICE


@pytest.mark.parametrize("archive", BUNDLES, ids=named)
def test_a_bundles_log_and_numbers_pass_and_its_pages_are_not_called_false(archive):
    verdicts = audit_of("--bundle", archive, key_of(archive))["verdicts"]
    assert (verdicts["log"], verdicts["numbers"]) == ("passed", "passed"), ADVICE
    assert verdicts["pages"] in ("passed", "not_compared")


def test_a_version_that_is_not_in_development_has_nothing_open():
    """Without this, removing a release's files would quietly reopen its format and edition."""
    is_kept = version("onrecord") in (each.parent.name for each in SITES)
    is_closed = is_kept and not IS_FORMAT_OPEN and CURRENT_EDITION.number in RELEASED
    assert is_closed or ".dev" in version("onrecord"), "See docs/reference/compatibility.md."
