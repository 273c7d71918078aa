"""What stands above a transcript's first turn: a title, and facts such as the date."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from ...domain.errors import Refused
from ...domain.typed import checked
from .labels import Labelled
from .speakers import HOSTS, Hints, folded, voice_of

_FACTS = {
    **dict.fromkeys(("question", "topic"), "question"),
    **dict.fromkeys(("date", "recorded"), "date"),
    **dict.fromkeys(("episode", "number"), "number"),
    **dict.fromkeys(("panel", "panelists", "speakers", "guests"), "panel"),
    **dict.fromkeys(("briefing", "background"), "briefing"),
    "title": "title",
}
_OTHER_FACTS = re.compile(
    r"(?:episode|transcript|exported|created|show)\b.*"
    r"|(?:author|location|venue|place|source|language|duration|length|time|tag|url|link|model)s?"
)
_MOST_LINES, _MOST_CHARACTERS = 12, 300
T = TypeVar("T")


class Heading:
    def __init__(self, lines: Sequence[str], shaped: Sequence[Labelled], hints: Hints) -> None:
        self._lines = lines
        self._facts: dict[str, Labelled] = {}
        self._shaped_lines = {each.line for each in shaped}
        self.below = self._take_facts(shaped, hints)

    def text(self, fact: str) -> str:
        return " ".join(words.strip() for words in self._wrapped(fact).values())

    def read(self, fact: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(self.text(fact)) if fact in self._facts else None
        except Refused as error:
            raise Refused(f"line {self._facts[fact].line}: {error}") from None

    def other_lines(self, first_turn: int) -> dict[int, str]:
        taken, found = {n for fact in self._facts for n in self._wrapped(fact)}, dict[int, str]()
        for number, line in enumerate(self._lines[: first_turn - 1], 1):
            if number not in taken and any(map(str.isalnum, line)):
                if len(found) == _MOST_LINES or len(line) > _MOST_CHARACTERS:
                    raise Refused(
                        f"line {number}: nobody is named as saying this. Give it a label."
                    )
                words = checked(f"line {number}", line, _MOST_CHARACTERS)
                found[number] = words.lstrip("#").strip("*_ ")
        return found

    def _wrapped(self, fact: str) -> dict[int, str]:
        """A question or a briefing may run on over the next lines."""
        if (first := self._facts.get(fact)) is None:
            return {}
        found = {first.line: first.rest}
        for number in range(first.line + 1, len(self._lines) + 1):
            line = self._lines[number - 1]
            is_prose = number not in self._shaped_lines and any(map(str.isalnum, line))
            if not (is_prose and fact in ("question", "briefing")):
                break
            found[number] = line
        return found

    def _take_facts(self, shaped: Sequence[Labelled], hints: Hints) -> Sequence[Labelled]:
        """Returns what is left, from the first turn on."""
        keys = [each.key for each in shaped]
        sure = {folded(name) for name in (*hints.speakers, *hints.roster, hints.host or "")}
        front_matter = self._front_matter()
        for index, each in enumerate(shaped):
            named = folded(voice_of(each.rest[:200]).name)
            names_host = each.key in HOSTS and named in keys and named not in HOSTS
            if each.rest.strip() and (each.key in _FACTS or names_host):
                self._facts[_FACTS.get(each.key, "host")] = each
                continue
            speaks = each.key in sure or keys.count(each.key) > 1 or each.voice.role == "host"
            # A title has the shape of a label too.
            is_title = index == 0 and each.form != "plain" and not each.rest.strip()
            is_title &= not self._has_speech(each, shaped[index + 1 : index + 2])
            is_fact = _OTHER_FACTS.fullmatch(each.key) or not _FACTS.keys().isdisjoint(
                keys[index + 1 : index + 2]
            )
            if each.line > front_matter and (speaks or not (is_title or is_fact)):
                return shaped[index:]
        return []

    def _has_speech(self, label: Labelled, following: Sequence[Labelled]) -> bool:
        """Words of its own, and then another label of its kind."""
        return any(
            each.form == label.form and "".join(self._lines[label.line : each.line - 1]).strip()
            for each in following
        )

    def _front_matter(self) -> int:
        """The last line of a block that Markdown editors put between two rules."""
        rules = [n for n, line in enumerate(self._lines[:_MOST_LINES], 1) if line.strip() == "---"]
        is_there = rules[:1] == [1] and len(rules) > 1 and 2 in self._shaped_lines
        return rules[1] if is_there else 0
