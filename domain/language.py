"""Guesses a text's language by counting common words and telltale spellings.

Our own count, since an audit must reach the same guess for ever, and since statistical libraries
take English with Portuguese place names for Portuguese.
"""

import re
import unicodedata
from collections import Counter
from typing import Literal

from .language_words import SPELLINGS, WORDS

Guess = Literal["en", "pt", "other"]

_FEWEST_WORDS = 3
_MOST_CHARACTERS = 20_000  # plenty for a guess, and an answer may be 8 MB
_NOT_PROSE = re.compile(r"(?<!\S)(?=\S*?(?:://|www\.|@))\S+")
_TOKEN = re.compile(r"[^\W\d_]+|[.!?:;,\n]")
_NAME_PARTICLES = frozenset({"a", "da", "das", "de", "del", "do", "dos", "e", "la", "of", "the"})
_LAST_LATIN = "\u024f"
_OTHER_SCRIPT = "other script"
_COMMON = {language: frozenset(words.split()) for language, words in WORDS.items()}
_SPELT = {language: re.compile(pattern) for language, pattern in SPELLINGS.items()}


def guess_language(text: str) -> Guess | None:
    """None if the words are too few or too mixed."""
    composed = unicodedata.normalize("NFC", text[:_MOST_CHARACTERS])
    tokens = _TOKEN.findall(_NOT_PROSE.sub(" ", composed))
    if sum(_weight(token) for token in tokens if token.isalpha()) < _FEWEST_WORDS:
        return None
    # In a headline every word has a capital, so there capitals may mark no names.
    is_headline = not any(token.islower() and len(token) > 3 for token in tokens)
    every_word = [token for token in tokens if token.isalpha() and is_headline]
    return _leader(_without_names(tokens)) or _leader(every_word)


def _leader(words: list[str]) -> Guess | None:
    """A language leads with over twice the evidence of each other."""
    evidence: Counter[frozenset[str]] = Counter()
    for word in words:
        evidence[_languages_of(word.lower())] += _weight(word)

    def beats(one: str, other: str) -> bool:
        only_one = sum(n for fits, n in evidence.items() if one in fits and other not in fits)
        only_other = sum(n for fits, n in evidence.items() if other in fits and one not in fits)
        return only_one > 2 * only_other

    languages = {*_COMMON, _OTHER_SCRIPT}
    for ours in ("pt", "en"):
        if all(beats(ours, other) for other in languages - {ours}):
            return ours
    rest = languages - {"pt", "en"}
    return "other" if any(beats(each, "pt") and beats(each, "en") for each in rest) else None


def _weight(word: str) -> int:
    """Some scripts put no spaces between words."""
    return max(1, len(word) // 3) if word[0] > _LAST_LATIN else 1


def _languages_of(word: str) -> frozenset[str]:
    if word[0] > _LAST_LATIN:
        return frozenset({_OTHER_SCRIPT})
    common = frozenset(language for language, words in _COMMON.items() if word in words)
    return common or frozenset(name for name, pattern in _SPELT.items() if pattern.search(word))


def _without_names(tokens: list[str]) -> list[str]:
    """A name such as Cais do Sodré says nothing of the sentence around it."""
    kept: list[str] = []
    for before, token, after in zip([".", *tokens], tokens, [*tokens[1:], "."], strict=False):
        if token[0].isupper():
            # A sentence may open with a name, so there only a common word is taken for a word.
            is_common = any(token.lower() in common for common in _COMMON.values())
            is_name = not (before in ".!?:\n" and is_common and token != "São")
        else:
            is_name = token in _NAME_PARTICLES and before[0].isupper() and after[0].isupper()
        if token.isalpha() and not is_name:
            kept.append(token)
    return kept
