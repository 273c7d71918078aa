import gc
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from support.outside import lacking
from support.postgres import Postgres
from support.provider import Provider
from support.showcase import fill
from support.site import KEY, Site

# Idle threads spin, and the tests already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in ("ONRECORD_HOME", "ONRECORD_DATABASE_URL", "FORCE_COLOR", "CLOUDFLARE_ACCOUNT_ID"):
        monkeypatch.delenv(name, raising=False)
    for name in ("OPENROUTER", "OPENAI", "ANTHROPIC", "GOOGLE", "XAI"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    monkeypatch.setenv("CLOUDFLARE_API_TOKEN", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("ONRECORD_CLOCK_IS_RIGHT", "1")  # many tests move it


@pytest.fixture(autouse=True)
def _sqlite_keeps_deleted_bytes(monkeypatch):
    """As most builds do. Debian's clears them unasked, which would hide a leak."""
    connect = sqlite3.connect

    def plainly(*args, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA secure_delete=OFF")
        return connection

    monkeypatch.setattr(sqlite3, "connect", plainly)


def pytest_generate_tests(metafunc):
    marks = {mark.name for mark in metafunc.definition.iter_markers()}
    if (
        "both_databases" in marks
        and "sqlite_only" not in marks
        and "database" in metafunc.fixturenames
    ):
        metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


def pytest_collection_finish():
    """Or the collector would walk every imported module again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    for item in items:
        database = item.callspec.params.get("database") if hasattr(item, "callspec") else None
        if {database, *item.fixturenames} & {"chromium", "firefox", "espeak", "ffmpeg", "postgres"}:
            item.add_marker("needs_program")


@pytest.fixture
def espeak():
    return shutil.which("espeak-ng") or lacking("eSpeak NG")


@pytest.fixture
def ffmpeg():
    return shutil.which("ffmpeg") or lacking("ffmpeg")


@pytest.fixture(scope="session")
def chromium():
    return shutil.which("chromium") or lacking("Chromium")


@pytest.fixture(scope="session")
def firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox") or lacking("Firefox")


@pytest.fixture(scope="session")
def postgres():
    # What it has written survives its own crash, and no test cuts the power.
    with closing(Postgres("fsync = off")) as server:
        yield server


@pytest.fixture
def database(request, monkeypatch):
    """Gives the bytes that the database keeps outside the home."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield bytes
        return
    server = request.getfixturevalue("postgres")
    monkeypatch.setenv("ONRECORD_DATABASE_URL", url := server.new_database())
    yield lambda: server.table_bytes(url)
    server.drop(url)


@pytest.fixture
def provider():
    provider = Provider()
    yield provider
    provider.close()


@pytest.fixture
def site(tmp_path, provider, database):
    site = Site(tmp_path / "home", provider, database).configure()
    yield site
    site.close()


@pytest.fixture(scope="session")
def full_site(tmp_path_factory):
    """Published, and shared by many tests: copy it before changing it."""
    provider = Provider()
    site = Site(tmp_path_factory.mktemp("full") / "home", provider)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENROUTER_API_KEY", KEY)
        patch.setenv("NO_PROXY", "127.0.0.1")
        fill(site)
    provider.close()
    site.publish()
    return site
