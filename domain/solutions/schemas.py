"""JSON schemas for each question, for models too small to keep to a shape unaided."""

from string import ascii_uppercase
from typing import Any

from ..events import Question
from .events import CRITIQUE, PROPOSE
from .state import CRITERIA, KINDS, Rounds

Schema = dict[str, Any]

_TITLE: Schema = {"type": "string", "minLength": 3}
_PROSE: Schema = {"type": "string", "minLength": 3}


def schema(rounds: Rounds, question: Question) -> Schema:
    if question.step == PROPOSE:
        fields = dict.fromkeys(rounds.form.fields, _PROSE)
        return _object(title=_TITLE, kind={"enum": list(KINDS)}, **fields)
    if question.step == CRITIQUE:
        others = ascii_uppercase[1 : len(rounds.order_for(question.model))]
        return {"anyOf": [_critique(rounds, strongest, others) for strongest in others]}
    count = len(rounds.invitation(question).criticisms)
    replies = [_object(critique={"const": n}, reply=_PROSE) for n in range(1, count + 1)]
    return _object(replies={"type": "array", "prefixItems": replies})


def _critique(rounds: Rounds, strongest: str, others: str) -> Schema:
    choices = {
        "strongest": _object(id={"const": strongest}, why=_PROSE, decidedBy={"enum": CRITERIA}),
        "original": _object(id={"enum": list(others)}, why=_PROSE),
        "weakest": _object(id={"enum": [each for each in others if each != strongest]}, why=_PROSE),
    }
    return _object(**{role: choices[role] for role in rounds.form.choices})


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
