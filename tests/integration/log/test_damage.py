import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest

from onrecord import api
from onrecord.projections.read_models.contributions import ALL, list_name
from onrecord.projections.read_models.debates import rows_in
from support.answers import solution
from support.forgery import unguarded
from support.interrupting import contents, put_back, states_of
from support.people import PASSWORD, Town, quick_hashes
from support.site import COMMAND, TITLE, Site, position_of
from support.web import live

pytestmark = pytest.mark.both_databases
WORDS = "Quixotic zebras carry it"
WHY = ("--reason", "Private.")


def commands(site):
    return [
        ("list",),
        ("verify",),
        ("init",),
        ("key",),
        ("note", "n"),
        ("account", "list"),
        ("backup", site.path.with_name("copy")),
        ("publish", site.public),
        ("serve", "--port", "0"),
        ("worker", "--once"),
        ("solutions", "run", "--title", TITLE),
        ("solutions", "run", "--title", TITLE, "--dry-run"),
    ]


def assert_all_refuse(site):
    asked = len(site.provider.seen)
    for words in commands(site):
        said = site.refusal(*words)
        assert ("Restore" in said, "free space" in said) == (True, False), (words, said)
    assert len(site.provider.seen) == asked
    assert [each.name for each in site.path.parent.iterdir()] == ["home"]


def execute(site, *statements):
    """Behind the triggers' back."""
    if url := os.environ.get("ONRECORD_DATABASE_URL"):
        import psycopg

        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("SET session_replication_role = replica")
            return [connection.execute(*each).rowcount for each in statements]
    with unguarded(site) as database:
        return [database.execute(q.replace("%s", "?"), *rest).rowcount for q, *rest in statements]


@pytest.mark.sqlite_only
@pytest.mark.parametrize("kept", [None, 0, 1, 4_096, -4_096, -100, "junk"])
def test_a_lost_or_cut_log_is_never_a_new_home(site, kept):
    site.cli("note", "n")
    file = site.path / "log.sqlite3"
    whole = file.read_bytes()
    if kept is None:
        file.unlink()
    else:
        file.write_bytes(b"junk" * 2_048 if kept == "junk" else whole[:kept])
    damaged = file.exists() and file.read_bytes()

    assert_all_refuse(site)

    assert (file.exists() and file.read_bytes()) == damaged
    file.write_bytes(whole)
    assert site.json("verify")["ok"]


@pytest.mark.parametrize(
    "tables", [("texts",), ("stored_events", "texts", "checkpoints", "cleared")]
)
def test_lost_tables_are_not_made_anew(site, tables):
    site.cli("note", "n")
    execute(site, *((f"DROP TABLE {table}",) for table in tables))

    assert_all_refuse(site)


def test_a_home_that_never_had_events_still_works(site, tmp_path):
    site.cli("list")
    site.cli("init")
    (site.path / "log.sqlite3").unlink(missing_ok=True)

    assert site.json("backup", tmp_path / "copy")["size"] == 0
    site.cli("note", "n")
    assert site.json("verify")["ok"]


@pytest.fixture
def member(site):
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open()
        town.post(town.person("baker"), wants_debate=False)
        home.signer.sign()


def test_lost_accounts_are_refused_until_they_are_given_up(site, member):
    if os.environ.get("ONRECORD_DATABASE_URL"):
        execute(site, ("DROP TABLE accounts, tokens, pseudonyms CASCADE",))
    else:
        (site.path / "accounts.sqlite3").unlink()

    assert_all_refuse(site)

    (site.path / "accounts.abandoned").touch()
    assert site.json("verify")["ok"]
    assert not (site.path / "accounts.abandoned").exists()
    with site.home() as home:
        api.add_account(home, "baker", PASSWORD)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("kept", [0, 5_000])
def test_cut_accounts_are_refused(site, member, kept):
    os.truncate(site.path / "accounts.sqlite3", kept)

    assert_all_refuse(site)


@pytest.mark.parametrize("is_there", [False, True])
def test_a_backup_killed_at_any_write_is_whole_or_absent(site, member, tmp_path, is_there):
    (backups := tmp_path / "backups").mkdir()
    target, remembered, seen = backups / "today", [], set()
    if is_there:
        target.mkdir()
    with site.home() as home:
        memory = home.path / "copies.json"
        states = states_of(
            backups,
            lambda: api.backup(home, target),
            also=lambda: remembered.append(memory.exists() and memory.read_bytes()),
        )
    for state, known in zip(states, remembered, strict=True):
        put_back(backups, state)
        memory.write_bytes(known or b"{}")
        with api.Home(target, database_url="") as copy:
            try:
                assert api.verify(copy).size == len(site.entries())
                assert copy.accounts.named("baker")
                assert copy.settings_file.exists()
                seen.add("whole")
            except api.Refused:
                assert is_there or not target.exists()
                seen.add("absent")
        site.cli("list")
        assert list(backups.rglob(".onrecord-*")) == []
        with site.home() as home:
            assert not any(target.glob("*.sqlite3")) or str(target) in home.memory.private_copies()
    assert seen == {"whole", "absent"}


@pytest.mark.sqlite_only
def test_a_backup_that_lost_its_log_is_refused(site, tmp_path):
    site.cli("note", "n")
    site.cli("backup", (copy := Site(tmp_path / "copy", site.provider)).path)
    (copy.path / "log.sqlite3").unlink()

    assert "Restore" in copy.refusal("verify")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE texts SET salt = body",
        "DELETE FROM texts",
        "UPDATE stored_events SET originator_version = originator_version + 7",
        "UPDATE checkpoints SET leaves = note",
        "DELETE FROM checkpoints",
    ],
)
def test_a_damaged_home_leaves_no_backup(site, tmp_path, damage):
    site.cli("note", "n")
    assert execute(site, (damage, ())) != [0]

    assert "damaged" in site.refusal("backup", tmp_path / "backups" / "today")
    assert list(tmp_path.glob("backups/*")) == []


def damage_text(site, words, how):
    with site.home() as home:
        row = next(row for row in home.log.every_text() if words.encode() in (row.body or b""))
    body = {"letter": row.body.replace(b"e", b"a", 1), "byte": row.body + b"\xff"}.get(how)
    if how == "row":
        execute(site, ("DELETE FROM texts WHERE id = %s", (row.id,)))
    else:
        execute(site, ("UPDATE texts SET body = %s WHERE id = %s", (body, row.id)))
    return row.position


@pytest.mark.parametrize("how", ["letter", "byte", "null", "row"])
def test_a_damaged_text_is_never_shown_or_published(site, provider, how):
    site.cli("note", "n")
    before = contents(site.publish())
    provider.script("a", "propose", solution("a", mechanism=WORDS))
    site.configure("abc").debate()
    position = damage_text(site, WORDS, how)

    for words in (
        ("publish", site.public),
        ("publish", site.path.with_name("new")),
        ("export", "solutions-1", "--json"),
        ("export", "solutions-1", "--json", "--private"),
    ):
        assert f"at position {position} " in site.refusal(*words)
    assert contents(site.public) == before
    assert not site.path.with_name("new").exists()
    with live(site) as client:
        for path in ("api/v1/debates/solutions-1", "log/texts/000.jsonl"):
            response = client.get(path)
            assert (response.status_code, f"position {position} " in response.text) == (500, True)
            assert str(site.path) not in response.text


def test_a_damaged_title_reaches_no_list_and_no_model(site, provider):
    site.json("solutions", "run", "--title", TITLE, "--budget", "0", code=3)
    position = damage_text(site, TITLE, "letter")

    for words in (("list",), ("resume", "solutions-1", "--budget", "5")):
        assert f"at position {position} " in site.cli(*words, code=1).stderr
    assert [each for each in provider.seen if each.model] == []


def test_a_damaged_text_gets_no_copy_but_can_be_erased_whole(site, provider):
    provider.script("a", "propose", solution("a", mechanism=WORDS))
    position = position_of(site.configure("abc").debate(), "a", "propose")
    assert damage_text(site, WORDS, "byte") == position

    phrase = ("--phrase-file", site.file("phrase", "Quixotic zebras"))
    assert f"at position {position} " in site.refusal("redact", *phrase, *WHY, "--yes")
    site.cli("redact", position, *WHY, "--yes")

    assert site.audits_pass()


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("command", "size", "named"),
    [
        ("publish", 40_000, "home/ledgers/"),
        ("publish", 170_000, "target/"),
        ("backup", 40_000, ".onrecord-unfinished-"),
    ],
)
def test_a_failed_write_names_its_file(site, command, size, named):
    """A limit on the size of files stands in for a full disk."""
    site.configure("abc").debate()
    site.publish()
    target = site.path.with_name("target")
    with site.home() as home:  # held open, so that SQLite's own files need not grow
        rows_in(home.read_models.now(), list_name(ALL))
        done = subprocess.run(
            ["prlimit", f"--fsize={size}", COMMAND, "--home", site.path, command, target],
            capture_output=True,
            text=True,
            check=False,
        )

    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: {target.parent}/{named}")
    assert "free space" in done.stderr
    assert not target.exists()


@pytest.mark.sqlite_only
def test_json_on_a_terminal_is_harmless_and_the_same_value(site, provider):
    steering = "\x1b[2J\x7f\x9b\u202e\u2066\u200f\u061c\u2028"
    provider.script("a", "propose", f"Über {steering}", f"Über {steering}")
    site.configure("abc").debate()
    words = ("export", "solutions-1", "--private", "--json")
    ours, theirs = pty.openpty()
    process = subprocess.Popen([COMMAND, "--home", site.path, *words], stdout=theirs)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while more := terminal.read(65_536):
            shown += more
    piped = site.cli(*words).stdout

    assert process.wait() == 0
    assert set(steering[4:]) <= set(piped)
    assert set(shown.decode()).isdisjoint(set(steering) - set("[2J"))
    assert "Über" in shown.decode()
    assert json.loads(shown) == json.loads(piped)
