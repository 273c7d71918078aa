"""Keeps what was withdrawn or revoked that way, when an older log or accounts store is put back.

It runs whenever a home opens its log, and so before anything is shown from it.
"""

import logging
import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..adapters.accounts.database import AccountsFailed
from ..adapters.accounts.store import Accounts
from ..domain.content.phrasing import counted
from ..domain.content.texts import SALT_BYTES, Draft, TextId
from ..domain.content.validation import Refused
from ..domain.engine.redaction import Erasures, redactions
from ..domain.events.amendments import Redacted, Superseded
from ..domain.events.base import Entry
from ..domain.log_format import codec
from ..domain.rules.screen import screen
from ..log.key_file import read_key
from ..log.signer import CheckpointSigner, adopted_keys
from ..log.store import Log, UnknownEvent
from ..log.transparency.checkpoints import Verifier
from ..projections.site.publishing.published_folder import FolderContents, PublishedFolder
from .lost_edits import supersede_again, superseded_by
from .lost_hides import hide_again, hides_in, unremembered_hides
from .lost_refusals import refusals_in, refuse_again, unremembered_refusals
from .memory import Erasure, Memory, first_event
from .names import Named, has_login, has_name, named_by_texts
from .revocations import revoke_again

_WHY = "It had been erased before this log was restored from an older copy."
_BY = "operator"


def keep_erased(
    log: Log, accounts: Accounts, memory: Memory, key_file: Path, sites: Sequence[Path]
) -> bool:
    """True if it had to erase or hide anything in the log."""
    known = memory.erasures()
    folders = map(PublishedFolder, dict.fromkeys((*memory.sites(own=False), *sites)))
    new = list(_learned(log, key_file, list(folders), {each.site for each in known}))
    remembered = {text for each in (*known, *new) for text in each.texts}
    hides = [hide for each in (*known, *new) for hide in each.hides]
    replaced = {text for each in (*known, *new) for text in each.superseded}
    refusals = [refusal for each in (*known, *new) for refusal in each.refusals]
    try:
        logged, new_hides = _erased_in(log), list(unremembered_hides(log, hides))
        superseded = superseded_by(log.entries(of=[Superseded]))
        new_refusals = list(unremembered_refusals(log, refusals))
    except UnknownEvent:
        return False  # the log is damaged, and must still open for `verify` to say where
    unremembered = Erasure(
        texts=sorted(logged - remembered),
        hides=new_hides,
        superseded=sorted(superseded - replaced),
        refusals=new_refusals,
    )
    if unremembered != Erasure():
        new.append(unremembered)
    # A backup keeps no memory, which could replace its home's on being put back.
    if new and not CheckpointSigner(log, key_file).is_unconfirmed_backup():
        for each in new:
            memory.add(log, each)
    is_restored = _erase_again(log, accounts, remembered - logged)
    with suppress(UnknownEvent):
        if count := hide_again(log, [*hides, *new_hides], _BY, _draft):
            _tell(f"Repeated {counted(count, 'hide')}")
            is_restored = True
        if count := supersede_again(log, replaced - superseded, _BY, _draft):
            _tell(f"Withheld again {counted(count, 'text')} that an author had replaced")
            is_restored = True
        if count := refuse_again(log, [*refusals, *new_refusals], _BY, _draft):
            _tell(f"Repeated {counted(count, 'refusal')} of a debate")
    with suppress(AccountsFailed):  # whatever needs the accounts will say so
        _erase_accounts_again(log, accounts, known)
        with suppress(UnknownEvent):
            for done in revoke_again(log, accounts, memory, _BY, _draft):
                _tell(done)
        accounts.finish_erasure(0)
    return is_restored


def own_keys(log: Log, key_file: Path) -> list[Verifier]:
    """The key's file may be newer than a restored log."""
    keys: list[Verifier] = []
    with suppress(Refused):
        keys += adopted_keys(log).values()
    with suppress(Refused, OSError):
        keys.append(read_key(key_file).verifier)
    return keys


def _erased_in(log: Log) -> set[TextId]:
    return _erased_by(log.entries(of=[Redacted]))


def _erased_by(entries: Iterable[Entry]) -> set[TextId]:
    events = (entry.event for entry in entries)
    return {text for event in events if isinstance(event, Redacted) for text in event.erased}


def _learned(
    log: Log, key_file: Path, folders: Sequence[PublishedFolder], seen: Collection[str]
) -> Iterator[Erasure]:
    """From each site that went further than this log."""
    for folder in folders:
        with suppress(OSError, ValueError):  # it can teach nothing
            there = folder.checkpoint
            if there is None or there.root.hex() in seen or folder.is_within(log):
                continue
            is_ours = folder.holds(log, own_keys(log, key_file)) is FolderContents.LOST_HISTORY
            if is_ours and (signed := folder.signed_entries()) is not None:
                yield Erasure(
                    texts=sorted(_erased_by(map(codec.decode, signed))),
                    hides=list(hides_in(map(codec.decode, signed))),
                    superseded=sorted(superseded_by(map(codec.decode, signed))),
                    refusals=list(refusals_in(map(codec.decode, signed))),
                    site=there.root.hex(),
                )


def _erase_again(log: Log, accounts: Accounts, texts: Collection[TextId]) -> bool:
    """Nothing is signed here: that could give the log a second history unasked."""

    def stored() -> list[TextId]:
        rows = sorted(log.texts(list(texts)).values(), key=lambda row: (row.position, row.id))
        return [row.id for row in rows if row.body is not None]

    if not (texts and stored()):
        return False
    with log.transaction() as transaction:
        back, streams = stored(), dict[str, Erasures]()
        for text in back:
            if found := log.text(text):
                streams.setdefault(found.stream, {})[text] = None  # its copy was lost with the rest
        for named in named_by_texts(accounts, log, set(back)):
            named.erase(accounts)
        for stream, erasures in streams.items():
            for event, own in redactions(erasures, _WHY, _BY, _draft):
                transaction.append(stream, event, own)
    log.finish_erasure(0)
    _tell(f"Erased {counted(len(back), 'text')} again")
    return True


def _draft() -> Draft:
    return Draft(lambda _: secrets.token_bytes(SALT_BYTES), screen)


def _tell(done: str) -> None:
    """On stderr, unless the program has a log of its own."""
    logging.getLogger("onrecord").warning("%s: this copy is older than that.", done)


def _erase_accounts_again(log: Log, accounts: Accounts, known: Sequence[Erasure]) -> None:
    if not (known := [each for each in known if each.names or each.logins or each.deleted]):
        return
    first = first_event(log)
    own = [each for each in known if not first or each.log in ("", first)]
    names = {account for each in own for account in each.names}
    logins = {account for each in own for account in each.logins}
    deleted = {account for each in own for account in each.deleted}
    for account in accounts.among(ids := names | logins | deleted):
        if account.id in deleted:
            accounts.remove(account.id)
            _tell(f"Deleted account {account.id} again")
            continue
        erasures = {each.id for each in own if account.id in each.names}
        name = has_name(account) and bool(erasures - accounts.renewals(account.id))
        login = account.id in logins and has_login(account)
        if name or login:
            Named(account, name, login).erase(accounts)
            _tell(f"Erased a name of account {account.id} again")
    accounts.skip_ids(max(ids, default=0))
