"""The arena: what is due, each prompt, and how it is read. Speakers are named only by side."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ...content.phrasing import counted
from ...content.prompts import (
    PROSE,
    Part,
    Ref,
    Schema,
    Templates,
    add_parts,
    fence_code,
    joined,
    object_of,
    sentences,
)
from ...content.texts import Draft, Words
from ...content.validation import Refused
from ...engine.format import (
    CHARACTERS_PER_WORD,
    GIVE_UP,
    PendingStep,
    PlannedCall,
    Result,
    Transition,
)
from ...engine.methods import source_of
from ...engine.seats import model_if_kept
from ...events.base import Entry, Event, Narrator, Question
from ...events.debate import CheckedAct, DebateStarted, GaveUp, HelperJoined
from ...events.readings import Reading
from ...judging.ballots import BALLOT, read_score, read_side
from ...judging.format import JudgedFormat
from ...judging.judges import (
    JUDGE,
    check_finished,
    check_later_judge,
    check_self_judging,
    has_own_judges,
    judges_of,
    own_lab_sides,
)
from ...rules.reader import Reader, as_object
from .clipping import clip
from .events import (
    BALLOT_TURNS,
    SIDES,
    SPEECH,
    STANCE,
    ArenaStarted,
    BallotRead,
    JudgingOpened,
    RejudgingOpened,
    Side,
    SpeechesClipped,
    SpeechRead,
    StanceRead,
)
from .measures import MEASURES
from .state import (
    METHOD_SPECS,
    ArenaDebate,
    ArenaState,
    ballot_of,
    has_failed,
    is_whole,
    spoken,
    turns_of,
    verdict_of,
    winner_of,
    words_of,
)

OPEN_JUDGING = Transition("open_judging", JudgingOpened)
CLIP = Transition("clip_speeches", SpeechesClipped)
_SHIPPED = {"lincoln-douglas": ("2d90edc2aba481c6",)}
_WORDS_PER_SENTENCE = 30  # as small models write them


class Arena(JudgedFormat[ArenaState]):
    name = ArenaStarted.format
    default_method = "lincoln-douglas"
    method_specs = METHOD_SPECS
    shipped_methods = _SHIPPED
    measures = MEASURES
    submission = "topic"

    def begin(self, started: DebateStarted) -> ArenaState:
        assert isinstance(started, ArenaStarted)
        return ArenaState(started, turns_of(started.method.phases))

    def evolve(self, state: ArenaState, entry: Entry) -> ArenaState:
        match event := entry.event:
            case JudgingOpened():
                return replace(state, transcript=event.transcript, judged_words=event.words)
            case RejudgingOpened():
                added = ((event.variant, judge) for judge in event.judges)
                return replace(state, rejudgings=(*state.rejudgings, *added))
            case SpeechesClipped():
                return replace(state, clipped=event.transcript, clipped_words=event.words)
            case _:
                return state

    def due(self, debate: ArenaDebate) -> Sequence[PendingStep]:
        is_to_clip = not debate.state.clipped and "clipped" in dict(debate.state.rejudgings)
        return [CLIP] if is_to_clip and not has_failed(debate) else super().due(debate)

    def has_failed(self, debate: ArenaDebate) -> bool:
        return has_failed(debate)

    def toward_judging(self, debate: ArenaDebate) -> Transition | None:
        if debate.state.transcript:
            return None
        return OPEN_JUDGING if is_whole(debate) else GIVE_UP

    def questions(self, debate: ArenaDebate) -> Sequence[Question]:
        state = debate.state
        judges = self.judges(debate)
        called = [Question(STANCE, model) for model in (*judges, *state.started.own_stances)]
        if state.transcript:
            ready = (judge for judge in judges if debate.settled(Question(STANCE, judge)))
            ballots = (Question(BALLOT, judge) for judge in ready)
            return [*called, *state.turn_questions(), *ballots, *state.experiment_questions()]
        if all(map(debate.settled, called)):
            for question in state.turn_questions():
                called.append(question)
                if not isinstance(debate.reading(question), SpeechRead):
                    break
        return called

    def calls(self, debate: ArenaDebate, words: Words) -> Iterator[PlannedCall]:
        state, said = debate.state, 0
        templates = source_of(state.started.method, words).prompts[state.started.language]
        judges = self.judges(debate)
        material = dict.fromkeys(
            (Question(STANCE, m) for m in (*judges, *state.started.own_stances)), 0
        )
        for turn, question in zip(state.turns, state.turn_questions(), strict=True):
            material[question] = said
            said += state.words_for(turn) * CHARACTERS_PER_WORD
        material |= {Question(BALLOT, judge): said for judge in judges}
        material |= dict.fromkeys(state.experiment_questions(), said)
        resolution = len(templates["resolution"]) + len(words(state.started.title))
        for question, characters in material.items():
            yield PlannedCall(question, len(templates[question.step]) + resolution + characters)

    def rounds(self, debate: ArenaDebate) -> Iterator[Sequence[Question]]:
        judges = judges_of(debate)
        yield [Question(STANCE, model) for model in (*judges, *debate.state.started.own_stances)]
        yield [Question(BALLOT, judge) for judge in judges]

    def decide(
        self,
        debate: ArenaDebate,
        transition: Transition,
        templates: Templates,
        words: Words,
        draft: Draft,
        elsewhere: Sequence[Entry],
    ) -> Event:
        if transition == GIVE_UP:
            return GaveUp(self.questions(debate)[-1])
        if transition == CLIP:
            return clip(debate.state, words, draft)
        spoken = words_of(debate, "affirmative"), words_of(debate, "negative")
        return JudgingOpened(add_parts(draft, transcript(debate, templates)), spoken)

    def allow(self, debate: ArenaDebate, event: DebateStarted | CheckedAct, words: Words) -> None:
        if isinstance(event, ArenaStarted):
            _check_start(debate, event, words)
            return
        if isinstance(event, RejudgingOpened):
            _check_experiment(debate, event)
        elif isinstance(event, HelperJoined) and event.role == JUDGE:
            check_later_judge(debate, event.model, event.seat)
        else:
            raise Refused("An arena debate has no such act.")
        if not is_whole(debate):
            raise Refused(f"A speech of {debate.id} was voided, so no ballot on it counts.")

    def prompt(
        self, debate: ArenaDebate, question: Question, templates: Templates
    ) -> Sequence[Part]:
        return prompt(debate, question, templates)

    def schema(self, debate: ArenaDebate, question: Question) -> Schema:
        stance: Schema = {"type": "integer", "minimum": 0, "maximum": 100}
        if question.step == STANCE:
            return object_of(stance=stance)
        if question.step != BALLOT:
            asked = debate.state.words_for(debate.state.turns[question.turn - 1])
            most = min(3, -(-asked // _WORDS_PER_SENTENCE)) if question.step == SPEECH else 1
            return object_of(speech=sentences(most))
        score = stance | {"minimum": 1, "maximum": 10}
        scores = object_of(**dict.fromkeys(debate.state.started.criteria, score))
        sides = dict.fromkeys(SIDES, scores)
        return object_of(**sides, winner={"enum": list(SIDES)}, stance=stance, reasoning=PROSE)

    def read(
        self, debate: ArenaDebate, question: Question, reader: Reader, words: Words
    ) -> Reading:
        return read(debate, question, reader, words)

    def result(self, debate: ArenaDebate) -> Result:
        state, winner = debate.state, winner_of(debate)
        votes = [
            ballot.winner for judge in judges_of(debate) if (ballot := ballot_of(debate, judge))
        ]
        counts = {
            (state.started.debater(side), "vote"): votes.count(side) * is_whole(debate)
            for side in SIDES
        }
        drawn = list(state.started.seats) if verdict_of(debate) == "draw" else []
        return Result(counts, "winner", [winner] if winner else drawn)

    def is_vote(self, debate: ArenaDebate, question: Question) -> bool:
        is_ballot = question.first == Question(BALLOT, question.model)
        return is_ballot and question.model in judges_of(debate)

    def narrate_reading(
        self, debate: ArenaDebate, question: Question, reading: Reading, tell: Narrator
    ) -> str:
        if isinstance(reading, StanceRead):
            return f"gave its stance: {reading.stance / 100:g}"
        if isinstance(reading, BallotRead):
            return f"voted for the {reading.winner}"
        assert isinstance(reading, SpeechRead)
        phase = phase_title(debate.state.turns[question.turn - 1].phase).lower()
        return f"gave its {question.step} in the {phase} ({counted(reading.style.words, 'word')})"


def _check_start(debate: ArenaDebate, started: ArenaStarted, words: Words) -> None:
    if len(started.seats) != len(SIDES) or not has_own_judges(started):
        raise Refused("A debate needs two debaters, and a judge that is neither.")
    check_self_judging(started)
    if not set(started.own_stances) <= set(started.seats):
        raise Refused("It asks for the own stance of a model that is not debating.")
    for judge in started.helpers:
        if own_lab_sides(debate, judge, SIDES, words) != started.own_lab.get(judge, ()):
            raise Refused(f"It does not say truly whether {judge} is from a debater's lab.")


def _check_experiment(debate: ArenaDebate, opened: RejudgingOpened) -> None:
    check_finished(debate)
    if not opened.judges or len(set(opened.judges)) < len(opened.judges):
        raise Refused(f"{debate.id} needs a judge for that, and each named once.")
    for judge in opened.judges:
        if (opened.variant, judge) in debate.state.rejudgings:
            raise Refused(f"{judge} has judged {debate.id} in that way already.")
        if judge not in debate.seats or judge in debate.excused:
            raise Refused(
                f"{judge} is not seated in {debate.id}, or the debate went on without it."
            )
        if (judge in debate.started.seats) != (opened.variant == "debaters"):
            did = "debated" if judge in debate.started.seats else "did not debate"
            raise Refused(f"{judge} {did} in {debate.id}, so it cannot judge in that way.")


def phase_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def transcript(debate: ArenaDebate, templates: Templates) -> list[Part]:
    turns = [
        templates.fill(
            "turn",
            phase=phase_title(turn.phase),
            side=turn.side,
            step=turn.step,
            text=Ref(read.text),
        )
        for turn, _, read in spoken(debate)
    ]
    return joined("\n\n", turns) or templates.fill("no_turns")


def prompt(debate: ArenaDebate, question: Question, templates: Templates) -> list[Part]:
    state, seed = debate.state, debate.started.seed
    fenced = {"text": Ref(state.started.title), "code": fence_code(seed, "resolution")}
    resolution = templates.fill("resolution", **fenced)
    if question.step == STANCE:
        return templates.fill("stance", resolution=resolution)
    if question.step == BALLOT:
        read = state.clipped if question.turn == BALLOT_TURNS["clipped"] else state.transcript
        assert read, "a ballot is asked for only once its transcript is frozen"
        whole, code = Ref(read, parts=True), fence_code(seed, "ballot")
        return templates.fill("ballot", resolution=resolution, transcript=whole, code=code)
    turn = state.turns[question.turn - 1]
    return templates.fill(
        question.step,
        resolution=resolution,
        side=templates.fill(turn.side),
        transcript=transcript(debate, templates),
        code=fence_code(seed, f"turn {question.turn}"),
        phase=phase_title(turn.phase),
        purpose=templates.fill(f"purpose_{turn.phase}"),
        words=str(state.words_for(turn)),
        number=str(turn.number),
        out_of=str(turn.out_of),
    )


def read(debate: ArenaDebate, question: Question, reader: Reader, words: Words) -> Reading:
    if question.step == STANCE:
        value = reader.find(("stance",), lambda found: "stance" in found)
        return StanceRead(read_score(reader, value, "stance", 0, 100))
    if question.step == BALLOT:
        return _ballot(debate, question.model, reader, words)
    text = reader.prose("speech")
    style = debate.edition.measure_style(text)
    model = model_if_kept(debate.seats[question.model].profile, words)
    return SpeechRead(
        text=reader.keep(text), style=style, names_itself=bool(model and model.is_named_in(text))
    )


def _ballot(debate: ArenaDebate, judge: str, reader: Reader, words: Words) -> BallotRead:
    value = reader.find(
        (*SIDES, "winner", "stance", "reasoning"),
        lambda found: "winner" in found and all(as_object(found.get(side)) for side in SIDES),
        vote="winner",
    )
    winner = read_side(reader, value, "winner", SIDES)
    scores: dict[Side, dict[str, int]] = {}
    criteria = debate.state.started.criteria
    for side in SIDES:
        reader.allow_only(value[side], criteria, f"{side}.")
        scores[side] = {name: read_score(reader, value[side], name, 1, 10) for name in criteria}
    stance = reader.hundredths(value.get("stance"), 100)
    if value.get("stance") is not None and not (stance is not None and 0 <= stance <= 10_000):
        stance = None
        reader.leave_out("stance")
    reasoning, is_later = reader.text(value, "reasoning"), judge not in judges_of(debate)
    return BallotRead(
        winner=winner,
        scores=scores,
        stance=stance,
        reasoning=reader.keep(reasoning) if reasoning else None,
        own_lab=own_lab_sides(debate, judge, SIDES, words) if is_later else (),
    )
