"""Makes a reply into its outcome: keys removed, screened, read and hashed."""

import secrets
from collections.abc import Awaitable, Callable

import anyio
from msgspec import Struct
from msgspec.structs import replace

from ...domain.content.texts import SALT_BYTES, Draft, KeyRemover, NewText, Words
from ...domain.engine import procedure
from ...domain.engine.debate import Debate
from ...domain.events.attempts import Answered, Asked, Cause, Failed, Reply
from .children import ChildProcesses, TooLong, run_if_short

_GRACE_S = 2.0  # for which an interrupted run still waits for an answer that it has paid for
Concluded = tuple[Answered | Failed, list[NewText]]


class Received(Struct, frozen=True, kw_only=True):
    debate: Debate
    asked: Asked
    reply: Reply
    remove_keys: KeyRemover
    timing: dict[str, int]

    def draft(self) -> Draft:
        """With the debate's own screen, or the log would screen it again, under its lock."""
        screen = self.debate.edition.screen
        return Draft(lambda _: secrets.token_bytes(SALT_BYTES), screen, self.remove_keys)

    def conclude(self, words: Words) -> Concluded:
        draft = self.draft()
        outcome = procedure.conclude(
            self.debate, self.asked, self.reply, words, draft, **self.timing
        )
        return outcome, draft.texts

    def unread(self) -> "Received":
        """The reply as a failure, with its cost and the provider's id but without its words."""
        failure = self.reply.failure or Cause.INTERRUPTED
        return replace(self, reply=replace(self.reply, failure=failure, text=None, reasoning=None))


async def conclude(
    received: Received,
    words: Words,
    children: ChildProcesses,
    log: Callable[[Concluded], Awaitable[object]],
) -> None:
    """Calls `log` once, even if cancelled."""

    async def in_a_child(grace: anyio.CancelScope, logged: anyio.Event) -> None:
        concluded = None
        with grace:
            concluded = await children.run(received.conclude, words)
        await log(concluded or received.unread().conclude(words))
        logged.set()

    length = len(received.reply.text or "") + len(received.reply.reasoning or "")
    try:
        concluded = run_if_short(received.conclude, words, length)
    except TooLong:
        grace, logged = anyio.CancelScope(shield=True), anyio.Event()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(in_a_child, grace, logged)
            try:
                await logged.wait()
            finally:
                grace.deadline = anyio.current_time() + _GRACE_S
    else:
        await log(concluded)
