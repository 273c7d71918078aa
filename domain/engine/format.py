"""What a debate format must provide. The runner and the audit know formats only through this."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

from ..content.prompts import Part, Templates
from ..content.texts import Draft, TextId, Words
from ..content.validation import Issue
from ..events.base import Entry, Event, Narrator, Question, Status
from ..events.debate import CheckedAct, DebateStarted, Finished, GaveUp
from ..events.fetches import CheckLink, FetchStep
from ..events.readings import Reading
from ..rules.reader import Reader
from .debate import Debate, Policy
from .methods import MethodSource, MethodSpec

State = TypeVar("State")
# People back the proposals on an issue, and give their stance on a topic.
Submission = Literal["issue", "topic"]


class Transition(Struct, frozen=True):
    """An event that follows from the log alone, such as the opening of a round."""

    name: str
    makes: type[Event] | tuple[type[Event], ...]
    spans: tuple[type[Event], ...] = ()  # the events of other debates that it depends on


FINISH = Transition("finish", Finished)
GIVE_UP = Transition("give_up", GaveUp)  # the format's `decide` names the missing answer
PendingStep = Question | Transition | CheckLink | FetchStep


CHARACTERS_PER_WORD = 7  # for forecasting the size of answers that have not come yet


class PlannedCall(Struct, frozen=True):
    question: Question
    prompt_characters: int
    is_certain: bool = True  # or only some answers would lead to it


class Result(Struct, frozen=True):
    """A debate's outcome, in terms common to every format."""

    counts: dict[tuple[str, str], int] = {}  # by model and by what is counted
    verdict_name: str | None = "verdict"  # None if the format has none
    verdict: list[str] = []  # the models that it favours; several are a tie


class Quiz(Struct, frozen=True):
    """A question with a right answer, which a reader may try once, in any debate on it."""

    key: str
    answers: Sequence[str]


class Format(ABC, Generic[State]):
    name: str
    default_method: str
    method_specs: Mapping[str, MethodSpec]  # by form
    shipped_methods: Mapping[str, Collection[str]]  # the digest of each version in any release
    has_comments: bool = False  # a vote comes with posts, each of which can be hidden alone
    plain_words: Mapping[str, str] = {}  # what pages call a step or a count, if not its label
    measures: Mapping[str, str] = {}  # that a batch's plan can name, each with what it means
    submission: Submission | None = None  # what the public can send in for it to debate
    renews_prompts = False  # a retry is composed anew, if a reading was corrected meanwhile
    # For each released edition whose procedure differs, the format as it was then.
    earlier: Mapping[int, "Format[Any]"] = {}

    @abstractmethod
    def begin(self, started: DebateStarted) -> State: ...

    def evolve(self, state: State, entry: Entry) -> State:
        """Fold one of the format's own events, and ignore any other. Never reads text."""
        return state

    @abstractmethod
    def due(self, debate: Debate[State]) -> Sequence[PendingStep]:
        """The unsettled questions, transitions and checks that are due. Never reads text.

        Questions that are due together may be asked together: asking one withdraws no other.
        """

    @abstractmethod
    def questions(self, debate: Debate[State]) -> Sequence[Question]:
        """Every question that has been called for so far, settled or not. Never reads text."""

    @abstractmethod
    def forecast(self, debate: Debate[State], words: Words) -> Iterable[PlannedCall]:
        """The most calls that are still to come, if none needs making again."""

    def rounds(self, debate: Debate[State]) -> Iterable[Sequence[Question]]:
        """The questions that have been put to several models at once."""
        return ()

    def because_of(self, debate: Debate[State], question: Question) -> Sequence[int]:
        """The positions of the corrections without which the question would not be asked.

        By default, that of the correction which found the answer that the debate gave up on.
        """
        missed = debate.gave_up_on if debate.ended is Status.FAILED else None
        found = debate.attempt_state(missed).corrected_at if missed else None
        return [found] if found else []

    def policy(self, debate: Debate[State], question: Question) -> Policy:
        parameters = debate.started.method.parameters
        return Policy(attempts=parameters["attempts"], max_tokens=parameters["max_tokens"])

    def decide(
        self,
        debate: Debate[State],
        transition: Transition,
        templates: Templates,
        words: Words,
        draft: Draft,
        elsewhere: Sequence[Entry],
    ) -> Event:
        """`elsewhere` is every earlier entry of the types that the transition spans."""
        raise ValueError(f"the {self.name} format has no transition {transition.name!r}")

    @abstractmethod
    def allow(self, debate: Debate[State], event: DebateStarted | CheckedAct, words: Words) -> None:
        """Refuses a start, or an operator's act, that the format's rules do not allow."""

    @abstractmethod
    def prompt(
        self, debate: Debate[State], question: Question, templates: Templates
    ) -> Sequence[Part]: ...

    def sample_prompt(
        self, source: MethodSource, language: str, name: str, subject: Issue
    ) -> str | None:
        """That prompt as a debate on the subject would send it, if the format can make one up."""
        return None

    def schema(self, debate: Debate[State], question: Question) -> Mapping[str, Any] | None:
        """A JSON schema for models too small to keep to the prompt's shape unaided."""
        return None

    @abstractmethod
    def read(
        self, debate: Debate[State], question: Question, reader: Reader, words: Words
    ) -> Reading:
        """Raises `CannotRead`."""

    @abstractmethod
    def result(self, debate: Debate[State]) -> Result:
        """The counts and the verdict that a correction can move. Never reads text."""

    @abstractmethod
    def narrate_reading(
        self, debate: Debate[State], question: Question, reading: Reading, tell: Narrator
    ) -> str:
        """What an answer said, as the rest of a sentence that begins with the model's key."""

    def is_vote(self, debate: Debate[State], question: Question) -> bool:
        """Whether its answer is a judge's choice that counts toward the verdict."""
        return False

    def judges(self, debate: Debate[State]) -> Sequence[str]:
        """The models that have been set to judge others."""
        return ()

    def letters(self, debate: Debate[State], question: Question) -> Mapping[str, str]:
        """The model behind each letter, where the question's prompt names models by letters."""
        return {}

    def title(self, debate: Debate[State]) -> TextId:
        """What lists call the debate."""
        return debate.started.title

    def proposers(self, debate: Debate[State]) -> Sequence[str]:
        """The models whose proposals people may back and comment on."""
        return ()

    def quiz(self, debate: Debate[State]) -> Quiz | None:
        return None

    def reads_documents(self, debate: Debate[State], question: Question) -> bool:
        """Whether the start's documents are in its prompt, and its answer is checked by them."""
        return bool(debate.started.documents)

    def without_documents(
        self, debate: Debate[State], question: Question, answer: str, words: Words
    ) -> str | None:
        """A vote's raw answer, less what it copies, if its judge read a withheld document."""
        return None

    def evidence(self, entries: Sequence[Entry]) -> Iterable[TextId]:
        """A debate's texts that are or may repeat someone else's work, and so are not published."""
        return ()

    def unapproved(self, entries: Sequence[Entry]) -> Iterable[TextId]:
        """A debate's texts that are not public until an operator approves them."""
        return ()
