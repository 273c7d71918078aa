"""Whether a text may be posted. A text is posted exactly as given, or not at all."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum

from .screen import Match, screen


class Unposted(StrEnum):
    PRIVACY = "privacy"
    IMAGE = "image"
    LINK = "link"
    TOO_LONG = "too_long"
    CONTROL_CHARACTERS = "control_characters"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Unposted.PRIVACY: "the privacy screen matched it",
    Unposted.IMAGE: "it has an image",
    Unposted.LINK: "it links to a site that the issue never mentions",
    Unposted.TOO_LONG: "it is too long for the site",
    Unposted.CONTROL_CHARACTERS: "it has control characters",
}

# Also the overrides that make text display in another order than it is stored.
CONTROL_CHARACTERS = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]"
)
_IMAGE = re.compile(r"!\[[^\]]{0,500}\][(\[]|<(?:img|svg|picture)\b|data:image/", re.I)

# A fixed list, so that a verdict never changes. It leaves out endings that are also common file
# types or words (py, md, sh, it, in, no).
_ENDINGS = (
    "com|org|net|edu|gov|int|info|biz|io|ai|app|dev|co|me|ly|tv|xyz|site|online|shop|top|link"
    "|eu|uk|de|fr|es|pt|br|nl|ch|ca|au|nz|jp|cn|ru"
)
_SITE = re.compile(
    rf"""
      (?: (?i:https?|ftp):// | (?<=\]\()// ) (?:[^\s/@]{{1,200}}@)? (\[?[\w.:-]{{1,253}})
    | (?<![\w.@/-]) ( (?i:www)\.[\w.-]{{3,253}}
                    | (?:[\w-]{{1,63}}+\.){{1,8}}(?:{_ENDINGS})(?![\w-]) )
    """,
    re.VERBOSE,
)


def sites_in(text: str) -> set[str]:
    hosts = (found[1] or found[2] for found in _SITE.finditer(text))
    return {host.lower().partition(":")[0].rstrip(".").removeprefix("www.") for host in hosts}


def check_post(
    fields: Sequence[str], issue: Callable[[], str], most_characters: int
) -> tuple[Unposted | None, Match | None]:
    """Why the post made of these fields cannot stand, and what the screen matched in it.

    The issue is looked up only for a post with a link, so others can be audited without it.
    """
    post = "\n\n".join(fields)
    if match := next(filter(None, map(screen, fields)), None):
        return Unposted.PRIVACY, match
    if sum(map(len, fields)) > most_characters:
        return Unposted.TOO_LONG, None
    if CONTROL_CHARACTERS.search(post):
        return Unposted.CONTROL_CHARACTERS, None
    if _IMAGE.search(post):
        return Unposted.IMAGE, None
    if linked := sites_in(post):
        mentioned = sites_in(issue())
        if not all(any(f".{site}".endswith(f".{own}") for own in mentioned) for site in linked):
            return Unposted.LINK, None
    return None, None
