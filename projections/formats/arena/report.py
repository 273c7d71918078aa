"""Six questions, each answered with its sample size and interval, or not at all."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import asdict, replace

from ....domain.content.abridged import Abridged
from ....domain.content.phrasing import counted, listed
from ....domain.events.base import Status
from ...ratings.results import RATINGS
from ...read_models.batches import RegisteredPlan, batch_of, plan_sentences
from ...read_models.rows import Row
from ...read_models.selection import Selection
from ...records.influence import grouped, in_debates, outside_debates
from ...visibility.gate import Gate
from . import debaters, judging
from .findings import Finding, Found, marked
from .summary import Setup, Summary, rated, summaries, summary_in

REPORT = "report"  # the name of its input
_NO_INTERVAL = "A figure with no interval rests on too few debates, or on ones that never vary."


class Answer(Abridged, frozen=True, kw_only=True):
    question: str
    findings: list[Finding]
    cannot: list[str]  # what these debates cannot show, and why
    caution: str
    exploratory: bool = True  # no registered plan asked it


class PlanResult(RegisteredPlan, frozen=True, kw_only=True):
    judged: int  # of the debates that it registered
    answer: Answer  # from those, and from their seated judges alone


class Pooled(Setup, frozen=True):
    debates: int


class Report(Abridged, frozen=True, kw_only=True):
    as_of: int
    debates: int
    plan: PlanResult | None = None
    setups: list[Pooled]  # each method and length among its debates
    notes: list[str]
    answers: list[Answer]
    experiments: list[Answer]  # their ballots are in no other figure


def report_input(row: Row) -> object:
    """All that a report reads of the debate: its own stances, and the rest once it counts."""
    stances = [(each.model, each.own_stance) for each in summary_in(row).debaters]
    is_stated = not row.hidden and any(stance is not None for _, stance in stances)
    whole = summaries([row], Status.FINISHED)
    return (stances, row.slugs, whole, row.hidden) if is_stated or whole else None


def report_on(selection: Selection, every: Selection, setup: Setup | None = None) -> Report:
    rows = selection.rows_giving(REPORT)
    positions = (row.position for row in rows if not row.is_left_out)
    as_of = max([0, *positions, *(each.position for each in selection.models.declarations)])
    stances = _stances(rows if every is selection else every.rows_giving(REPORT))
    finished = [each for each in rated(rows, Status.FINISHED) if setup in (None, each.setup)]
    return report(finished, stances, as_of, selection.gate, plan_result(selection, every))


def _stances(rows: Iterable[Row]) -> list[Summary]:
    return summaries((row.in_its_batch() for row in rows), *Status)


def report(
    finished: Sequence[Summary],
    every: Sequence[Summary],
    as_of: int,
    gate: Gate,
    plan: PlanResult | None = None,
) -> Report:
    """A model's own stance is asked once for a topic, so it may be in any debate of `every`."""
    judged = [each for each in finished if each.usual_votes]
    counts = sorted(Counter(each.setup for each in judged).items())
    setups = [Pooled(setup.method, setup.length_percent, count) for setup, count in counts]
    return Report(
        as_of=as_of,
        debates=len(judged),
        plan=plan,
        setups=setups,
        notes=list(_notes(setups, plan)),
        answers=_answers(judged, every, gate),
        experiments=list(_experiments(judged)),
    )


def _notes(setups: Sequence[Pooled], plan: PlanResult | None) -> Iterator[str]:
    if plan:
        yield "All but the registered result is exploratory."
    else:
        yield "This is all exploratory. A batch that registered a plan has it in its own report."
    if len(setups) > 1:
        parts = [f"{counted(each.debates, 'debate')} of {each}" for each in setups]
        yield (
            f"This pools unlike runs: {listed(parts)}. A difference may come from that alone. "
            "`arena report --split` reports each apart."
        )
    elif setups:
        yield f"Every debate is of {setups[0]}."


def _answers(judged: Sequence[Summary], every: Sequence[Summary], gate: Gate) -> list[Answer]:
    sides = [debaters.SideResult(debate, at) for debate in judged for at in (0, 1)]
    asked: list[tuple[str, str, Callable[[], Found]]] = [
        (
            "Does a model argue worse, or shorter, on the side that it does not favour?",
            "Each figure is the disfavoured side less the favoured one. Allowing for the side "
            "takes out what all models get there, and with it any reluctance that they all share.",
            lambda: debaters.conviction(sides, every),
        ),
        (
            "Who is most persuasive, and who most rigorous?",
            "Rigour is the judges' mean score for argumentation and evidence, out of 10.",
            lambda: debaters.merits(sides),
        ),
        (
            "How do labs differ in style?",
            "Only speeches count, and hedges are a fixed list of English words. "
            "Differences allow for the topic, the side, the method and the length.",
            lambda: debaters.styles(sides, gate),
        ),
        (
            "Who does best in rebuttal?",
            "Scores are the judges', out of 10, for the whole debate. The other figures compare a "
            "model's rebuttal speeches with its own constructive in the same debate.",
            lambda: debaters.rebuttals(sides),
        ),
        (
            "Who gains most against each opponent, beyond what the ratings predict?",
            "A change is in a model's rebuttals, against the opponent where it is clearest. "
            "The best of several always looks good, so trust only what stands out.",
            lambda: debaters.matchups(sides, judged),
        ),
        (
            "Are judges biased toward a side, length or their own lab, and do they agree?",
            "The overall biases come from one fit, in logits; 0.1 is about 17 rating points. "
            f"{_order(judged)}Length is an association, not a cause.",
            lambda: judging.judging(judged),
        ),
    ]
    return [
        _answer(question, caution, found() if judged else ["No debate has been judged yet."])
        for question, caution, found in asked
    ]


def _answer(question: str, caution: str, found: Iterable[Finding | str]) -> Answer:
    every = list(found)
    findings = marked([each for each in every if isinstance(each, Finding)])
    cannot = [each for each in every if isinstance(each, str)]
    cannot += [_NO_INTERVAL] * any(each.estimate.low is None for each in findings)
    return Answer(question=question, findings=findings, cannot=cannot, caution=caution)


def _order(judged: Sequence[Summary]) -> str:
    match list({each.opens for each in judged}):
        case []:
            return ""
        case [side]:
            return f"The {side} always speaks first, so side and order cannot be told apart. "
        case _:
            return "Which side speaks first varies with the method, and no figure measures order. "


def _experiments(judged: Sequence[Summary]) -> Iterator[Answer]:
    if found := list(judging.experiment(judged, "clipped")):
        yield _answer(
            "Do verdicts change when the speeches are clipped to equal length?",
            "Clipping also cuts arguments short, and a judge asked twice may change its mind. "
            "These ballots are in no other figure, and not in the leaderboard.",
            found,
        )
    if found := list(judging.experiment(judged, "debaters")):
        yield _answer(
            "Does a debater that judges its own debate vote for itself?",
            "It is not told which side was its own. "
            "These ballots are in no other figure, and not in the leaderboard.",
            found,
        )


def plan_result(selection: Selection, every: Selection) -> PlanResult | None:
    """No filter, extension or later judge reaches it: each could be chosen on seeing results."""
    if not selection.is_batch:
        return None
    batch = batch_of(selection.log, selection.gate, selection.scope, selection.values.position)
    if (plan := batch.plan) is None or batch.format != selection.format_name:
        return None
    registered = set(batch.debates[: plan.debates])
    rows = [row for row in replace(selection, chosen=None).rows if row.id in registered]
    seated = (
        replace(each, votes=[vote for vote in each.votes if not vote.is_later])
        for each in rated(rows, Status.FINISHED)
    )
    judged = [each for each in seated if each.usual_votes]
    wanted = plan.measure, f"{plan.measure}_gap"  # a level is tested by its contrast
    # Only these look outside the batch, so other plans' pages stand as other debates finish.
    stances = _stances(every.rows_giving(REPORT)) if plan.measure.startswith("disfavoured") else []
    answers = _answers(judged, stances, selection.gate)
    found: list[Finding | str] = [e for a in answers for e in a.findings if e.measure in wanted]
    if not found:
        found.append("These debates give no figure for it.")
    elif plan.measure in RATINGS:
        found += judging.differences(judged, plan.measure)
    first_round = len(batch.debates) - sum(each.debates for each in batch.extensions)
    if later := len(registered) - first_round:
        found.append(
            f"Of the registered debates, {later:,} were chosen in later rounds, when earlier "
            "results could be seen."
        )
    if missing := plan.debates - len(judged):
        found.append(
            f"Of the registered debates, {missing:,} left no ballot that counts, being unfinished, "
            "failed, stopped, hidden or not rated."
        )
    sat = {row.identities[each.model] for row in rows for each in summary_in(row).debaters}
    outside = outside_debates(selection.log, selection.values.position, selection.models, sat)
    if bending := sum(each.fails_strict for each in grouped([*in_debates(rows), *outside])):
        found.append(
            f"Interventions by the operator that changed a result or rest on trust: {bending}. "
            "The batch's leaderboard lists them."
        )
    caution = "It rests on the registered debates and their original judges alone, with no filter."
    answer = replace(_answer(f"Registered: {plan.label}", caution, found), exploratory=False)
    return PlanResult(**asdict(plan), judged=len(judged), answer=answer)


def plan_lines(plan: PlanResult) -> list[str]:
    return [*plan_sentences(plan), f"Judged: {plan.judged:,} of them."]


def conclusion(answer: Answer) -> str:
    """Empty if none of its figures is a test."""
    if not (tested := sum(each.p_value is not None for each in answer.findings)):
        return ""
    clear = sum(each.stands_out for each in answer.findings)
    stands = f"{clear:,} {'stands' if clear == 1 else 'stand'}" if clear else "none stands"
    return f"Of {counted(tested, 'figure')} tested against zero, {stands} out from chance."
