import pytest
from hypothesis import HealthCheck, settings

from support.provider import Provider
from support.site import KEY, Site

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


@pytest.fixture
def provider():
    provider = Provider()
    yield provider
    provider.close()


@pytest.fixture
def site(tmp_path, provider):
    site = Site(tmp_path / "home", provider).configure()
    yield site
    site.close()
