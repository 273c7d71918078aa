"""The words of a text as search compares them. `assets/search.js` does the same to a query."""

import re
from unicodedata import ucd_3_2_0 as unicode  # frozen, so that every Python gives the same index

_LONGEST = 24  # letters of a word that the index keeps
_STROKED = str.maketrans("øłđħ\N{LATIN SMALL LETTER DOTLESS I}", "oldhi")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # each letter is a word
_SOFT_HYPHEN = "\xad"


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if unicode.category(letter) == "Cn":
            return " "
        parts = unicode.normalize("NFKD", letter).upper()
        self[code] = "".join(_plain(each) for part in parts for each in part.lower())
        return self[code]


def _plain(letter: str) -> str:
    kind = unicode.category(letter)
    if kind[0] == "M" or kind == "Cf" or letter == _SOFT_HYPHEN:
        return ""
    if kind[0] not in "LN":
        return " "
    return f" {letter} " if _UNSPACED.match(letter) else letter.translate(_STROKED)


_FOLDED = _Folded()


def words_in(text: str) -> set[str]:
    """In lower case and without accents."""
    return {word[:_LONGEST] for word in text.translate(_FOLDED).split()}


def shard_of(word: str, shards: int) -> int:
    """By its first three letters, so that one file has every word that begins with a query's."""
    number = 0
    for letter in word[:3]:
        number = number * 31 + ord(letter)
    return number % shards
