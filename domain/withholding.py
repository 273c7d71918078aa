"""Which of a stream's texts are not public, and why. The gate applies this to every output."""

from enum import StrEnum

from msgspec import Struct

from .events import Entry
from .holdings import Holdings
from .texts import TextId


class Reason(StrEnum):
    CREDENTIAL = "credential"
    EMAIL = "email"
    FILE_PATH = "file_path"
    PHONE = "phone"
    PRIVATE = "private"
    HIDDEN = "hidden"
    REDACTED = "redacted"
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
    Reason.HIDDEN: "an operator hid it",
    Reason.REDACTED: "an operator erased it",
    Reason.MISSING: "it is missing from the log",
}


class Withholding(Struct, frozen=True):
    reason: Reason
    decision: Entry | None = None  # the hide or the redaction


def withheld_texts(holdings: Holdings) -> dict[TextId, Withholding]:
    withheld: dict[TextId, Withholding] = {}
    for text in holdings.texts.values():
        if text.private:
            withheld[text.id] = Withholding(Reason.PRIVATE)
        elif text.screened:
            # Not downwards: each field of a matched answer was screened on its own.
            for each in holdings.with_sources([text.id]):
                withheld.setdefault(each, Withholding(Reason(text.screened)))
    for place, hide in holdings.hides.items():
        covered = (*holdings.covered(place), *holdings.read_since(hide, place[0]))
        withheld |= dict.fromkeys(covered, Withholding(Reason.HIDDEN, hide))
    # In order of making, so that a copy of a copy inherits too.
    for original, copy in holdings.copies.items():
        if original in withheld:
            withheld[copy] = withheld[original]
    for text, redaction in holdings.redactions.items():
        withheld[text] = Withholding(Reason.REDACTED, redaction)
    return {text: why for text, why in withheld.items() if not holdings.is_needed_by_audit(text)}
