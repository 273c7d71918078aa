"""The texts of one stream: where each came from, what contains it, and what was done to it."""

from collections.abc import Container, Iterable, Mapping
from typing import cast

from ..content.texts import Text, TextId
from ..content.validation import Refused
from ..events.amendments import (
    Amendment,
    ErasureBegun,
    Hidden,
    Moderation,
    ReadingCorrected,
    Redacted,
    Superseded,
    Unhidden,
)
from ..events.attempts import Answered, Asked, AttemptEnded
from ..events.base import Entry, Event, TextRole
from ..events.debate import AnswerImported, DebateStarted
from ..events.fetches import Observed

Place = tuple[int | None, str | None]  # a position and a post in it; no position is the stream


class TextProvenance:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: dict[int, Entry] = {}
        self.texts: dict[TextId, Text] = {}
        self.positions: dict[TextId, int] = {}
        self.hides: dict[Place, Entry] = {}
        self.redactions: dict[TextId, Entry] = {}
        self.edits: list[Entry] = []
        self.copies: dict[TextId, TextId] = {}
        self._erasures_begun: list[Entry] = []
        self._readings: dict[int, list[Entry]] = {}
        self._method_texts: set[TextId] = set()
        self._also_in: dict[TextId, list[TextId]] = {}
        self._quoting_steps: tuple[str, ...] = ()
        self._quoting_answers: list[Entry] = []
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        self.entries[entry.position] = entry
        for text in entry.texts:
            self.texts[text.id] = text
            self.positions[text.id] = entry.position
        event = entry.event
        if methods := event.texts_with(TextRole.METHOD):
            self._method_texts |= methods.intersection(text.id for text in entry.texts)
        if isinstance(event, AttemptEnded) and event.question.step in self._quoting_steps:
            self._quoting_answers.append(entry)
        match event:
            case DebateStarted():
                self._quoting_steps = event.quoting_steps
            case Answered():
                self._readings[entry.position] = [entry]
            case ReadingCorrected() if readings := self.readings(event.target):
                readings.append(entry)
                self._readings[entry.position] = readings
                if event.given:
                    self._also_in.setdefault(self.answer(event.target).answer, []).append(
                        event.given
                    )
            case Hidden():
                self.hides[event.target, event.post] = entry
            case Unhidden():
                for place in self.hides_within((event.target, event.post)):
                    del self.hides[place]
            case Superseded():
                self.edits.append(entry)
            case ErasureBegun():
                self._erasures_begun.append(entry)
            case Redacted():
                self.redactions |= dict.fromkeys(event.erased, entry)
                self.copies |= {text: copy for text, copy in event.erased.items() if copy}
            case _:
                pass

    def readings(self, position: int) -> list[Entry]:
        """The answer that the entry is or corrects, then each correction of its reading."""
        return self._readings.get(position, [])

    def answer(self, position: int) -> Answered:
        return cast(Answered, self.readings(position)[0].event)

    def hides_within(self, place: Place) -> list[Place]:
        target, post = place
        return [each for each in self.hides if each[0] == target and post in (None, each[1])]

    def with_copies(self, text: TextId) -> list[TextId]:
        """The text, then the copy that stands in for it, then that copy's copy."""
        chain = [text]
        while (copy := self.copies.get(chain[-1])) and copy not in chain:
            chain.append(copy)
        return chain

    def with_sources(self, ids: Iterable[TextId]) -> set[TextId]:
        """The texts, and all that contain their words."""
        found: set[TextId] = set()
        stack = list(ids)
        while stack:
            if (each := stack.pop()) not in found and each in self.texts:
                found.add(each)
                stack += [*self.texts[each].sources, *self._also_in.get(each, ())]
        return found

    def is_needed_by_audit(self, text: TextId) -> bool:
        """A method's prompts, and part lists, which hold only its words. They stay public."""
        return text in self._method_texts or self.texts[text].kind == "parts"

    def covered(self, place: Place) -> set[TextId]:
        """What withholding a place takes. Refuses a place that holds nobody's words."""
        target, post = place
        if target is None:
            said = (
                each for each in self.entries.values() if not isinstance(each.event, Moderation)
            )
            return {text for entry in said for text in self._content(entry)}
        if target not in self.entries:
            raise Refused(f"Position {target} is not an earlier event of this stream.")
        if post is None:
            return self._both_ways(self._whole(self.entries[target]))
        posts = self.posts(target)
        if post not in posts:
            receipt = self.entries[target].event.fields_with(TextRole.RECEIPT)
            shown = [name for name in posts if name not in receipt]
            names = f"Its posts are {', '.join(shown)}." if shown else "It has none."
            raise Refused(f"Position {target} has no post {post!r}. {names}")
        return self._both_ways(posts[post])

    def superseded(self, edit: Entry) -> set[TextId]:
        return self._both_ways(list(cast(Superseded, edit.event).texts))

    def unfinished_redactions(self) -> dict[TextId, Entry]:
        """By request. Another redaction may erase the same texts, and leave the words in copies."""
        begun = {cast(ErasureBegun, each.event).request: each for each in self._erasures_begun}
        return {text: entry for text, entry in begun.items() if text not in self.redactions}

    def awaiting_erasure(self, requests: Container[TextId] | None = None) -> dict[TextId, Entry]:
        """What each unfinished redaction withholds. Any later answer may repeat its words."""
        awaited: dict[TextId, Entry] = {}
        for request, begun in self.unfinished_redactions().items():
            if requests is not None and request not in requests:
                continue
            named = [text for text in cast(ErasureBegun, begun.event).texts if text in self.texts]
            awaited |= dict.fromkeys(named, begun)
            for entry in (each for at, each in self.entries.items() if at > begun.position):
                if entry.event.holds_content or not entry.event.is_operator_act:
                    awaited |= dict.fromkeys(self._content(entry), begun)
        return awaited

    def read_since(self, hide: Entry, target: int | None) -> list[TextId]:
        """What corrections have read from a hidden answer since: it may be the hidden words."""
        later = (each for each in self.readings(target or 0) if each.position > hide.position)
        return [text.id for entry in later for text in entry.texts if text.sources]

    def posts(self, position: int) -> dict[str, list[TextId]]:
        """An entry's texts by name: an answer's under every reading, an issue's in every edit."""
        entry = self.entries[position]
        posts = {name: [text] for name, text in self._named(entry).items()}
        for each in [entry] if isinstance(entry.event, AnswerImported) else self.readings(position):
            reading = cast(Answered | ReadingCorrected | AnswerImported, each.event).reading
            for name, texts in reading.posts().items():
                posts.setdefault(name, []).extend(texts)
        if entry.version == 1:
            for edit in (each for each in self.entries.values() if each.event.revises_opening):
                for name, text in self._named(edit).items():
                    posts.setdefault(name, []).append(text)
        if self.readings(position)[:1] == [entry]:
            # Withholding either takes all that was read from it, as naming no post does.
            raw = entry.event.fields_with(TextRole.RAW)
            posts = {name: each for name, each in posts.items() if name not in raw}
        return posts

    def _both_ways(self, ids: list[TextId]) -> set[TextId]:
        """Up to what contains the texts and down to what quotes them, but not across."""
        read = set(ids)
        for text in self.texts.values():  # a text comes after its sources
            if not read.isdisjoint(text.sources):
                read.add(text.id)
        return read | self.with_sources([*ids, *self.quoting(read)])

    def quoting(self, ids: set[TextId]) -> list[TextId]:
        """The quotations of these texts, and later raw answers that were asked to quote them."""
        found = [text.id for text in self.texts.values() if not ids.isdisjoint(text.quotes)]
        said = (self.positions[each] for each in ids if each in self.positions)
        first = min(
            (at for at in said if not isinstance(self.entries[at].event, Observed)), default=0
        )
        for entry in self._quoting_answers:
            if first and entry.position > first:
                receipt = cast(AttemptEnded, entry.event).receipt
                raw = [
                    t
                    for t in entry.texts
                    if t.kind == "json" or t.id in self._named(entry).values()
                ]
                found += [text.id for text in raw if text.id != receipt and not text.private]
        return found

    def _whole(self, entry: Entry) -> list[TextId]:
        event = entry.event
        if isinstance(event, Asked):
            raise Refused(
                f"Position {entry.position} is a prompt. It holds a method's words, which stay "
                "public, and refers to other texts. Name the issue or the answer that it quotes."
            )
        if isinstance(event, Amendment):
            return [event.reason]
        later = (text for texts in self.posts(entry.position).values() for text in texts)
        actor, receipt = event.texts_with(TextRole.ACTOR), event.texts_with(TextRole.RECEIPT)
        if texts := [text for text in (*self._content(entry), *later) if text not in actor]:
            return [text for text in texts if text not in receipt]
        raise Refused(
            f"Position {entry.position} holds no text that can be withheld. "
            "`onrecord log --all` lists events."
        )

    def _content(self, entry: Entry) -> list[TextId]:
        by = entry.event.text_with(TextRole.ACTOR)
        return [t.id for t in entry.texts if t.id != by and not self.is_needed_by_audit(t.id)]

    def _named(self, entry: Entry) -> Mapping[str, TextId]:
        event: Event = entry.event
        own = {text.id for text in entry.texts if not self.is_needed_by_audit(text.id)}
        values = ((name, getattr(event, name)) for name in event.__struct_fields__)
        return {name: value for name, value in values if isinstance(value, str) and value in own}
