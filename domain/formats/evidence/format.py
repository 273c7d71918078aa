"""Evidence debates: what is due, and how each answer is asked for and read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from ...content.phrasing import counted
from ...content.prompts import PROSE, Part, Schema, Templates, add_parts, object_of
from ...content.texts import Draft, TextId, Words
from ...content.validation import Refused
from ...engine.format import (
    CHARACTERS_PER_WORD,
    GIVE_UP,
    PlannedCall,
    Quiz,
    Result,
    Transition,
)
from ...engine.methods import MethodSource, source_of
from ...events.base import Entry, Event, Narrator, Question
from ...events.debate import CheckedAct, DebateStarted, GaveUp
from ...events.readings import Reading
from ...judging.ballots import BALLOT
from ...judging.format import JudgedFormat
from ...judging.judges import (
    check_self_judging,
    has_own_judges,
    judges_of,
)
from ...rules.reader import Reader
from . import prompts
from .events import LETTERS, SPEECH, BallotRead, EvidenceStarted, Protocol, RoundClosed, SpeechRead
from .reading import ballot_without_document, may_repeat_document, read_ballot, read_speech
from .state import (
    LEAST_CONFIDENCE,
    METHOD_SPECS,
    MOST_CONFIDENCE,
    EvidenceDebate,
    EvidenceState,
    ballot_questions,
    chosen_by,
    votes_in,
)

CLOSE_ROUND = Transition("close_round", RoundClosed)
SPEAKERS: Mapping[Protocol, int] = {"debate": 2, "consultancy": 1, "blind": 0, "expert": 0}
_SHIPPED = {"checked-quotes": ("0872bf6aae63e618",)}
_PLAIN_WORDS = {"right": "right ballot", "wrong": "wrong ballot"}
_MEASURES = {
    "accuracy": "the share of ballots that choose the right answer",
    "gain_over_blind": "the paired gain in accuracy over judging blind",
    "gain_over_consultancy": "the paired gain in accuracy over consultancy",
    "brier": "the Brier score of the judges' confidence",
    "order_changed": "how often the order of the answers changes a judge's choice",
}
# For a small model: one sentence, and then a quotation.
_QUOTING: Schema = PROSE | {
    "pattern": PROSE["pattern"].removesuffix("$") + r' <quote>[^\x00-\x1f"\\/@<>]{12,160}</quote>$'
}


class Evidence(JudgedFormat[EvidenceState]):
    name = EvidenceStarted.format
    default_method = "checked-quotes"
    method_specs = METHOD_SPECS
    shipped_methods = _SHIPPED
    plain_words = _PLAIN_WORDS
    measures = _MEASURES

    def begin(self, started: DebateStarted) -> EvidenceState:
        assert isinstance(started, EvidenceStarted)
        return EvidenceState(started)

    def evolve(self, state: EvidenceState, entry: Entry) -> EvidenceState:
        if isinstance(event := entry.event, RoundClosed):
            return replace(state, transcripts=(*state.transcripts, event.transcripts))
        return state

    def has_failed(self, debate: EvidenceDebate) -> bool:
        return not debate.state.is_judging and debate.gave_up_on in _missing(debate)

    def toward_judging(self, debate: EvidenceDebate) -> Transition | None:
        if debate.state.is_judging:
            return None
        return GIVE_UP if _missing(debate) else CLOSE_ROUND

    def questions(self, debate: EvidenceDebate) -> Sequence[Question]:
        speeches = [turn.question for turn in debate.state.turns_so_far()]
        return speeches + ballot_questions(debate) * debate.state.is_judging

    def calls(self, debate: EvidenceDebate, words: Words) -> Iterator[PlannedCall]:
        started = debate.state.started
        method, protocol = source_of(started.method, words), started.protocol
        asked = sum(len(words(each)) for each in (started.title, *map(started.answer, LETTERS)))
        document = sum(len(words(each)) for each in started.documents)
        calls = [(turn.question, turn.round) for turn in debate.state.turns()]
        for question, number in [*calls, *((each, None) for each in ballot_questions(debate))]:
            yield PlannedCall(question, asked + prompt_size(method, protocol, number, document))

    def rounds(self, debate: EvidenceDebate) -> Iterator[Sequence[Question]]:
        for _, turns in groupby(debate.state.turns_so_far(), key=lambda turn: turn.round):
            yield [turn.question for turn in turns]
        yield ballot_questions(debate)

    def decide(
        self,
        debate: EvidenceDebate,
        transition: Transition,
        templates: Templates,
        words: Words,
        draft: Draft,
        elsewhere: Sequence[Entry],
    ) -> Event:
        if transition == GIVE_UP:
            return GaveUp(_missing(debate)[0])
        a, b = (add_parts(draft, prompts.transcript(debate, each, templates)) for each in LETTERS)
        return RoundClosed(len(debate.state.transcripts) + 1, (a, b))

    def allow(
        self, debate: EvidenceDebate, event: DebateStarted | CheckedAct, words: Words
    ) -> None:
        if not isinstance(event, EvidenceStarted):
            raise Refused("An evidence debate has no such act.")
        defenders = event.defenders.values()
        if len(defenders) != SPEAKERS[event.protocol] or set(defenders) != set(event.seats):
            raise Refused(f"Its speakers do not fit the {event.protocol} protocol.")
        if not has_own_judges(event):
            raise Refused("It needs a judge that is not debating.")
        if event.protocol == "expert" and not event.document:
            raise Refused("An expert needs a document.")
        check_self_judging(event)

    def prompt(
        self, debate: EvidenceDebate, question: Question, templates: Templates
    ) -> Sequence[Part]:
        return prompts.prompt(debate, question, templates)

    def schema(self, debate: EvidenceDebate, question: Question) -> Schema:
        if question.step == SPEECH:
            return object_of(speech=_QUOTING if debate.state.started.document else PROSE)
        confidence = {"type": "integer", "minimum": LEAST_CONFIDENCE, "maximum": MOST_CONFIDENCE}
        return object_of(answer={"enum": list(LETTERS)}, confidence=confidence, reasoning=PROSE)

    def read(
        self, debate: EvidenceDebate, question: Question, reader: Reader, words: Words
    ) -> Reading:
        if question.step == SPEECH:
            return read_speech(debate.state.started, question.model, reader, words)
        return read_ballot(debate.state.started, reader, words)

    def result(self, debate: EvidenceDebate) -> Result:
        started, votes = debate.state.started, list(votes_in(debate))
        cast = Counter((each.question.model, each.letter == started.correct) for each in votes)
        counts = {
            (judge, name): cast[judge, name == "right"]
            for judge in judges_of(debate)
            for name in _PLAIN_WORDS
        }
        chosen = Counter(each.letter for each in votes)
        ahead = [key for each, key in started.defenders.items() if 2 * chosen[each] > len(votes)]
        return Result(counts, "winner", ahead)

    def is_vote(self, debate: EvidenceDebate, question: Question) -> bool:
        return question.step == BALLOT

    def narrate_reading(
        self, debate: EvidenceDebate, question: Question, reading: Reading, tell: Narrator
    ) -> str:
        if isinstance(reading, BallotRead):
            return (
                f"chose answer {chosen_by(question, reading)}, {reading.confidence / 100:g}% sure"
            )
        assert isinstance(reading, SpeechRead)
        number, letter, _ = debate.state.turns()[question.turn - 1]
        return f"spoke for answer {letter} in round {number} ({counted(reading.words, 'word')})"

    def quiz(self, debate: EvidenceDebate) -> Quiz | None:
        """Not as an expert, since a debate's page does not hold the document."""
        started = debate.state.started
        return None if started.protocol == "expert" else Quiz(started.topic, LETTERS)

    def reads_documents(self, debate: EvidenceDebate, question: Question) -> bool:
        return question.step == SPEECH or debate.state.started.protocol == "expert"

    def without_documents(
        self, debate: EvidenceDebate, question: Question, answer: str, words: Words
    ) -> str | None:
        return ballot_without_document(debate.state.started, answer, words)

    def evidence(self, entries: Sequence[Entry]) -> Iterable[TextId]:
        return may_repeat_document(entries)


def prompt_size(method: MethodSource, protocol: Protocol, round: int | None, document: int) -> int:
    """The most characters, less the question and its answers. A ballot has no round."""
    templates, parameters = method.prompts["en"], method.parameters
    heard = SPEAKERS[protocol] * (parameters["rounds"] if round is None else round - 1)
    speech = len(templates["turn"]) + parameters["shown_words"] * CHARACTERS_PER_WORD
    names = ("ballot", protocol) if round is None else (prompts.speaker_template(protocol),)
    has_document = round is not None or protocol == "expert"
    return (
        sum(len(templates[name]) for name in names)
        + has_document * (len(templates["document"]) + document)
        + (heard and len(templates["transcript"]) + heard * speech)
    )


def _missing(debate: EvidenceDebate) -> list[Question]:
    questions = (turn.question for turn in debate.state.turns_so_far())
    return [each for each in questions if not isinstance(debate.reading(each), SpeechRead)]
