"""What stands above the first turn: a title, facts about the recording, and who was there."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from .....domain.content.validation import Refused, checked
from . import notes
from .labels import Label, is_dated
from .source import Hints, Line, Source, has_words
from .times import DATE, STAMP
from .voices import HOSTS, folded, voice_of

_PEOPLE = (
    *("panel", "panelists", "panellists", "speakers", "guests", "attendees", "participants"),
    *("present", "in attendance", "invited", "absent", "apologies", "cast", "members"),
)
_FACTS = {
    **dict.fromkeys(("question", "topic"), "question"),
    **dict.fromkeys(("date", "recorded"), "date"),
    **dict.fromkeys(("episode", "number"), "number"),
    **dict.fromkeys(_PEOPLE, "panel"),
    **dict.fromkeys(("briefing", "background"), "briefing"),
    "title": "title",
}
_OTHER_FACTS = re.compile(
    r"(?:episode|transcri(?:pt|ption|bed)|exported|created|updated|published|show|meeting"
    r"|record(?:ed|ing)|date|start(?:ed)?|end(?:ed)?|summary|audio|file(?:name)?)\b.*"
    r"|\w+ed (?:by|on|at)"
    r"|(?:author|location|venue|place|source|language|duration|length|time|tag|url|link|model"
    r"|format|subject|agenda|keyword|guild|channel|server|kind|version|status|licen[cs]e|event"
    r"|series|description|project|category|type|setting|round|when|where|organi[sz]er)s?"
)
_NO_TITLE = re.compile(
    rf"(?:{STAMP}|{DATE}|(?:\d+ ?[hms] ?)+|[ ,\u2022\u00b7|])++|summary keywords|keywords"
    r"|chat history|(?:full )?transcript(?:ion)?|audio file",
    re.IGNORECASE,
)
_TRANSCRIPT = re.compile(r"(?:\W{1,2} )?(?:full |meeting |the )?transcript(?:ion)?", re.IGNORECASE)
RULE = re.compile(r"[-*_=\u2014\u2500 ]{3,}+")
_ENDS_A_SENTENCE = (".", "?", "!", "\u2026", '"', "\u201d", "\u3002")
_MOST_LINES, _MOST_CHARACTERS = 30, 300
T = TypeVar("T")


def is_fact(key: str) -> bool:
    return key in _FACTS or bool(_OTHER_FACTS.fullmatch(key))


class Heading:
    def __init__(
        self, source: Source, shaped: Sequence[Label], start: int | None, hints: Hints
    ) -> None:
        """`start` is the line of the first turn, if the form of its label has settled that."""
        self._source, self._lines = source, source.lines
        self._facts: dict[str, list[Line]] = {}
        self._texts: dict[str, str] = {}
        self._shaped = {each.index: each for each in shaped}
        self._people: list[str] = []
        self._preface = self._end_of_preface(shaped)
        self.below = self._take_facts(shaped, start, hints)

    def text(self, fact: str) -> str:
        return self._texts.get(fact, "")

    @property
    def people(self) -> str:
        return " ".join(self._people)

    def read(self, fact: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(self.text(fact)) if fact in self._facts else None
        except Refused as error:
            raise Refused(f"{self._source.where(self._facts[fact][0])}: {error}") from None

    def question_and_title(self, first_turn: int) -> tuple[str, str]:
        """Finds those two, and leaves out the other lines above the first turn."""
        others = self._other_lines(first_turn)
        question = self.text("question") or next((t for _, t in others if t.endswith("?")), "")
        title = "" if question else self.text("title") or next((t for _, t in others), "")
        unused = [line for line, words in others if words not in (question, title)]
        unused += self._facts.get("title", []) if question else []
        self._source.leave_out(unused, "above the first turn")
        return question, title

    def _other_lines(self, first_turn: int) -> list[tuple[Line, str]]:
        taken = {id(line) for lines in self._facts.values() for line in lines}
        found: list[tuple[Line, str]] = []
        is_listed = False
        for index, line in enumerate(self._lines[:first_turn]):
            if id(line) in taken or not has_words(line.text):
                is_listed &= bool(line.text.strip()) or self._source.unit != "line"
                continue
            words, label = line.text.strip().lstrip("#").strip("*_ "), self._shaped.get(index)
            is_named = label and label.rest and not label.form.startswith("heading")
            is_short = len(words) <= _MOST_CHARACTERS
            names_a_list = is_short and folded(words).rstrip(":") in (*_PEOPLE, "summary keywords")
            if what := notes.by_a_tool(line.styled):
                self._source.leave_out([line], what)
            elif self._source.is_captions and not is_named:
                raise self._no_speaker(line)
            elif (
                is_listed
                or names_a_list
                or (index < self._preface and (found or not is_short))
                or (is_named and label and not re.match(r"(?:episode|transcript)\b.", label.key))
                or notes.is_editorial(words)
                or is_dated(words)
                or words.startswith(("[", "<!--", "!["))
                or (is_short and _NO_TITLE.fullmatch(words.rstrip(":")))
            ):
                self._source.leave_out([line], "above the first turn")
            elif len(found) == _MOST_LINES or not is_short:
                raise self._no_speaker(line)
            else:
                checked(self._source.where(line), line.text, 2 * _MOST_CHARACTERS)
                found.append((line, words))
            is_listed |= names_a_list
        return found

    def _no_speaker(self, line: Line) -> Refused:
        checked(self._source.where(line), line.text[:_MOST_CHARACTERS], _MOST_CHARACTERS)
        return Refused(
            f"{self._source.where(line)}: nobody is named as saying this. Give it a label, "
            f"or give --leave-out {line.number}."
        )

    def _end_of_preface(self, shaped: Sequence[Label]) -> int:
        """The end of Markdown's front matter, or a heading "Transcript" below a summary."""
        top = [line.text.strip() for line in self._lines[: 2 * _MOST_LINES]]
        end = 0
        if top[:1] == ["---"] and "---" in top[1:] and re.match(r"[\w-]+:", top[1]):
            end = top.index("---", 1)
        for index, line in enumerate(self._lines[: shaped[-1].index if shaped else 0]):
            if not line.is_speech and _TRANSCRIPT.fullmatch(notes.bare(line.styled).rstrip(":")):
                later = {each.key for each in shaped if each.index > index}
                said = [e for e in shaped if end < e.index < index and not e.is_list_item]
                turns = Counter(each.key for each in said if not is_fact(each.key))
                has_begun = any(
                    turns[each.key] > 1 or (each.key in later and is_sentence(each.rest))
                    for each in said
                )
                return end if has_begun else max(end, index)
        return end

    def _take_facts(self, shaped: Sequence[Label], start: int | None, hints: Hints) -> list[Label]:
        """Reads the facts on top, and returns the labels from the first turn on."""
        turns = Counter(each.key for each in shaped)
        sure = {folded(name) for name in (*hints.speakers, *hints.roster, hints.host or "")}
        listed = self._listed_people(shaped)
        after_fact = -1
        for at, each in enumerate(shaped):
            following = shaped[at + 1] if at + 1 < len(shaped) else None
            if each.index == start or each.is_certain:
                return list(shaped[at:])
            if each.index in listed:
                self._people.append(each.key)
                continue
            if self._take_fact(each, turns, hints):
                after_fact = each.index + 1
                continue
            is_among_facts = each.index == after_fact or (following and following.key in _FACTS)
            is_value = bool(each.rest) and (not is_sentence(each.rest) or each.rest[0].islower())
            is_title = at == 0 and each.key.startswith("the ") and each.rest.istitle() and is_value
            speaks = each.key in sure or turns[each.key] > 1 or each.voice.role == "host"
            # "Moderator: Ada Lovelace", among other facts, is no turn even if Ada never speaks.
            speaks &= not (
                is_value and is_among_facts and turns[each.key] == 1 and each.key in HOSTS
            )
            is_other_fact = (
                is_fact(each.key)
                or is_title
                or (following and following.key in _FACTS)
                or (is_value and (is_among_facts or self._is_set_apart(shaped, at, turns)))
                # A title has the shape of a label too.
                or (
                    each.form != "plain"
                    and not each.rest
                    and not self._has_speech(shaped[at : at + _MOST_LINES])
                )
            )
            if start is None and each.index >= self._preface and (speaks or not is_other_fact):
                return list(shaped[at:])
            after_fact = each.index + 1
        return []

    def _take_fact(self, label: Label, turns: Counter[str], hints: Hints) -> bool:
        fact, value = _FACTS.get(label.key), label.rest.strip()
        if label.key in HOSTS:
            name = folded(voice_of(value[:200]).name)
            if name not in turns and turns[label.key] == 1 and value.istitle():
                name = name.partition(" ")[0] if not is_sentence(value) else name
                value = value.partition(" ")[0]
            fact = "host" if name in turns and name not in HOSTS else None
        if not (fact and value) or label.key in map(folded, hints.speakers):
            return False
        lines = [self._lines[label.index]]
        if fact == "panel":
            self._people.append(value)
        is_words = fact in ("date", "number") and not any(map(str.isdigit, value))
        if (
            fact == "panel"
            or fact in self._facts
            or is_words
            or (fact == "date" and hints.has_date)
        ):
            self._source.leave_out(lines, "above the first turn")
            return True
        # A question or a briefing may run on over the next lines.
        for index in range(label.index + 1, len(self._lines)):
            is_prose = index not in self._shaped and has_words(self._lines[index].text)
            if not (is_prose and fact in ("question", "briefing")):
                break
            lines.append(self._lines[index])
        if value != label.rest.strip():
            self._source.report(lines[0], "above the first turn", label.rest)
        self._facts[fact] = lines
        self._texts[fact] = " ".join([value, *(line.text.strip() for line in lines[1:])])
        return True

    def _listed_people(self, shaped: Sequence[Label]) -> set[int]:
        """Lines such as "Ada: the chair", in a list under "Speakers"."""
        found: set[int] = set()
        for index, line in enumerate(self._lines[: 2 * _MOST_LINES]):
            if folded(notes.bare(line.styled[:60])).rstrip(":*") not in _PEOPLE:
                continue
            block: list[Label] = []
            for each in (label for label in shaped[: 2 * _MOST_LINES] if label.index > index):
                reach = block[-1].index + 1 if block else index + 2
                if each.index > reach or each.key in {other.key for other in block}:
                    break
                block.append(each)
            rest = [each for each in shaped if block and each.index > block[-1].index]
            if rest and rest[0].follows_blank:
                are_items = all(each.is_list_item for each in block) and not rest[0].is_list_item
                if are_items or all(each.rest and not is_sentence(each.rest) for each in block):
                    found |= {each.index for each in block}
        return found

    def _is_set_apart(self, shaped: Sequence[Label], at: int, turns: Counter[str]) -> bool:
        """Whether a rule or a heading, or a change of form, comes before the turns."""
        near = shaped[at : at + _MOST_LINES]
        near = [each for each in near if near[0].is_list_item or not each.is_bullet]
        first = next(
            (
                each
                for each in near
                if (is_sentence(each.rest) and not each.rest[0].islower())
                or (turns[each.key] > 1 and not is_fact(each.key))
            ),
            None,
        )
        if first is None or first is near[0] or near[0].has_stamp:
            return False
        # It may still be a turn, unless some speaker below has more than one.
        if all(turns[each.key] == 1 for each in near if each.form == first.form):
            return False
        between = self._lines[near[0].index + 1 : first.index][: 4 * _MOST_LINES]
        has_rule = any(RULE.fullmatch(each.styled) or each.styled[:1] == "#" for each in between)
        is_in_block = (
            near[1].index == near[0].index + 1 and near[1] is not first and first.follows_blank
        )
        is_other = (near[0].form, near[0].is_list_item) != (first.form, first.is_list_item)
        return has_rule or is_in_block or is_other

    def _has_speech(self, near: Sequence[Label]) -> bool:
        """Whether the first of these has words of its own, and then another label of its kind."""
        label = near[0]
        others = (e for e in near[1:] if not e.is_list_item and (e.rest or e.form != "plain"))
        following = next(others, None)
        if following is None or following.form.split()[0] != label.form.split()[0]:
            return False
        is_title = label.form == "heading 1" != following.form
        between = self._lines[label.index + 1 : following.index]
        return not is_title and any(has_words(line.text) for line in between)


def is_sentence(text: str) -> bool:
    return text.rstrip("*_ ").endswith(_ENDS_A_SENTENCE)
