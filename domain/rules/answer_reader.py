"""Today's answer reader: picks one JSON object as the answer, and records each tolerance."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import cast

from ..events.readings import Aside, CannotRead, Flaw, Tolerance
from .json_objects import Candidate, Members, folded, objects_in
from .reader import JsonObject, Reader
from .reasoning import gaps, inside_tokens, split_prose
from .reasoning_markers import names_reasoning

_ORPHAN_ENDING = re.compile(r'"\s*+\}')
_FENCE = re.compile(r"```\w*")
_FIRST_KEY = re.compile(r'\s*+(?:```\w*+\s*+)?\{\s*+"([^"\n]{1,80}+)"')
_LABEL_CHARACTERS = 80
_DRESSED_LABEL = re.compile(
    r"[*_(]*+(?:the\s++)?(?:(?:solution|solução|answer)\s++)?(.*?)(?:\s+(?:side|team))?[*_).]*",
    re.I | re.S,
)
_DECIMAL = re.compile(r"(-?[0-9]{1,9}(?:\.[0-9]{1,9})?)(?: ?(?:/|out of) ?([0-9]{1,9}))?")


class AnswerReader(Reader):
    def find(
        self, keys: Collection[str], fits: Callable[[JsonObject], bool], *, vote: str | None = None
    ) -> JsonObject:
        every, reasoning = objects_in(self.answer)
        own = self._without_echoes(every)
        chosen, value = self._choose(own, keys, fits)
        if vote and len({*self._votes(own, vote), *self._loose_votes(chosen, reasoning, vote)}) > 1:
            raise CannotRead(Flaw.RIVAL_VOTES)
        chosen.slips.update(self._tolerances)
        self._tolerances = chosen.slips  # shared, since looking up a key can add one
        if own[1:]:
            self._tolerances.add(Tolerance.SEVERAL_OBJECTS)
        drafts = (Aside("draft", each.start, each.end) for each in own if each is not chosen)
        self._describe(chosen, [*reasoning, *self.echoes, *drafts])
        self.value = value
        self.allow_only(value, keys)
        return value

    def _without_echoes(self, every: Sequence[Candidate]) -> list[Candidate]:
        """Drops objects copied from the prompt, since a debater can plant a ballot in a speech.

        An object of only nulls and empty lists is kept: prompts offer it as the way to decline.
        """
        written = {
            (each.start, each.end): self._written(each, value)
            for each in every
            if not isinstance(value := each.value, Flaw)
            and any(member not in (None, []) for member in value.values())
        }
        prompt = _squeezed(self._prompt()) if written else ""
        echoes = [span for span, text in written.items() if _squeezed(text) in prompt]
        self.echoes = tuple(Aside("echo", *span) for span in echoes)
        return [each for each in every if (each.start, each.end) not in echoes]

    def _written(self, found: Candidate, value: Members) -> str:
        """The object's text without any wrapping key, so that wrapping cannot disguise an echo."""
        text = self.answer[found.start : found.end]
        return text[text.index("{", 1) :].rstrip("} \t\r\n") if _wrapped(value) else text

    def _choose(
        self, own: Sequence[Candidate], keys: Collection[str], fits: Callable[[JsonObject], bool]
    ) -> tuple[Candidate, JsonObject]:
        """The last object that `fits`.

        If a broken object with one of `keys` follows it, the answer is unreadable. That one was
        meant as the answer, and to fall back on an earlier draft would be a guess.
        """
        for each in reversed(own):
            if isinstance(value := each.value, Flaw):
                written = folded(self.answer[each.start : each.end])
                if value is Flaw.CUT or any(f'"{folded(key)}"' in written for key in keys):
                    raise CannotRead(value)
            elif fits(value):
                return each, value
            elif (inner := _wrapped(value)) and fits(inner):
                each.slips.add(Tolerance.WRAPPER)
                return each, inner
        flaws = [each.value for each in own if isinstance(each.value, Flaw)]
        if own:
            raise CannotRead(flaws[-1] if flaws else Flaw.WRONG_SHAPE)
        raise CannotRead(Flaw.ECHO if self.echoes else Flaw.NO_OBJECT)

    def _votes(self, own: Sequence[Candidate], key: str) -> list[str]:
        values = (each.value for each in own if not isinstance(each.value, Flaw))
        return _labels((_wrapped(value) or value).get(key) for value in values)

    def _loose_votes(self, chosen: Candidate, reasoning: Sequence[Aside], key: str) -> list[str]:
        """Votes in broken, nested or oddly quoted objects, which can also contradict the answer."""
        quote, label = r"""\\?["'\u201c\u201d]""", rf"[^\\\"'\u201d]{{1,{_LABEL_CHARACTERS}}}+"
        name = rf"(?:{quote}{re.escape(key)}{quote}|[{{,]\s*+{re.escape(key)})"
        member = re.compile(rf"{name}\s*+:\s*+{quote}({label}){quote}", re.IGNORECASE)
        spans = sorted((each.start, each.end) for each in (chosen, *reasoning, *self.echoes))
        rest = gaps(spans, len(self.answer))
        return _labels(each for span in rest for each in member.findall(self.answer, *span))

    def _describe(self, chosen: Candidate, asides: list[Aside]) -> None:
        """Records what stands around the chosen object: prose, fences and template tokens."""
        answer, spans = self.answer, sorted((each.start, each.end) for each in (*asides, chosen))
        for start, end in gaps(spans, len(answer)):
            between = answer[start:end]
            if start == chosen.end and _ORPHAN_ENDING.search(between):
                # The real ending came later: a quote and a brace in a field closed it early.
                raise CannotRead(Flaw.MALFORMED)
            if "```" in between:
                self._tolerances.add(Tolerance.FENCE)
            if _FENCE.sub("", between).strip():
                first, last = inside_tokens(answer, start, end)
                is_prose = bool(_FENCE.sub("", answer[first:last]).strip())
                self._tolerances |= {Tolerance.PROSE} if is_prose else set()
                asides.append(Aside("prose" if is_prose else "marker", start, end))
        self._asides = tuple(sorted(asides, key=lambda each: each.start))

    def allow_only(self, value: JsonObject, keys: Collection[str], path: str = "") -> None:
        asked = set(map(folded, keys))
        self._unused += [path + key for key in value if folded(key) not in asked]

    def label(self, written: str, options: Iterable[str]) -> str | None:
        plain = _bare(written)
        for option in options:
            if plain == option.casefold():
                if written != option:
                    self._tolerances.add(Tolerance.LABEL)
                return option
        return None

    def hundredths(self, value: object, out_of: int | None = None) -> int | None:
        if isinstance(value, str) and (found := _DECIMAL.fullmatch(value.strip())):
            if found[2] and int(found[2]) != out_of:
                return None
            self._tolerances.add(Tolerance.SCALE if found[2] else Tolerance.NUMBER_AS_STRING)
            value = float(found[1])
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return (
            round(cast(float, value) * 100) if is_number and abs(cast(float, value)) < 1e9 else None
        )

    def prose(self, key: str) -> str:
        if not _is_object(self.answer, key):
            said, asides = split_prose(self.answer)
            if not _is_object(text := "\n\n".join(said), key):
                self._asides = tuple(asides)
                return self.required({key: text}, key)
        return self.required(self.find((key,), lambda found: key in found), key)


def _is_object(text: str, key: str) -> bool:
    """Whether it is JSON that holds the words under a key, or reasoning beside them."""
    if not (first := _FIRST_KEY.match(text)):
        return False
    has_key = folded(first[1]) == key or re.search(rf'"{key}"\s*+:', text, re.IGNORECASE)
    return bool(has_key) or names_reasoning(first[1])


def _labels(written: Iterable[object]) -> list[str]:
    return [_bare(each.strip()) for each in written if isinstance(each, str) and each.strip()]


def _wrapped(value: Members) -> Members | None:
    key, inner = next(iter(value.items()), ("", None))
    is_wrapper = len(value) == 1 and not names_reasoning(key)
    return inner if is_wrapper and isinstance(inner, Members) else None


def _bare(label: str) -> str:
    found = _DRESSED_LABEL.fullmatch(label) if len(label) <= _LABEL_CHARACTERS else None
    return (found[1] if found else label).casefold()


def _squeezed(text: str) -> str:
    """For comparing copies: the text in lower case, with no spaces or backslashes."""
    return "".join(text.replace("\\n", "").replace("\\", "").split()).lower()
