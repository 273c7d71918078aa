"""Keeps the words that authors replaced out of view when an older log is put back."""

from collections.abc import Callable, Collection, Iterable

from ..domain.content.texts import Draft, TextId
from ..domain.events.amendments import Superseded
from ..domain.events.base import Entry
from ..log.store import Log

_WHY = "It had been edited before this log was restored from an older copy."


def superseded_by(entries: Iterable[Entry]) -> set[TextId]:
    events = (entry.event for entry in entries)
    return {text for event in events if isinstance(event, Superseded) for text in event.texts}


def supersede_again(
    log: Log, texts: Collection[TextId], by: str, new_draft: Callable[[], Draft]
) -> int:
    """The new words were lost with the edit, so none are shown until the author gives them."""
    if not (texts and log.texts(list(texts))):
        return 0
    with log.transaction() as transaction:
        lost, streams = (
            {*texts} - superseded_by(log.entries(of=[Superseded])),
            dict[str, list[str]](),
        )
        for text in sorted(lost):
            if found := log.text(text):
                streams.setdefault(found.stream, []).append(text)
        for stream, own in streams.items():
            draft = new_draft()
            event = Superseded(texts=tuple(own), reason=draft.add(_WHY), by=draft.add(by))
            transaction.append(stream, event, draft)
    return sum(map(len, streams.values()))
