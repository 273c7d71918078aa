"""Checks what a site has added since a clone's checkpoint, and brings the clone level with it."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from msgspec import Struct

from ...domain.content.phrasing import counted
from ...domain.content.texts import TextId
from ...domain.content.validation import Refused
from ...domain.engine.provenance import TextProvenance
from ...domain.events.witnesses import Attested
from ...domain.log_format import refuse_newer_format
from ...log.signer import adopted_keys
from ...log.sqlite.clone import CloneLog
from ...log.store import Log
from ...log.tables import TextRow
from ...log.transparency.checkpoints import NOTE_BYTES, BadNote, Checkpoint, Verifier
from ...log.transparency.tree import HASH_BYTES, Frontier, root_of
from ..read_models.history import streams_between
from ..site.publishing.publication import AS_SIGNED, CHECKPOINT
from ..visibility.withholding import withheld_texts
from . import tree
from .procedure import check_new_procedure
from .report import Findings
from .retrying import CouldNotCheck, OlderCheckpoint, await_quorum
from .site_log import Site, SiteFiles, SiteLog
from .witnesses import check_witnesses


class Fork(Struct, frozen=True):
    """Two signed checkpoints that cannot both be true."""

    ours: Checkpoint
    theirs: Checkpoint
    position: int | None  # of the first event that differs, if the site's hashes could be had
    their_leaves: bytes


class CloneUpdate:
    def __init__(self, site: Site, key: Verifier, log: CloneLog, findings: Findings) -> None:
        self._files, self._key, self._log = SiteFiles(site, findings), key, log
        self._findings = findings
        if (last := log.checkpoints.last()) is None:
            raise Refused(f"{log.name} has lost its checkpoints. Clone the site again.")
        self._last, self.ours = last, last.checkpoint()
        self.theirs: Checkpoint | None = None  # once its signature has been checked
        self.fork: Fork | None = None
        self.erased = self.filled = 0
        self.withdraws_text = False  # what the site signed withholds a text that the clone shows

    def find(self) -> bool:
        """True if the site has signed more events, on top of exactly the clone's."""
        await_quorum(self._files.site, self._findings.policy)
        if (theirs := self._checkpoint()) is None:
            return False
        self.theirs, findings = theirs, self._findings
        # A live site then stands still, and any other ignores it.
        self._files.site.ask_anew({AS_SIGNED: theirs.size})
        published = SiteLog(self._files, theirs, findings)
        if theirs.size <= self.ours.size:
            if not self._is_within(theirs):
                leaves = None
                with suppress(ConnectionError):  # the two checkpoints are proof enough
                    leaves = published.signed_leaves()
                self._note_fork(theirs, leaves)
            elif theirs.size < self.ours.size:
                raise OlderCheckpoint(theirs.size, self.ours.size)
            else:
                tree.check_adopted(adopted_keys(self._log), self._key, findings)
            return False
        new, declared = published.leaves_after(self.ours.size)
        if Frontier(self._last.size, self._last.frontier).extend(new).root != theirs.root:
            self._explain(published, theirs)
            return False
        try:
            refuse_newer_format("it", declared)
        except Refused as error:
            raise CouldNotCheck(str(error).rstrip(".")) from None
        findings.begin("tree")
        findings.checked["tree"] = theirs.size - self.ours.size
        return True

    def apply(self) -> bool:
        """After `find`. The clone changes only if every check passes."""
        return self._log.update(self._check)

    def check_witnesses(self) -> None:
        """Over the whole log, which must be level with the site's checkpoint."""
        leaves = self._log.checkpoints.leaves(self._log.size)
        check_witnesses(self._log, leaves, self.theirs, self._findings, CHECKPOINT)

    def _check(self) -> bool:
        log, findings, after = self._log, self._findings, self.ours.size
        assert self.theirs
        published = SiteLog(self._files, self.theirs, findings)
        published.append_to(log)
        if findings.failed("tree", "texts"):
            return False
        log.keep(self.theirs)
        with findings.catching("signatures"):
            tree.check_adopted(adopted_keys(log), self._key, findings)
        if findings.policy or any(log.entries(after, of=[Attested])):
            self.check_witnesses()
        tree.note_key_changes(log, self.theirs.size, findings, after)
        unwanted, lacking = list[TextId](), list[TextRow]()
        with findings.catching("texts"):
            for row, is_withheld in _out_of_step(log, after):
                if not is_withheld and row.position <= after:
                    lacking.append(row)
                elif is_withheld and (row.position <= after or log.log_format() == 1):
                    unwanted.append(row.id)
                    self.withdraws_text |= row.position <= after
        log.erase(unwanted)
        log.fill(list(published.texts_for(log, lacking)))
        self.erased, self.filled = len(unwanted), len(lacking)
        published.check_withholding(log, after)
        if not any(findings.faults()):
            check_new_procedure(log, after, _streams_of(log, lacking), findings)
        if unchecked := findings.withheld["procedure"]:
            findings.notes.append(
                f"Withheld text kept {counted(unchecked, 'event')} from being checked in full. "
                "`onrecord verify` lists the results taken on trust."
            )
        return not any(findings.faults())

    def _checkpoint(self) -> Checkpoint | None:
        findings = self._findings
        findings.begin("signatures")
        if (note := self._files.read("signatures", CHECKPOINT, NOTE_BYTES)) is None:
            return None
        try:
            theirs = Checkpoint.parse(note.decode())
        except (BadNote, UnicodeError) as error:
            findings.fault("signatures", f"the checkpoint is bad: {error}", file=CHECKPOINT)
            return None
        if tree.is_signed_by(theirs, self._key):
            return theirs
        is_known = any(tree.is_signed_by(theirs, key) for key in adopted_keys(self._log).values())
        if is_known and theirs.size < self.ours.size and self._is_within(theirs):
            raise OlderCheckpoint(theirs.size, self.ours.size)
        problem = (
            f"the checkpoint is not signed by {self._key}. If the operator has replaced that key, "
            "get the new one by some other way than the site, and give it to `pull --key`"
        )
        findings.fault("signatures", problem, file=CHECKPOINT)
        return None

    def _is_within(self, theirs: Checkpoint) -> bool:
        if theirs.size == self.ours.size:
            return theirs.root == self.ours.root
        return root_of(self._our_leaves()[: theirs.size * HASH_BYTES]) == theirs.root

    def _our_leaves(self) -> bytes:
        leaves = self._log.checkpoints.leaves(self.ours.size)
        if root_of(leaves) != self.ours.root:  # or the clone's own damage would accuse the site
            raise Refused(f"{self._log.name} is damaged. Clone the site again.")
        return leaves

    def _explain(self, published: SiteLog, theirs: Checkpoint) -> None:
        """A damaged file is no fork. Only hashes that give the signed root can show one."""
        leaves = published.signed_leaves()
        if leaves is not None and not leaves.startswith(self._our_leaves()):
            self._note_fork(theirs, leaves)
        elif not self._findings.failed("tree"):
            problem = "the new events do not give the root that was signed"
            self._findings.fault("tree", problem, file=CHECKPOINT)

    def _note_fork(self, theirs: Checkpoint, leaves: bytes | None) -> None:
        position = tree.first_difference(leaves, self._our_leaves())[0] if leaves else None
        self.fork = Fork(self.ours, theirs, position, leaves or b"")
        self._findings.fault(
            "since", "the site has signed another history than the clone's", position
        )


def erase_withheld(log: CloneLog) -> None:
    """What release 1.0.0 published, and the rules now withhold."""
    if log.log_format() == 1:
        log.erase([row.id for row, is_withheld in _out_of_step(log, 0) if is_withheld])


def _out_of_step(log: Log, after: int) -> Iterator[tuple[TextRow, bool]]:
    """In the streams that grew: texts that are here though withheld, or absent though public."""
    for entries in streams_between(log, after, log.size):
        withheld = withheld_texts(provenance := TextProvenance(entries))
        for text, row in log.texts(list(provenance.texts)).items():
            if (row.body is not None) == (text in withheld):
                yield row, text in withheld


def _streams_of(log: Log, texts: Collection[TextRow]) -> set[str]:
    return {entry.stream for at in {row.position for row in texts} if (entry := log.entry(at))}
