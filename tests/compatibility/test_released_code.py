"""Today's code beside the release itself, which is taken from the repository's history."""

import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from onrecord.projections.formats import first_release
from support.clones import clone_of
from support.forgery import check_named
from support.golden import without_additions
from support.samples import HOMES, opened
from support.site import SHORT, TITLE

RELEASE = "93ee56b"
AS_AN_OLD_SITE = {"log": "passed", "numbers": "passed", "pages": "not_compared"}
COMMAND = "from onrecord.api.cli.main import main; main()"
# It opens the home, and waits for a line before it writes again.
RUNNING = """
import sys
from onrecord import api
with api.Home(sys.argv[1]) as home:
    print(api.note(home, "Before the upgrade.").position, flush=True)
    input()
    api.note(home, "After it.")
"""

pytestmark = [pytest.mark.both_databases, pytest.mark.needs_program]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder in which `python -c` imports the release."""
    taken = subprocess.run(
        ["git", "archive", "--prefix=onrecord/", RELEASE],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    if taken.returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(taken.stdout)) as archive:
        archive.extractall(folder, filter="data")
    # It reads its version from the installed metadata, which is today's.
    (metadata := folder / "onrecord-1.0.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: onrecord\nVersion: 1.0.0\n")
    return folder


def as_released(release, site, *words):
    command = [sys.executable, "-c", COMMAND, "--home", site.path, *map(str, words)]
    return subprocess.run(command, cwd=release, capture_output=True, text=True)


def test_a_home_that_it_made_goes_on_under_todays_code_and_it_then_says_to_upgrade(release, site):
    def then(*words):
        return as_released(release, site, *words)

    assert then("solutions", "run", "--title", TITLE).returncode == 0
    assert then("solutions", "run", "--title", TITLE, "--budget", 0).returncode == 3
    since = "--since", site.file("kept", then("checkpoint").stdout)

    record = json.loads(then("export", "solutions-1", "--json").stdout)
    assert without_additions(site.record(), record) == record
    assert site.audits_pass(*since)
    assert then("verify", *since).returncode == 0

    assert site.json("resume", "solutions-2", "--budget", 1)["status"] == "finished"
    assert (site.record("solutions-2")["edition"], site.debate()["edition"]) == (1, 2)
    assert site.audits_pass(*since)

    size, key = len(site.entries()), site.json("key")["key"]
    for words in (["list"], ["note", "n"], ["verify", "--site", site.public, "--key", key]):
        refused = then(*words)
        assert (refused.returncode, "Upgrade onrecord." in refused.stderr) == (1, True)
    assert len(site.entries()) == size


def test_a_process_of_it_that_has_the_home_open_cannot_write_after_the_upgrade(release, site):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", RUNNING, site.path]
    with subprocess.Popen(command, cwd=release, text=True, **pipes) as running:
        assert int(running.stdout.readline())
        site.cli("note", "The upgrade.")
        size = len(site.entries())
        _, error = running.communicate("\n", timeout=60)
    assert "upgrade onrecord" in error.splitlines()[-1].replace("_", " ")
    assert len(site.entries()) == size
    assert site.json("verify")["ok"]


@pytest.mark.sqlite_only
def test_its_site_may_hold_groups_that_await_approval(release, site):
    site.configure("abcg")
    for words in (
        ("solutions", "run", "--title", TITLE, "--models", "a,b,c"),
        ("solutions", "group", "solutions-1", "--grouper", "g"),
        ("publish", site.public),
    ):
        assert as_released(release, site, *words).returncode == 0
    assert site.audit_site()["verdicts"] == AS_AN_OLD_SITE
    clone = clone_of(site, site.public)
    assert b"Bakers give to schools" not in clone.all_bytes()
    assert clone.record() == site.record()
    assert "unapproved" in {each["reason"] for each in site.record()["withheld"]}
    assert site.audits_pass()


@pytest.mark.sqlite_only
def test_its_site_is_counted_by_roster_key(release, site):
    def then(*words):
        assert as_released(release, site, *words).returncode == 0

    (site.path.parent / "short").mkdir()
    then("method", "adopt", site.file("short/method.toml", SHORT).parent, "--reason", "r")
    # One key holds two models, and then one model has two keys.
    for changes in ({}, {"a": {"model": "f", "name": "Model-f"}, "c": {"model": "b"}}):
        site.configure("abcd", **changes)
        then("solutions", "run", "--title", TITLE, "--models", "a,b,c")
        then("arena", "run", "--topic", TITLE, "--affirmative=a", "--negative=b", "--judges=c,d")
    then("publish", site.public)
    assert site.audit_site()["verdicts"] == AS_AN_OLD_SITE
    for name, board in (("solutions", "scoreboard"), ("arena", "leaderboard")):
        published = json.loads((site.public / f"debates/{name}-totals.json").read_text())["models"]
        assert without_additions(site.json(name, board)["models"], published) != published


@pytest.mark.sqlite_only
def test_its_site_passes_until_any_figure_is_false(release, tmp_path):
    site = opened(HOMES[0], tmp_path)
    assert as_released(release, site, "publish", site.public).returncode == 0
    assert site.audit_site()["verdicts"] == AS_AN_OLD_SITE
    said = site.cli("verify", "--site", site.public, "--key", site.json("key")["key"]).stdout
    assert said.splitlines()[-1].startswith("The pages were NOT checked")
    assert json.loads((site.public / "site.json").read_text())["build"] == first_release.BUILD
    changes = {
        "debates/solutions-totals.json": ('"strongest": ', '"strongest": 1'),
        "debates/arena-totals.json": ('"unreadable_ballots": 2', '"unreadable_ballots": 1'),
        "debates/panel-totals.json": ('"hosted": 1', '"hosted": 2'),
        "debates/index.json": ('"finished"', '"failed"'),
        "debates/batches.json": ('"counted": false', '"counted": true'),
        "debates/arena-6/debate.json": ('"verdict"', '"dropped"'),
        "debates/arena-7/debate.json": ('"hidden": ', '"hidden": 7, "hidden": '),
        "debates/solutions-1/debate.json": ("Bakers", "Robbers"),
        "batches/batch-1/batch.json": ('"picks": 0', '"picks": 2'),
        "people/totals.json": ('"authors": ', '"authors": 1'),
    }
    for path, change in changes.items():
        (site.public / path).write_text((site.public / path).read_text().replace(*change, 1))
    (site.public / "debates/arena-8.json").write_text("{}")
    audit = site.audit_site(code=1)
    assert audit["verdicts"] == AS_AN_OLD_SITE | {"numbers": "failed"}
    faults = check_named(audit, "projections")["faults"]
    assert {each["file"] for each in faults} == {*changes, "debates/arena-8.json"}
