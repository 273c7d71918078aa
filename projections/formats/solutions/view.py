"""Solutions debates and their scoreboard as Markdown, as CSV and for a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import astuple

from ....domain.content.phrasing import one_line
from ....domain.content.texts import WITHHELD
from ....domain.events.base import Status
from ....domain.formats.solutions.state import SolutionsDebate
from ...read_models.rows import Row
from ...read_models.selection import Selection
from ...read_models.values import Counts
from ...records.boards import as_of_sentence, board_heading, labels_of
from ...records.fields import GroupShown
from ...records.format_view import FormatView
from ...records.markdown import (
    block,
    bullets,
    inline,
    interventions,
    quoted,
    section,
    table,
    text_table,
)
from ...records.output import columns, to_csv, wrapped
from ...records.translation import Translator
from ...visibility.gate import Gate
from .by_method import MethodStanding
from .record import (
    ChoiceShown,
    SolutionShown,
    SolutionsRecord,
    grouping_shown,
    solutions_record,
    verdict,
)
from .scoreboard import Scoreboard, Standing, counts_of, scoreboard, tell_cautions
from .summary import Summary, summarise, summary_in
from .tables import SolutionsTables

HEADINGS = {
    "mechanism": "How it works",
    "firstStep": "First step",
    "cost": "Cost",
    "measure": "How to check",
    "objection": "Strongest objection",
    "new": "What is new",
    "body": "The proposal",
}
COUNTS = {"strongest": "Strongest", "weakest": "Weakest", "original": "Most original"}
_COLUMNS = {
    "Strongest": "strongest",
    "Weakest": "weakest",
    "Original": "original",
    "Picks": "picks",
    "Tied": "tied",
    "Judged in": "judged_in",
    "Mean words": "mean_words",
    "Mean characters": "mean_characters",
}
HEADER = ("Model", "Answered", *_COLUMNS)
_BY_METHOD = {
    title: name for title, name in _COLUMNS.items() if name in MethodStanding.__struct_fields__
}
BY_METHOD_HEADER = ("Method", "Model", "Debates", *_BY_METHOD)
_ALWAYS = (Status.FINISHED, Status.RUNNING, Status.WAITING)


class SolutionsView(FormatView):
    record_type = SolutionsRecord
    tables = SolutionsTables()
    worded_facets = ("category",)

    def record(
        self, debate: SolutionsDebate, gate: Gate, shared: Mapping[str, Any]
    ) -> SolutionsRecord:
        return solutions_record(debate, gate, shared)

    def markdown(self, record: SolutionsRecord) -> Iterable[str]:
        return blocks(record)

    def terminal(
        self, record: SolutionsRecord, transcript: bool, command: Callable[[str], str]
    ) -> Iterable[str]:
        return terminal_lines(record, transcript)

    def summary(self, debate: SolutionsDebate) -> Summary:
        return summarise(debate)

    def counts(self, row: Row) -> Mapping[str, Counts]:
        if row.status is not Status.FINISHED:
            return {}
        return counts_of(row)

    def list_facets(self, debate: SolutionsDebate) -> Mapping[str, str | None]:
        return {"category": debate.state.started.category, "country": debate.state.started.country}

    def contestants(self, row: Row) -> Sequence[str]:
        return list(summary_in(row).models) if row.status is Status.FINISHED else ()

    def totals(self, selection: Selection) -> Scoreboard:
        return scoreboard(selection)

    def totals_markdown(self, totals: Scoreboard) -> Iterable[str]:
        yield from map(inline, board_heading(totals))
        yield text_table(HEADER, scoreboard_rows(totals)) if totals.models else ""
        yield " ".join(totals_lines(totals))
        yield bullets(map(inline, caution_lines(totals)))
        yield interventions(totals.interventions, named=True)

    def picks(self, row: Row) -> Sequence[str]:
        return summary_in(row).picks

    def proposals(self, record: SolutionsRecord) -> Mapping[str, str | None]:
        return {each.model: each.title for each in record.solutions if each.posted}

    def groups_to_approve(self, debate: SolutionsDebate, gate: Gate) -> list[GroupShown] | None:
        grouping = grouping_shown(debate, gate)
        return grouping.groups if grouping and grouping.awaits_approval else None


def blocks(record: SolutionsRecord) -> Iterator[str]:
    issue, say = record.issue, Translator(record.language, record.wording)
    facts = {say("Category"): issue.category, say("Country"): issue.country}
    yield from section(
        f"## {say('The issue')}",
        *(block(text) for text in (issue.summary, issue.details) if text != ""),
        bullets(f"{name}: {inline(text)}" for name, text in facts.items() if text != ""),
    )
    posted = record.ranked()
    roles = [role for role in COUNTS if role in record.choices]
    counts = [
        (inline(s.title), inline(record.name(s.model)), *(getattr(s, role) for role in roles))
        for s in posted
    ]
    header = (say("Solution"), say("Author"), *(say(COUNTS[role]) for role in roles))
    yield from section(
        f"## {say('Result')}",
        *map(inline, verdict(record, say)),
        table(header, counts) if record.critiques else "",
    )
    yield from section(f"## {say('Groups')}", *_groups(record, say))
    if posted:
        yield f"## {say('Solutions')}"
        yield say("Figures are each model's own, and nobody has checked them.")
    for solution in posted:
        yield from _solution(record, solution, say)
    yield from section(f"## {say('Not posted')}", bullets(map(inline, not_posted(record, say))))


def _groups(record: SolutionsRecord, say: Translator) -> Iterator[str]:
    if record.grouping and record.grouping.groups:
        grouper = inline(record.name(record.grouping.grouper))
        yield say("Grouped by {name}, which took no part. Groups change no count.", name=grouper)
        if record.grouping.other_language:
            yield say("It seems to be in another language.")
        if record.grouping.after_the_fact:
            yield say("These groups were made after the debate, and an operator approved them.")
        yield bullets(
            f"{inline(group.name)}: "
            + "; ".join(inline(record.solution(model).title) for model in group.members)
            for group in record.grouping.groups
        )


def _solution(record: SolutionsRecord, solution: SolutionShown, say: Translator) -> Iterator[str]:
    yield f"### {inline(solution.title)}"
    facts = [
        say("By {name}.", name=inline(record.name(solution.model))),
        solution.kind and say("Kind: {kind}.", kind=say(solution.kind)),
        solution.over_cap and say("Over the cap, at {words} words.", words=solution.words),
        solution.other_language and say("It seems to be in another language."),
    ]
    yield " ".join(fact for fact in facts if isinstance(fact, str))
    for name in record.posted_fields:
        if name in solution.fields:
            yield f"**{say(HEADINGS[name])}.** {block(solution.fields[name])}"
    sources = bullets(map(inline, solution.sources))
    yield from section(f"**{say('Sources, opened but not read')}.**", sources)
    for comment in record.comments_on(solution.model):
        yield quoted("\n\n".join(_comment(record, comment, say)))
    for reply in solution.general_replies:
        yield quoted(f"**{say('The author replies')}.** {block(reply.text)}")


def _comment(record: SolutionsRecord, comment: ChoiceShown, say: Translator) -> Iterator[str]:
    judge, reply = inline(record.name(comment.judge)), comment.reply
    label = say("Named {role} by {name}", role=say(comment.role), name=judge)
    if comment.not_counted:
        label += " " + say("(not counted: {why})", why=say(comment.not_counted.explanation))
    if comment.not_posted:
        why = say(comment.not_posted.explanation)
        yield f"**{label}.** {say('The comment is not posted: {why}.', why=why)}"
    else:
        yield f"**{label}.** {block(comment.why)}"
    if comment.other_language:
        yield say("It seems to be in another language.")
    if comment.reply_missing:
        yield say("The author gave no reply.")
    elif reply and reply.not_posted:
        yield say("The author's reply is not posted: {why}.", why=say(reply.not_posted.explanation))
    elif reply:
        yield f"**{say('The author replies')}.** {block(reply.text)}"
        if reply.other_language:
            yield say("It seems to be in another language.")


def not_posted(record: SolutionsRecord, say: Translator) -> Iterator[str]:
    for solution in record.solutions:
        name = record.name(solution.model)
        if solution.not_posted:
            why = say(solution.not_posted.explanation)
            yield say("The solution by {name}: {why}.", name=name, why=why)
        for each in solution.sources_left_out:
            why = say(each.explanation)
            yield say("Source {number} from {name}: {why}.", number=each.number, name=name, why=why)
    if record.grouping and record.grouping.not_posted:
        why = say(record.grouping.not_posted.explanation)
        yield say("The groups: {why}.", why=why)


def scoreboard_rows(board: Scoreboard) -> list[tuple[object, ...]]:
    labels = labels_of(board.models)
    return [
        (
            labels[m.slug],
            f"{m.answered} of {m.asked}",
            *(getattr(m, name) for name in _COLUMNS.values()),
        )
        for m in board.models
    ]


def by_method_rows(board: Scoreboard) -> list[tuple[object, ...]]:
    labels = labels_of(board.models)
    return [
        (m.method, labels[m.slug], m.debates, *(getattr(m, name) for name in _BY_METHOD.values()))
        for m in board.by_method
    ]


def totals_lines(board: Scoreboard) -> Iterator[str]:
    statuses = [*_ALWAYS, *(s for s, count in board.debates.items() if count and s not in _ALWAYS)]
    yield f"Debates: {', '.join(f'{board.debates[status]} {status}' for status in statuses)}."
    if board.hidden:
        yield f"Hidden debates left out: {board.hidden}."
    if board.left_out_by_batch:
        yield f"Debates left out with their batch: {board.left_out_by_batch}."
    yield f"Solutions: {board.solutions}. Comments: {board.comments}. Replies: {board.replies}."
    yield as_of_sentence(board.as_of)


def caution_lines(board: Scoreboard) -> Iterator[str]:
    if len(board.methods) > 1:
        mixed = ", ".join(f"{count} under {method}" for method, count in board.methods.items())
        yield f"These totals mix methods: {mixed}. Count them apart with --method or --by-method."
    yield from tell_cautions(board.cautions)


def scoreboard_csv(board: Scoreboard, *, by_method: bool = False) -> str:
    """One row for each model, or for each model under each method."""
    if by_method:
        return to_csv(MethodStanding.__struct_fields__, map(astuple, board.by_method))
    return to_csv(Standing.__struct_fields__, map(astuple, board.models))


def terminal_lines(record: SolutionsRecord, transcript: bool) -> Iterator[str]:
    posted = record.ranked()
    if transcript:
        yield wrapped(f"Issue: {record.title or WITHHELD}")
        for solution in posted:
            yield from _transcript(record, solution)
        yield ""
    if posted:
        roles = [role for role in COUNTS if role in record.choices]
        yield from columns(
            (*map(str.title, roles), "Model", "Solution"),
            [(*(getattr(s, r) for r in roles), record.name(s.model), s.title) for s in posted],
        )
        yield ""
    yield from group_lines(record)
    yield from map(one_line, verdict(record, Translator()))
    for each in record.solutions:
        if each.not_posted:
            yield f"Not posted, from {record.name(each.model)}: {each.not_posted.explanation}."


def group_lines(record: SolutionsRecord) -> Iterator[str]:
    if record.grouping and record.grouping.groups:
        yield one_line(f"Grouped by {record.name(record.grouping.grouper)}:")
        for group in record.grouping.groups:
            titles = "; ".join(record.solution(model).title or WITHHELD for model in group.members)
            yield wrapped(f"{group.name or WITHHELD}: {titles}", "  ")
        yield ""


def _transcript(record: SolutionsRecord, solution: SolutionShown) -> Iterator[str]:
    yield ""
    yield wrapped(f"{record.name(solution.model)} proposes: {solution.title or WITHHELD}")
    for name in record.posted_fields:
        if name in solution.fields:
            yield wrapped(f"{HEADINGS[name]}: {solution.fields[name] or WITHHELD}", "  ")
    for comment in record.comments_on(solution.model):
        if comment.posted:
            judge = record.name(comment.judge)
            yield wrapped(f"> {judge} names it {comment.role}: {comment.why or WITHHELD}", "  ")
        if comment.reply and not comment.reply.not_posted:
            yield wrapped(f"> The author replies: {comment.reply.text or WITHHELD}", "    ")
