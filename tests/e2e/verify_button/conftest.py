"""A tab in each browser, and the sites that it opens."""

from contextlib import closing

import pytest

from support.browsers import ChromiumTab, FirefoxTab
from support.samples import HOMES, opened
from support.web import served


@pytest.fixture(scope="module")
def in_chromium(browser):
    with closing(ChromiumTab(browser)) as tab:
        yield tab


@pytest.fixture(scope="module")
def in_firefox(firefox, tmp_path_factory):
    with closing(FirefoxTab(firefox, tmp_path_factory.mktemp("firefox"))) as tab:
        yield tab


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(each, marks=pytest.mark.needs_program) for each in ("chromium", "firefox")
    ],
)
def tab(request):
    return request.getfixturevalue(f"in_{request.param}")


@pytest.fixture(scope="module")
def debates(full_site):
    """Under a sub-path."""
    assert (full_site.public / "log/tile/1").exists(), "the log must fill a tile"
    with served(full_site.public.parent) as (address, _):
        yield f"{address}/{full_site.public.name}/debates"


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A home with the news series, audio, redactions and people."""
    site = opened(HOMES[0], tmp_path_factory.mktemp("sample"))
    with served(site.publish()) as (address, _):
        yield site, f"{address}/debates"
