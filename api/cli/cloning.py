"""`clone` and `pull`."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ... import api
from .audit import audit_lines
from .common import NOT_DONE, PAUSED, json_option, open_home, report, user_file
from .reading import _changes as change_lines  # pyright: ignore[reportPrivateUsage]

if TYPE_CHECKING:
    from ..operations.auditing.cloning import Cloned
    from ..operations.auditing.pulling import Pulled

_EXIT_CODES = {"failed": NOT_DONE, "fork": NOT_DONE, "could_not_check": PAUSED}
_DETAILED = _EXIT_CODES | {"changed": 4, "fork": 5}


@click.command()
@click.argument("site")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--key", required=True, metavar="KEY", help="The verifier key, or a file that holds it."
)
@click.option("--strict", is_flag=True, help="Audit as `verify --strict` does.")
@click.option("--policy", type=user_file, help="Demand these witnesses, now and at each pull.")
@click.option("--stamp-roots", type=user_file, help="Certificates of time-stamping services.")
@json_option
def clone(
    site: str,
    folder: Path,
    key: str,
    strict: bool,
    policy: Path | None,
    stamp_roots: Path | None,
    as_json: bool,
) -> None:
    """Audit a published site, and make a read-only home of it.

    SITE is an address or a folder. Get the key from the operator, not from the site.
    """
    cloned = api.clone(site, folder, key, strict=strict, policy=policy, stamp_roots=stamp_roots)
    report(cloned, as_json, _cloned)
    if not cloned.ok:
        raise click.exceptions.Exit(NOT_DONE)


def _cloned(cloned: Cloned) -> Iterator[str]:
    yield from audit_lines(cloned.audit)
    if cloned.ok:
        yield f"Cloned. Try: onrecord --home {shlex.quote(cloned.folder)} list"
    else:
        yield "No clone was made."


@click.command()
@click.option("--key", metavar="KEY", help="The new key, if the operator has replaced it.")
@click.option("--site", metavar="DIR|URL", help="Pull from this copy of the site, this once.")
@click.option("--policy", type=user_file, help="Demand these witnesses, this once.")
@click.option("--detailed-exit-code", is_flag=True, help="Exit with 4 after a change, 5 on a fork.")
@json_option
def pull(
    key: str | None, site: str | None, policy: Path | None, detailed_exit_code: bool, as_json: bool
) -> None:
    """Check what a clone's site has added, and take it in.

    Exit codes: 0 level with the site, 1 a check failed or the log forked, 3 could not check.
    """
    pulled = api.pull(open_home(), key=key, site=site, policy=policy)
    report(pulled, as_json, _pulled)
    raise click.exceptions.Exit(
        (_DETAILED if detailed_exit_code else _EXIT_CODES).get(pulled.result, 0)
    )


def _pulled(pulled: Pulled) -> Iterator[str]:
    from ...domain.content.phrasing import counted, one_line

    if pulled.changes:
        yield from change_lines(pulled.changes)
        yield from ["\nTotals:"] * bool(pulled.standings)
        for each in pulled.standings:
            moves = (
                f"{name.replace('_', ' ')} {_figure(moved.before)} to {_figure(moved.after)}"
                for name, moved in each.figures.items()
            )
            yield f"  {each.format}, {each.slug}: {', '.join(moves)}."
        yield f"\nChecked and took in {counted(pulled.size - pulled.size_before, 'event')}."
        if pulled.texts_erased:
            yield f"Erased {counted(pulled.texts_erased, 'text')} that the site now withholds."
        if pulled.texts_made_public:
            yield f"Fetched {counted(pulled.texts_made_public, 'text')} that it had withheld."
    elif fork := pulled.fork:
        where = f", from position {fork.position}" if fork.position else ""
        yield f"FORK: the site has signed another history than the clone's{where}."
        yield f"The clone is as it was. Both signed checkpoints are kept in {fork.folder}."
    elif pulled.faults:
        yield "The check FAILED. The clone's log is as it was."
        yield from (f"  {one_line(str(fault))}." for fault in pulled.faults)
    else:
        yield one_line(pulled.problem or f"No change: the log has {pulled.size:,} events.")
    yield from (f"Note: {one_line(note)}" for note in pulled.notes)


def _figure(value: float | None) -> str:
    return "none" if value is None else f"{value:,}"
