"""`note`, `correct`, `hide`, `unhide` and `redact`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ... import api
from ...projections.records.output import columns
from .common import (
    PAUSED,
    CorrectionPlan,
    batch_option,
    by_option,
    command,
    json_option,
    open_home,
    reason_option,
    report,
    say,
    user_file,
    warn,
)

if TYPE_CHECKING:
    from ...domain.engine.corrections import Effect
    from ...projections.records.fields import Decided
    from ..operations.amending.redacting import Redaction

_FILE_BYTES = 1_000_000
_TARGET = re.compile(r"\d+(:.*)?|[a-z]+-\d+", re.IGNORECASE)
_IN_ITS_PLACE = {True: "a blacked-out copy", False: "nothing"}


def _logged(decided: Decided) -> list[str]:
    return [f"Logged at position {decided.position}.", *decided.sentences()]


@click.command()
@click.argument("text")
@click.option("--debate-id", metavar="ID", help="Add it to this debate's record too.")
@batch_option
@by_option
@json_option
def note(text: str, debate_id: str | None, batch: str | None, by: str, as_json: bool) -> None:
    """Add a note to the decision log."""
    report(api.note(open_home(), text, debate_id=debate_id, batch=batch, by=by), as_json, _logged)


@click.command()
@click.argument("position", type=int)
@reason_option
@click.option("--reading", metavar="JSON", help="What the model meant, in its own words.")
@click.option("--reading-file", type=user_file, help="The same, from a file.")
@click.option("--void", is_flag=True, help="Set the answer aside, so that it counts for nothing.")
@click.option("--reread", is_flag=True, help="Adopt today's reading of an older edition's answer.")
@click.option("--dry-run", "is_dry", is_flag=True, help="Show what would move. Log nothing.")
@by_option
@json_option
def correct(
    position: int,
    reason: str,
    reading: str | None,
    reading_file: Path | None,
    void: bool,
    reread: bool,
    is_dry: bool,
    by: str,
    as_json: bool,
) -> None:
    """Correct an event, or replace or void the reading of an answer.

    A reading has the shape that the prompt asked for, and each field is one unbroken span of the
    raw answer, which `export ID --json` gives under `attempts`. With no reading, --void or
    --reread, the reason is the correction.
    """
    from ...adapters.imports.text import read_text

    if (reading is not None) + (reading_file is not None) + void + reread > 1:
        raise click.UsageError("Give only one of --reading, --reading-file, --void and --reread.")
    home, given = open_home(), read_text(reading_file, _FILE_BYTES) if reading_file else reading
    if is_dry:
        effect = api.plan_correction(
            home, position, reason, reading=given, void=void, reread=reread
        )
        report(CorrectionPlan(effect=effect), as_json, lambda _: _foreseen(effect))
        return
    decided = api.correct(home, position, reason, reading=given, void=void, reread=reread, by=by)
    report(decided, as_json, _logged)
    if decided.effect and any(
        each.step_due and each.id == decided.debate_id for each in api.list_debates(home).debates
    ):
        say(f"A step is due. Take it with: {command(f'resume {decided.debate_id}')}", err=True)


def _foreseen(effect: Effect | None) -> list[str]:
    from ...domain.engine.corrections import tell_effect

    return [
        "Nothing was logged. With it:",
        *(tell_effect(effect) if effect else ["No count moves."]),
    ]


@click.command()
@click.argument("target", metavar="POSITION[:POST]|ID")
@reason_option
@by_option
@json_option
def hide(target: str, reason: str, by: str, as_json: bool) -> None:
    """Take an answer, one post, an issue or a whole debate out of public view.

    A post is solution, strongest, weakest, original, groups, speech, ballot, question, or the
    number of a reply or of an item in an editor's note.
    """
    report(api.hide(open_home(), target, reason, by=by, watch=warn), as_json, _logged)


@click.command()
@click.argument("target", metavar="POSITION[:POST]|ID")
@reason_option
@by_option
@json_option
def unhide(target: str, reason: str, by: str, as_json: bool) -> None:
    """Put hidden text back in public view."""
    report(api.unhide(open_home(), target, reason, by=by, watch=warn), as_json, _logged)


@click.command()
@click.argument("target", metavar="[POSITION[:POST]]", required=False)
@click.option("--phrase-file", type=user_file, help="Erase this file's phrase wherever it occurs.")
@click.option("--reason", default="", help="Why, for the public record. Needed to erase.")
@click.option("--yes", is_flag=True, help="Erase, without asking.")
@click.option("--dry-run", "is_dry", is_flag=True, help="Only show what would be erased.")
@click.option("--vacuum", is_flag=True, help="Also rewrite the whole database file.")
@by_option
@json_option
def redact(
    target: str | None,
    phrase_file: Path | None,
    reason: str,
    yes: bool,
    is_dry: bool,
    vacuum: bool,
    by: str,
    as_json: bool,
) -> None:
    """Erase a text, or a phrase everywhere. This cannot be undone."""
    from ...adapters.imports.text import read_text
    from ..operations.amending.copies import DoneAlready
    from .runs import LiveProgress

    if (target is None) == (phrase_file is None):
        raise click.UsageError("Give either a POSITION or --phrase-file.")
    if target is not None and not _TARGET.fullmatch(target.strip()):
        raise click.UsageError(
            "That is not a position, or an id such as issue-1. To erase a phrase, put it in a "
            "file and give --phrase-file, which keeps it out of your shell's history."
        )
    if yes and not reason:
        raise click.UsageError("Erasing needs a --reason.")
    home, phrase = open_home(), read_text(phrase_file, _FILE_BYTES) if phrase_file else None
    try:
        plan = api.plan_redaction(home, target, phrase=phrase)
    except DoneAlready:
        if yes and not is_dry:  # it finishes what an earlier run left undone, and then refuses
            api.redact(home, target, phrase=phrase, reason=reason, by=by, watch=warn)
        raise
    asks = reason and not yes and sys.stdin.isatty()
    if is_dry or not (yes or asks):
        report(plan, as_json, _planned)
        if is_dry:
            return
        missing = "--yes" if reason else "--reason and --yes"
        raise api.Refused(f"Nothing was erased. To erase this for good, add {missing}.")
    say(*_planned(plan), err=True)
    if asks:
        click.confirm("Erase this for good?", abort=True, err=True)
    with LiveProgress(several=False) as watch:
        done = api.redact(
            home, target, phrase=phrase, reason=reason, by=by, vacuum=vacuum, watch=watch
        )
    report(done, as_json, lambda _: _erased(home, done))
    if done.erasure == "pending":
        raise click.exceptions.Exit(PAUSED)


def _planned(plan: Redaction) -> Iterator[str]:
    from ..operations.amending.redacting import tell_accounts, tell_unerasable

    yield "To be erased:"
    yield from columns(
        ("Position", "In", "Text", "Characters", "In its place"),
        [
            (t.position, t.stream, t.what, t.characters, _IN_ITS_PLACE[bool(t.operator_copy)])
            for t in plan.texts
        ],
    )
    for text in plan.texts:
        yield from (f"{text.position} {text.what}: {words}" for words in text.matches)
    yield from tell_accounts(plan)
    yield from tell_unerasable(plan.in_method, plan.in_events)
    if plan.repeated_at:
        positions = ", ".join(map(str, plan.repeated_at))
        yield f"Other texts repeat some of these words, and are left as they are: {positions}."
        yield "To erase words wherever they occur, use --phrase-file."


def _erased(home: api.Home, done: Redaction) -> Iterator[str]:
    from ...domain.content.phrasing import counted
    from ..operations.amending.redacting import tell_accounts, tell_erasure

    if positions := ", ".join(map(str, done.positions)):
        yield f"Redacted {counted(len(done.texts), 'text')}. Logged at position {positions}."
    yield from tell_accounts(done)
    yield from tell_erasure(home, done)
    for debate_id in done.paused:
        yield f"{debate_id} was paused. Go on with: {command(f'resume {debate_id}')}"
