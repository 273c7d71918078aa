"""How open models and their servers mark reasoning inside an answer.

Most use a tag, which is known here by its shape and not by a list of models: any kind of bracket
round a name that holds a word for thinking, such as `<think>`, `[THINK]`, `<seed:think>` or
`<|START_THINKING|>`. The rest are listed as pairs.
"""

import re
from functools import cache

from msgspec import Struct

_THINK = "think(?:ing)?|thoughts?"
_STEMS = (
    _THINK,
    "reason(?:ing)?",
    "reflect(?:ion)?",
    "scratch[_-]?pad",
    "analysis",
    "monologue",
    "deliberation",
    "cot",
    "思考",
)
_ANY_STEM = "|".join(_STEMS)
# These may or may not mark reasoning, since a speaker may mean a plan to be read.
_DOUBTFUL = "plan(?:ning)?|draft|rationale|internal|working[_-]?out"
_BAR = r"[|\uff5c]"
_JOINT = r"[_:|\u2581 -]"
_LEFT = rf"(?:<<?{_BAR}?|\[\[?|[\u25c1\u3010])"
_RIGHT = rf"(?:{_BAR}?>>?|\]\]?+(?!\()|[\u25b7\u3011])"
_ENDING = rf"(?:/|(?:end|stop|close)(?:{_JOINT}|of))"
_WORD = r"(?-i:[A-Z]?[a-z0-9]{1,16}+|[A-Z0-9]{1,16}+)"
_ATTRIBUTES = r"(?:\s++\w{1,20}+=[^<>]{0,200}+)?"


def _tag(stem: str) -> str:
    before = rf"(?:(?:start|begin|end)of|(?:(?>{_WORD}){_JOINT}?){{0,3}}?)"
    after = rf"(?:(?:{_JOINT}|(?-i:(?<=[a-z])(?=[A-Z])))(?>{_WORD}))"
    return rf"{_LEFT}/?{before}(?:{stem}){after}{{0,2}}?{_ATTRIBUTES}\s?{_RIGHT}"


_IS_CLOSING = rf"(?={_LEFT}(?:{_ENDING}|[\w:|]{{1,40}}?{_JOINT}(?:end|stop|close){_RIGHT}))"
_CHANNEL_HEADER = r"(?:[ ]to=[\w.]{1,60}+)?[ ]?(?:<\|constrain\|>[ ]?)?(?:\w{1,20}+)?<\|message\|>"
# Whatever stands before one of these is not the answer.
_ANSWER_BEGINS = (
    rf"<\|channel\|>[ ]?final(?:{_CHANNEL_HEADER})?|to=user<\|message\|>|assistantfinal"
    r"|<\|(?:content|content_text|START_TEXT|START_RESPONSE|begin_of_solution)\|>"
    r"|<\|open\|>response<\|sep\|>|\[BEGIN FINAL RESPONSE\]|<\|im_start\|>answer"
)
_MESSAGE_ENDS = r"<\|(?:end|eom|end_message)\|>"
_HEADING = r"(?:\#{1,4}+[ ])?\*{0,2}+"
_HEADING_END = r"(?:\*{0,2}+:\*{0,2}+|\*{0,2}+[ \r]*+$)"


class _Pair(Struct, frozen=True):
    opening: str
    closing: str
    closes_alone: bool = True  # a chat template may have written the opening
    opens_alone: bool = True  # if not, the opening counts only where its closing follows
    is_certain: bool = True


_PAIRS = (
    _Pair(rf"<\|channel\|>[ ]?(?!final)\w{{1,20}}+(?:{_CHANNEL_HEADER})?", _ANSWER_BEGINS),
    _Pair(r"to=self<\|message\|>|\Aanalysis(?=[A-Z{])", _ANSWER_BEGINS),
    _Pair(r"<\|channel>(?:thought)?", r"<channel\|>"),
    _Pair(r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),
    _Pair(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    _Pair(r"<\|im_start\|>think", _ANSWER_BEGINS),
    _Pair(
        rf"(?i:<(?:start_)?(?:{_DOUBTFUL})>)",
        rf"(?i:<(?:/|end_)(?:{_DOUBTFUL})>)",
        closes_alone=False,
        opens_alone=False,
        is_certain=False,
    ),
    _Pair(r"<ctrl1>", r"<ctrl2>"),
    _Pair(r"<unused94>(?:thought)?", r"<unused95>"),
    _Pair(
        rf"""<details(?:[ ]type=["']reasoning["'][^<>]{{0,200}}+>"""
        rf"|[^<>]{{0,200}}+>\s{{0,9}}+<summary>\W{{0,4}}+(?i:{_ANY_STEM})\b)",
        r"</details>",
        closes_alone=False,
    ),
    _Pair(rf"^```(?i:{_ANY_STEM})[ \r]*+$", r"^```[ \r]*+$", closes_alone=False),
    _Pair(
        r"\A\s*+[>*_][ *_]{0,3}+Thinking(?:\.\.\.|\u2026)[*_]{0,2}+\s++(?=>)",
        r"\n(?=[^>\s])",
        closes_alone=False,
    ),
    _Pair(r"\A\s*+Thinking\.\.\.[ \r]*+$", r"^\.\.\.done thinking\.", closes_alone=False),
    _Pair(
        r"\A\s*+(?:Here(?: is|'s) my thought process|Here are my reasoning steps"
        r"|Thinking Process(?=:\r?\n)):",
        rf"Here(?: is|'s) my response:|(?i:{_IS_CLOSING}{_tag(_THINK)})",
        closes_alone=False,
    ),
    _Pair(
        rf"\A\s*+{_HEADING}(?i:thinking|thoughts?|thought process|reasoning){_HEADING_END}",
        rf"^{_HEADING}(?i:(?:final )?(?:answer|response)){_HEADING_END}",
        closes_alone=False,
        opens_alone=False,
    ),
)
_MARKER = re.compile(
    "|".join(
        (
            *(f"(?P<pair{n}>{pair.opening})" for n, pair in enumerate(_PAIRS)),
            f"(?P<closing>{'|'.join({p.closing: 0 for p in _PAIRS if p.closes_alone})})",
            f"(?P<closing_tag>(?i:{_IS_CLOSING}{_tag(_ANY_STEM)}))",
            f"(?P<tag>(?i:{_tag(_ANY_STEM)}))",
        )
    ),
    re.MULTILINE,
)
# A quick test that saves most searches: a marker past the answer's start begins with one of these.
_SIGNS = ("<", "[", "\u25c1", "\u3010", "```", "assistantfinal")
_NAMES_REASONING = re.compile(rf"(?<![a-z])(?:{_ANY_STEM}|draft|example)(?![a-z])", re.I)
_NEW_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Tags that are always markers. Others may be prose, such as [COST ANALYSIS] or <pause for thought>.
_NEVER_WORDS = re.compile(
    rf"[<\u25c1]\S++(?:\s?{_RIGHT}|\s++\w++=.*)?|[\[\u3010]++/.*"
    r"|[\[\u3010]++(?:(?i:think)|THINKING|THOUGHTS?|REASONING|SCRATCHPAD|BEGIN .*|思考)\W++",
    re.DOTALL,
)

_WRAPPER = r"(?i:answer|response|output|final(?:[_ ]?(?:answer|response))?|solution)"
_TOKEN = (
    rf"<\|(?:open|close)\|>\w{{1,20}}+<\|sep\|>|<\|(?:start|begin|im_start)\|>assistant"
    rf"|<{_BAR}[\w:\u2581]{{1,40}}+{_BAR}>|<(?:/s|end_of_turn|turn\|)>|\[END FINAL RESPONSE\]"
    rf"|<(?i:{_THINK})[ ]?/>|\ufeff"
)
# What a chat template puts round a message, and a server may fail to take off.
LEADING_TOKENS = re.compile(rf"(?:\s*+(?:{_TOKEN}|<{_WRAPPER}>)(?![.,;:)]|[ ][a-z])){{1,9}}+")
TRAILING_TOKENS = re.compile(rf"(?<!\w[ ])(?:(?:{_TOKEN}|</{_WRAPPER}>)\s*+){{1,9}}+\Z")


class Marker(Struct, frozen=True):
    start: int
    end: int
    closing: re.Pattern[str] | None  # what closes it, or None if it is itself a closing marker
    needs_its_pair: bool
    is_certain: bool = True


def next_marker(answer: str, start: int, stop: int) -> Marker | None:
    found = _MARKER.match(answer, start, stop)
    if not found and any(answer.find(sign, start, stop) >= 0 for sign in _SIGNS):
        found = _MARKER.search(answer, start, stop)
    if not found:
        return None
    kind, written = found.lastgroup or "", found[0]
    if kind.startswith("pair"):
        pair = _PAIRS[int(kind.removeprefix("pair"))]
        return Marker(*found.span(), _closing(pair.closing), not pair.opens_alone, pair.is_certain)
    is_words = kind != "closing" and not _NEVER_WORDS.fullmatch(written)
    if kind != "tag":
        return Marker(*found.span(), None, is_words)
    stem = next(each for each in _STEMS if re.search(each, written, re.I))
    closing = _closing(f"(?i:{_IS_CLOSING}{_tag(stem)})")
    return Marker(*found.span(), closing, is_words, not (is_words and " " in written))


@cache
def _closing(own: str) -> re.Pattern[str]:
    return re.compile(f"{own}|{_MESSAGE_ENDS}|{_ANSWER_BEGINS}", re.MULTILINE)


def names_reasoning(key: str) -> bool:
    """Whether a JSON key says that what it holds is not the answer."""
    return bool(_NAMES_REASONING.search(_NEW_WORD.sub("_", key)))
