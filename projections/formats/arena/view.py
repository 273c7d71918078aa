"""Arena debates and their totals as Markdown, as CSV and for a terminal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import astuple

from ....domain.content.phrasing import one_line
from ....domain.content.texts import WITHHELD
from ....domain.events.base import Status
from ....domain.formats.arena.events import SIDES, SPEECH
from ....domain.formats.arena.state import ArenaDebate
from ....domain.formats.arena.topics import TOPICS
from ...ratings.results import BallotLine, Rating
from ...read_models.rows import Row, facet_key
from ...read_models.selection import Selection
from ...read_models.values import Counts
from ...records.boards import (
    as_of_sentence,
    board_heading,
    labels_of,
    left_out_lines,
    status_counts,
)
from ...records.format_view import FormatView
from ...records.markdown import block, inline, interventions, quoted, section, table, text_table
from ...records.output import TextTable, columns, to_csv, wrapped
from ...visibility.gate import Gate
from .leaderboard import BALLOTS, Leaderboard, Standing, ballots_in, counts_of, leaderboard
from .record import ArenaRecord, BallotShown, arena_record, marks, verdict
from .report import REPORT, report_input
from .summary import Summary, summarise, summary_in, topic_of
from .tables import ArenaTables

RATING_HEADER = (
    "Rank",
    "Could rank",
    "Model",
    "Rating",
    "95% interval",
    "Side-adjusted",
    "Length-controlled",
)


class ArenaView(FormatView):
    record_type = ArenaRecord
    tables = ArenaTables()

    def record(self, debate: ArenaDebate, gate: Gate, shared: Mapping[str, Any]) -> ArenaRecord:
        return arena_record(debate, gate, shared)

    def markdown(self, record: ArenaRecord) -> Iterator[str]:
        names = (inline(record.name(each)) for each in (record.affirmative, record.negative))
        yield "Affirmative: {}. Negative: {}. The judges knew them only by side.".format(*names)
        yield from section("## Verdict", *map(inline, verdict(record)))
        yield from section("## Transcript", *_transcript(record))
        yield from section("## Ballots", *_ballots(record, record.ballots))
        if record.later_ballots:
            yield "## Later ballots"
            yield "These came after the verdict, and change neither it nor the leaderboard."
            yield from _ballots(record, record.later_ballots)
        if record.experiment_ballots:
            yield "## Experiments"
            yield "These ballots came after the verdict, and no total counts them."
            yield from _ballots(record, record.experiment_ballots)

    def terminal(
        self, record: ArenaRecord, transcript: bool, command: Callable[[str], str]
    ) -> Iterable[str]:
        return terminal_lines(record, transcript)

    def summary(self, debate: ArenaDebate) -> Summary:
        return summarise(debate)

    def counts(self, row: Row) -> Mapping[str, Counts]:
        return counts_of(row)

    def contestants(self, row: Row) -> Sequence[str]:
        summary, has_ended = summary_in(row), row.status in (Status.FINISHED, Status.FAILED)
        is_rated = has_ended and summary.by_model(row.slugs).is_rated
        return [each.model for each in summary.debaters] if is_rated else ()

    def inputs(self, row: Row) -> Mapping[str, object]:
        found = {BALLOTS: ballots_in([row]), REPORT: report_input(row)}
        return {name: given for name, given in found.items() if given}

    def facets(self, row: Row) -> Mapping[str, str]:
        return {"topic": topic_of(row), **super().facets(row)}

    def list_facets(self, debate: ArenaDebate) -> Mapping[str, str | None]:
        topic = TOPICS.get(debate.state.started.topic)
        return {"category": topic and facet_key(topic.category)}

    def totals(self, selection: Selection) -> Leaderboard:
        return leaderboard(selection)

    def totals_markdown(self, totals: Leaderboard) -> Iterable[str]:
        return leaderboard_blocks(totals)


def _transcript(record: ArenaRecord) -> Iterator[str]:
    for phase, turns in groupby(record.turns, key=lambda turn: turn.phase):
        yield f"### {inline(phase)}"
        for turn in turns:
            did = f"{turn.words:,} words, of about {turn.words_asked:,} asked for"
            speaker = f"{inline(record.name(turn.model))}, {turn.side}"
            yield f"**{speaker}** ({did if turn.step == SPEECH else turn.step})"
            yield block(turn.text)


def _ballots(record: ArenaRecord, ballots: Sequence[BallotShown]) -> Iterator[str]:
    for each in ballots:
        no_vote = "voided by an operator" if each.voided else "no ballot that counts"
        vote = f"for the {each.winner}" if each.winner else no_vote
        yield f"### {inline(record.name(each.model))}: {vote}"
        if each.scores:
            rows = [
                (side.title(), *(f"{each.scores[side][c]:g}" for c in record.criteria))
                for side in SIDES
            ]
            yield table(("Side", *map(str.title, record.criteria)), rows)
        stances = (
            "unknown" if x is None else f"{x:g}" for x in (each.stance_before, each.stance_after)
        )
        yield " ".join(
            ["Stance before: {}. After: {}.".format(*stances), *(f"It {m}." for m in marks(each))]
        )
        if each.reasoning:
            yield quoted(block(each.reasoning))


def is_grouped(models: Iterable[Rating | Standing]) -> bool:
    """Whether they fall into groups that have not met, whose ratings cannot be compared."""
    return any((each.group or 1) > 1 for each in models)


def with_group(label: str, each: Rating | Standing, *, grouped: bool) -> str:
    return f"{label} (group {each.group})" if grouped and each.group else label


def rating_cells(each: Rating | Standing, label: str, *, grouped: bool) -> Sequence[object]:
    return (
        each.rank,
        each.rank and " to ".join(map(str, dict.fromkeys((each.best_rank, each.worst_rank)))),
        with_group(label, each, grouped=grouped),
        _points(each.rating),
        None if each.low is None else f"{each.low:.0f} to {each.high:.0f}",
        _points(each.side_adjusted),
        _points(each.length_controlled),
    )


def leaderboard_tables(board: Leaderboard) -> Iterator[TextTable]:
    if not (models := board.models):
        return
    grouped = is_grouped(models)
    labels = labels_of(models)
    yield TextTable(
        RATING_HEADER, [rating_cells(each, labels[each.slug], grouped=grouped) for each in models]
    )
    header = ("Model", "Won", "Lost", "Drawn", "No verdict", "As affirmative", "As negative")
    yield TextTable(
        (*header, "Persuasion", "Available"), [_record(each, labels[each.slug]) for each in models]
    )
    met: list[Sequence[object]] = [
        (labels[m.slug], *(str(m.against[slug]) if slug in m.against else None for slug in labels))
        for m in models
    ]
    yield TextTable(("Won-lost-drawn", *labels.values()), met)


def leaderboard_blocks(board: Leaderboard) -> Iterator[str]:
    yield from map(inline, board_heading(board))
    yield from (text_table(*each) for each in leaderboard_tables(board))
    yield inline(" ".join(leaderboard_notes(board)))
    yield interventions(board.interventions, named=True)


def leaderboard_notes(board: Leaderboard) -> Iterator[str]:
    yield status_counts(board)
    yield f"Ballots read: {board.ballots}. Unreadable or missing: {board.unreadable_ballots}."
    if board.voided_ballots:
        yield f"Ballots that an operator voided: {board.voided_ballots}."
    yield from left_out_lines(board)
    if board.agreement:
        yield f"Two judges of a debate agree {board.agreement.value:.0%} of the time."
    if board.clustered_by:
        yield f"Ratings are fitted to ballots, with intervals clustered by {board.clustered_by}."
    yield from board.notes
    yield as_of_sentence(board.as_of)


def leaderboard_csv(board: Leaderboard) -> str:
    names = [name for name in Standing.__struct_fields__ if name != "against"]
    return to_csv(names, ([getattr(each, name) for name in names] for each in board.models))


def ballots_csv(ballots: Iterable[BallotLine]) -> str:
    return to_csv(BallotLine.__struct_fields__, map(astuple, ballots))


def _record(each: Standing, label: str) -> Sequence[object]:
    shares = (each.affirmative_win_rate, each.negative_win_rate, each.availability)
    affirmative, negative, available = (None if x is None else f"{x:.0%}" for x in shares)
    persuasion = None if each.persuasion is None else f"{each.persuasion:+.1f}"
    counts = each.wins, each.losses, each.draws, each.no_verdict
    return label, *counts, affirmative, negative, persuasion, available


def _points(rating: float | None) -> int | None:
    return None if rating is None else round(rating)


def terminal_lines(record: ArenaRecord, transcript: bool) -> Iterator[str]:
    if transcript:
        yield wrapped(record.title or WITHHELD)
        for turn in record.turns:
            speaker = f"{turn.phase}, {record.name(turn.model)} ({turn.side})"
            yield wrapped(f"{speaker}: {turn.text or WITHHELD}", "  ")
        yield ""
    tried = record.experiment_ballots
    for title, ballots in (
        ("Judge", record.ballots),
        ("Later judge", record.later_ballots),
        ("On clipped speeches", [each for each in tried if each.variant == "clipped"]),
        ("Debater as judge", [each for each in tried if each.variant == "debaters"]),
    ):
        if rows := [
            (
                record.name(b.model),
                "voided" if b.voided else b.winner,
                b.stance_before,
                b.stance_after,
            )
            for b in ballots
        ]:
            yield from (*columns((title, "Vote", "Stance before", "After"), rows), "")
    yield from map(one_line, verdict(record))
