"""The cosigned checkpoint that `publish`, `serve` and `checkpoint` give out."""

import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...domain.content.phrasing import SECOND
from ...domain.content.validation import Refused
from ...domain.events.amendments import Moderation
from ...domain.events.site import KeyAdopted
from ...domain.log_format import CHANGES_VISIBILITY
from ...log.clock import now
from ...log.store import Log
from ...log.tables import StoredCheckpoint
from ...log.transparency.checkpoints import Checkpoint
from ...projections.site.publishing.publication import KEY
from ...projections.site.publishing.published_folder import PublishedFolder
from ..home import Home
from .cosigning import cosign, last_cosigned
from .policy import log_policy, own_policy

_POLL_S = 2.0
_REST_S = 15.0
_MOST_LAG = 10 * SECOND


def cosigned_checkpoint(home: Home) -> tuple[Checkpoint, str | None]:
    """Of the whole log, with the cosignatures that could be had. Also why they are no quorum."""
    try:
        policy = own_policy(home)
    except (Refused, OSError) as error:
        return home.signer.sign(), f"No witness was asked. {error}"
    if policy is None:
        return home.signer.sign(), None
    log_policy(home, policy)
    done = cosign(home, policy)
    return done.checkpoint, None if done.has_quorum else done.trouble


def checkpoint_for(home: Home, root: Path) -> tuple[Checkpoint, list[str]]:
    """Also any warning. Withheld words must leave a published folder, witnesses or none."""
    checkpoint, trouble = cosigned_checkpoint(home)
    if trouble is None:
        return checkpoint, []
    folder = PublishedFolder(root)
    if not (((root / KEY).exists() or folder.under_way) and is_behind(folder, home.log)):
        raise Refused(f"Nothing was published. {trouble}")
    return checkpoint, [f"{trouble} Publish again, or `verify --policy` will fail on {root}."]


def is_behind(folder: PublishedFolder, log: Log) -> bool:
    latest = log.last(Moderation)
    # A publish that was cut short may have written its checkpoint, and not yet removed a file.
    size = folder.checkpoint.size if folder.checkpoint and not folder.under_way else 0
    return bool(latest and latest.position > size)


def note_to_serve(home: Home, stored: StoredCheckpoint, *, exactly: bool) -> bytes:
    """It never waits for a witness. Unless `exactly`, it may be a cosigned one of a moment ago."""
    log, kept = home.log, last_cosigned(home)
    if kept is None or (exactly and kept.size != stored.size):
        return stored.note
    if kept.size < stored.size:
        following = log.entry(kept.size + 1)
        is_recent = following and now() - following.at < _MOST_LAG
        if not is_recent or any(log.entries(kept.size, of=[KeyAdopted, *CHANGES_VISIBILITY])):
            return stored.note
    return kept.note.encode()


@contextmanager
def keeping_cosigned(home: Home) -> Generator[None]:
    """In a thread of its own, so that no reader waits for a witness."""
    over = threading.Event()

    def keep_up() -> None:
        done, pause = 0, 0.0
        while not over.wait(pause):
            pause = _REST_S
            with suppress(Refused, OSError):
                if home.log.size != done:
                    checkpoint, trouble = cosigned_checkpoint(home)
                    if trouble:
                        continue
                    done = checkpoint.size
                pause = _POLL_S

    thread = threading.Thread(target=keep_up, daemon=True)
    if own_policy(home):
        thread.start()
    try:
        yield
    finally:
        over.set()
        if thread.is_alive():
            thread.join()
