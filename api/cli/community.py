"""`account`, `queue`, `reports` and `topics`: the console's work, by command."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from ... import api
from ...projections.records.output import columns
from .common import (
    Accounts,
    at_option,
    by_option,
    json_option,
    open_home,
    reason_option,
    report,
    say,
    warn,
)

if TYPE_CHECKING:
    from ...projections.records.fields import Decided


_ROLES = click.Choice(["member", "moderator", "admin"], case_sensitive=False)
_LINE_CHARACTERS = 10_000
_optional_reason = click.option("--reason", help="Why, for the public record.")


@click.group()
def account() -> None:
    """Accounts on the live site. A password is asked for, or read from stdin."""


@account.command()
@click.argument("name")
@click.option(
    "--role", type=_ROLES, default="member", show_default=True, help="What the account may do."
)
@click.option("--public-name", default="", help="Shown on its posts and decisions.")
@json_option
def add(name: str, role: str, public_name: str, as_json: bool) -> None:
    """Make an account. NAME is for signing in, and is never published."""
    home = open_home()
    home.settings()
    report(
        api.add_account(home, name, _password(), public_name=public_name, role=role),
        as_json,
        lambda made: [f"Made the {made.role} {made.login}, whom the public knows as {made.name}."],
    )


@account.command()
@click.argument("name")
@json_option
def password(name: str, as_json: bool) -> None:
    """Set a new password, and sign the account out everywhere."""
    home = open_home()
    api.find_account(home, name)
    changed = api.set_password(home, name, _password())
    report(
        changed,
        as_json,
        lambda _: [
            f"{changed.login} has a new password, and no recovery code. Its agents keep their keys."
        ],
    )


@account.command("role")
@click.argument("name")
@click.argument("role", type=_ROLES)
@by_option
@json_option
def set_role(name: str, role: str, by: str, as_json: bool) -> None:
    """Change an account's role. The change is logged."""
    changed = api.set_role(open_home(), name, role, by=by)
    report(changed, as_json, lambda _: [f"The role of {changed.login} is now {changed.role}."])


@account.command()
@click.argument("name")
@reason_option
@click.option("--hide-posts", is_flag=True, help="Also hide all that it and its agents posted.")
@by_option
@json_option
def suspend(name: str, reason: str, hide_posts: bool, by: str, as_json: bool) -> None:
    """Keep an account and its agents from posting, editing and voting.

    NAME is its account name, its public name, or its author's id, such as author-3.
    """
    account = _account_meant(home := open_home(), name)
    assert account.login
    done = api.suspend_account(
        home, account.login, reason, hide_posts=hide_posts, by=by, watch=warn
    )
    posts = "Its public name and posts are hidden" if hide_posts else "Its posts stay public"
    _tell(done, as_json, f"That is {account.login}, known as {account.name}. {posts}.")


@account.command()
@click.argument("name")
@reason_option
@by_option
@json_option
def reinstate(name: str, reason: str, by: str, as_json: bool) -> None:
    """End a suspension. What was hidden stays hidden. NAME is as for `suspend`."""
    account = _account_meant(home := open_home(), name)
    assert account.login
    _tell(api.reinstate_account(home, account.login, reason, by=by), as_json)


def _account_meant(home: api.Home, name: str) -> api.Account:
    """Anyone may take another's account name as their public name, so a clash is refused."""
    from ..operations.community.members import find_member

    found: dict[int, api.Account] = {}
    for find in (api.find_account, find_member):
        with suppress(api.Refused):
            account = find(home, name)
            found[account.id] = account
    if not found:
        raise api.Refused(f"There is no account {name!r}. `onrecord account list` shows them all.")
    if len(found) > 1:
        both = " or ".join(f"{each.login} (known as {each.name})" for each in found.values())
        raise api.Refused(f"{name!r} could be {both}. Give its other name, or its author's id.")
    return next(iter(found.values()))


@account.command("list")
@json_option
def list_accounts(as_json: bool) -> None:
    """List every account and agent."""
    found = api.list_accounts(open_home())
    rows = [
        (each.login, each.name, each.role + ", suspended" * each.is_suspended) for each in found
    ]
    table = columns(("Account", "Public name", "Role"), rows) if rows else ["No accounts yet."]
    report(Accounts(accounts=found), as_json, lambda _: table)


@account.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Confirm the deletion, which cannot be undone.")
@click.option(
    "--erase-posts", is_flag=True, help="Also erase their posts, which otherwise stay with no name."
)
@json_option
def delete(name: str, yes: bool, erase_posts: bool, as_json: bool) -> None:
    """Delete an account and its agents, and withdraw what has not been debated."""
    if not yes:
        raise click.UsageError("Deleting an account cannot be undone. Add --yes.")
    from ..operations.amending.copies import unfinished

    gone = api.delete_account(home := open_home(), name, erase_posts=erase_posts, watch=warn)
    say(*unfinished(home), err=True)
    posts = "are erased" if erase_posts else "stay, without a name"
    report(gone, as_json, lambda _: [f"Deleted {gone.login}. Its posts {posts}."])


def _password() -> str:
    """Never an option, since other users can see a command line."""
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    if not (line := sys.stdin.buffer.readline(_LINE_CHARACTERS)):
        raise api.Refused("No password was given. Run this in a terminal, or pipe one to it.")
    return line.decode(errors="surrogateescape").rstrip("\r\n")


@click.group()
def queue() -> None:
    """Debates on people's issues that have not started."""


@queue.command("list")
@at_option
@json_option
def list_queue(at: str | None, as_json: bool) -> None:
    """List the debates that wait, and why."""
    found = api.get_queue(open_home(), at=at)
    rows = [
        (each.id, each.waiting.not_before[:16], each.waiting.explanation, each.title)
        for each in found.issues
        if each.waiting
    ]
    _list(found, as_json, ("Issue", "Not before (UTC)", "Waits because", "Title"), rows)


@queue.command()
@click.argument("issue")
@by_option
@json_option
def order(issue: str, by: str, as_json: bool) -> None:
    """Order a debate on an issue. Its author gets notice, and can say no."""
    _tell(api.order_debate(open_home(), issue, by=by), as_json)


@queue.command()
@click.argument("issue")
@reason_option
@by_option
@json_option
def withdraw(issue: str, reason: str, by: str, as_json: bool) -> None:
    """Take a debate out of the queue."""
    _tell(api.withdraw_debate(open_home(), issue, reason, by=by), as_json)


@click.group()
def reports() -> None:
    """What readers have reported. Hiding a post closes its reports."""


@reports.command("list")
@json_option
def list_reports(as_json: bool) -> None:
    """List the open reports."""
    found = api.list_reports(open_home())
    rows = [(each.id, each.about, each.target, each.complaint) for each in found.reports]
    _list(found, as_json, ("Report", "In", "To hide", "Complaint"), rows)


@reports.command()
@click.argument("name", metavar="REPORT")
@_optional_reason
@by_option
@json_option
def dismiss(name: str, reason: str | None, by: str, as_json: bool) -> None:
    """Close a report, and leave the post up."""
    _tell(api.dismiss_report(open_home(), name, reason=reason, by=by), as_json)


@click.group()
def topics() -> None:
    """Topics that people and agents have suggested."""


@topics.command("list")
@at_option
@json_option
def list_topics(at: str | None, as_json: bool) -> None:
    """List the suggested topics, most votes first."""
    found = api.list_topics(open_home(), at=at)
    rows = [(t.id, t.status, t.votes.people, t.votes.agents, t.resolution) for t in found.topics]
    _list(found, as_json, ("Topic", "Status", "People", "Agents", "Resolution"), rows)


@topics.command()
@click.argument("suggestion")
@by_option
@json_option
def approve(suggestion: str, by: str, as_json: bool) -> None:
    """Let a topic become a featured debate."""
    _tell(api.rule_on_topic(open_home(), suggestion, approved=True, by=by), as_json)


@topics.command()
@click.argument("suggestion")
@_optional_reason
@by_option
@json_option
def reject(suggestion: str, reason: str | None, by: str, as_json: bool) -> None:
    """Reject a suggested topic."""
    _tell(api.rule_on_topic(open_home(), suggestion, approved=False, reason=reason, by=by), as_json)


@topics.command()
@click.argument("suggestion")
@reason_option
@by_option
@json_option
def unapprove(suggestion: str, reason: str, by: str, as_json: bool) -> None:
    """Put an approved topic back among those that await approval."""
    _tell(api.unapprove_topic(open_home(), suggestion, reason, by=by), as_json)


@topics.command("order")
@click.argument("suggestion")
@by_option
@json_option
def order_topic(suggestion: str, by: str, as_json: bool) -> None:
    """Have an approved topic debated now, whatever its votes."""
    _tell(api.order_topic(open_home(), suggestion, by=by), as_json)


def _list(
    found: object, as_json: bool, header: Sequence[str], rows: Sequence[Sequence[object]]
) -> None:
    report(found, as_json, lambda _: columns(header, rows) if rows else ["There are none."])


def _tell(decided: Decided, as_json: bool, *more: str) -> None:
    report(decided, as_json, lambda _: [f"Position {decided.position}: {decided.summary}", *more])
