"""The checks on what people type. A refusal quotes the words at fault."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Sequence

from ..content.validation import Refused, checked
from ..events.readings import Unposted
from ..rules.editions import Edition

_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0\ufffc\U0001d159"
# A site's name alone, as in "sold on Amazon.com", is not a link. One with a path or www. is.
_NAMED_SITE = re.compile(
    r"(?<![\w.@/-])(?!(?i:www)\.)(?<!\]\()[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}+(?![/@]|[.?#:]\w)"
)
_QUOTED_CHARACTERS = 120


def is_invisible(one: str) -> bool:
    kind = unicodedata.category(one)
    return kind[0] == "Z" or kind in ("Cc", "Cf", "Mn", "Me") or one in _BLANK_LETTERS


def checked_words(what: str, typed: str, most_characters: int) -> str:
    words = checked(what, typed, most_characters, required=True)
    if all(map(is_invisible, words)):
        raise Refused(f"{what} has only invisible characters. Write a few words there.")
    return words


def require_postable(
    edition: Edition,
    what: str,
    fields: Sequence[str],
    most: int,
    issue: Callable[[], str] | None = None,
    *,
    may_name_sites: bool = True,
) -> None:
    """People's words pass the models' checks. A person can be told, and try again."""

    def verdict(*parts: str) -> tuple[Unposted | None, str]:
        unposted, match = edition.check_post(parts, issue or str, most)
        if unposted is Unposted.LINK and may_name_sites:
            links = [_NAMED_SITE.sub(" ", each) for each in parts]
            unposted = edition.check_post(links, issue or str, most)[0] and unposted
        if unposted is Unposted.LINK and not issue:
            return unposted, "it has a link"
        return unposted, match.explanation if match else unposted.explanation if unposted else ""

    unposted, why = verdict(*fields)
    if unposted is None:
        return
    at_fault = (_shortest(each, lambda part: verdict(part)[1] == why) for each in fields)
    words = None if unposted is Unposted.TOO_LONG else next(filter(None, at_fault), None)
    quoted = f", in “{words[:_QUOTED_CHARACTERS]}”" if words else ""
    raise Refused(f"{what} cannot be posted: {why}{quoted}. Change that, and send it again.")


def _shortest(text: str, is_at_fault: Callable[[str], bool]) -> str | None:
    """The first run of whole words that is at fault by itself."""
    if not is_at_fault(text):
        return None
    spans = [each.span() for each in re.finditer(r"\S+", text)]
    last = bisect_left(spans[:-1], True, key=lambda span: is_at_fault(text[: span[1]]))
    end = spans[last][1]
    past = bisect_left(spans[1 : last + 1], True, key=lambda s: not is_at_fault(text[s[0] : end]))
    return text[spans[past][0] : end].rstrip(".,;")
