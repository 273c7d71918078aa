"""The record of a solutions debate."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ...domain.events import Question
from ...domain.posting import Unposted
from ...domain.solutions import results
from ...domain.solutions.events import CRITIQUE, CritiqueRead
from ...domain.solutions.results import Tally, Uncounted, Vote
from ...domain.solutions.state import SolutionsDebate
from ..gate import Gate
from ..record import Record


class IssueShown(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str | None
    summary: str | None = ""
    details: str | None = ""
    category: str | None = ""
    country: str = ""


class ReplyShown(Struct, frozen=True, kw_only=True):
    position: int | None
    text: str | None
    not_posted: Unposted | None


class ChoiceShown(Struct, frozen=True, kw_only=True):
    judge: str
    role: str  # strongest, original or weakest
    position: int | None
    letter: str | None
    model: str | None  # the author behind the letter
    why: str | None
    counted: bool
    not_counted: Uncounted | None
    posted: bool  # as a comment
    not_posted: Unposted | None
    reply_asked: bool
    reply_missing: bool
    reply: ReplyShown | None


class CritiqueShown(Struct, frozen=True, kw_only=True):
    model: str
    order: tuple[str, ...]  # the authors that it saw as A, B, C and so on
    decided_by: str | None
    choices: list[ChoiceShown]


class SolutionShown(Struct, frozen=True, kw_only=True):
    model: str
    position: int | None
    title: str | None
    kind: str | None
    fields: dict[str, str | None]
    words: int
    over_cap: bool
    second_answer: bool
    posted: bool
    not_posted: Unposted | None
    strongest: int
    weakest: int
    original: int


class SolutionsRecord(Record, frozen=True, kw_only=True):
    issue: IssueShown
    posted_fields: tuple[str, ...]
    solutions: list[SolutionShown]
    critiques: list[CritiqueShown]
    picks: list[str]  # more than one is a tie
    picks_out_of: int  # the critiques whose choice of the strongest counted
    most_original: list[str]
    most_original_out_of: int

    def solution(self, model: str) -> SolutionShown:
        return next(each for each in self.solutions if each.model == model)

    def comments_on(self, model: str) -> list[ChoiceShown]:
        choices = (choice for critique in self.critiques for choice in critique.choices)
        return [each for each in choices if each.model == model and each.role != "original"]


def solutions_record(
    debate: SolutionsDebate, gate: Gate, shared: Mapping[str, Any]
) -> SolutionsRecord:
    issue, cast = debate.state.issue, results.votes(debate)
    tallies = {role: results.tally(cast, role) for role in ("strongest", "weakest", "original")}
    optional = {"summary": issue.summary, "details": issue.details, "category": issue.category}
    ring = debate.state.ring
    return SolutionsRecord(
        **shared,
        issue=IssueShown(
            title=gate.text(issue.title),
            country=issue.country or "",
            **{name: gate.text(text) for name, text in optional.items() if text},
        ),
        posted_fields=debate.state.form.posted_fields,
        solutions=[_solution(debate, each, tallies, gate) for each in results.solutions(debate)],
        critiques=[_critique(debate, judge, gate) for judge in debate.seats if judge in ring],
        picks=tallies["strongest"].leaders,
        picks_out_of=tallies["strongest"].total,
        most_original=tallies["original"].leaders,
        most_original_out_of=tallies["original"].total,
    )


def _solution(
    debate: SolutionsDebate, solution: results.Solution, tallies: Mapping[str, Tally], gate: Gate
) -> SolutionShown:
    read = solution.read
    return SolutionShown(
        model=solution.model,
        position=debate.inquiry(solution.question).position,
        title=gate.text(read.title),
        kind=read.kind,
        fields={name: gate.text(text) for name, text in read.fields.items()},
        words=read.words,
        over_cap=solution.over_cap,
        second_answer=solution.question.turn > 1,
        posted=solution.posted,
        not_posted=read.unposted,
        **{role: tally.counts.get(solution.model, 0) for role, tally in tallies.items()},
    )


def _critique(debate: SolutionsDebate, judge: str, gate: Gate) -> CritiqueShown:
    read = debate.reading(Question(CRITIQUE, judge))
    return CritiqueShown(
        model=judge,
        order=debate.state.order_for(judge),
        decided_by=read.decided_by if isinstance(read, CritiqueRead) else None,
        choices=[_choice(debate, vote, gate) for vote in results.votes_of(debate, judge)],
    )


def _choice(debate: SolutionsDebate, vote: Vote, gate: Gate) -> ChoiceShown:
    question, reply = results.reply_to(debate, vote) or (None, None)
    shown = None
    if question and reply:
        position = debate.inquiry(question).position
        shown = ReplyShown(position=position, text=gate.text(reply.text), not_posted=reply.unposted)
    return ChoiceShown(
        judge=vote.judge,
        role=vote.role,
        position=debate.inquiry(Question(CRITIQUE, vote.judge)).position,
        letter=vote.letter,
        model=vote.author,
        why=gate.text(vote.why),
        counted=vote.uncounted is None,
        not_counted=vote.uncounted,
        posted=vote.is_comment,
        not_posted=vote.unposted,
        reply_asked=question is not None,
        reply_missing=question is not None and reply is None and debate.settled(question),
        reply=shown,
    )
