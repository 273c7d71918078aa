"""Takes withheld words out of the copies that a home has made, or names those that keep them."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ....adapters.web.site_folder import locked
from ....domain.content.phrasing import counted, listed
from ....domain.content.spelling import Phrase
from ....domain.content.validation import Refused
from ....domain.engine.provenance import TextProvenance
from ....domain.events.amendments import ErasureBegun, Redacted
from ....log.copying import require_copy
from ....log.sqlite.storage import SqliteStorage
from ....log.store import Log
from ....projections.site.publishing.published_folder import FolderContents, PublishedFolder
from ....projections.visibility.gate import Gate
from ....projections.visibility.withholding import Reason
from ...file_errors import explained
from ...home import Home
from ...restoring import own_keys
from ...runner.progress import Notice, Watch
from ...witnessing.publishing import is_behind
from ..site.files import ledger_of, publishing, refuse_other_content, write_site
from .unpublished import may_show_withheld, unpublished_debates

_MOST_NAMED = 5
PENDING = (
    "An erasure is pending: another program is reading the database, so its files still hold "
    "the words. Close that program, then run any command."
)
_LOST_HISTORY = (
    "It is from before the log was restored, so it cannot be updated. "
    "Take it out of public view, and move or delete it."
)


class CopiesLeft(Refused):
    """The act is logged and stands, but the copies that the message names still hold the words."""


class DoneAlready(Refused):
    """A run that was cut short may have left copies, so those are still cleared."""


class Updated(Notice, frozen=True):
    """A published folder was written again, or could not be."""


class Copies:
    def __init__(self, home: Home, watch: Watch | None, phrase: Phrase | None = None) -> None:
        self.updated: list[str] = []
        self.left: dict[Path, str] = {}  # and why
        self._home = home
        self._watch = watch
        self._phrase = phrase

    def clear(self) -> None:
        """One that fails holds up no other."""
        home, self.left = self._home, {}
        if sites := home.memory.sites():
            with publishing(home):
                for root in sites:
                    with self._trying(root):
                        self._update(PublishedFolder(root))
        with self._trying(home.path):
            home.keep_erased()
            if home.log.last(Redacted):
                home.read_models.now()  # they may hold a hash of an erased text
        if (moved := home.location.moved_file).exists() and home.log.last(Redacted):
            with self._trying(moved, " Delete it yourself."):
                with closing(Log(SqliteStorage(moved))) as old:
                    require_copy(old, home.log)
                remove_database(moved)

    def refuse_if_left(self, *also: str) -> None:
        if self.left:
            head = "That is logged and in force, but these may still hold the words:"
            lines = (f"  {path}: {why}" for path, why in self.left.items())
            tail = "Once a published folder is mended, run `onrecord publish` on it."
            raise CopiesLeft("\n".join([head, *lines, tail, *also]))

    @contextmanager
    def _trying(self, path: Path, advice: str = "") -> Generator[None]:
        try:
            yield
        except (Refused, OSError) as error:
            self.left[path] = f"{explained(error)}{advice}"

    def _update(self, folder: PublishedFolder) -> None:
        home, root = self._home, folder.root
        holds = folder.holds(home.log, own_keys(home.log, home.key_file))
        if holds is FolderContents.LOST_HISTORY and self._shows_withheld(folder):
            raise Refused(_LOST_HISTORY)
        if holds is FolderContents.THIS_LOG and is_behind(folder, home.log):
            with locked(root):
                refuse_other_content(root, home.log, home.path)
                self._write(PublishedFolder(root))  # as it is, now that nobody else can change it

    def _write(self, folder: PublishedFolder) -> None:
        home, root = self._home, folder.root
        debates = unpublished_debates(home, folder)
        what = counted(len(debates), "debate") if debates[_MOST_NAMED:] else listed(debates)
        if debates and not may_show_withheld(home, folder):
            self._tell(
                f"Left {root} as it is. It shows nothing that is withheld, and updating it would "
                f"publish what is new in {what}."
            )
            return
        done = write_site(home, root, (folder.under_way or folder.checkpoint) if debates else None)
        self.updated += [] if str(root) in self.updated else [str(root)]
        self._tell(f"Updated {root}. If you upload it anywhere, do that again.", *done.warnings)
        if debates:
            self._tell(
                f"The words are gone from it, but it lacks what is new in {what}. So its results "
                "and totals are as they were, and it cannot be audited, until you publish that: "
                f"onrecord publish {root}"
            )

    def _tell(self, *lines: str) -> None:
        for line in lines:
            if self._watch:
                self._watch(Updated(line))

    def _shows_withheld(self, folder: PublishedFolder) -> bool:
        gate, taken = Gate(self._home.log), (Reason.HIDDEN, Reason.EDITED)
        for text in folder.texts():
            why = gate.withholding(text.id)
            if why and why.reason in (*taken, Reason.ERASING, Reason.REDACTED):
                return True
            if self._phrase and self._phrase.is_in(text.text):
                return True
        return False


@contextmanager
def clearing(home: Home, watch: Watch | None = None) -> Generator[None]:
    """Goes around whatever withholds public words, outside its transaction."""
    copies, refusal = Copies(home, watch), None
    try:
        yield
    except DoneAlready as error:
        refusal = error
    copies.clear()
    if watch:
        for each in unreached(home):
            watch(Updated(each.message))
    copies.refuse_if_left()
    if refusal:
        raise refusal


def unfinished(home: Home) -> Iterator[str]:
    """Where withheld or erased words may still be, in the home and its published folders."""
    log = home.log
    if log.is_erasure_pending or home.accounts.is_erasure_pending:
        yield PENDING
    if (moved := home.location.moved_file).exists():
        yield f"The old {moved} keeps every text. Delete it, or the next redaction will."
    begun: list[str] = []
    with suppress(Refused):  # the log is damaged, which is for an audit to name
        for stream in dict.fromkeys(entry.stream for entry in log.entries(of=[ErasureBegun])):
            begun += [stream] if TextProvenance(log.stream(stream)).unfinished_redactions() else []
    for stream in begun:
        yield f"A redaction in {stream} has not finished. If it was cut short, run it again."
    for folder in map(PublishedFolder, home.memory.sites()):
        with suppress(Refused, OSError):
            if folder.under_way:
                yield (
                    f"A publish to {folder.root} has not finished, or a hide or a redaction left "
                    "newer debates out of it. It may not pass an audit until you publish to it."
                )
            elif folder.is_within(log) and _is_due(home, folder):
                yield f"{folder.root} is older than a hide or a redaction. Publish to it again."


def _is_due(home: Home, folder: PublishedFolder) -> bool:
    return is_behind(folder, home.log) and (
        may_show_withheld(home, folder) or not unpublished_debates(home, folder)
    )


class Unreached(Struct, frozen=True, kw_only=True):
    """A published folder that the home knows of and cannot update."""

    why: Literal["gone", "another_home", "unknown"]
    folder: str | None  # 1.0.0 kept only a hash of the path
    message: str


def unreached(home: Home) -> Iterator[Unreached]:
    sites = home.memory.known_sites()
    reached = {at for site in sites for at in site.own if _is_ours(home, at)}
    for folder, site in {each.folder: each for each in sites}.items():
        if site.owner and folder not in reached:
            message = (
                f"Not updated: {folder} belongs to the home at {site.owner}. Do this there too."
            )
            yield Unreached(why="another_home", folder=str(folder), message=message)
        elif reached.isdisjoint([folder, *site.own]):
            message = (
                f"Not updated: {folder} is gone, or no longer holds this log. "
                "If you moved it, publish to it where it is now."
            )
            yield Unreached(why="gone", folder=str(folder), message=message)
    for ledger in unknown_ledgers(home):
        message = (
            f"Not updated: a folder that 1.0.0 published, known only by {ledger}. "
            "Publish to that folder again. If it is gone, delete that file."
        )
        yield Unreached(why="unknown", folder=None, message=message)


def unknown_ledgers(home: Home) -> list[Path]:
    known = {ledger_of(home, folder) for folder in home.memory.sites(own=False)}
    return sorted(set(home.ledgers.glob("[0-9a-f]" * 16)) - known)


def _is_ours(home: Home, root: Path) -> bool:
    try:
        holds = PublishedFolder(root).holds(home.log, own_keys(home.log, home.key_file))
    except OSError:
        return True  # the update fails, and names it
    return holds is not FolderContents.NOTHING_OURS


def remove_database(file: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", "", ".lock"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
