"""What a release published stays auditable. Never make these files again."""

import json
import zipfile
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from onrecord.api.cli.main import onrecord
from support.published import BUNDLES, SITES, key_of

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
