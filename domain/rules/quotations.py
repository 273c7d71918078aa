"""Finds quotations in prose, and checks them word for word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

_MARKS = str.maketrans(
    dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033\u300c\u300d\u300e\u300f\uff02", '"')
    | dict.fromkeys("\u2018\u2019\u201a\u201b\u2039\u203a\u2032", "'")
)
# A single mark also makes an apostrophe, so it opens only before a word and closes only after one.
_QUOTED = re.compile(r""""([^"]*+)"|(?<![\w'])'(?!\s|\d0s\b)((?:[^']|(?<=\w)'(?=\w))++)'""")
_UNCLOSED = re.compile(r""""|(?<![\w'])'(?!\d0s\b)\w""")
_SENTENCE_END = re.compile(r"""[.!?]["']?(?= [^a-z])""")


def plain(text: str) -> str:
    """With spaces and quotation marks made uniform, since a true quotation may vary in those."""
    return " ".join(text.translate(_MARKS).split())


class Source:
    """A text to look for quotations in."""

    def __init__(self, text: str) -> None:
        self._text = plain(text).replace('"', "'")

    def has(self, quotation: str) -> bool:
        """Whole words only, or "able" could be cut from "unable", and "can" from "can't"."""
        sought = plain(quotation).replace('"', "'")
        if not any(map(str.isalnum, sought)) or sought not in self._text:
            return False
        before = r"(?<!\w)(?<!\w[-'])(?<!\d[.,])(?!(?<=[-\u2212])\d)" if sought[0].isalnum() else ""
        after = r"(?![-']?\w)(?![.,]\d)" if sought[-1].isalnum() else ""
        # `re` searches in linear time only if the pattern begins with the literal words.
        pattern = f"{re.escape(sought)}{after}(?<={before}.{{{len(sought)}}})"
        return bool(re.search(pattern, self._text, re.DOTALL))


def is_in(quotation: str, source: str) -> bool:
    return Source(source).has(quotation)


def names(speaker: str, source: str) -> bool:
    """Whether the source has the speaker's last name. A title after a comma is ignored."""
    name = re.findall(r"[^\W\d_]{2,}", re.split("[,(]", speaker)[0])
    return bool(name) and name[-1].casefold() in re.findall(r"[^\W\d_]+", source.casefold())


def in_prose(prose: str) -> Iterator[tuple[str, list[str]]]:
    """Each quotation, with the stretches of its sentence that may name its speaker, nearest first.

    Raises `ValueError` for a mark that is never closed, as what follows it cannot be checked.
    """
    text = plain(prose)
    found = list(_QUOTED.finditer(text))
    # Blanked, but for a closing stop, so that no sentence ends inside a quotation.
    outside = _QUOTED.sub(lambda each: "_" * (len(each[0]) - 2) + each[0][-2] + "'", text)
    if _UNCLOSED.search(_QUOTED.sub("_", text)):
        raise ValueError("a quotation is not closed")
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(outside)), len(text)]
    for index, each in enumerate(found):
        start, stop = (
            ends[bisect_right(ends, each.start()) - 1],
            ends[bisect_left(ends, each.end())],
        )
        previous = max(start, found[index - 1].end()) if index else start
        following = min(stop, found[index + 1].start()) if index + 1 < len(found) else stop
        stretches = (previous, each.start()), (each.end(), following), (start, stop)
        yield each[1] or each[2] or "", [outside[first:last] for first, last in stretches]
