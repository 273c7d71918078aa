"""The homes that released versions wrote, and the facts that were read from each at the time."""

import hashlib
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from onrecord.domain.events.base import Retired
from onrecord.domain.log_format import codec
from onrecord.domain.rules.editions import LOG_FORMAT
from support.site import Site

HOMES = sorted((Path(__file__).parents[1] / "compatibility" / "homes").iterdir())

RELEASED_FORMAT = int(HOMES[-1].name.removeprefix("format-"))
IS_FORMAT_OPEN = LOG_FORMAT > RELEASED_FORMAT  # so it may change, and nothing of it is pinned yet
ERASED = "Zebedee Quill"
FACTS = ("id", "format", "language", "status", "as_of", "title", "picks", "winner", "number")
LISTS = {
    "attempts": ("position", "model", "step", "outcome", "prompt", "answer"),
    "solutions": ("model", "title", "posted", "strongest", "weakest", "original"),
    "turns": ("model", "text"),
    "ballots": ("model", "winner"),
    "corrections": ("position", "corrects"),
    "withheld": ("position", "text_id", "reason"),
}

_ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/v1")


def opened(sample, folder, provider=None):
    """A copy, since even reading takes locks."""
    site = Site(folder / "home", provider)
    shutil.copytree(sample, site.path, dirs_exist_ok=True)
    (site.path / "signing.key").chmod(0o600)
    if provider:
        settings = site.path / "onrecord.toml"
        settings.write_text(_ADDRESS.sub(provider.url, settings.read_text()))
    return site


def events_in(home):
    """As they are stored."""
    address = f"{(home / 'log.sqlite3').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        states = database.execute("SELECT state FROM stored_events")
        return [json.loads(state)["event"] for (state,) in states]


def types_in(home):
    """Of its events and of their readings."""
    events = events_in(home)
    return {each["type"] for each in (*events, *(e["reading"] for e in events if "reading" in e))}


def known_types():
    return {each.__struct_config__.tag: each for each in (*codec.types.values(), *codec.readings)}


def missing_from(home):
    """The types that today's code can write, and the home lacks."""
    written = {tag for tag, kind in known_types().items() if not issubclass(kind, Retired)}
    return sorted(written - types_in(home))


def facts_of(site):
    """What every later version must find in the home. Wording and added keys may differ."""
    debates = {}
    for listed in site.json("list")["debates"]:
        record = site.record(listed["id"])
        facts = {key: record[key] for key in FACTS if key in record}
        for name in LISTS.keys() & record.keys():
            facts[name] = _digest([[*map(each.get, LISTS[name])] for each in record[name]])
        debates[record["id"]] = facts
    published = sorted(each for each in (site.publish() / "log").rglob("*") if each.is_file())
    return {
        "key": site.json("key")["key"],
        "checkpoint": site.json("checkpoint")["checkpoint"],
        "published_log": _digest(
            {str(each.relative_to(site.public)): each.read_bytes().hex() for each in published}
        ),
        "cost_usd": site.json("spend")["total"]["cost_usd"],
        "scoreboard": _rows(site, "solutions", "scoreboard", "strongest", "weakest", "picks"),
        "leaderboard": _rows(site, "arena", "leaderboard", "rating", "wins", "losses"),
        "accounts": sorted(each["role"] for each in site.json("account", "list")["accounts"]),
        "debates": debates,
    }


def _rows(site, group, command, *keys):
    return {m["model"]: [m[key] for key in keys] for m in site.json(group, command)["models"]}


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
