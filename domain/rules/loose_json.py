"""Lists an answer's values with their full key paths, however broken its JSON is."""

import re

from msgspec import Struct

from ..content.texts import decode_escapes

KeyPath = tuple[str, ...]

_DEEPEST = 8  # no key that counts lies deeper, and copying longer paths would not be linear
_CLOSERS = {'"': '"', "'": "'", "\u201c": '\u201d"', "\u201d": "\u201d", "\u2018": "\u2019"}
_QUOTED_KEY = (
    r"""(?:"(?:[^"\\\n]|\\.){0,200}+"|'[^'\n]{1,80}+'"""
    r"|[\u201c\u201d\u2018][^\u201d\u2019\n]{1,80}+[\u201d\u2019])\s*+:"
)
_BARE_KEY = r"[*_#>-]{0,6}+ ?[^\W\d][\w -]{0,60}+\*{0,2}+:(?!//)\*{0,2}+"
_ANY_KEY = rf"(?:{_QUOTED_KEY}|{_BARE_KEY})"
_GAP = r"\s*+(?:(?://|\#[ ])[^\n]{0,300}+\s*+|/\*[^*]{0,300}+\*/\s*+){0,5}+"
_KEY = re.compile(_ANY_KEY)
_SKIPPED = re.compile(rf"[\s,]*+{_GAP}")
_JUNK = re.compile(r'.[^,\n{}\[\]"\x00]*+', re.DOTALL)
_OPENING = re.compile(rf"\{{{_GAP}{_ANY_KEY}")
_DOUBLE_ENCODED = re.compile(r'[^{]*+\{(?:\s|\\[nrt])*+\\"')
_IN_PROSE = re.compile(
    rf"(?P<object>{_OPENING.pattern})|(?P<unopened>(?:^|,)[ \t]*+(?={_QUOTED_KEY}))"
    r"|(?:^|(?<=\x00))(?P<indent>[ \t>-]*+)(?:[0-9]{1,2}[.)] )?"
    r"(?:\#++ (?P<heading>[\w *]{1,60}+)\r?$|(?:\#++ )?[* ]{0,4}+(?P<key>\w[\w -]{0,60}+)\**+[:=])",
    re.MULTILINE,
)
_REST_OF_LINE = re.compile(r"[\s*]*+([^\n\x00{]*+)")
_IN_STRING = re.compile(r"""\\.|\n\{|[{}"'\u201d\u2019\x00]""", re.DOTALL)
# A quote ends a string only if what follows it can follow a value.
_ENDS = rf"{_GAP},?{_GAP}(?:[]}}\x00]|```|\Z|{_QUOTED_KEY})|[ ,]*+\r?\n\s*+{_BARE_KEY}"
_AFTER_VALUE = re.compile(_ENDS)
_AFTER_VALUE_OF_BARE_KEY = re.compile(rf"{_ENDS}|\s*+,\s*+{_BARE_KEY}")
_AFTER_ITEM = re.compile(rf"""{_GAP}(?:[],}}"\x00]|\Z)""")
_BARE_END = re.compile(rf"[]{{}}\n\x00]|(?<!:)//|/\*|,\s*+{_ANY_KEY}|{_QUOTED_KEY}|\Z")
_BARE_ITEM_END = re.compile(r"[]},\n\x00]|\Z")


class Value(Struct, frozen=True):
    path: KeyPath  # of plain keys, with no index for a list
    text: str
    is_line: bool = False  # such as `Winner: negative`, whose text may go on below
    is_item: bool = False


class Block(Struct):
    """One outermost object, or all the keyed lines that stand outside objects."""

    values: list[Value]
    is_closed: bool = True


def plain_key(key: str) -> str:
    """So that `firstStep`, `first_step` and `**First step**` are one key."""
    return "".join(filter(str.isalnum, decode_escapes(key))).casefold()


def unwrapped(answer: str) -> str:
    """JSON that was encoded twice, decoded once."""
    return decode_escapes(answer) if _DOUBLE_ENCODED.match(answer) else answer


def blocks_in(answer: str) -> list[Block]:
    """`answer` has a NUL in the place of its reasoning."""
    lines, objects, at = Block([]), list[Block](), 0
    parents: list[tuple[int, str]] = []
    while found := _IN_PROSE.search(answer, at):
        if found["indent"] is None:
            block, at = _object(answer, found.start() + 1 if found["object"] else found.end())
            objects.append(block)
            continue
        at, indent = found.end(), -1 if found["heading"] else len(found["indent"])
        parents = [each for each in parents[:_DEEPEST] if each[0] < indent]
        parents.append((indent, plain_key(found["heading"] or found["key"])))
        rest = _REST_OF_LINE.match(answer, at)
        assert rest
        below = answer.rfind("\n", at, rest.start(1)) + 1
        if rest[1] and not (below and _IN_PROSE.match(answer, below)):
            path = tuple(key for _, key in parents)
            lines.values.append(Value(path, decode_escapes(rest[1]).strip(), is_line=True))
    return [lines, *objects]


def _object(answer: str, at: int) -> tuple[Block, int]:
    """Reads an object from just after its opening brace, and returns where it ends."""
    values: list[Value] = []
    opened: list[tuple[str, KeyPath]] = [("{", ())]
    pending: KeyPath | None = None  # the key whose value comes next
    after = _AFTER_VALUE
    while opened and (at := _end(_SKIPPED, answer, at)) < len(answer):
        mark, (bracket, path) = answer[at], opened[-1]
        if mark in "}]":
            if mark == "}" or bracket == "[":
                opened.pop()
            pending, at = None, at + 1
        elif mark == "{" and pending is None and bracket == "{":  # a closing brace was lost
            if len(opened) == 1 or opened[-2][0] == "{":
                break
            opened.pop()
        elif mark in "{[" and (pending or bracket == "["):
            opened.append((mark, pending or path))
            pending, at = None, at + 1
        elif pending is None and (key := _KEY.match(answer, at)):
            pending, at = (*path[:_DEEPEST], plain_key(key[0])), key.end()
            after = _AFTER_VALUE if mark in _CLOSERS else _AFTER_VALUE_OF_BARE_KEY
            if bracket == "[" and len(opened) > 1:  # a closing bracket was lost
                opened.pop()
                pending = (*opened[-1][1][:_DEEPEST], pending[-1])
        elif mark == "\0" or (pending is None and bracket == "{"):
            pending, at = None, _end(_JUNK, answer, at)
        else:
            if mark in _CLOSERS:
                text, at = _string(answer, at, after if pending else _AFTER_ITEM)
            else:
                end = (_BARE_END if pending else _BARE_ITEM_END).search(answer, at + 1)
                assert end
                text, at = answer[at : end.start()].rstrip(", \t\r"), end.start()
            values.append(Value(pending or path, decode_escapes(text), is_item=not pending))
            pending = None
    return Block(values, is_closed=not opened), at


def _string(answer: str, start: int, after: re.Pattern[str]) -> tuple[str, int]:
    closers, quoted_objects = _CLOSERS[answer[start]], 0
    for found in _IN_STRING.finditer(answer, start + 1):
        mark, last = found[0], found.end() - 1
        if mark == "\0" or (mark == "\n{" and _OPENING.match(answer, last)):
            return answer[start + 1 : found.start()], last  # it was cut off
        if mark == "{" and (opening := _OPENING.match(answer, last)):
            quoted_objects += opening[0][1:].lstrip()[0] == answer[start]
        elif mark == "}" and quoted_objects:
            quoted_objects -= 1
        elif mark in closers and not quoted_objects and after.match(answer, found.end()):
            return answer[start + 1 : last], found.end()
    return answer[start + 1 :], len(answer)


def _end(pattern: re.Pattern[str], answer: str, at: int) -> int:
    found = pattern.match(answer, at)
    return found.end() if found else at
