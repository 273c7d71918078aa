"""What feeds and sitemaps share: dates, addresses and lasting ids."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from ....domain.content.phrasing import timestamp
from ....log.dependencies import ALWAYS, note, recording
from ....log.signer import adopted_keys
from ..snapshot import Snapshot


class DatedFromLog:
    """Dates an empty feed by its argument `since`. The library would read the clock."""

    feed: dict[str, Any]

    def latest_post_date(self) -> Any:
        feed: Any = super()
        return feed.latest_post_date() if feed.num_items() else self.feed["since"]


def began(snapshot: Snapshot) -> datetime:
    """The time of the log's first event."""
    with recording():  # it never changes
        first = snapshot.log.entry(1)
    if first is None:
        note(ALWAYS)
    return moment(first.at if first else 0)


def moment(when: int | str) -> datetime:
    """From microseconds, or a day."""
    stamp = timestamp(when) if isinstance(when, int) else when
    return datetime.fromisoformat(stamp).replace(microsecond=0, tzinfo=UTC)


def address(snapshot: Snapshot, path: str, within: str) -> str:
    """For feeds and sitemaps. It is absolute once the site has a `url`."""
    return (snapshot.identity.url or "../" * within.count("/") or "./") + path


def lasting_id(snapshot: Snapshot, name: str, since: int = 0) -> str:
    """It stays the same when the site moves, or is restored under a new origin.

    So it has the origin of the position `since`, where the thing began.
    """
    at = None if snapshot.is_past else snapshot.size
    keys = snapshot.shared("keys", lambda: adopted_keys(snapshot.log, at))
    adopted = max((each for each in keys if each <= since), default=min(keys, default=0))
    return f"urn:onrecord:{quote(keys[adopted].name if keys else 'log', safe='')}:{name}"
