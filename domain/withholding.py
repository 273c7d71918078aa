"""Which of a stream's texts are not public, and why. The gate applies this to every output."""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from .events import Entry
from .texts import Text, TextId


class Reason(StrEnum):
    CREDENTIAL = "credential"
    EMAIL = "email"
    FILE_PATH = "file_path"
    PHONE = "phone"
    PRIVATE = "private"
    MISSING = "missing"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Reason.CREDENTIAL: "the privacy screen found a credential",
    Reason.EMAIL: "the privacy screen found an e-mail address",
    Reason.FILE_PATH: "the privacy screen found a file path",
    Reason.PHONE: "the privacy screen found a phone number",
    Reason.PRIVATE: "it may describe the operator's account or machine",
    Reason.MISSING: "it is missing from the log",
}


def withheld_texts(entries: Iterable[Entry]) -> dict[TextId, Reason]:
    texts = {text.id: text for entry in entries for text in entry.texts}
    withheld: dict[TextId, Reason] = {}
    for text in texts.values():
        if text.private:
            withheld[text.id] = Reason.PRIVATE
        elif text.screened:
            # Not downwards: each field of a matched answer was screened on its own.
            for each in with_sources([text.id], texts):
                withheld.setdefault(each, Reason(text.screened))
    return withheld


def with_sources(ids: Iterable[TextId], texts: Mapping[TextId, Text]) -> set[TextId]:
    """The texts, and all that contain their words."""
    found: set[TextId] = set()
    stack = list(ids)
    while stack:
        if (each := stack.pop()) not in found and each in texts:
            found.add(each)
            stack.extend(texts[each].sources)
    return found
