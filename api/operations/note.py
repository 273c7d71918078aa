"""Adds an entry to the decision log."""

from ...domain import limits
from ...domain.amendments import Noted
from ...domain.events import SITE
from ...domain.typed import checked, checked_name
from ...projections.history import load
from ...projections.record import Decided
from ..home import Home
from .amending import told


def note(home: Home, text: str, *, debate_id: str | None = None, by: str = "operator") -> Decided:
    draft = home.drafts().new()
    words = checked("The note", text, limits.REASON_CHARACTERS, required=True)
    noted = Noted(draft.add(words), draft.add(checked_name(by)))
    stream = SITE if debate_id is None else load(home.log, debate_id).debate.id
    with home.signing() as log, log.transaction() as transaction:
        entry = transaction.append(stream, noted, draft)
    return told(log, entry)
