"""Holds a debate back until witnesses have cosigned its start or its resumption."""

import time
from collections.abc import Awaitable, Callable

import anyio
import anyio.to_thread

from ...domain.content.validation import Refused
from ...domain.engine.debate import Debate
from ...domain.events.base import SITE, Event, Status
from ...domain.events.debate import Paused, PauseReason
from ...domain.events.witnesses import Cosigned
from ...log.signer import quorum_in_force
from ...log.store import Transaction
from ..home import Home
from ..witnessing.cosigning import Cosigning, cosign
from ..witnessing.policy import log_policy, own_policy
from ..witnessing.stamping import has_news, stamp, stamping_service
from .follower import Events, Follower
from .progress import Notice, Watch

Commit = Callable[[Callable[[Transaction], object]], Awaitable[object]]
_EVERY_S = 300
_FAILURE_STANDS_S = 60  # or each debate of a batch would wait for the same dead witness


class Witnesses:
    """Asks the witnesses for one runner, whose debates share a request wherever they can."""

    def __init__(self, home: Home, commit: Commit, tell: Watch) -> None:
        self._home = home
        self._commit = commit
        self._tell = tell
        self._turn = anyio.Lock()
        self._latest: Cosigning | None = None
        self._asked_at = 0.0
        self._batches: set[tuple[str, int]] = set()  # and extensions, that this runner had cosigned
        self._has_run = False

    def begin(self) -> None:
        """Before anything is started, so that the log shows the policy that it ran under."""
        stamping_service(self._home)
        log_policy(self._home, own_policy(self._home))

    async def admit(self, follower: Follower) -> None:
        """Logs the cosignatures that the debate needs, or else pauses it."""
        debate = follower.debate
        if not follower.due():
            return
        self._has_run = True
        if not quorum_in_force(self._home.log).witnesses:
            return
        # A debate with no attempt yet needs only its start cosigned, once for its whole batch.
        batch = None if debate.attempt_states else debate.started.batch
        async with self._turn:
            size = debate.position if debate.attempt_states else debate.start_position
            if (done := await self._covering(size)) is None:
                return
            part = batch or "", debate.started.extension
            if done.has_quorum and done.cosignatures and batch and part not in self._batches:
                await self._commit(lambda transaction: transaction.append(batch, done.event))
                self._batches.add(part)
        if not done.has_quorum:
            reason = PauseReason.FORK if done.is_fork else PauseReason.UNWITNESSED
            await follower.append(lambda latest: _unless_halted(latest, Paused(reason)))
        elif done.cosignatures and not batch:
            await follower.append(lambda latest: _unless_halted(latest, done.event))

    async def keep_up(self) -> None:
        while True:
            await anyio.sleep(_EVERY_S)
            await anyio.to_thread.run_sync(self.cosign_latest)

    def cosign_latest(self) -> None:
        """Has the latest events cosigned, so that no copy of the home can log other answers."""
        home = self._home
        if not self._has_run:
            return
        try:
            if trouble := stamp(home):
                self._tell(Notice(trouble))
            if self._has_just_failed() or not (policy := own_policy(home)):
                return
            if has_news(home.log, Cosigned):
                done = cosign(home, policy)
                if not done.has_quorum:
                    self._tell(Notice(f"The latest events are not witnessed. {done.trouble}"))
                elif done.cosignatures:
                    with home.signing() as log, log.transaction() as transaction:
                        transaction.append(SITE, done.event)
        except (Refused, OSError) as error:
            self._tell(Notice(f"The latest events are not witnessed. {error}"))

    async def _covering(self, size: int) -> Cosigning | None:
        known = self._latest
        is_current = known and known.policy.quorum == quorum_in_force(self._home.log)
        covers = known and known.has_quorum and known.checkpoint.size >= size
        if not (is_current and (covers or self._has_just_failed())):
            self._latest = done = await anyio.to_thread.run_sync(self._ask)
            self._asked_at = time.monotonic()
            if done and done.refusals:
                self._tell(Notice(done.trouble))
        return self._latest

    def _ask(self) -> Cosigning | None:
        log_policy(self._home, policy := own_policy(self._home))
        return policy and cosign(self._home, policy, afresh=True)

    def _has_just_failed(self) -> bool:
        has_failed = self._latest is not None and not self._latest.has_quorum
        return has_failed and time.monotonic() < self._asked_at + _FAILURE_STANDS_S


def _unless_halted(debate: Debate, event: Event) -> Events:
    return [] if debate.pause or debate.status is Status.STOPPED else [(event, None)]
