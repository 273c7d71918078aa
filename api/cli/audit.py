"""`key`, `checkpoint`, `prove` and `verify`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ... import api
from ...domain.content.file_errors import naming_file
from ...domain.content.validation import Refused
from .common import (
    NOT_DONE,
    at_option,
    by_option,
    command,
    json_option,
    open_home,
    print_json,
    report,
    say,
    user_file,
)

if TYPE_CHECKING:
    from ...projections.audit.report import Audit, Check

_UNITS = {
    "signatures": "checkpoint",
    "tree": "event",
    "since": "earlier event",
    "texts": "text",
    "witnesses": "checkpoint",
    "procedure": "event",
    "projections": "projection",
    "influence": "debate",
}


@click.command()
@click.option(
    "--replace", is_flag=True, help="Make a new signing key, after a loss, a leak or a restore."
)
@click.option("--reason", help="Why it is replaced, for the public record.")
@by_option
@at_option
@json_option
def key(replace: bool, reason: str | None, by: str, at: str | None, as_json: bool) -> None:
    """Print the verifier key. Give it to auditors."""
    if replace != (reason is not None) or (replace and at):
        raise click.UsageError("--replace and --reason go together, and without --at.")
    home = open_home()
    found = (
        api.verifier_key(home, at=at) if reason is None else api.replace_key(home, reason, by=by)
    )
    report(found, as_json, lambda _: [found.key])
    if replace:
        say(
            "That is the new verifier key: give it to your auditors. "
            "Keep a copy of the new signing.key, and publish again.",
            err=True,
        )
    if found.warning:
        say(found.warning, err=True)


@click.command()
@at_option
@json_option
def checkpoint(at: str | None, as_json: bool) -> None:
    """Print the signed checkpoint. Whoever keeps it can catch a later rewrite."""
    signed = api.checkpoint(open_home(), at=at)
    print_json(signed) if as_json else click.echo(signed.checkpoint.encode(), nl=False)
    if signed.warning:
        say(signed.warning, err=True)


@click.command()
@click.argument("position", type=int)
@at_option
@json_option
def prove(position: int, at: str | None, as_json: bool) -> None:
    """Print a proof that an event is in the signed log."""
    proof = api.prove(open_home(), position, at=at)
    print_json(proof) if as_json else click.echo(proof.as_text().encode(), nl=False)


@click.command(context_settings={"allow_extra_args": True})
@click.option("--site", metavar="DIR|URL", help="Audit a published site, and no home.")
@click.option(
    "--bundle",
    type=click.Path(exists=True, path_type=Path),
    help="Audit a batch's bundle, or its unpacked folder, and no home.",
)
@click.option("--key", metavar="KEY", help="The verifier key, or a file that holds it.")
@click.option(
    "--since",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Check that the log continues this earlier checkpoint.",
)
@click.option(
    "--keep",
    type=click.Path(dir_okay=False, path_type=Path),
    help="If it passes, save its checkpoint here. One that is there is checked first.",
)
@click.option(
    "--strict", is_flag=True, help="Also fail if the operator could have shaped a result."
)
@click.option("--policy", type=user_file, help="Demand the witnesses of this C2SP policy.")
@click.option("--stamp-roots", type=user_file, help="Certificates of time-stamping services.")
@click.option(
    "--no-replay",
    is_flag=True,
    help="Check only a home's signatures, tree and texts, which is faster.",
)
@json_option
def verify(
    site: str | None,
    bundle: Path | None,
    key: str | None,
    since: Path | None,
    keep: Path | None,
    strict: bool,
    policy: Path | None,
    stamp_roots: Path | None,
    no_replay: bool,
    as_json: bool,
) -> None:
    """Audit this home, a published site, or a bundle."""
    if extra := click.get_current_context().args:
        raise click.UsageError(f"{extra[0]} needs an option before it, such as --site or --bundle.")
    if site is not None and bundle:
        raise click.UsageError("Give either --site or --bundle.")
    if strict and no_replay:
        raise click.UsageError("--strict needs the replay. Leave out --no-replay.")
    if since and not since.exists():
        if not keep or keep.resolve() != since.resolve():
            raise click.BadParameter(f"File '{since}' does not exist.", param_hint="'--since'")
        say(f"{since} is not there yet, so no earlier checkpoint is checked.", err=True)
        since = None
    kept = keep if keep and _holds_checkpoint(keep) else None
    what = "bundle" if bundle else "site"
    if (where := bundle or site) is None:
        audit_of = partial(api.verify, open_home(), key=key, replay=not no_replay)
    elif no_replay:
        raise click.UsageError(f"--no-replay is for a home, and not for --{what}.")
    elif key is None:
        raise click.UsageError(
            f"--{what} needs --key. Get it from the operator, not from the {what}."
        )
    else:
        audit_of = partial(api.verify_bundle if bundle else api.verify_site, where, key)
    run = partial(audit_of, strict=strict, policy=policy, stamp_roots=stamp_roots)
    audit = continuing = run(since=since or kept)
    if audit.ok and since and kept and since.read_bytes() != kept.read_bytes():
        # Or a rewritten log would replace the only proof of that.
        say(f"The log continues {since}. Now checking {kept}, before it is replaced.", err=True)
        continuing = run(since=kept)
    report(audit if continuing.ok else continuing, as_json, audit_lines)
    if not continuing.ok:
        raise click.exceptions.Exit(NOT_DONE)
    if keep and continuing.checkpoint:
        _keep(keep, continuing.checkpoint)


def _holds_checkpoint(file: Path) -> bool:
    """Refuses a file that holds anything else, such as the verifier key."""
    from ..operations.auditing.audit import earlier_checkpoint

    if not file.is_file() or not file.stat().st_size:
        return False
    try:
        return bool(earlier_checkpoint(file))
    except Refused:
        raise click.BadParameter(
            f"{file} holds something other than a checkpoint. Name a new file.",
            param_hint="'--keep'",
        ) from None


def _keep(file: Path, note: str) -> None:
    from ...log.durable import write_atomically

    if file.is_file():  # the last one must outlive a full disk
        write_atomically(file.resolve(), note)
    else:
        with naming_file(file):
            file.write_bytes(note.encode())


def audit_lines(audit: Audit) -> Iterator[str]:
    from ...domain.content.phrasing import one_line, readable_time
    from ...projections.records.influence import intervention_lines

    has_failed = any(check.result == "failed" for check in audit.checks)
    for check in audit.checks:
        yield f"{check.name:<12} {_outcome(check, has_failed)}"
        if check.name == "influence" and check.faults:
            yield "  See the interventions marked ! below."
            continue
        yield from (f"  {one_line(str(fault))}." for fault in check.faults)
        if more := check.fault_count - len(check.faults):
            yield f"  And {more:,} more."
    yield from (f"Note: {one_line(note)}" for note in audit.notes)
    yield from intervention_lines(audit.interventions)
    if audit.misreadings:
        yield "Answers that an older edition read, and that today's reader reads differently:"
    for each in audit.misreadings:
        where = f"{each.debate_id}, position {each.position}"
        yield f"  - {where}, the {each.step} answer of {each.model}: {each.difference}."
        yield f"    {command(each.command.removeprefix('onrecord '))}"
    if verdicts := audit.verdicts:
        named = {"Log": verdicts.log, "Numbers": verdicts.numbers, "Pages": verdicts.pages}
        yield " ".join(f"{name}: {each.replace('_', ' ')}." for name, each in named.items())
    dated = f" up to {readable_time(audit.date)}," if audit.date else ""
    signed = f": {audit.size:,} events{dated} signed by {audit.key}" if audit.key else "."
    is_partial = verdicts and verdicts.pages == "not_compared"
    scope = " for the log and the numbers alone" if is_partial else ""
    if audit.ok:
        yield f"The audit passed{scope}{signed}"
        if is_partial:
            yield (
                "The pages were NOT checked, and could say anything. Audit them with the "
                "release that the site names, or give --strict to fail such a site."
            )
    elif is_partial and not has_failed:
        yield (
            "The audit could not check the pages, so this is not a pass. "
            "Audit them with the version of onrecord that made them."
        )
    else:
        yield "The audit FAILED."


def _outcome(check: Check, has_failed: bool) -> str:
    from ...domain.content.phrasing import counted

    if check.result == "skipped" and not has_failed:
        return "could not be checked in full"
    if check.result != "passed":
        return "FAILED" if check.result == "failed" else "skipped, since it rests on a failed check"
    withheld = f"; {check.withheld:,} more not checked, being withheld" if check.withheld else ""
    return f"passed: {counted(check.checked, _UNITS[check.name])}{withheld}"
