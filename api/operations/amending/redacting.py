"""Erases text for good: from the log, the accounts and the home's published folders."""

import hashlib
import time
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from secrets import token_hex
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ....domain.content.abridged import Abridged
from ....domain.content.phrasing import listed
from ....domain.content.spelling import Phrase
from ....domain.content.validation import Refused, checked_name, checked_reason
from ....domain.engine.procedure import has_work
from ....domain.engine.provenance import TextProvenance
from ....domain.engine.redaction import (
    Erasures,
    begin_erasures,
    places_awaiting,
    redactions,
    strings_in,
)
from ....domain.events.amendments import Hidden
from ....domain.events.base import Status
from ....domain.events.debate import Paused, PauseReason
from ....domain.formats.registry import fold, is_debate
from ....log.storage import Claimed
from ....log.store import Log, Transaction, claim
from ....projections.visibility.erasures import (
    Erased,
    ErasurePlan,
    add_unfinished,
    events_holding,
    plan_phrase,
    plan_place,
    readers_of_documents,
)
from ...home import Home
from ...memory import Erasure
from ...names import Named, named_by_phrase, named_by_texts, signatures
from ...runner.progress import Notice, Watch
from ..site.branding import page_files
from .copies import PENDING, Copies, DoneAlready, Unreached, unfinished, unreached
from .correcting import attributed, place_of

_READER_WAIT_S = 5.0
_POLL_S = 0.05
_POSITIONS_TOLD = 5


class ErasedAccount(Struct, frozen=True, kw_only=True):
    """Each name is given only if it is erased: as it is in a preview, and else as it is now."""

    id: int
    name: str | None
    login: str | None


class Redaction(Abridged, Struct, frozen=True, kw_only=True):
    erasure: Literal["planned", "pending", "done"]
    texts: list[Erased]
    repeated_at: list[int]  # other entries with the same words, which are left as they are
    positions: list[int] = []  # of the events that erased
    paused: list[str] = []  # debates that were running
    accounts: list[ErasedAccount] = []
    folders: list[str] = []  # the published ones that were updated
    backups: list[str] = []  # those that this home took, which keep the words
    in_settings: bool = False  # onrecord.toml or a page holds the phrase, and could log it again
    by_phrase: bool = False  # only then was every text searched
    in_method: bool = False  # a method's prompts keep it as a word
    in_events: list[int] = []  # the positions of events that keep it, as in a roster key
    not_updated: list[Unreached] = []


def plan_redaction(
    home: Home,
    target: int | str | None = None,
    *,
    phrase: str | None = None,
    reason: str | None = None,
    by: str = "operator",
) -> Redaction:
    """What `redact` would erase, with each match in its sentence. Nothing is changed.

    With the `reason`, it refuses all that `redact` would.
    """
    request = _Request(home, target, phrase)
    plan, named = request.plan()
    if reason is not None:
        request.signature(named, checked_reason(reason), checked_name(by))
    if not (plan.texts or named):
        raise request.nothing_left(plan.in_method)
    texts, sought = plan.texts, request.phrase
    if sought:
        texts = [replace(t, matches=sought.sentences(home.log.words(t.text_id))) for t in texts]
    return Redaction(
        erasure="planned",
        texts=texts,
        repeated_at=plan.repeated_at,
        accounts=_accounts(home, named),
        backups=home.memory.private_copies(),
        in_settings=request.is_in_settings(),
        by_phrase=request.phrase is not None,
        in_method=plan.in_method,
        in_events=request.in_events(),
        not_updated=list(unreached(home)),
    )


def redact(
    home: Home,
    target: int | str | None = None,
    *,
    phrase: str | None = None,
    reason: str,
    by: str = "operator",
    vacuum: bool = False,
    watch: Watch | None = None,
) -> Redaction:
    """Erases `POSITION` or `POSITION:POST`, or a phrase everywhere. There is no undoing it."""
    request = _Request(home, target, phrase)
    copies = Copies(home, watch, request.phrase)
    with home.signing() as log, ExitStack() as claims:
        work = _Erasing(home, request, checked_reason(reason), checked_name(by), claims)
        # The answers that were awaited may hold the phrase too, so it is sought again.
        while running := work.erase_or_withhold():
            home.audio.remove_stale(log)
            home.signer.sign()
            copies.clear()
            if watch:
                watch(
                    Notice(f"The words are withheld. Awaiting open attempts in {listed(running)}.")
                )
                watch(Notice("If you stop now, run this again to finish erasing."))
            work.await_asks(running)
    copies.clear()
    is_clean = log.finish_erasure(_READER_WAIT_S, vacuum=vacuum)
    is_clean &= home.accounts.finish_erasure(_READER_WAIT_S)
    done = Redaction(
        erasure="done" if is_clean else "pending",
        texts=work.texts,
        repeated_at=work.repeated_at,
        positions=work.positions,
        paused=work.paused,
        accounts=_accounts(home, work.named),
        folders=copies.updated,
        backups=home.memory.private_copies(),
        in_settings=request.is_in_settings(),
        by_phrase=request.phrase is not None,
        in_method=work.in_method,
        in_events=request.in_events(),
        not_updated=list(unreached(home)),
    )
    paused = [f"{debate_id} was paused." for debate_id in done.paused]
    copies.refuse_if_left(*tell_accounts(done), *[PENDING] * (not is_clean), *_kept(done), *paused)
    if not (done.positions or done.accounts):
        raise request.nothing_left(done.in_method)
    return done


def tell_erasure(home: Home, done: Redaction) -> list[str]:
    """What is clean now, and what is not."""
    if done.erasure != "done":
        state = PENDING
    elif home.database_url:
        state = "The tables are rewritten. PostgreSQL's write-ahead log keeps the words for a time."
    elif done.repeated_at:
        state = "Those texts are gone from the database's files, but other texts repeat them."
    elif not done.by_phrase or done.in_method or done.in_events:
        state = "Those texts are gone from the database's files."
    else:
        state = "The database's files are clean."
    return [state, *_kept(done)]


def tell_accounts(redaction: Redaction) -> Iterator[str]:
    for each in redaction.accounts:
        for what, name in (("public name", each.name), ("sign-in name", each.login)):
            if name and redaction.erasure == "planned":
                yield f"The {what} of account {each.id} is erased too: {name}"
            elif name:
                yield f"The {what} of account {each.id} is now {name}."


def tell_unerasable(in_method: bool, in_events: list[int]) -> Iterator[str]:
    if in_method:
        yield "A method's prompts keep that word, since every audit needs them whole."
    if in_events:
        some = ", ".join(map(str, in_events[:_POSITIONS_TOLD]))
        more = " and others" * (len(in_events) > _POSITIONS_TOLD)
        yield (
            f"Events keep the phrase, as in a roster key, at position {some}{more}. "
            "They are public, and cannot be erased."
        )


def _kept(done: Redaction) -> Iterator[str]:
    yield from tell_unerasable(done.in_method, done.in_events)
    yield from (each.message for each in done.not_updated)
    if done.in_settings:
        yield (
            "onrecord.toml, or a page that it names, holds the phrase. Take it out, or it may be "
            "logged again."
        )
    if done.backups:
        yield f"These backups may still hold the words: {', '.join(done.backups)}"
    yield "Any other backup or copy of the site keeps what it had."


def _accounts(home: Home, named: list[Named]) -> list[ErasedAccount]:
    return [
        ErasedAccount(
            id=now.id, name=now.name if each.name else None, login=now.login if each.login else None
        )
        for each in named
        if (now := home.accounts.get(each.account.id))
    ]


def request_digest(asked: str) -> str:
    """Lets a repeat of the same redaction be recognised, though the phrase is never logged."""
    return hashlib.sha256(asked.encode(errors="surrogatepass")).hexdigest()


class _Request:
    def __init__(self, home: Home, target: int | str | None, phrase: str | None) -> None:
        if (phrase is None) == (target is None):
            raise Refused("Name either a position or a phrase to redact.")
        self._home = home
        self.phrase = None if phrase is None else Phrase(phrase)
        self._place = None if target is None else place_of(home.log, target)
        if self._place and self._place[1][0] is None:
            stream = self._place[0]
            raise Refused(
                f"{'A debate' if is_debate(stream) else stream} is not redacted whole. "
                "Hide it, or name a position in it."
            )
        self._lines = sum(bool(line.strip()) for line in (phrase or "").splitlines())
        asked = self.phrase.key if self.phrase else repr(self._place)
        self.digest = request_digest(asked)

    def plan(self) -> tuple[ErasurePlan, list[Named]]:
        plan, named = self._found()
        add_unfinished(self._home.log, plan, self.digest)
        return plan, named

    def _found(self) -> tuple[ErasurePlan, list[Named]]:
        log, accounts = self._home.log, self._home.accounts
        if self.phrase:
            return plan_phrase(log, self.phrase), named_by_phrase(accounts, self.phrase)
        assert self._place
        plan = plan_place(log, *self._place)
        texts = {each.text_id for each in plan.texts}
        # Also those erased before, when a redaction left the accounts as they were.
        covered = TextProvenance(log.stream(self._place[0])).covered(self._place[1])
        if named := named_by_texts(accounts, log, texts | covered):
            names = {words.encode() for each in named for words in signatures(each.account)}
            others = (row for row in log.every_text() if row.body in names and row.id not in texts)
            repeats = {*plan.repeated_at, *(row.position for row in others)}
            plan = replace(plan, repeated_at=sorted(repeats))
        return plan, named

    def signature(self, named: list[Named], reason: str, by: str) -> str:
        """Admins may erase their own names, and cannot choose how the console signs for them."""
        for account in (each.account for each in named if each.name):
            if by == account.signature:
                by = replace(account, name=account.numbered_name).signature
        if self.phrase and any(map(self.phrase.is_in, (reason, by))):
            raise Refused(
                "The reason or the name holds the phrase, and would be logged. Reword it."
            )
        for account in (each.account for each in named if each.name):
            if any(map(Phrase(account.name).is_in, (reason, by))):
                raise Refused("That would log again the name that it erases. Reword the reason.")
        return by

    def is_in_settings(self) -> bool:
        file = self._home.settings_file
        words = file.read_text("utf-8", "replace") if file.exists() else ""
        values = [words]
        with suppress(tomllib.TOMLDecodeError, TypeError):
            settings = tomllib.loads(words)
            values = [*strings_in(settings), *map(str, settings.get("models", ()))]
        return bool(self.phrase and any(map(self.phrase.is_in, (*values, *page_files(self._home)))))

    def in_events(self) -> list[int]:
        return events_holding(self._home.log, self.phrase) if self.phrase else []

    def nothing_left(self, in_method: bool) -> DoneAlready:
        said = list(tell_unerasable(in_method, self.in_events()))
        if self.phrase is None:
            said.append("That is erased already.")
        else:
            said.append(f"No {'other ' * in_method}text holds that phrase.")
        if self._lines > 1:
            said.append(
                f"The file's {self._lines} lines are read as one phrase. Redact each on its own."
            )
        return DoneAlready(" ".join([*said, *unfinished(self._home)]))


class _Erasing:
    """It erases in a debate only while it has the claim, so no runner has the words in hand."""

    def __init__(
        self, home: Home, request: _Request, reason: str, by: str, claims: ExitStack
    ) -> None:
        self.texts: list[Erased] = []
        self.named: list[Named] = []
        self.repeated_at: list[int] = []
        self.in_method = False
        self.positions: list[int] = []
        self.paused: list[str] = []
        self._home, self._request, self._claims = home, request, claims
        self._reason, self._by = reason, by
        self._drafts = home.drafts()
        self._ours: set[str] = set()

    def erase_or_withhold(self) -> list[str]:
        """Returns the debates that a runner still holds, where the words are only withheld."""
        log = self._home.log
        with log.transaction() as transaction:
            plan, named = self._request.plan()
            self._by = self._request.signature(named, self._reason, self._by)
            readers = (
                name for name in readers_of_documents(log, plan) if has_work(fold(log.stream(name)))
            )
            touched = dict.fromkeys((*filter(is_debate, plan.erasures), *readers))
            running = [name for name in touched if not self._claim(name)]
            why = self._reason, self._by, self._drafts.new
            for stream, erasures in plan.erasures.items():
                if stream in running:
                    provenance = TextProvenance(log.stream(stream))
                    for each in begin_erasures(provenance, erasures, self._request.digest, *why):
                        transaction.append(stream, *each)
                else:
                    self._hide_given_up(transaction, stream, erasures)
                    for each in redactions(erasures, *why):
                        self.positions.append(transaction.append(stream, *each).position)
            self._pause(transaction, running)
            # Before the commit, after which nothing would lead from a position to its account.
            self._erase_names(log, named)
        self.texts += [each for each in plan.texts if each.stream not in running]
        self.repeated_at, self.in_method = plan.repeated_at, plan.in_method
        return running

    def await_asks(self, running: list[str]) -> None:
        while running := [name for name in running if not self._claim(name)]:
            with self._home.log.transaction() as transaction:
                self._pause(transaction, running)  # again, if someone has resumed it
            time.sleep(_POLL_S)

    def _hide_given_up(self, transaction: Transaction, stream: str, erasures: Erasures) -> None:
        """Erasing another redaction's request ends it, and with it what withheld its words."""
        provenance = TextProvenance(transaction.stream(stream))
        requests = erasures.keys() & provenance.unfinished_redactions().keys()
        others = [each for each in requests if transaction.words(each) != self._request.digest]
        for target, post in places_awaiting(provenance, others):
            why = attributed(draft := self._drafts.new(), self._reason, self._by)
            transaction.append(stream, Hidden(target=target, post=post, **why), draft)

    def _erase_names(self, log: Log, named: list[Named]) -> None:
        if named:
            names = [each.account.id for each in named if each.name]
            logins = [each.account.id for each in named if each.login]
            self._home.memory.add(log, Erasure(names=names, logins=logins, id=token_hex(8)))
        for each in named:
            each.erase(self._home.accounts)
        self.named += named

    def _pause(self, transaction: Transaction, running: list[str]) -> None:
        for debate in (fold(transaction.stream(name)) for name in running):
            if not debate.pause and debate.status is not Status.STOPPED and has_work(debate):
                transaction.append(debate.id, Paused(PauseReason.REDACTION))
                self.paused += [] if debate.id in self.paused else [debate.id]

    def _claim(self, debate_id: str) -> bool:
        if debate_id not in self._ours:
            with suppress(Claimed):
                self._claims.enter_context(claim(self._home.log, debate_id))
                self._ours.add(debate_id)
        return debate_id in self._ours
