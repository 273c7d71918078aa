"""Who may lift a hide, as far as the log's own signatures show."""

from typing import cast

from ..community.accounts import is_moderators
from ..content.texts import Words
from ..engine.provenance import TextProvenance
from ..events.amendments import Hidden, Unhidden
from ..events.base import Entry
from ..formats.registry import is_debate
from .replay import require


def check_rank(entry: Entry, provenance: TextProvenance, words: Words) -> None:
    """A moderator neither lifts an admin's hide nor takes it over. Raises `TextUnavailable`."""
    if not isinstance(event := entry.event, Hidden | Unhidden):
        return
    place = event.target, event.post
    ended = provenance.hides_within(place) if isinstance(event, Unhidden) else [place]
    for earlier in (provenance.hides[each] for each in ended if each in provenance.hides):
        hide = cast(Hidden, earlier.event)
        # A post that only went with its debate may be given a hide of its own.
        if not is_debate(hide.along_with or "") and is_moderators(words(event.by)):
            require(
                is_moderators(words(hide.by)),
                f"a moderator ended the hide that an admin made at position {earlier.position}",
            )
