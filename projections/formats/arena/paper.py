"""The arena's results for a paper: charts, typeset tables, and sentences on the method."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from ....domain.content.phrasing import counted, listed
from ....domain.content.texts import WITHHELD
from ....domain.formats.arena.events import SIDES, SPEECH
from ....domain.formats.arena.format import phase_title
from ....domain.formats.arena.state import ArenaDebate
from ....domain.judging.judges import judges_of, later_judges_of
from ...read_models.selection import Selection
from ...records.boards import board_heading, labels_of
from ...records.latex import latex_table
from ...records.markdown import join_blocks
from ...records.output import to_json
from ...site.charts import Cell, Chart, Grid, Line, Lines, ticks_over
from ...site.snapshot import Snapshot
from .findings import LABELS, STYLES, Finding
from .leaderboard import Leaderboard, Standing, leaderboard
from .report import Report, report_on
from .report_view import report_markdown
from .view import is_grouped, leaderboard_blocks, leaderboard_csv, leaderboard_notes, with_group

BoardFormat = Literal["markdown", "latex", "csv"]
_LATEX_HEADER = ("Rank", "Model", "Rating", "95% interval", "Length-controlled", "W-L-D")
_MOST_RESOLUTIONS = 5  # that a paragraph quotes
_DRAWN = {
    "persuasion": "Persuasion: stance points that the judges moved its way",
    "rigour": "Rigour: the judges' mean score for argumentation and evidence",
    "rebuttal": "The judges' mean score for rebuttal",
    "length_controlled": "Length-controlled ratings",
    **{measure: f"Style, by lab: {LABELS[measure]}" for measure in STYLES},
}
_BIASES = ("side", "length", "own_lab")


def leaderboard_markdown(board: Leaderboard) -> str:
    return join_blocks(leaderboard_blocks(board))


def leaderboard_latex(board: Leaderboard) -> str:
    names = _with_groups(_names(board.models), board.models)
    rows = [
        (
            each.rank,
            names[each.slug],
            None if each.rating is None else round(each.rating),
            None if each.low is None else f"{each.low:.0f}\N{EN DASH}{each.high:.0f}",
            None if each.length_controlled is None else round(each.length_controlled),
            "\N{EN DASH}".join(map(str, (each.wins, each.losses, each.draws))),
        )
        for each in board.models
    ]
    caption = ["Bradley-Terry ratings on the Elo scale.", *_cautions(board)]
    return latex_table(_LATEX_HEADER, rows, "rlrcrc", " ".join(caption))


BOARD_WRITERS: dict[BoardFormat, Callable[[Leaderboard], str]] = {
    "markdown": leaderboard_markdown,
    "latex": leaderboard_latex,
    "csv": leaderboard_csv,
}


def _cautions(board: Leaderboard) -> Iterator[str]:
    """A table or a figure is copied without its page, so its caption repeats the cautions."""
    yield from board_heading(board)
    yield from leaderboard_notes(board)
    if failing := sum(each.fails_strict for each in board.interventions):
        yield f"Interventions by the operator that changed a result or rest on trust: {failing}."


def _names(models: Sequence[Standing]) -> dict[str, str]:
    """By slug: a model's name, with its label where that alone would not tell it apart."""
    labels, holders = labels_of(models), Counter(each.name for each in models)
    return {
        m.slug: m.name if m.name and holders[m.name] == 1 else f"{m.name or ''} ({labels[m.slug]})"
        for m in models
    }


def _with_groups(names: dict[str, str], models: Sequence[Standing]) -> dict[str, str]:
    grouped = is_grouped(models)
    return {m.slug: with_group(names[m.slug], m, grouped=grouped) for m in models}


def rating_lines(models: Sequence[Standing]) -> Lines | None:
    lines = [
        Line(
            label=each.name or each.model,
            figure=f"{each.rating:.0f}" + ("" if each.low is not None else ", no interval"),
            start=each.low,
            end=each.high,
            point=each.rating,
            measure="rated",
            model=each.slug,
        )
        for each in models
        if each.rating is not None
    ]
    return _intervals(lines) if lines else None


def _intervals(lines: Sequence[Line], margin: float = 1) -> Lines:
    values = [x for each in lines for x in (each.start, each.end, each.point) if x is not None]
    return Lines("interval", lines, ticks_over(values, margin))


def head_to_head(models: Sequence[Standing]) -> Grid:
    cells = [[_met(own, other) for other in models] for own in models]
    return Grid([each.name or each.model for each in models], cells)


def _met(own: Standing, other: Standing) -> Cell:
    if other.slug not in own.against:
        return Cell("", "self" if own is other else "none")
    wins, losses = own.against[other.slug].wins, own.against[other.slug].losses
    shade = "high" if wins > losses else "low" if wins < losses else "even"
    return Cell(f"{wins}\N{EN DASH}{losses}", shade)


def charts(snapshot: Snapshot, selection: Selection) -> Iterator[Chart]:
    board = leaderboard(selection)
    names, notes = _names(board.models), [" ".join(_cautions(board))]
    labels = _with_groups(names, board.models)
    models = [replace(each, name=labels[each.slug]) for each in board.models]
    if (ratings := rating_lines(models)) is None:
        return
    yield Chart("ratings", "Ratings, with 95% intervals", ratings, notes)
    title = "Head to head: each row's wins and losses against each column"
    yield Chart("head-to-head", title, head_to_head(models), notes)
    yield from _report_charts(_report(snapshot, selection), names, snapshot)


def _report_charts(report: Report, names: dict[str, str], snapshot: Snapshot) -> Iterator[Chart]:
    findings = [each for answer in report.answers for each in answer.findings]
    notes = [f"With 95% intervals. Debates: {report.debates}. As of log position {report.as_of}."]
    notes += [" ".join(report.notes[1:])]  # what it pools

    def name(each: Finding) -> str:
        if each.subject is None or each.measure in STYLES:
            return each.subject or "All judges"
        return names.get(each.subject) or snapshot.name(each.subject)

    for measure, title in _DRAWN.items():
        if lines := [_line(name(each), each) for each in findings if each.measure == measure]:
            yield Chart(measure.replace("_", "-"), title, _intervals(lines, 0.1), notes)
    biases = [each for each in findings if each.measure in _BIASES]
    if lines := [_line(f"{name(e)}: {e.label}", e) for e in biases]:
        yield Chart("judges", "Judges' biases, in logits", _intervals(lines, 0.1), notes)


def _line(label: str, finding: Finding) -> Line:
    found = finding.estimate
    value = f"{found.value:z.0f}" if abs(found.value) >= 100 else f"{found.value:z.2f}"
    figure = f"{value} (n = {found.n:,}{', no interval' * (found.low is None)})"
    return Line(label=label, figure=figure, start=found.low, end=found.high, point=found.value)


def _report(snapshot: Snapshot, selection: Selection) -> Report:
    return snapshot.shared(
        ("report", selection.scope),
        lambda: report_on(selection, snapshot.select(selection.format_name)),
    )


def result_files(snapshot: Snapshot, selection: Selection) -> Iterator[tuple[str, bytes]]:
    board, report = leaderboard(selection), _report(snapshot, selection)
    yield "leaderboard.md", leaderboard_markdown(board).encode()
    yield "leaderboard.tex", leaderboard_latex(board).encode()
    yield "leaderboard.csv", leaderboard_csv(board).encode()
    yield "report.json", to_json(report)
    yield "report.md", report_markdown(report).encode()


def procedure(
    snapshot: Snapshot, selection: Selection, debates: Sequence[ArenaDebate]
) -> Iterator[str]:
    titles = {each.state.started.topic: each.state.started.title for each in debates}
    quoted = [f"“{snapshot.gate.text(each) or WITHHELD}”" for each in titles.values()]
    which = f" ({'; '.join(quoted)})" if len(quoted) <= _MOST_RESOLUTIONS else ""
    debaters = {
        row.slugs[key]
        for row, d in zip(selection.rows, debates, strict=True)
        for key in d.started.seats
    }
    yield (
        f"Of these, {len(debaters)} debated, in pairs and on assigned sides, on "
        f"{counted(len(titles), 'resolution')}{which}."
    )
    yield from _coverage(debates)
    forms = Counter(listed(list(_phases(each))) for each in debates)
    for phases, count in forms.items():
        subject = counted(count, "debate") if len(forms) > 1 else "Each debate"
        yield f"{subject} was set these phases, with lengths asked for and not enforced: {phases}."
    yield from _judging(debates)
    for rubric in dict.fromkeys(each.state.started.criteria for each in debates):
        yield f"Scores were from 1 to 10, for {listed(rubric)}."
    if _report(snapshot, selection).experiments:
        yield "Some debates were judged again as an experiment, and those ballots are not rated."
    board = leaderboard(selection)
    yield (
        f"We fitted a Bradley-Terry model to the {counted(board.ballots, 'ballot')} that count "
        f"(leaving out {board.unreadable_ballots:,} unreadable or missing, and "
        f"{board.voided_ballots:,} voided), with a normal prior whose standard deviation is 3 "
        "logits, and give ratings on the Elo scale."
    )
    if board.clustered_by:
        yield f"Their 95% intervals are clustered by {board.clustered_by}."
    if board.agreement:
        yield f"Two judges of a debate agreed {board.agreement.value:.0%} of the time."


def _coverage(debates: Sequence[ArenaDebate]) -> Iterator[str]:
    starts = [each.state.started for each in debates]
    cells = Counter((each.topic, *map(each.debater, SIDES)) for each in starts)
    models = len({key for each in starts for key in each.seats})
    whole = len({each.topic for each in starts}) * models * (models - 1)
    fewest, most = min(cells.values()), max(cells.values())
    times = "once" if most == 1 else f"{fewest} to " * (fewest < most) + f"{most} times"
    if len(cells) == whole:
        yield f"Every pair met on both sides of each resolution, {times}."
    else:
        yield (
            f"Of the {whole:,} ways to pair them on a resolution and its sides, "
            f"{len(cells):,} were debated, {times} each."
        )


def _phases(debate: ArenaDebate) -> Iterator[str]:
    for phase, members in groupby(debate.state.turns, key=lambda turn: turn.phase):
        turn, *others = members
        words = counted(debate.state.words_for(turn), "word")
        asked = f"{counted(turn.out_of, 'question')}, {words} for each answer"
        length = words + " each" * bool(others) if turn.step == SPEECH else asked
        yield f"{phase_title(phase).lower()} ({length})"


def _judging(debates: Sequence[ArenaDebate]) -> Iterator[str]:
    sizes = sorted({len(judges_of(each)) for each in debates})
    panel = " to ".join(map(str, dict.fromkeys((sizes[0], sizes[-1]))))
    drawn = sum(bool(each.state.started.pool) for each in debates)
    chosen = {0: "named by the operator", len(debates): "drawn by rule"}.get(
        drawn, f"drawn by rule in {counted(drawn, 'debate')} and otherwise named by the operator"
    )
    yield (
        f"Each debate had {panel} model {'judge' if sizes == [1] else 'judges'}, {chosen}. A judge "
        "gave its stance on the resolution beforehand, then read the transcript alone, with the "
        "speakers named only by side, and gave scores, a winner and its stance again."
    )
    if near := sum(bool(each.state.started.own_lab) for each in debates):
        yield f"In {counted(near, 'debate')}, a judge was from a debater's lab."
    if again := sum(bool(later_judges_of(each)) for each in debates):
        yield (
            f"Further judges later read {counted(again, 'debate')}. Their ballots are in the "
            "report's exploratory figures, and in no rating."
        )
