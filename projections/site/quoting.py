"""Texts that remember their commitments, so that a reader's browser can check a page."""

from ...domain.texts import TextId
from ..gate import Gate


class Quoted(str):
    text_id: TextId
    is_copy: bool  # the operator's, with a phrase blacked out


class QuotingGate(Gate):
    def text(self, text: TextId | None) -> str | None:
        if text is None or (words := super().text(text)) is None:
            return None
        quoted, copy = Quoted(words), self.copy_of(text)
        quoted.text_id, quoted.is_copy = copy or text, copy is not None
        return quoted
