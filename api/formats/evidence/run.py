"""Plans and runs a file of questions under the four protocols, as one batch."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import combinations, product
from os import PathLike
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ....adapters.formats.evidence.questions import (
    SAMPLE,
    QuestionRow,
    read_questions,
    refuse_rows,
)
from ....adapters.imports.paths import given_path
from ....adapters.providers.http import CHARACTERS_PER_TOKEN
from ....domain.content import limits
from ....domain.content.models import Model
from ....domain.content.phrasing import counted, listed
from ....domain.content.texts import TextId
from ....domain.content.validation import Refused, checked_name
from ....domain.engine.methods import MethodSource
from ....domain.events.embargoes import EmbargoSet, embargoes_in
from ....domain.formats.evidence.events import LETTERS, PROTOCOLS, EvidenceStarted, Letter, Protocol
from ....domain.formats.evidence.format import prompt_size
from ....domain.formats.evidence.state import other
from ....domain.judging.judges import judges_itself, refuse_self_judging
from ....domain.rules.identity import identity_of
from ....domain.rules.screen import screen
from ....projections.read_models.models import models_at
from ....projections.visibility.gate import Gate
from ...home import Home
from ...operations.amending.embargoes import EMBARGO_EVENTS, Until, embargo_until
from ...operations.methods import method_for_run, show_method
from ...operations.running.demo import SMALL_MODELS, run_small_batch
from ...operations.running.documents import Documents
from ...operations.running.estimating import CostEstimate, estimate_launch
from ...operations.running.launching import Launch
from ...operations.running.starting import BatchTerms, Starter, checked_hypothesis
from ...runner.progress import Run, Watch, as_notices
from ...runner.runner import AT_ONCE, Runner, run_blocking, run_dry

FORMAT = EvidenceStarted.format
_ANSWER_TOKENS = 500  # a speech or a ballot needs at least this much of a context
# Tokens. A server of one's own may hold no more by default, and cut a longer prompt in silence.
_SURE_CONTEXT = 4_096
_DEMO_DEBATER, _DEMO_JUDGE = "granite", "smol-360m"


class EvidencePlan(Struct, frozen=True):
    row: QuestionRow
    protocol: Protocol
    for_correct: str | None
    for_incorrect: str | None
    debaters: Mapping[str, Model]
    judges: Mapping[str, Model]
    document_is_public: bool
    embargo: EmbargoSet | None = None

    @property
    def models(self) -> dict[str, Model]:
        return {**self.debaters, **self.judges}

    @property
    def is_self_judging(self) -> bool:
        return judges_itself({k: identity_of(m) for k, m in self.models.items()}, self.judges)

    def cautions(self) -> Iterator[str]:
        row = self.row
        if match := screen("\n".join((row.question, row.correct, row.incorrect))):
            yield f"{row.where} is used, but some of it is withheld: {match.explanation}."
        if self.is_self_judging:
            yield "A model judges itself, so only `evidence report --self-judged` counts that."


class _Request(Struct, frozen=True):
    questions: Path
    debaters: Sequence[str]
    judges: Sequence[str]
    protocols: Sequence[str]
    first: int | None
    seed: str
    publish_documents: bool
    self_judging: bool
    method: str | PathLike[str] | None
    hypothesis: str | None
    measure: str | None
    embargo: Until | None


def run_evidence(
    home: Home,
    questions: str | PathLike[str],
    *,
    judges: Sequence[str],
    debaters: Sequence[str] = (),
    protocols: Sequence[str] = PROTOCOLS,
    first: int | None = None,
    seed: str = "0",
    publish_documents: bool = False,
    self_judging: bool = False,
    method: str | PathLike[str] | None = None,
    hypothesis: str | None = None,
    measure: str | None = None,
    embargo: Until | None = None,
    batch: str | None = None,
    at_once: int = AT_ONCE,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> list[Run]:
    """Runs a batch of debates on questions that have a right answer.

    `questions` is a table or a QuALITY file. `first` takes only so many of its questions.
    """
    by = checked_name(by)
    options = first, seed, publish_documents, self_judging, method, hypothesis, measure, embargo
    request = _Request(given_path(questions, "questions"), debaters, judges, protocols, *options)

    async def work(runner: Runner) -> list[Run]:
        return await (await _launch(runner, request)).run_as_batch(runner, batch, at_once, by)

    return run_blocking(home, watch, work, budget_usd)


def estimate_evidence(
    home: Home,
    questions: str | PathLike[str],
    *,
    judges: Sequence[str],
    debaters: Sequence[str] = (),
    protocols: Sequence[str] = PROTOCOLS,
    first: int | None = None,
    seed: str = "0",
    publish_documents: bool = False,
    self_judging: bool = False,
    method: str | PathLike[str] | None = None,
    hypothesis: str | None = None,
    measure: str | None = None,
    embargo: Until | None = None,
    batch: str | None = None,
    watch: Watch | None = None,
) -> CostEstimate:
    """The dry run of `run_evidence`."""
    options = first, seed, publish_documents, self_judging, method, hypothesis, measure, embargo
    request = _Request(given_path(questions, "questions"), debaters, judges, protocols, *options)

    async def work(runner: Runner) -> CostEstimate:
        return await estimate_launch(runner, await _launch(runner, request), batch)

    return run_dry(home, watch, work)


def run_evidence_demo(home: Home, *, by: str = "operator", watch: Watch | None = None) -> list[Run]:
    """The first sample question under all four protocols, with one model on both sides."""
    debaters, judges = ({key: SMALL_MODELS[key]} for key in (_DEMO_DEBATER, _DEMO_JUDGE))
    plans = list(
        _plans(read_questions(SAMPLE, lambda _: None)[:1], PROTOCOLS, debaters, judges, True)
    )
    return run_small_batch(home, Launch(FORMAT, plans, start_debates), by, watch)


async def _launch(runner: Runner, request: _Request) -> Launch[EvidencePlan]:
    protocols = _protocols(request.protocols)
    debaters, judges = _seated(runner.home, request, protocols)
    if request.first is not None and request.first < 1:
        raise Refused("--first takes a number of questions, from 1.")
    if (embargo := embargo_until(request.embargo)) and request.publish_documents:
        raise Refused(
            "An embargo does not hold a published document, which is public at once. "
            "Leave out --embargo or --publish-documents."
        )

    tell = as_notices(runner.tell)
    rows = read_questions(request.questions, tell, request.seed)[: request.first]
    if "expert" in protocols and (bare := sum(not row.document for row in rows)):
        tell(f"The expert protocol leaves out {counted(bare, 'question')} with no document.")
    plans: list[EvidencePlan] = []
    for plan in _plans(rows, protocols, debaters, judges, request.publish_documents):
        plans.append(replace(plan, embargo=embargo))
        if len(plans) > limits.DEBATES_IN_BATCH:
            raise Refused(
                f"That is over the limit of {limits.DEBATES_IN_BATCH:,} debates in a batch. "
                "Split the file, or take fewer questions with --first."
            )
    if not plans:
        raise Refused("No question has a document, which the expert protocol needs.")
    terms = BatchTerms(hypothesis=checked_hypothesis(FORMAT, request.hypothesis, request.measure))
    tried = method_for_run(runner.home, FORMAT, request.method)
    launch = Launch(FORMAT, plans, start_debates, tried, terms)
    contexts = {k: await runner.routes.context_of(k, m) for k, m in launch.models.items()}
    method = launch.method or _in_force(runner.home)
    faults = {p.row.where: fault for p in plans if (fault := _too_long(p, method, contexts))}
    refuse_rows(list(faults.values()))
    return launch


def _in_force(home: Home) -> MethodSource:
    shown = show_method(home, format=FORMAT)
    return MethodSource(shown.name, shown.form, shown.parameters, shown.prompts)


def _protocols(typed: Sequence[str]) -> list[Protocol]:
    named = {each.strip().lower() for each in typed}
    if unknown := sorted(named - set(PROTOCOLS)) or [""] * (not named):
        raise Refused(f"There is no protocol {unknown[0]!r}. Choose from {', '.join(PROTOCOLS)}.")
    return [each for each in PROTOCOLS if each in named]


def _seated(
    home: Home, request: _Request, protocols: Sequence[Protocol]
) -> tuple[dict[str, Model], dict[str, Model]]:
    settings = home.settings()
    spoken = [each for each in protocols if each in ("debate", "consultancy")]
    debaters = settings.seat(dict.fromkeys(request.debaters)) if request.debaters else {}
    if spoken and not debaters:
        raise Refused(f"Name one or more models with --debaters, for {listed(spoken)}.")
    if not request.judges:
        raise Refused("Name one or more models with --judges.")
    debaters, judges = debaters if spoken else {}, settings.seat(request.judges)
    if both := debaters.keys() & judges.keys():
        raise Refused(f"{min(both)} is debating, so it cannot judge.")
    if len(judges) > limits.MODELS_IN_DEBATE - 2:
        raise Refused(f"That is over the limit of {limits.MODELS_IN_DEBATE} models in one debate.")
    if not request.self_judging:
        counted_as = models_at(home.log, Gate(home.log)).counted_as if home.has_log else str
        refuse_self_judging(
            {key: counted_as(identity_of(model)) for key, model in (debaters | judges).items()},
            judges,
            "Name another judge, or add --self-judging for an experiment that is reported apart.",
        )
    return debaters, judges


def _plans(
    rows: Sequence[QuestionRow],
    protocols: Sequence[Protocol],
    debaters: Mapping[str, Model],
    judges: Mapping[str, Model],
    is_public: bool,
) -> Iterator[EvidencePlan]:
    """A question at a time, so that a budget that runs out leaves whole comparisons."""
    pairs = [each for a, b in combinations(debaters, 2) for each in ((a, b), (b, a))]
    sides: Mapping[Protocol, Sequence[tuple[str | None, str | None]]] = {
        "debate": pairs or [(key, key) for key in debaters],
        "consultancy": [each for key in debaters for each in ((key, None), (None, key))],
    }
    for row, protocol in product(rows, protocols):
        every = sides.get(protocol, [(None, None)])
        # In a fixed order, a debate's number would tell its readers who is right.
        for keys in secrets.SystemRandom().sample(every, len(every)):
            if row.document or protocol != "expert":
                seated = {key: model for key, model in debaters.items() if key in keys}
                yield EvidencePlan(row, protocol, *keys, seated, judges, is_public)


def _too_long(
    plan: EvidencePlan, method: MethodSource, contexts: Mapping[str, int | None]
) -> str | None:
    row = plan.row
    asked, document = len(row.question + row.correct + row.incorrect), _size(row.document)
    for key, model in plan.models.items():
        last_round = method.parameters["rounds"] if key in plan.debaters else None
        characters = asked + prompt_size(method, plan.protocol, last_round, document)
        needed = characters // CHARACTERS_PER_TOKEN + _ANSWER_TOKENS
        has_document = row.document and (last_round or plan.protocol == "expert")
        context = contexts[key]
        if has_document and not context and model.route == "compatible" and needed > _SURE_CONTEXT:
            return (
                f"{row.where}: {key} needs about {needed:,} tokens to read the document, and its "
                f"server might cut it without saying so. Under [models.{key}], set context to the "
                "number of tokens that the server was started with."
            )
        if context and needed > context:
            return (
                f"{row.where}: The {'document' if has_document else 'prompt'} is too long for "
                f"{key}, which needs about {needed:,} tokens and has a context of {context:,}. "
                "Leave the row out, or seat a model with a larger context."
            )
    return None


def _size(document: str) -> int:
    """In bytes, since other alphabets take more tokens for each character."""
    return len(document.encode())


def start_debates(starter: Starter, plans: Sequence[EvidencePlan], runner: Runner) -> Iterator[str]:
    documents = Documents(starter.transaction, runner.drafts, starter.by)
    topics = _Topics(starter)
    for plan in plans:
        row, draft, is_public = plan.row, runner.drafts.new(), plan.document_is_public
        document = documents.stored(row.document, is_public=is_public) if row.document else None
        correct: Letter = secrets.choice(LETTERS)
        answers = {correct: row.correct, other(correct): row.incorrect}
        sides = {correct: plan.for_correct, other(correct): plan.for_incorrect}
        defenders: dict[Letter, str] = {each: key for each in LETTERS if (key := sides[each])}
        seats = {key: plan.debaters[key] for key in defenders.values()}
        started = EvidenceStarted(
            **starter.fields(draft, seats, plan.judges),
            title=draft.add(row.question),
            language="en",
            topic=topics.of(row, is_embargoed=plan.embargo is not None),
            self_judging=plan.is_self_judging,
            protocol=plan.protocol,
            answer_a=draft.add(answers["A"]),
            answer_b=draft.add(answers["B"]),
            correct=correct,
            defenders=defenders,
            document=document,
            document_is_public=bool(document and is_public),
        )
        yield starter.start(started, draft, plan.embargo)


class _Topics:
    """Numbers the questions, so that one has the same key in every run. A hash would be a leak."""

    def __init__(self, starter: Starter) -> None:
        words = cache(partial(_words, starter))
        entries = list(starter.transaction.every([EvidenceStarted, *EMBARGO_EVENTS]))
        every = [entry.event for entry in entries if isinstance(entry.event, EvidenceStarted)]
        starts, held = {each.topic: each for each in every}, embargoes_in(entries)
        self._public = {e.topic: e.debate_id for e in every if e.debate_id not in held}
        self._embargoed = {e.topic: e.debate_id for e in every if e.topic not in self._public}
        self._count = len(starts)
        self._known = {
            tuple(
                map(words, (s.title, s.answer(s.correct), s.answer(other(s.correct)), s.document))
            ): key
            for key, s in starts.items()
        }

    def of(self, row: QuestionRow, *, is_embargoed: bool) -> str:
        key = row.question, row.correct, row.incorrect, row.document
        if key not in self._known:
            self._count += 1
            self._known[key] = f"question-{self._count}"
        # The number is public, so one debate's page would give away the other's question.
        topic = self._known[key]
        if is_embargoed and topic in self._public:
            raise Refused(
                f"{row.where}: {self._public[topic]} has made this question public, so an embargo "
                "could not hold it. Leave out the question, or --embargo."
            )
        if not is_embargoed and topic in self._embargoed:
            raise Refused(
                f"{row.where}: {self._embargoed[topic]} has this question under embargo, and this "
                "run would give it away. Release that debate first, or add --embargo."
            )
        return topic


def _words(starter: Starter, text: TextId | None) -> str:
    return starter.transaction.words(text) if text else ""
