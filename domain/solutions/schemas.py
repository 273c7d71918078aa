"""JSON schemas for each question, for models too small to keep to a shape unaided."""

from string import ascii_uppercase
from typing import Any

from ..events import Question
from .events import CRITIQUE, GROUP, PROPOSE
from .forms import KINDS
from .state import Rounds

Schema = dict[str, Any]

# llama.cpp matches a pattern against the raw JSON, and knows no \s or \w. Naming what text may not
# hold leaves every alphabet open. With no / or @, and no dot before a word, there is no link,
# e-mail address or path.
_BARRED = r'\x00-\x1f\x7f-\xa0\u2000-\u200b\u2028-\u202f\u205f-\u206f\u3000"\\/@<>\[\]{}.!?'
_LETTER = f"[^{_BARRED} 0-9]"
# A capital, or any letter beyond ASCII. Started on a digit or a sign, a small model repeats it.
_OPENING = rf"[^{_BARRED}\x20-\x40\x5b-\xbf\u2010-\u2bff]"
_NUMBER = f"{_LETTER}{{0,6}}[0-9]{{1,4}}(([.,]|-[$€£]?)[0-9]{{1,4}}){{0,3}}{_LETTER}{{0,8}}"
_INITIALS = "[A-Z][.][A-Z]"  # or a sentence would end at "the U."
_FIRST = f"({_OPENING}{_LETTER}{{0,23}}|{_INITIALS}[.])"
_NEXT = f"( ({_LETTER}{{1,24}}|{_NUMBER}|{_INITIALS}[.],?))"
# The model ends its sentence itself. One that runs to 50 words can end only in "...", so that the
# cut shows. A bound low enough to guarantee the word cap would cut ordinary sentences.
_SENTENCE = f"{_FIRST}({_NEXT}{{3,48}}( {_INITIALS})?[.!?]|{_NEXT}{{49}}[.][.][.])"

_TITLE: Schema = {"type": "string", "pattern": f"^{_OPENING}[^{_BARRED}]{{2,118}}$"}
_NAME: Schema = {"type": "string", "pattern": f"^{_FIRST}{_NEXT}{{0,6}}$"}
_PROSE: Schema = {"type": "string", "pattern": f"^{_SENTENCE}$"}


def schema(rounds: Rounds, question: Question) -> Schema:
    if question.step == PROPOSE:
        fields = dict.fromkeys(rounds.form.fields, _PROSE)
        return _object(title=_TITLE, kind={"enum": list(KINDS)}, **fields)
    if question.step == CRITIQUE:
        others = ascii_uppercase[1 : len(rounds.order_for(question.model))]
        return {"anyOf": [_critique(rounds, strongest, others) for strongest in others]}
    if question.step == GROUP:
        letters = list(ascii_uppercase[: len(rounds.grouping(question).cards)])
        group = _object(name=_NAME, members=_list({"enum": letters}, len(letters)))
        return _object(groups=_list(group, len(letters)))
    count = len(rounds.invitation(question).criticisms)
    replies = [_object(critique={"const": n}, reply=_PROSE) for n in range(1, count + 1)]
    return _object(replies={"type": "array", "prefixItems": replies})


def _critique(rounds: Rounds, strongest: str, others: str) -> Schema:
    criterion = {"decidedBy": {"enum": rounds.form.criteria}} if rounds.form.criteria else {}
    choices = {
        "strongest": _object(id={"const": strongest}, why=_PROSE, **criterion),
        "original": _object(id={"enum": list(others)}, why=_PROSE),
        "weakest": _object(id={"enum": [each for each in others if each != strongest]}, why=_PROSE),
    }
    return _object(**{role: choices[role] for role in rounds.form.choices})


def _list(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": most}


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
