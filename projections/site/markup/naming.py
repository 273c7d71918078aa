"""A board's sentences with names and plain words. Its JSON has them with keys and slugs."""

import re
from functools import partial

from ....domain.audit.fairness import interventions_in
from ....domain.content.phrasing import Wording
from ...read_models.history import load
from ...records.decisions import readers_wording
from ...records.fields import InterventionShown
from ...visibility.gate import public_words
from ..snapshot import Snapshot

# Only where a sentence puts them, since a slug may be a common word.
_SLUGS = re.compile(r"^\S+(?= has (?:no )?place)|(?:(?<=: )|(?<= has met ))\S+(?:, \S+)*(?=\.$)")


def with_names(sentence: str, snapshot: Snapshot) -> str:
    def name(slug: str) -> str:
        # A number after a plain space becomes a link, which one in a model's name must not.
        return re.sub(r" (?=[\W\d])", "\N{NO-BREAK SPACE}", snapshot.name(slug))

    return _SLUGS.sub(lambda found: ", ".join(map(name, found[0].split(", "))), sentence)


def for_readers(shown: InterventionShown, snapshot: Snapshot) -> str:
    """In the words of its first debate, but for a key that stood for several models."""
    if not shown.debates:
        return shown.summary
    history = load(snapshot.log, shown.debates[0], snapshot.values.position)
    own = readers_wording(history.debate, snapshot.gate)

    def name(key: str) -> str:
        slugs = {snapshot.row(each).own_slugs.get(key) for each in shown.debates}
        return own.name(key) if len(slugs) == 1 else key

    found = partial(interventions_in, history.debate, history.entries, public_words(snapshot.gate))
    pairs = zip(found(), found(Wording(name, history.debate.format.plain_words)), strict=True)
    told = (plain.summary for logged, plain in pairs if logged.summary == shown.summary)
    return next(told, shown.summary)
