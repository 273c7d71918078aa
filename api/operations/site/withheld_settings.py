"""Keeps what was hidden or redacted from being logged again from the settings or a page.

No trace of an erased phrase is kept, so nothing can tell whether new words hold it. The operator
has to say that they do not.
"""

import re
from functools import cached_property
from pathlib import Path

from ....domain.content.texts import TextId
from ....domain.content.validation import Refused
from ....domain.engine.provenance import TextProvenance
from ....domain.engine.redaction import BLACKOUT
from ....domain.events.base import SITE, Entry
from ....domain.events.brand import SiteBranded
from ....domain.events.site import SiteDescribed
from ....projections.visibility.withholding import withheld_texts
from ...home import Home

_TOKEN = re.compile(r"\w+|\S")


class WithheldSettings:
    def __init__(self, home: Home) -> None:
        self._log, self._settings_file = home.log, home.settings_file
        self._reviewed = home.settings().site.reviewed
        if self._reviewed > self._log.size:
            raise Refused(f"[site] reviewed is past the log's last position, {self._log.size}.")

    def kept(self, what: str, words: str, old: TextId | None, file: Path) -> TextId | None:
        """`old`, if it is withheld and must stand for these words. Refuses where that is unsure."""
        if old is None:  # it may be a page that was renamed, or taken out and put back
            self._require_review(what, max((e.position for e in self._acts.values()), default=0))
            return None
        if (act := self._acts.get(old)) is None:
            return None
        if self._log.words(old) == words:
            return old
        chain = self._provenance.with_copies(old)
        left = self._log.words(chain[-1])
        if chain[-1] not in self._acts and _only_loses_words(left, words):
            return None
        if old in self._provenance.redactions and file.stat().st_mtime_ns // 1_000 <= act.at:
            return old
        position = max(self._acts[each].position for each in chain if each in self._acts)
        if position > self._reviewed and _is_redaction_of(left, words):
            return old
        self._require_review(what, position)
        return None

    def _require_review(self, what: str, position: int) -> None:
        if position > self._reviewed:
            raise Refused(
                f"{what} may hold words that were hidden or redacted at position {position}, so it "
                f"was not published. Take them out of {self._settings_file} and of every page that "
                f"it names. Then set `reviewed = {position}` under [site]."
            )

    @cached_property
    def _provenance(self) -> TextProvenance:
        return TextProvenance(self._log.stream(SITE))

    @cached_property
    def _acts(self) -> dict[TextId, Entry]:
        """The hide or the redaction of each setting's text, and of its copies."""
        provenance = self._provenance
        withheld = withheld_texts(provenance)
        return {
            each: why.decision
            for entry in provenance.entries.values()
            if isinstance(entry.event, SiteBranded | SiteDescribed)
            for text in entry.texts
            for each in provenance.with_copies(text.id)
            if (why := withheld.get(each)) and why.decision
        }


def _only_loses_words(blacked_out: str, words: str) -> bool:
    public = iter(_TOKEN.findall(blacked_out.replace(BLACKOUT, "")))
    return all(each in public for each in _TOKEN.findall(words))


def _is_redaction_of(blacked_out: str, words: str) -> bool:
    """Whether they differ only by something in the place of each blackout."""
    first, *others = blacked_out.split(BLACKOUT)
    if not (others and any((first, *others))):  # a blackout alone would match anything
        return False
    if not (words.startswith(first) and words.endswith(others[-1])):
        return False
    at = len(first)
    for piece in others:
        if (found := words.find(piece, at + 1)) < 0:
            return False
        at = found + len(piece)
    return True
