"""Markdown in a post, as inert HTML. Only Markdown's own marks may be left out.

HTML, images, links, entities and backslashes stay as they were typed. The Verify button knows
which marks may go: see `visibleForms` in assets/verify/compare.js.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import Markup, escape

from ....domain.content.phrasing import inert

MOST_CHARACTERS = 100_000  # a longer text is shown as it was typed
_DEEPEST = 16  # and so is one that nests further, where the parser would drop words

# `inert` leaves no control character, so these can stand for marks that the parser must not see.
_MARKS, _STAND_INS, _NOTHING = "*_>#0", "\1\2\3\4\5", "\6"
_AS_TEXT = str.maketrans(_MARKS, _STAND_INS)
_AS_TYPED = str.maketrans(_STAND_INS, _MARKS, _NOTHING)
_BLANK_LINE = re.compile(r"(?m)^[^\S\n]+$")
# Such as ">5 people", a heading with no words, and "007."
_NOT_A_BLOCK = re.compile(r"(?m)(?<!>)>++(?=\S)|^[ #]++$|(?<!\d)0(?=\d{1,8}[.)])")
_ADDRESS = re.compile(r"(?i)(?:https?://|www\.)\S+")
_NOT_EMPHASIS = re.compile(r"\\[*_]|(?<!\w)__\w+(?<=__)")
_RUN = re.compile(r"(?<=[^\s*])\*++(?=\S)|(?<=[^\s_])_++(?=\S)")
_DASHES = "-\N{EN DASH}\N{EM DASH}/*_"
_OPENING = "([{\"'“«¿¡\N{LEFT SINGLE QUOTATION MARK}" + _DASHES
_CLOSING = ")]}\"'”».,;:!?…\N{RIGHT SINGLE QUOTATION MARK}" + _DASHES
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_PLAIN = {"paragraph_open", "paragraph_close", "inline", "text"}


class Prose(NamedTuple):
    html: Markup
    is_exact: bool  # no mark was left out


def paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", inert(text).strip())


def prose(text: str, level: int, table_label: str = "Table") -> Prose:
    """`level` is that of its highest headings."""
    if tokens := _marked_up(text):
        return Prose(Markup("".join(_html(tokens, level, table_label))), False)
    return Prose(Markup().join(Markup("<p>{}</p>").format(each) for each in paragraphs(text)), True)


def without_marks(text: str) -> str:
    """What a reader sees of it as plain text, with each block or row on a line of its own."""
    tokens = _marked_up(text)
    return "".join(_lines(tokens)).translate(_AS_TYPED) if tokens else inert(text)


def _marked_up(text: str) -> list[Token]:
    """Empty if it is shown as it was typed."""
    # A browser takes U+FEFF for a space, and the parser does not.
    if len(text) <= MOST_CHARACTERS and "\ufeff" not in text:
        source = _NOT_A_BLOCK.sub(_as_text, _BLANK_LINE.sub("", inert(text)))
        tokens = [each for top in _PARSER.parse(source) for each in (top, *(top.children or ()))]
        is_marked = any(each.type not in _PLAIN for each in tokens)
        if is_marked and all(each.level < _DEEPEST for each in tokens):
            return tokens
    return []


def _as_text(found: re.Match[str]) -> str:
    return found[0].translate(_AS_TEXT)


def _address_as_text(found: re.Match[str]) -> str:
    address = found[0].rstrip(_CLOSING)
    return address.translate(_AS_TEXT) + found[0][len(address) :]


def _sign_as_text(found: re.Match[str]) -> str:
    """Emphasis starts and ends at the edge of a word. In 2*3*4 or (*), a star is a sign."""
    before, after = found.string[found.start() - 1], found.string[found.end()]
    is_enclosed = before + after in ("()", "[]", "{}", "“”", '""', "''", "//")
    is_at_an_edge = before in _OPENING or after in _CLOSING
    return found[0] if is_at_an_edge and not is_enclosed else _as_text(found)


def _keep_signs(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            words = _NOT_EMPHASIS.sub(_as_text, _ADDRESS.sub(_address_as_text, token.content))
            # The parser would trim a code span's spaces, and so could join two words.
            token.content = re.sub(r"`(?=\s)", f"`{_NOTHING}", _RUN.sub(_sign_as_text, words))


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Each of its lines has a mark. The search for unmarked ones takes quadratic time."""
    if silent:
        return rules_block.blockquote(state, start, end, True)
    stop = next((at for at in range(start, end) if _line(state, at)[:1] != ">"), end)
    if stop == start:
        return False
    line_max, state.lineMax = state.lineMax, stop
    is_found = rules_block.blockquote(state, start, stop, False)
    state.lineMax = line_max
    return is_found


def _cells(line: str) -> list[str]:
    cells = _CELL_EDGE.split(line.strip().removeprefix("|"))
    return [each.strip() for each in (cells if cells[-1] else cells[:-1])]


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A row has the cells that it was given. The library's rule drops some, and adds others."""
    if not rules_block.table(state, start, end, True) or "|" not in _line(state, start + 1):
        return False
    if silent:
        return True
    rules = _cells(_line(state, start + 1))
    aligned = {
        column: "center" if rule.startswith(":") else "right"
        for column, rule in enumerate(rules)
        if rule.endswith(":")
    }

    def row(number: int, tag: str) -> None:
        state.push("row_open", "tr", 1)
        for column, words in enumerate(_cells(_line(state, number))):
            cell = state.push("cell_open", tag if words else "td", 1)
            cell.info = aligned.get(column, "")
            inline = state.push("inline", "", 0)
            inline.content, inline.children = words, []
            state.push("cell_close", cell.tag, -1)
        state.push("row_close", "tr", -1)

    state.push("table_open", "table", 1)
    state.push("head_open", "thead", 1)
    row(start, "th")
    state.push("head_close", "thead", -1)
    at = start + 2
    while at < end and state.sCount[at] >= state.blkIndent and "|" in _line(state, at):
        row(at, "td")
        at += 1
    state.push("table_close", "table", -1)
    state.line = at
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"maxNesting": _DEEPEST + 2})
    blocks = ["blockquote", "fence", "heading", "hr", "lheading", "list", "table"]
    parser.enable([*blocks, "backticks", "emphasis"])
    parser.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    parser.block.ruler.at("blockquote", _quotation, {"alt": ["paragraph", "blockquote", "list"]})
    parser.core.ruler.before("inline", "keep_signs", _keep_signs)
    parser.parse("*Its* rules are compiled at first use, which two threads must not share.")
    return parser


def _typed(words: str) -> str:
    return str(escape(words.translate(_AS_TYPED)))


def _html(tokens: Sequence[Token], level: int, table_label: str) -> Iterator[str]:
    above: list[str] = []  # the headings that this one is under, so that no level is skipped
    for token in tokens:
        match token.type:
            case "inline":
                pass
            case "text":
                yield _typed(token.content)
            case "code_inline":
                yield f"<code>{_typed(token.content)}</code>"
            case "fence":
                if label := token.info.strip():
                    yield f'<p class="remark">{_typed(label)}</p>'
                yield f"<pre><code>{_typed(token.content)}</code></pre>"
            case "heading_open" | "heading_close":
                above = [*(each for each in above if each < token.tag), token.tag]
                yield f"<{'/' * (token.nesting < 0)}h{min(level + len(above) - 1, 6)}>"
            case "list_item_open" if token.info:
                yield f'<li value="{int(token.info)}">'
            case "cell_open" if token.info:
                yield f'<{token.tag} class="{token.info}">'
            case "table_open":
                label = escape(table_label)
                yield f'<div class="scroll" role="group" aria-label="{label}" tabindex="0"><table>'
            case "table_close":
                yield "</table></div>"
            case _:
                yield f"<{'/' * (token.nesting < 0)}{token.tag}>"


def _lines(tokens: Sequence[Token]) -> Iterator[str]:
    for before, token in pairwise([tokens[0], *tokens]):
        match token.type:
            case "text" | "code_inline":
                yield token.content
            case "fence":
                yield f"{token.info}\n{token.content}\n"
            case "list_item_open" if token.info:
                yield f"{token.info}{token.markup} "
            case "cell_open" if before.type == "cell_close":
                yield " · "
            case _ if token.block and token.nesting < 0 and token.type != "cell_close":
                yield "\n"
            case _:
                pass


_PARSER = _parser()
