"""Carries out one ask: wait, log it, send it, and log what came of it."""

import time
from collections.abc import Mapping
from functools import partial

import anyio
import anyio.to_thread
from msgspec import Struct
from msgspec.structs import asdict

from ...adapters.routes.base import Request, Route
from ...domain import steps
from ...domain.debate import Debate
from ...domain.events import Asked
from ...domain.inquiries import SECOND
from ...domain.models import Model
from ...domain.parameters import sampling_for
from ...domain.procedure import Ask, due
from ...domain.prompts import Templates, spell_out
from ...domain.replies import Reply
from ...domain.texts import Draft, Words
from ...log.log import now
from ..home import Drafts
from .follower import Follower

_LONG_CHARACTERS = 100_000


class Asker(Struct, frozen=True, kw_only=True):
    follower: Follower
    seats: Mapping[str, tuple[Model, Route]]
    templates: Templates
    words: Words
    drafts: Drafts
    max_wait: int

    async def ask(self, ask: Ask) -> None:
        model, route = self.seats[ask.question.model]
        await anyio.sleep(max(0, min(ask.not_before - now(), self.max_wait)) / SECOND)
        async with route.slots:
            draft = self.drafts.new()
            known = self.follower.debate
            if ask not in due(known):
                return
            asked, request = self._compose(ask, model, route, draft)

            def if_still_due(latest: Debate) -> list[tuple[Asked, Draft]]:
                same_prompt = latest.corrections == known.corrections
                return [(asked, draft)] if same_prompt and ask in due(latest) else []

            if not await self.follower.append(if_still_due):
                return
            began = time.monotonic_ns()
            reply = await route.send(request)
            elapsed = (time.monotonic_ns() - began) // 1_000
            # A reply in hand is paid for, so nothing may come between it and the log.
            with anyio.CancelScope(shield=True):
                await self._conclude(asked, steps.priced(reply, model, asked.reserved), elapsed)

    def _compose(self, ask: Ask, model: Model, route: Route, draft: Draft) -> tuple[Asked, Request]:
        debate, question = self.follower.debate, ask.question
        prompt = steps.prompt_for(debate, question, self.templates, draft)
        request = Request(
            prompt=spell_out(prompt, draft.beside(debate.told(self.words))),
            **asdict(sampling_for(debate, question, model)),
        )
        parameters = draft.add_json(route.parameters(request))
        reserved = steps.likely_cost(model, request.prompt, request.max_tokens)
        return Asked(question, ask.attempt, prompt, parameters, reserved), request

    async def _conclude(self, asked: Asked, reply: Reply, elapsed: int) -> None:
        debate, draft = self.follower.debate, self.drafts.new()
        timing = {"elapsed": elapsed, "now": now(), "max_wait": self.max_wait}
        conclude = partial(steps.conclude, debate, asked, reply, self.words, draft, **timing)
        # Screening a very long answer here would stall every other debate.
        is_long = len(reply.text or "") + len(reply.reasoning or "") > _LONG_CHARACTERS
        outcome = await anyio.to_thread.run_sync(conclude) if is_long else conclude()
        await self.follower.append(lambda _: [(outcome, draft)])
