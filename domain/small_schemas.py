"""Parts of JSON schemas, for models too small to keep to a shape unaided."""

from typing import Any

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

TITLE: Schema = {"type": "string", "pattern": f"^{_OPENING}[^{_BARRED}]{{2,118}}$"}
NAME: Schema = {"type": "string", "pattern": f"^{_FIRST}{_NEXT}{{0,6}}$"}
PROSE: Schema = {"type": "string", "pattern": f"^{_SENTENCE}$"}


def sentences(most: int) -> Schema:
    more = f"( {_SENTENCE}){{0,{most - 1}}}" if most > 1 else ""
    return {"type": "string", "pattern": f"^{_SENTENCE}{more}$"}


def list_of(item: Schema, most: int) -> Schema:
    return {"type": "array", "items": item, "minItems": 1, "maxItems": most}


def object_of(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
