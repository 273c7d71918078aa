"""Times, amounts and strangers' text, written for people. Times are microseconds, in UTC."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from .validation import CONTROL_CHARACTERS

SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LINE_BREAKS = re.compile(r"\r\n?|[\u2028\u2029]")


class Wording:
    """How a sentence calls a debate's models, steps and counts. By default, as the log does."""

    def __init__(
        self, name: Callable[[str], str] = str, plain_words: Mapping[str, str] | None = None
    ) -> None:
        self.name, self._plain_words = name, plain_words

    def names(self, keys: Sequence[str]) -> str:
        return listed([self.name(key) for key in keys])

    def word(self, label: str) -> str:
        return (self._plain_words or {}).get(label, label)

    def answer(self, step: str, model: str) -> str:
        what = f"{step} answer" if self._plain_words is None else self.word(step)
        return f"{what} of {self.name(model)}"


AS_LOGGED = Wording()


def timestamp(microseconds: int) -> str:
    moment = _EPOCH + timedelta(microseconds=microseconds)
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def readable_time(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:19]} UTC"


def day_of(time: int) -> str:
    return timestamp(time)[:10]


def usd(billionths: int) -> float:
    return billionths / 10**9


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def sentence(words: str) -> str:
    return words if words.endswith((".", "!", "?")) else f"{words}."


def inert(text: str) -> str:
    """Spells out the characters that a terminal would obey."""
    if text.isprintable():
        return text
    text = _LINE_BREAKS.sub("\n", text)
    return CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def duration(microseconds: int) -> str:
    minutes = microseconds // (60 * SECOND)
    is_hours = minutes >= 60 and not minutes % 60
    return counted(minutes // 60, "hour") if is_hours else counted(minutes, "minute")


def after(microseconds: int) -> str:
    """Goes before a clause, as in "10 minutes after it is posted"."""
    return f"{duration(microseconds)} after" if microseconds else "as soon as"
