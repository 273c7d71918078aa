"""`solutions run` and `solutions scoreboard`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ... import api
from .shared import at_option, by_option, columns, json_option, open_home, report, split_keys

if TYPE_CHECKING:
    from ...projections.solutions.scoreboard import Scoreboard


@click.group()
def solutions() -> None:
    """Models propose, critique each other blind, and reply."""


@solutions.command()
@click.option("--title", required=True, help="The issue in one line, up to 300 characters.")
@click.option("--summary", default="", help="Up to 2,000 characters.")
@click.option("--details", default="", help="Up to 50,000 characters.")
@click.option("--category", default="")
@click.option("--country", default="", metavar="CODE", help="Two letters, such as PT.")
@click.option("--models", metavar="A,B,C", help="Keys of the roster. Default: all but the grouper.")
@by_option
@json_option
def run(models: str | None, by: str, as_json: bool, **issue: str) -> None:
    """Run one debate."""
    from .results import result
    from .runs import run_one

    home, keys = open_home(), None if models is None else split_keys([models])
    run_one(
        lambda watch: api.run_solutions(home, api.Issue(**issue), models=keys, by=by, watch=watch),
        as_json,
        lambda ended: result(home, ended),
    )


@solutions.command()
@click.option("--language", type=click.Choice(["en", "pt"], case_sensitive=False))
@click.option("--method", metavar="NAME[@VERSION]")
@at_option
@json_option
def scoreboard(language: str | None, method: str | None, at: str | None, as_json: bool) -> None:
    """Totals over finished debates."""
    board = api.solutions_scoreboard(open_home(), language=language, method=method, at=at)
    report(board, as_json, _scoreboard)


def _scoreboard(board: Scoreboard) -> Iterator[str]:
    shown = {
        "Strongest": "strongest",
        "Weakest": "weakest",
        "Original": "original",
        "Picks": "picks",
        "Tied": "tied",
        "Judged in": "judged_in",
        "Mean words": "mean_words",
        "Mean characters": "mean_characters",
    }
    if board.models:
        yield from columns(
            ("Model", "Answered", *shown),
            [
                (m.model, f"{m.answered} of {m.asked}", *(getattr(m, f) for f in shown.values()))
                for m in board.models
            ],
        )
        yield ""
    always = ("finished", "running", "waiting")
    statuses = [*always, *(s for s, count in board.debates.items() if count and s not in always)]
    yield f"Debates: {', '.join(f'{board.debates[api.Status(s)]} {s}' for s in statuses)}."
    if board.hidden:
        yield f"Hidden debates left out: {board.hidden}."
    yield f"Solutions: {board.solutions}. Comments: {board.comments}. Replies: {board.replies}."
    yield f"These are the models' tastes, not a vote. As of log position {board.as_of}."


COMMANDS = (solutions,)
