"""Makes public what was held: under an embargo, or for review."""

from ....domain.content.validation import Refused
from ....domain.engine.debate import Debate
from ....domain.engine.provenance import TextProvenance
from ....domain.events.base import Status
from ....domain.events.debate import Released
from ....domain.events.embargoes import EmbargoReleased, embargoes_in
from ....domain.formats.registry import fold
from ....log.store import Transaction
from ....projections.read_models.batches import find_batch
from ....projections.read_models.history import load
from ....projections.visibility.withholding import screened_places
from ...home import Drafts, Home
from ...runner.progress import Notice, Run, Watch, run_of
from ..running.starting import take_transitions
from .correcting import attributed
from .embargoes import EMBARGO_EVENTS, unnamed_repeats


def release(
    home: Home, debate_id: str, reason: str, *, by: str = "operator", watch: Watch | None = None
) -> Run:
    """Publishes a debate that is held or under embargo.

    A text that the screen matched stays withheld, unless it was held for review and redacted.
    """
    name, drafts = load(home.log, debate_id).debate.id, home.drafts()
    with home.signing() as log, log.transaction() as transaction:
        repeats = unnamed_repeats(transaction, [name])
        debate = _release(transaction, name, repeats.get(name), drafts, reason, by)
    if watch and (positions := screened_places(TextProvenance(log.stream(name)))):
        where = ", ".join(map(str, positions))
        watch(Notice(f"What the privacy screen matched stays withheld, at position {where}."))
    return run_of(debate)


def release_batch(home: Home, batch: str, reason: str, *, by: str = "operator") -> list[Run]:
    """Publishes a batch that is under embargo.

    All of its debates are released in one commit.
    """
    found, drafts = find_batch(home.log, batch), home.drafts()
    with home.signing() as log, log.transaction() as transaction:
        embargoed = embargoes_in(transaction.every(EMBARGO_EVENTS))
        if not (names := [each for each in found.debates if each in embargoed]):
            raise Refused(f"No debate of {found.id} is under embargo.")
        repeats = unnamed_repeats(transaction, names)
        return [
            run_of(_release(transaction, name, repeats.get(name), drafts, reason, by))
            for name in names
        ]


def _release(
    transaction: Transaction, name: str, repeats: str | None, drafts: Drafts, reason: str, by: str
) -> Debate:
    debate, draft = fold(transaction.stream(name)), drafts.new()
    why = attributed(draft, reason, by)
    if debate.embargo:
        ended = EmbargoReleased(**why, repeats=repeats)
        return fold([transaction.append(name, ended, draft)], debate)
    if debate.status is not Status.HELD:
        raise Refused(
            f"{name} is {debate.status}. Only a held episode is released, or one under embargo."
        )
    debate.format.allow(debate, released := Released(**why), transaction.words)
    debate = fold([transaction.append(name, released, draft)], debate)
    return take_transitions(transaction, debate, drafts)
