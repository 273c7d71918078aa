import re
import shutil
import threading
from contextlib import closing

import psycopg
import pytest

from onrecord.api import Home, backup, move_to_postgres
from onrecord.api.location import postgres_log
from onrecord.domain.community.accounts import Role
from onrecord.domain.content.validation import Refused
from onrecord.domain.events.debate import Finished
from onrecord.log.postgres import storage
from onrecord.log.storage import Claimed
from onrecord.log.store import claim
from support.answers import solution
from support.postgres import Postgres
from support.provider import held
from support.site import position_of

SECRET = "Quixotic Zebra 4417"
WHY = ("--reason", "Private.", "--yes")


pytestmark = pytest.mark.needs_program


@pytest.fixture
def url(postgres):
    url = postgres.new_database()
    yield url
    postgres.drop(url)


@pytest.fixture(scope="module")
def own_server():
    with closing(Postgres("fsync = off")) as server:
        yield server


def write(log, stream="s"):
    with log.transaction() as transaction:
        return transaction.append(stream, Finished())


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE stored_events SET state = ''",
        "DELETE FROM stored_events",
        "TRUNCATE stored_events",
        "INSERT INTO stored_events VALUES ('s', 7, 't', '', 3)",
        "INSERT INTO stored_events VALUES ('s', 2, 't', '', 4)",
        "UPDATE texts SET body = 'x'",
        "DELETE FROM texts",
        "DELETE FROM checkpoints",
    ],
)
def test_the_database_itself_refuses_to_rewrite(postgres, url, statement):
    with closing(postgres_log(url)) as log:
        write(log)
    postgres.execute(url, "INSERT INTO texts (id, position, salt, body) VALUES ('t', 2, '', '')")
    with pytest.raises(psycopg.IntegrityError):
        postgres.execute(url, statement)


def test_a_move_keeps_every_position_and_the_tree(site, provider, url, monkeypatch):
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    site.cli("redact", position_of(site.debate(), "a", "propose"), *WHY)
    before = site.cli("checkpoint").stdout, site.record(), site.entries()
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
    assert "onrecord move" in site.refusal("list")

    assert site.json("move")["size"] == len(before[2])

    assert (site.cli("checkpoint").stdout, site.record(), site.entries()) == before
    assert site.debate()["id"] == "solutions-2"
    assert site.audits_pass("--since", site.file("kept", before[0]))
    monkeypatch.delenv("ONRECORD_DATABASE_URL")
    assert "is in PostgreSQL" in site.refusal("list")


def test_a_move_is_refused_into_another_log_or_under_a_running_debate(
    site, provider, url, monkeypatch
):
    with closing(postgres_log(url)) as other:
        write(other)
    release = threading.Event()
    provider.script("a", "propose", held(solution("a"), release))
    running = site.spawn_debate()
    provider.wait_for("a", "propose")
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)

    assert "Another process has" in site.refusal("move")
    release.set()
    assert running.wait() == 0
    assert "holds another log" in site.refusal("move")
    monkeypatch.delenv("ONRECORD_DATABASE_URL")
    assert site.debate()["status"] == "finished"


def test_a_backup_is_a_sqlite_home_with_the_same_tree(site, url, monkeypatch, tmp_path):
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
    record, signed = site.debate(), site.cli("checkpoint").stdout
    site.cli("backup", tmp_path / "copy")
    monkeypatch.delenv("ONRECORD_DATABASE_URL")
    site.path = tmp_path / "copy"

    assert (site.record(), site.json("verify")["ok"]) == (record, True)
    assert site.cli("checkpoint", "--at", len(site.entries())).stdout == signed


def test_erasure_waits_for_older_transactions_and_leaves_no_sample(
    site, provider, postgres, url, monkeypatch
):
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
    monkeypatch.setattr("onrecord.api.operations.amending.redacting._READER_WAIT_S", 0.1)
    provider.script("a", "propose", solution("a", mechanism=f"Ask {SECRET}."))
    leak = position_of(site.debate(), "a", "propose")
    postgres.execute(url, "ANALYZE")
    with psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        assert site.json("redact", leak, *WHY, code=3)["erasure"] == "pending"
        assert SECRET.encode() in postgres.table_bytes(url)

    site.cli("list")

    assert SECRET.encode() not in postgres.table_bytes(url)


def test_an_error_names_the_cause_and_never_the_password(site, postgres, monkeypatch):
    for url, cause in (
        (postgres.url("absent").replace("owner", "owner:sesame"), "does not exist"),
        ("postgres//owner:sesame@nowhere", "cannot be read"),
    ):
        monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
        message = site.refusal("list")
        assert (cause in message, "sesame" in message) == (True, False)


def test_a_debate_rides_out_a_crash_of_the_server(site, provider, own_server, monkeypatch):
    monkeypatch.setenv("ONRECORD_DATABASE_URL", own_server.new_database())
    release = threading.Event()
    provider.script("a", "propose", held(solution("a"), release))
    running = site.spawn_debate()
    provider.wait_for("a", "propose")

    own_server.crash()
    release.set()
    own_server.start()

    assert running.wait() == 0, running.stderr.read()
    assert len(provider.asked("a", "propose")) == 1
    assert site.audits_pass()


def test_a_claim_that_another_took_during_an_outage_writes_nothing_more(own_server):
    url = own_server.new_database()
    with closing(postgres_log(url)) as log, claim(log, "kept"), claim(log, "taken"):
        own_server.crash()
        own_server.start()
        with closing(postgres_log(url)) as other, claim(other, "taken"):
            with pytest.raises(Claimed):
                write(log, "taken")
            assert write(log, "kept").version == 1
            with pytest.raises(Claimed), claim(other, "kept"):
                pass


@pytest.mark.parametrize("was_committed", [True, False])
def test_a_lost_acknowledgement_writes_the_event_once(url, monkeypatch, was_committed):
    real, losses = storage.run, [1]

    def lose(cursor, statements):
        real(cursor, statements)
        if losses and losses.pop():
            cursor.execute("COMMIT" if was_committed else "ROLLBACK")
            cursor.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    with closing(postgres_log(url)) as log:
        write(log)
        monkeypatch.setattr(storage, "run", lose)
        assert (write(log).position, log.size, losses) == (3, 3, [])


def test_a_decision_from_before_a_lost_lock_is_not_written(postgres, url):
    with closing(postgres_log(url)) as log, closing(postgres_log(url)) as other:
        write(log)

        def overtaken():
            with log.transaction() as transaction:
                transaction.append("ours", Finished())
                holder = (
                    "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'"
                )
                postgres.execute(url, holder)
                write(other, "theirs")

        with pytest.raises(Refused, match="next of the log"):
            overtaken()
        assert (log.size, log.stream("ours")) == (3, [])


def test_accounts_move_and_are_backed_up_and_a_deleted_one_leaves_no_trace(
    site, postgres, url, tmp_path
):
    site.cli("note", "A first entry.")
    with site.home() as home:
        kept, gone = (
            home.accounts.add(login=n, name=None, role=Role.ADMIN) for n in ("kept", "gone")
        )
        home.accounts.add_token("digest", kept.id, 0, 2**60)
        home.accounts.remove(gone.id)

    with Home(site.path, database_url=url) as home:
        move_to_postgres(home)
        assert home.accounts.holder_of("digest", 2**59) == kept
        zebra = home.accounts.add(login="quixotic", name=None, role=Role.MEMBER)
        home.accounts.keep_pseudonym(zebra.id, "solutions-1", "zebrine")
        postgres.execute(url, "ANALYZE")
        home.accounts.remove(zebra.id)
        backup(home, tmp_path / "copy")

    assert zebra.name == "Member 3"
    assert not re.search(b"quixotic|zebrine", postgres.table_bytes(url))
    with Home(tmp_path / "copy") as copy:
        assert copy.accounts.named("kept") == kept
        assert copy.accounts.add(login="next", name=None, role=Role.MEMBER).id == 4


def test_a_home_opens_no_database_but_its_own(site, postgres, url, monkeypatch):
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
    site.cli("note", "A first entry.")
    site.cli("list")

    monkeypatch.setenv("ONRECORD_DATABASE_URL", postgres.new_database())
    assert "does not hold the log" in site.refusal("list")
    assert "does not hold the log" in site.refusal("account", "list")
    monkeypatch.delenv("ONRECORD_DATABASE_URL")
    assert "is in PostgreSQL" in site.refusal("account", "list")


def test_a_backup_is_moved_only_once_its_restoring_is_on_the_record(
    site, url, monkeypatch, tmp_path
):
    site.cli("note", "A first entry.")
    site.cli("backup", tmp_path / "copy")
    shutil.copy(site.path / "signing.key", tmp_path / "copy")
    site.path = tmp_path / "copy"
    with Home(site.path, database_url=url) as home, pytest.raises(Refused, match="second history"):
        move_to_postgres(home)

    site.cli("key", "--replace", "--reason", "Restored.")
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url)
    site.cli("move")

    assert any("restored" in note for note in site.json("verify")["notes"])


def test_a_database_with_no_encoding_works(site, postgres, monkeypatch):
    postgres.execute(
        postgres.url("postgres"), "CREATE DATABASE bare ENCODING 'SQL_ASCII' TEMPLATE template0"
    )
    monkeypatch.setenv("ONRECORD_DATABASE_URL", postgres.url("bare"))

    assert site.debate()["status"] == "finished"
    with site.home() as home:
        assert home.accounts.add(login="a", name="Zo\u00eb", role=Role.MEMBER).name == "Zo\u00eb"
