"""A released edition gives the same verdicts for ever. Never make these files again."""

import json

import pytest

from support import corpus
from support.corpus import RELEASED

# Only an event of a later log format leads to these, so no home of that release rests on them.
CLIPPING_A_SPEECH = [r"32: \S+", r"""32: [.!?]["'\u201d)*]{0,3}\Z"""]
A_LOGGED_IDENTITY = [r"32: (?<=\A[0-9a-f]{16})-[0-9a-f]{6}"]
ADDED_LATER = {1: [*CLIPPING_A_SPEECH, *A_LOGGED_IDENTITY]}
ADVICE = (
    "This changes a released edition, so old homes would fail their audit. "
    "Give that edition its own copy of the old piece: see docs/reference/compatibility.md."
)


@pytest.mark.parametrize("edition", RELEASED)
def test_it_gives_each_raw_text_the_same_verdict(edition):
    for row in corpus.rows_of(edition):
        found = corpus.verdict(edition, row["as"], row["text"], row.get("correction"))
        assert found == row["verdict"], (row["as"], row["text"], ADVICE)


@pytest.mark.parametrize("edition", RELEASED)
def test_it_rests_on_the_same_patterns_and_words(edition):
    pinned = json.loads((corpus.PINNED / f"{edition}.patterns.json").read_bytes())
    assert corpus.patterns_of(edition) == sorted([*pinned, *ADDED_LATER.get(edition, ())]), ADVICE


@pytest.mark.parametrize("edition", RELEASED)
def test_it_keeps_every_word_and_number(edition):
    pinned = json.loads((corpus.PINNED / f"{edition}.constants.json").read_bytes())
    assert set(pinned) - set(corpus.constants_of(edition)) == set(), ADVICE
