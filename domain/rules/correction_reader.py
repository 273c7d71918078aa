"""Reads an operator's correction, which may hold only the model's own words and choices."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from ..content.texts import Draft, Match, Screen, TextId, decode_escapes
from ..content.validation import Refused
from ..events.readings import CannotRead, Flaw, Reading, Tolerance
from .answer_reader import AnswerReader
from .choice_words import NUMBER, is_denial, leading_number, leading_option, numbers_in, options_in
from .json_objects import objects_in
from .keyed_values import LABEL_KEY, Drafts, KeyedValues, plain_path
from .loose_json import KeyPath, unwrapped
from .reader import JsonObject, Reader, Stored, as_list, as_object
from .reasoning import gaps, reasoning_in_prose

SENTENCE = "sentence"  # the key under which a correction quotes what makes a choice
_MEMBER = re.compile(r'"\w{1,40}"\s*+:\s*+"[^"]{1,80}"')  # a choice under a misspelt key
_SENTENCE_CHARACTERS = 600
_QUOTED_CHARACTERS = 80
_MARKS = "\"'\u201c\u201d\u2018\u2019*_#>-() \t\r"
_ENDS = ".!?\n\0"


class _Field(Struct, frozen=True):
    path: KeyPath
    value: str | float
    sentence: str | None  # the nearest that the correction quotes
    is_listed: bool = False  # an item of a list, or part of one


class CorrectionReader(AnswerReader):
    """Reads the operator's JSON as if it were the answer, and checks each field against that."""

    def __init__(
        self,
        given: str,
        source: TextId,
        draft: Draft,
        raw: str,
        stored: Stored,
        screen: Screen,
    ) -> None:
        super().__init__(given, source, draft)
        self._whole = raw
        self._is_prose = False
        self.reuse(stored, screen)
        self._choices: dict[str, list[list[str]]] = {}  # each label given, and what it could be
        self._scores: set[float] = set()
        self._options: set[str] = set()
        self._asked: dict[KeyPath, str] = {}  # each key that the format knows, and its spelling
        self._worded: set[KeyPath] = set()  # the keys that the format read as text
        self._blank: set[KeyPath] = set()  # the keys that it read as labels, and found empty
        self._last: KeyPath = ()  # a format asks for a key's words, then for their label

    @cached_property
    def _answer(self) -> str:
        """With a NUL in the place of each span of reasoning, so that no field crosses one."""
        whole = self._whole
        if self._is_prose and not whole.lstrip().startswith("{"):
            # Where the reader was in doubt, the operator may say what was speech.
            reasoning = [each for each in reasoning_in_prose(whole) if each.is_certain]
        else:
            reasoning = objects_in(whole)[1]
        rest = gaps([(each.start, each.end) for each in reasoning], len(whole))
        return unwrapped("\0".join(whole[start:end] for start, end in rest))

    @cached_property
    def _raw(self) -> str:
        return decode_escapes(self._answer)

    def checked(self, read: Callable[[Reader], Reading]) -> Reading:
        """Raises `CannotRead` for the wrong shape, and `Refused` for what was never written."""
        try:
            given = as_object(json.loads(self.answer))
        except (ValueError, RecursionError):
            given = None
        if not given:
            raise CannotRead(Flaw.MALFORMED if given is None else Flaw.WRONG_SHAPE)
        reading = read(self)
        if self._tolerances & {Tolerance.KEY, Tolerance.WRAPPER}:  # each key is checked by its path
            raise CannotRead(Flaw.WRONG_SHAPE)
        self._check_fields(list(_fields((), given, None)))
        for key in _keys(given):
            if not key.isidentifier() and f'"{key}"' not in self._raw:
                self._require_span(key)
        return reading

    def prose(self, key: str) -> str:
        self._is_prose = True
        return super().prose(key)

    def allow_only(self, value: JsonObject, keys: Collection[str], path: str = "") -> None:
        self._asked |= {_path_of(path + key): path + key for key in keys}
        super().allow_only(value, keys, path)

    def text(self, value: JsonObject, key: str, path: str = "") -> str:
        self._last = _path_of(path + key)
        self._worded.add(self._last)
        if not (words := super().text(value, key, path)) and key == LABEL_KEY:
            self._asked[self._last] = path + key
            self._blank.add(self._last)
        return words

    def label(self, written: str, options: Iterable[str]) -> str | None:
        self._choices.setdefault(written, []).append(listed := list(options))
        self._options.update(listed)
        if not written:
            self._blank.add(self._last)
        return super().label(written, listed)

    def hundredths(self, value: object, out_of: int | None = None) -> int | None:
        if (number := super().hundredths(value)) is not None:
            self._scores.add(float(str(value)))
        return number

    def keep(
        self, words: str, screened: Match | None = None, quotes: tuple[TextId, ...] = ()
    ) -> TextId:
        self._require_span(words)
        return super().keep(words, screened, quotes)

    def _check_fields(self, fields: Sequence[_Field]) -> None:
        """Every field must agree with one and the same draft of the answer."""
        for field in fields:
            if field.path[-1] == SENTENCE:
                self._require_sentence(str(field.value))
            elif self._is_text(field):
                self._require_span(str(field.value))
        fields = [each for each in fields if each.path[-1] != SENTENCE]
        chosen = {plain_path(each.path) for each in fields if not self._is_text(each)}
        drafts = Drafts(self._answer, self._asked, [path for path in self._asked if path in chosen])
        faults = (list(self._faults(fields, draft, drafts)) for draft in drafts.whole)
        if fewest := min(faults, key=len):  # the nearest draft is the one that the operator meant
            raise fewest[0]

    def _faults(
        self, fields: Sequence[_Field], draft: KeyedValues, drafts: Drafts
    ) -> Iterator[Refused]:
        for field in fields:
            try:
                self._check(field, draft, drafts)
            except Refused as refusal:
                yield refusal
        yield from self._left_out(fields, draft, drafts.rest)

    def _is_text(self, field: _Field) -> bool:
        value = field.value
        return isinstance(value, str) and value not in self._choices and not NUMBER.fullmatch(value)

    def _check(self, field: _Field, draft: KeyedValues, drafts: Drafts) -> None:
        value, path = field.value, plain_path(field.path)
        under = draft.choices(path) or drafts.every.choices(path)
        if self._is_text(field):
            texts = draft.texts(path) or drafts.every.texts(path)
            if texts and not any(self._holds(each, str(value)) for each in texts):
                raise _elsewhere(field)
        elif isinstance(value, str) and value in self._choices:
            self._check_label(field, value, under)
        elif under or float(value) in self._scores:
            self._check_choice(field, float(value), under, leading_number, numbers_in)

    def _check_label(self, field: _Field, written: str, under: Sequence[str]) -> None:
        options = [option for each in self._choices[written] for option in each]
        if chosen := AnswerReader("", self._source, self._draft).label(written, options):
            self._check_choice(
                field,
                chosen.casefold(),
                under,
                lambda text: leading_option(text, options),
                lambda text: options_in(text, options),
            )
        # A label that is no option cancels the vote, so the model must have written exactly that.
        elif written not in map(str.strip, under) or any(leading_option(v, options) for v in under):
            raise _elsewhere(field)

    def _check_choice(
        self,
        field: _Field,
        value: object,
        under: Sequence[str],
        leading: Callable[[str], object],
        found_in: Callable[[str], Sequence[object]],
    ) -> None:
        """Accepts a choice that begins the value under its key.

        If the answer gives it anywhere else, the correction must quote the sentence.
        """
        led = {leading(each) for each in under}
        if led == {value} or (field.is_listed and value in led):
            return
        if field.is_listed and any(value in found_in(each) for each in under):
            return  # such as "members": "A and B"
        if led - {None} or any(set(found_in(v)) != {value} or is_denial(v) for v in under):
            raise _elsewhere(field)
        if not under and (near := self._after_word(field.path[-1], field.path[0])):
            stated = {leading(each) for each in near} - {None}
            if stated and value not in stated:
                raise _elsewhere(field)
        sentence = field.sentence or ""
        is_under = all(each in sentence or each.startswith(sentence) for each in under)
        if value not in found_in(sentence) or not is_under:
            raise Refused(
                f"The answer gives {'.'.join(field.path)} only in prose. Beside it, under the key "
                f'"{SENTENCE}", quote the whole sentence that gives “{_short(field.value)}”.'
            )

    def _after_word(self, *keys: str) -> list[str]:
        """What follows a key in prose, as in `Final winner: negative`.

        That may be about something else, so it can refute a choice but not prove one.
        """
        words = "|".join(map(re.escape, keys))
        line = rf"""(?<![^\W_])(?:{words})["'*_ ]{{0,4}}[:=](?=\s*+([^\n\x00]{{0,80}}))"""
        return re.findall(line, self._raw, re.IGNORECASE)

    def _left_out(
        self, fields: Sequence[_Field], draft: KeyedValues, rest: KeyedValues
    ) -> Iterator[Refused]:
        """Refuses a correction that omits a choice, since that would cancel the model's vote."""
        given = {plain_path(f.path) for f in fields if not f.is_listed and not self._is_text(f)}
        options = list(self._options)
        for path, name in self._asked.items():
            under = draft.choices(path) or rest.choices(path)
            if path in self._blank:
                is_lost = any(leading_option(each, options) for each in under)
            elif path[1:] or path in self._worded or path in given or draft.is_list(path):
                is_lost = False
            else:
                is_lost = any(leading_number(each) is not None for each in under)
            if is_lost:
                yield Refused(f"The answer gives a choice under {name}. The reading must keep it.")

    def _holds(self, decoded: str, span: str) -> bool:
        """A field may keep its backslashes as they were written."""
        is_as_written = "\\" in span and span in self._answer
        return _has_span(decoded, decode_escapes(span) if is_as_written else span)

    def _require_span(self, span: str) -> None:
        if not self._holds(self._raw, span):
            raise Refused(
                f"The model never wrote “{_short(span)}” in its answer. Each field of a reading "
                "must be one unbroken span of whole words from the raw answer, outside its "
                "reasoning."
            )

    def _require_sentence(self, sentence: str) -> None:
        """It must be whole, or "I cannot back the negative" could become "back the negative"."""
        self._require_span(sentence)
        if _MEMBER.fullmatch(sentence):
            return
        for found in re.finditer(re.escape(sentence), self._raw):
            before = self._raw[max(0, found.start() - 20) : found.start()]
            after = self._raw[found.end() : found.end() + 20]
            begins = before.rstrip(_MARKS)[-1:] in _ENDS or re.search(r'":\s*+"\Z', before)
            ends = sentence.rstrip(_MARKS)[-1:] in _ENDS or after.lstrip(_MARKS)[:1] in _ENDS
            if begins and (ends or after[:1] == '"') and len(sentence) <= _SENTENCE_CHARACTERS:
                return
        raise Refused(
            f"“{_short(sentence)}” is not a whole sentence of the answer. Quote from a sentence's "
            f"first word to its last, and at most {_SENTENCE_CHARACTERS} characters."
        )


def sentences_in(given: str) -> list[str]:
    """The sentences that a correction quotes for its choices."""
    with suppress(ValueError, RecursionError):
        fields = _fields((), json.loads(given), None)
        return list(dict.fromkeys(str(f.value) for f in fields if f.path[-1:] == (SENTENCE,)))
    return []


def _elsewhere(field: _Field) -> Refused:
    return Refused(
        f"The answer gives something other than “{_short(field.value)}” under "
        f"{'.'.join(field.path)}. A value from elsewhere in it will not do."
    )


def _short(value: str | float) -> str:
    text = str(value)
    return text[:_QUOTED_CHARACTERS] + ("..." if text[_QUOTED_CHARACTERS:] else "")


def _has_span(text: str, span: str) -> bool:
    """Whole words only, or "able" could be cut from "unable", and "can" from "can't"."""
    before = r"(?<!\w)(?<!\w[-'\u2019])" if re.match(r"\w", span) else ""
    after = r"(?![-'\u2019]?\w)" if re.match(r"\w", span[-1:]) else ""
    return span in text and bool(re.search(before + re.escape(span) + after + r'(?!"\s*:)', text))


def _path_of(name: str) -> KeyPath:
    return plain_path(re.sub(r"\[[0-9]+\]", "", name).split("."))


def _fields(
    path: KeyPath, value: object, sentence: str | None, is_listed: bool = False
) -> Iterator[_Field]:
    if isinstance(value, str) and value.strip():
        yield _Field(path, value.strip(), sentence, is_listed)
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e9:
        yield _Field(path, value, sentence, is_listed)
    for item in as_list(value) or ():
        yield from _fields(path, item, sentence, True)
    members = as_object(value) or {}
    own = members.get(SENTENCE)
    quoted = own.strip() if isinstance(own, str) else sentence
    for name, member in members.items():
        yield from _fields((*path, name), member, quoted, is_listed)


def _keys(value: object) -> Iterator[str]:
    members = as_object(value) or {}
    yield from members
    for inner in as_list(value) or members.values():
        yield from _keys(inner)
