"""Pins today's edition, unless it is pinned already. `support.freeze` runs this.

The texts are those of the last edition's corpus, and those that the unit tests give to the rules.
"""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from onrecord.domain.engine import procedure
from onrecord.domain.formats.evidence import quotations
from onrecord.domain.rules import identity, language, screen
from onrecord.domain.rules.answer_reader import AnswerReader
from onrecord.domain.rules.editions import CURRENT_EDITION
from support import corpus, evidence

MOST_CHARACTERS, MOST_FROM_A_TEST = 1_500, 4
UNIT_TESTS = Path(__file__).parents[1] / "unit"


def _from_unit_tests():
    cases, taken = [], Counter()

    def watch(patch, owner, name, as_case):
        real = getattr(owner, name)

        def watched(*given, **named):
            test, case = os.environ.get("PYTEST_CURRENT_TEST"), as_case(*given)
            is_new = case and len(case[1]) <= MOST_CHARACTERS and case not in cases
            if is_new and taken[test, case[0]] < MOST_FROM_A_TEST:
                taken[test, case[0]] += 1
                cases.append(case)
            return real(*given, **named)

        patch.setattr(owner, name, watched)

    def answer(debate, question, _id, raw, *_):
        return f"{debate.started.format}/{question.step}", raw, None

    def read_alone(kind):
        return lambda reader, *_: type(reader) is AnswerReader and (kind, reader.answer, None)

    with pytest.MonkeyPatch.context() as patch:
        watch(patch, corpus, "verdict", lambda _, kind, text, given=None: (kind, text, given))
        watch(patch, procedure, "read", answer)
        watch(patch, AnswerReader, "find", read_alone("object"))
        watch(patch, AnswerReader, "prose", read_alone("arena/speech"))
        watch(patch, quotations, "pieces_of", lambda text, *_: ("evidence/speech", text, None))
        watch(patch, screen, "screen", lambda text: ("screen", text, None))
        watch(patch, language, "guess_language", lambda text: ("language", text, None))
        watch(patch, identity, "identity_of", lambda m: ("identity", _as_json(m), None))
        assert not pytest.main([str(UNIT_TESTS), "-q", "-m", "not hypothesis", *_SKIPPED])
    return cases


# The first two read no text, and the third reads files that are not the project's.
_SKIPPED = ("-k", "not (test_layout or test_prose or small_model)", "-p", "no:cacheprovider")


def _as_json(model):
    return json.dumps({"route": model.route, "model": model.model, "effort": model.effort})


def _of_evidence():
    """On the document in the sample home."""
    for sentence in (*evidence.SENTENCES[1:], evidence.document()):
        for words in (sentence, sentence.upper(), sentence[3:-4], sentence[:20]):
            yield "evidence/speech", f"So <quote>{words}</quote> shows it.", None
            yield "evidence/speech", f"I am Model-a, of Lab-a. {words}", None
    for letter in ("A", "b", "Answer B", "C", "A or B", None):
        for confidence in (49, 50, "85", "85%", 0.9, 100, 101, None):
            yield "evidence/ballot", evidence.choice(letter, confidence), None
        yield "evidence/ballot", evidence.choice()[:-2], evidence.choice(letter)


def _pin(number):
    cases = [(r["as"], r["text"], r.get("correction")) for r in corpus.rows_of(number - 1)]
    cases += [*_of_evidence(), *_from_unit_tests()]
    lines = []
    for kind, text, given in dict.fromkeys(cases):
        row = {"as": kind, "text": text} | ({"correction": given} if given else {})
        lines.append(json.dumps(row | {"verdict": corpus.verdict(number, kind, text, given)}))
    for name, words in (
        ("patterns.json", json.dumps(corpus.patterns_of(number), indent=1)),
        ("constants.json", json.dumps(corpus.constants_of(number), indent=1)),
        ("corpus.jsonl", "\n".join(sorted(lines))),
    ):
        (corpus.PINNED / f"{number}.{name}").write_text(words + "\n")


if __name__ == "__main__" and CURRENT_EDITION.number not in corpus.RELEASED:
    _pin(CURRENT_EDITION.number)
