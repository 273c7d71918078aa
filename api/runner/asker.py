"""Carries out one ask: reserves its cost, sends it, and logs what came."""

import time
from collections.abc import Collection, Mapping
from functools import partial

import anyio
import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from ...adapters.providers.base import KnowsCosts, Request, Route
from ...adapters.providers.http import ApiRoute
from ...domain.content.models import Model
from ...domain.content.phrasing import SECOND
from ...domain.content.prompts import Templates, escaped, spell_out
from ...domain.content.texts import ERASED, Draft, Words
from ...domain.engine import procedure
from ...domain.engine.caching import shared_starts
from ...domain.engine.costs import priced, prices_of, reservation
from ...domain.engine.debate import Debate
from ...domain.engine.procedure import Ask
from ...domain.engine.seats import sampling_for, with_temperature_refusal
from ...domain.events.attempts import Asked, Cause, CostSettled, Receipt, Reply
from ...log.clock import now
from ...log.store import Transaction
from ..home import Drafts
from .admission import with_rest
from .budget import Budget, Short
from .children import ChildProcesses
from .concluding import Concluded, Received, conclude
from .follower import Events, Follower


class Asker(Struct, frozen=True, kw_only=True):
    follower: Follower
    seats: Mapping[str, tuple[Model, Route]]  # each model with its price
    templates: Templates
    words: Words
    drafts: Drafts
    budget: Budget
    children: ChildProcesses
    max_wait: int

    @property
    def models(self) -> dict[str, Model]:
        return {key: model for key, (model, _) in self.seats.items()}

    async def ask(self, ask: Ask) -> None:
        """It may return without asking. The driver then tries again, if the ask is still due."""
        model, route = self.seats[ask.question.model]
        if (wait := min(ask.not_before - max(now(), self.follower.debate.at), self.max_wait)) > 0:
            await anyio.sleep(wait / SECOND)
        async with route.slots:
            draft, known = self.drafts.new(), self.follower.debate
            if ask not in self.follower.due(known):
                return
            asked, request = self._compose(ask, model, route, draft)
            if logged := await self._reserve(ask, asked, draft, known):
                try:
                    await self._send(logged, request, model, route)
                finally:
                    self.budget.one_settled()

    async def settle_costs(self) -> None:
        """Asks each provider for the real cost of what was charged at its reservation."""
        for ended in self.follower.debate.unpriced:
            route = self.seats.get(ended.question.model, (None, None))[1]
            receipt = self.words(ended.receipt) if ended.receipt else ERASED
            if not isinstance(route, KnowsCosts) or receipt == ERASED:
                continue
            response = msgspec.json.decode(receipt, type=Receipt).response_id
            if response and (cost := await route.cost_of(response)) is not None:
                await self.follower.append(
                    partial(_if_unpriced, CostSettled(ended.question, ended.attempt, cost))
                )

    def _compose(self, ask: Ask, model: Model, route: Route, draft: Draft) -> tuple[Asked, Request]:
        debate, question = self.follower.debate, ask.question
        prompt = procedure.prompt_for(debate, question, self.templates, draft)
        written = spell_out(prompt, draft.beside(debate.words_for_models(self.words)))
        sent = escaped(written, route.escape)
        with_schema = model.schema or not isinstance(route, ApiRoute)  # it is slow to build
        sampling = asdict(sampling_for(debate, question, model, with_schema=with_schema))
        starts = shared_starts(debate, question, self.templates, self.words)
        system = self.templates.system(question.step)
        request = Request(prompt=sent, shared_starts=starts, system=system, **sampling)
        parameters = draft.add_json(route.parameters(request))
        escape = None if sent == written else route.escape
        paid_for = request.all_text
        reserved, prices = (
            reservation(model, paid_for, request),
            prices_of(model, paid_for, request),
        )
        return Asked(question, ask.attempt, prompt, parameters, reserved, escape, prices), request

    async def _reserve(self, ask: Ask, asked: Asked, draft: Draft, known: Debate) -> Asked | None:
        """Logs the ask and returns it, or logs a pause if no budget is left for it."""
        found: list[Asked | Short] = []
        has_settled = False

        def decide(abandoned: Collection[int], latest: Debate, transaction: Transaction) -> Events:
            # A correction may have changed the prompt since it was composed.
            if latest.corrections != known.corrections or not (
                procedure.stays_due(ask, known, latest) or ask in self.follower.due(latest)
            ):
                return []
            terms = self.budget.terms(transaction, latest.budget)
            needed = self.budget.to_reserve(transaction, ask.question.model, asked.reserved, terms)
            if not (short := self.budget.short(transaction, needed, terms)):
                # An unmetered route may yet report a cost, which the run's budget must count.
                is_counted = needed or terms.budgets
                logged = replace(asked, reserved=needed, terms=terms) if is_counted else asked
                found.append(logged)
                return [(logged, draft)]
            if not short.is_final(abandoned) or (latest.unpriced and not has_settled):
                found.append(short)
                return []
            return [(with_rest(short.pause, latest, self.models, self.words), None)]

        async def attempt(abandoned: Collection[int]) -> Short | None:
            nonlocal has_settled
            found.clear()
            await self.follower.append_within(partial(decide, abandoned))
            short = found[0] if found and isinstance(found[0], Short) else None
            if short and short.is_final(abandoned):
                await self.settle_costs()
                has_settled = True
            return short

        await self.budget.reserve(self.follower.log, attempt)
        return found[0] if found and isinstance(found[0], Asked) else None

    async def _send(self, asked: Asked, request: Request, model: Model, route: Route) -> None:
        began = time.monotonic_ns()
        debate, reply = self.follower.debate, Reply(failure=Cause.TIMEOUT)
        with anyio.move_on_after(debate.format.policy(debate, asked.question).deadline_s):
            reply = with_temperature_refusal(await route.send(request), request, model)
        elapsed = (time.monotonic_ns() - began) // 1_000
        # A reply in hand is paid for, so no cancellation may come between it and the log.
        await self._conclude(asked, priced(reply, model, asked.reserved), elapsed)

    async def _conclude(self, asked: Asked, reply: Reply, elapsed: int) -> None:
        received = Received(
            debate=self.follower.debate,
            asked=asked,
            reply=reply,
            remove_keys=self.drafts.remove_keys,
            timing={"elapsed": elapsed, "now": now(), "max_wait": self.max_wait},
        )

        async def log(concluded: Concluded) -> None:
            draft = received.draft()
            outcome, draft.texts = concluded
            # After an outage of the database, another worker may have closed the ask.
            await self.follower.append(
                lambda latest: (
                    [(outcome, draft)] if latest.attempt_state(asked.question).open == asked else []
                )
            )

        await conclude(received, self.words, self.children, log)


def _if_unpriced(settled: CostSettled, latest: Debate) -> Events:
    return [(settled, None)] if procedure.charged_for(latest, settled) else []
