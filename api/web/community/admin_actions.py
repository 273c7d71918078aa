"""What only admins do. An amendment shows its effect before it is made."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta

from ....domain.community.accounts import Role
from ....domain.content import limits
from ....domain.content.phrasing import counted, duration, listed
from ....domain.content.validation import Refused, checked, checked_reason
from ....domain.engine.corrections import tell_effect
from ....domain.rules.screen import screen
from ...operations.amending.correcting import (
    correct,
    entry_at,
    note,
    plan_correction,
    streams_named,
)
from ...operations.amending.redacting import (
    Redaction,
    plan_redaction,
    redact,
    tell_accounts,
    tell_erasure,
)
from ...operations.community.inspecting import inspect_entry, raw_answer
from ...operations.community.members import (
    RESET_LASTS,
    find_member,
    reset_password,
    set_role,
)
from ..access import Access
from .action import Action, Call, Done, Form, field, hidden
from .moderator_actions import CONSOLE, MEMBERS, Member, Why, decided

Confirm = Annotated[bool, hidden("Without it, nothing is changed and the effect is shown.")]
_MOST_LISTED = 50


class _Amendment(Action, frozen=True):
    access, button, shows_result = Access.ADMIN, "Preview", True


class Note(_Amendment, frozen=True):
    """It goes in the public decision log."""

    slug, heading = "note", "Add a note"

    text: Annotated[str, field("The note", None, "page")]
    debate_id: Annotated[str, field("Debate", "Optional. Its id, as its address has it.")] = ""
    confirm: Confirm = False

    def run(self, call: Call) -> Done:
        debate = self.debate_id.strip() or None
        (stream,) = streams_named(call.home.log, debate, None) or ["the decision log"]
        if self.confirm:
            told = note(call.home, self.text, debate_id=debate, by=call.by)
            return decided(told, call.page_of(stream))
        words = checked("The note", self.text, limits.REASON_CHARACTERS, required=True)
        return _preview(f"A note is added to {stream}. No count moves.", *_as_shown(words))


class Correct(_Amendment, frozen=True):
    """The event stays, linked to its correction, and pages follow the correction."""

    slug, heading = "correct", "Correct an event"

    position: Annotated[int, Meta(ge=1, le=2**53), hidden("The event's log position.")]
    reason: Why
    reading: Annotated[
        str,
        field(
            "A new reading",
            "Optional. One JSON object in the shape that was asked for, made of the model's own "
            "words. Copy the raw answer, and mend it.",
            "page",
        ),
    ] = ""
    void: Annotated[
        bool, field("Void the answer, so that it counts for nothing", None, "checkbox")
    ] = False
    confirm: Confirm = False

    def run(self, call: Call) -> Done:
        home, reading = call.home, self.reading.strip() or None
        if self.confirm:
            told = correct(
                home, self.position, self.reason, reading=reading, void=self.void, by=call.by
            )
            return decided(told, call.page_of(entry_at(home.log, self.position).stream))
        effect = plan_correction(home, self.position, self.reason, reading=reading, void=self.void)
        moves = tell_effect(effect) if effect else ["No reading changes, and no count moves."]
        return _preview(*moves, *_as_shown(self.reason))

    @classmethod
    def form(cls, call: Call, given: Mapping[str, Any]) -> Form:
        item = inspect_entry(call.home, given.get("position", ""))
        told, answer = item.entries[0].told, raw_answer(call.home, item.entries[0].told.position)
        background: list[tuple[str, str | None]] = [(f"Position {told.position}", told.summary)]
        if answer is None:
            return Form(background=background, left_out=("reading", "void"))
        if letters := "\n".join(f"{k} is {model}" for k, model in answer.letters.items()):
            background.append(("The letters, as this model saw them", letters))
        return Form(background=[*background, ("The raw answer", answer.words)])


class Redact(_Amendment, frozen=True):
    """The words are erased from the database for good. No count changes."""

    slug, heading = "redact", "Redact"

    reason: Why
    target: Annotated[str, field("A position", "Or POSITION:POST. Give this or a phrase.")] = ""
    phrase: Annotated[str, field("A phrase", "It is erased wherever it occurs.", "lines")] = ""
    confirm: Confirm = False

    def run(self, call: Call) -> Done:
        target, phrase = self.target.strip() or None, self.phrase.strip() or None
        if not self.confirm:
            plan = plan_redaction(call.home, target, phrase=phrase, reason=self.reason, by=call.by)
            head = f"This erases {counted(len(plan.texts), 'text')}, and cannot be undone."
            return _preview(head, *_erased(plan), *_as_shown(self.reason))
        done = redact(call.home, target, phrase=phrase, reason=self.reason, by=call.by)
        state, *rest = tell_erasure(call.home, done)
        message = f"Erased {counted(len(done.texts), 'text')}. {state}"
        position = next(iter(done.positions), None)
        return Done(message, CONSOLE, position=position, details=[*_erased(done), *rest])


class Appoint(Action, frozen=True):
    """A moderator can hide posts, stop debates and read what is withheld. The change is logged."""

    slug, heading, button, access = "appoint", "Appoint a moderator", "Appoint", Access.ADMIN

    member: Annotated[str, field("Their public name", "As on their posts.", is_asked=True)] = ""
    name: Annotated[str, hidden("Their account name, in the place of `member`.")] = ""
    role: Annotated[Literal["moderator", "member"], hidden("The new role.")] = "moderator"

    def run(self, call: Call) -> Done:
        named = call.home.accounts.named(self.name.strip().lower()) if not self.member else None
        account = named or find_member(call.home, self.member or self.name)
        if account.role is Role.ADMIN:
            raise Refused("Only the site's operator changes an admin's role.")
        changed = set_role(call.home, account.login or "", self.role, by=call.by)
        return Done(f"{changed.name} is now a {changed.role}.", "console/staff")


class ResetPassword(Action, frozen=True):
    """This signs them out and ends their password. You get a code, with which they set a new one.

    Give it only to someone who you know holds the account.
    """

    slug, heading, button = "reset-password", "Reset a password", "Reset it"
    access, shows_result = Access.ADMIN, True

    member: Member
    reason: Why

    def run(self, call: Call) -> Done:
        if (account := find_member(call.home, self.member)).role is Role.ADMIN:
            raise Refused("Only the site's operator resets an admin's password.")
        reset = reset_password(call.home, account.login or "", self.reason, by=call.by)
        how = (
            f"Give this code to {account.name}. It works once, within {duration(RESET_LASTS)}, "
            "under “Lost your password?” on the sign-in page."
        )
        return Done("The password is reset.", MEMBERS, details=[how], recovery_code=reset.code)


def _preview(*details: str) -> Done:
    message = "Nothing has changed yet. Send it again with confirm."
    return Done(message, CONSOLE, details=list(details), is_preview=True)


def _as_shown(words: str) -> list[str]:
    if match := screen(words := checked_reason(words)):
        return [f"Your words will be withheld: {match.explanation}."]
    return [f"The public will read: {words}"]


def _erased(redaction: Redaction) -> list[str]:
    lines: list[str] = []
    for each in redaction.texts[:_MOST_LISTED]:
        lines.append(
            f"Position {each.position}, in {each.stream}: {each.what}, of "
            f"{counted(each.characters, 'character')}"
            + (", with a copy that blacks the phrase out." if each.operator_copy else ".")
        )
        # A private text may describe the operator's machine, so not even staff get it here.
        lines += [] if each.is_private else [f"It says: {words}" for words in each.matches]
    if more := len(redaction.texts[_MOST_LISTED:]):
        lines.append(f"And {more:,} more.")
    if repeats := [str(position) for position in redaction.repeated_at]:
        lines.append(f"The same words are left as they are at position {listed(repeats)}.")
    return [*lines, *tell_accounts(redaction)]


ADMIN_ACTIONS = (Note, Correct, Redact, Appoint, ResetPassword)
