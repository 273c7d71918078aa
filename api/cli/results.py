"""A debate's result, for the terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from ...projections.arena.record import ArenaRecord
from ...projections.arena.record import verdict as arena_verdict
from ...projections.gate import WITHHELD
from ...projections.panel import credits
from ...projections.panel.desk import tell_check
from ...projections.panel.record import PanelRecord
from ...projections.solutions.markdown import COUNTS, HEADINGS
from ...projections.solutions.record import SolutionShown, SolutionsRecord
from ...projections.solutions.verdict import verdict
from ...projections.wording import Wording
from ...projections.words import counted, one_line
from ..home import Home
from ..operations.export import get_record
from ..runner.progress import Run
from .runs import status_line
from .shared import columns, command

_WIDTH = 96


def result(home: Home, run: Run, *, transcript: bool = False) -> Iterator[str]:
    record = get_record(home, run.id)
    yield ""
    if isinstance(record, SolutionsRecord):
        yield from _solutions(record, transcript)
    elif isinstance(record, ArenaRecord):
        yield from _arena(record, transcript)
    elif isinstance(record, PanelRecord):
        yield from _episode(record)
    for each in record.unanswered:
        which = "second answer" if each.second_question else "answer"
        yield f"No {which} from {record.name(each.model)} ({each.step}): {each.explanation}."
    yield status_line(run)
    yield f"Read it all: {command(f'export --debate-id {run.id}')}"


def episode_lines(home: Home, run: Run) -> Iterator[str]:
    """For an episode that was imported or released, and so was not seen as it happened."""
    record = get_record(home, run.id)
    assert isinstance(record, PanelRecord)
    turns = Counter(turn.model for turn in record.turns)
    speakers = (
        f"{record.name(each.model)} ({each.role}, {counted(turns[each.model], 'turn')})"
        for each in record.speakers
    )
    yield one_line(
        f"{run.id} is {run.status}. {credits.heading(record)}: {record.title or WITHHELD}"
    )
    yield _wrapped(", ".join(speakers), "  ")


def _episode(record: PanelRecord) -> Iterator[str]:
    yield _wrapped(f"{credits.heading(record)}: {record.title or WITHHELD}")
    yield from map(_wrapped, filter(None, (credits.standing(record), record.disclosure)))
    for check in record.desk.checks if record.desk else ():
        yield _wrapped(tell_check(check), "  ")
    if record.desk and record.desk.chosen:
        yield f"Responses are made by: {command('panel wire')}"
    if record.note and record.number:
        failure = f" failed: {record.note.failure}." if record.note.failure else ":"
        yield f"The editor's note{failure}"
        for item in record.note.items:
            yield _wrapped(item.point or WITHHELD, "  ")
            for each in item.quotations:
                yield _wrapped(
                    f"{record.name(each.model)}: \u201c{each.text or WITHHELD}\u201d", "    "
                )
    yield from map(_wrapped, credits.how_it_was_made(record))


def _arena(record: ArenaRecord, transcript: bool) -> Iterator[str]:
    if transcript:
        yield _wrapped(record.title or WITHHELD)
        for turn in record.turns:
            speaker = f"{turn.phase}, {record.name(turn.model)} ({turn.side})"
            yield _wrapped(f"{speaker}: {turn.text or WITHHELD}", "  ")
        yield ""
    for title, ballots in (("Judge", record.ballots), ("Later judge", record.later_ballots)):
        if rows := [
            (record.name(b.model), b.winner, b.stance_before, b.stance_after) for b in ballots
        ]:
            yield from (*columns((title, "Vote", "Stance before", "After"), rows), "")
    yield from map(one_line, arena_verdict(record))


def _solutions(record: SolutionsRecord, transcript: bool) -> Iterator[str]:
    posted = record.ranked()
    if transcript:
        yield _wrapped(f"Issue: {record.title or WITHHELD}")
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
    yield from map(one_line, verdict(record, Wording()))
    for each in record.solutions:
        if each.not_posted:
            yield f"Not posted, from {record.name(each.model)}: {each.not_posted.explanation}."


def group_lines(record: SolutionsRecord) -> Iterator[str]:
    if record.grouping and record.grouping.groups:
        yield one_line(f"Grouped by {record.name(record.grouping.grouper)}:")
        for group in record.grouping.groups:
            titles = "; ".join(record.solution(model).title or WITHHELD for model in group.members)
            yield _wrapped(f"{group.name or WITHHELD}: {titles}", "  ")
        yield ""


def _transcript(record: SolutionsRecord, solution: SolutionShown) -> Iterator[str]:
    yield ""
    yield _wrapped(f"{record.name(solution.model)} proposes: {solution.title or WITHHELD}")
    for name in record.posted_fields:
        if name in solution.fields:
            yield _wrapped(f"{HEADINGS[name]}: {solution.fields[name] or WITHHELD}", "  ")
    for comment in record.comments_on(solution.model):
        if comment.posted:
            judge = record.name(comment.judge)
            yield _wrapped(f"> {judge} names it {comment.role}: {comment.why or WITHHELD}", "  ")
        if comment.reply and not comment.reply.not_posted:
            yield _wrapped(f"> The author replies: {comment.reply.text or WITHHELD}", "    ")


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        one_line(text), _WIDTH, initial_indent=indent, subsequent_indent=indent + "  "
    )
