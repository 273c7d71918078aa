import pytest

from support.alerts import open_inbox
from support.people import Town, quick_hashes


@pytest.fixture
def town(site):
    with quick_hashes(), site.home() as home:
        yield Town(site, home)


@pytest.fixture
def inbox(monkeypatch):
    with open_inbox() as inbox:
        monkeypatch.setenv("ONRECORD_ALERTS", inbox.url())
        yield inbox
