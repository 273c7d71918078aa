"""Asks the judges of a random sample of votes again. It writes nothing to the log."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any, Literal, cast

import anyio
from msgspec import Struct
from msgspec.structs import asdict

from ....adapters.providers.base import Request, Route
from ....adapters.providers.routes import Routes
from ....adapters.web.loop import event_loop
from ....domain.content.abridged import Abridged
from ....domain.content.models import Model
from ....domain.content.phrasing import SECOND, one_line, usd
from ....domain.content.prompts import escaped
from ....domain.content.validation import Refused
from ....domain.engine.costs import forecast_cost, priced, reservation
from ....domain.engine.format import PlannedCall
from ....domain.engine.seats import sampling_for
from ....domain.events.attempts import Cause, Reply
from ....domain.events.site import ModelSeated
from ....projections.audit.votes import RecordedVote, choice_of, places_of_votes, vote_at
from ....projections.ratings.repeats import FALSE_ALARMS, FEWEST_VOTES, Agreement, Answers, compare
from ....projections.read_models.history import Moment, load, position_before
from ....projections.visibility.gate import Gate
from ...home import Home
from ...runner.budget import checked_budget
from ...runner.progress import Notice, Watch
from ...runner.runner import first_error
from .spot_routes import AuditorsRoutes

_MOST_VOTES = 10_000
_AT_ONCE = 8  # votes
_WAITS_S = (1, 5)  # before asking again, where the provider was busy
_BUSY = (Cause.RATE_LIMIT, Cause.OUTAGE, Cause.UNREACHABLE)
_LONGEST_WAIT_S = 60


class VoteChecked(Struct, frozen=True, kw_only=True):
    debate_id: str
    position: int
    judge: str
    recorded: str
    response_id: str | None  # the provider's own id for the recorded answer
    again: list[str]  # each new choice. The vote counts if there are two.
    again_ids: list[str | None]
    problem: str | None


class PassedOver(Struct, frozen=True):
    """Votes that were drawn, and could not be asked."""

    judge: str
    votes: int
    why: str


class SpotCheck(Abridged, frozen=True, kw_only=True):
    result: Literal["flagged", "not_flagged", "too_few", "dry_run"]
    false_alarm_rate: float
    seed: int
    sampled: int
    calls: int  # that were made, or in a dry run would be
    cost_usd: float  # in a dry run, the likely one
    ceiling_usd: float  # if every call reached its token limit
    largest_call_usd: float
    budget_usd: float
    stopped_by_budget: bool
    agreement: Agreement
    judges: dict[str, Agreement]
    votes: list[VoteChecked]
    passed_over: list[PassedOver]


class _Call(Struct, frozen=True):
    vote: RecordedVote
    model: Model  # with its price
    route: Route
    request: Request
    reserved: int


def spot_check(
    home: Home,
    *,
    sample: int = 30,
    budget_usd: float = 1.0,
    dry_run: bool = False,
    judges: Sequence[str] = (),
    debate_id: str | None = None,
    since: Moment = 0,
    seed: int | None = None,
    roster: str | PathLike[str] | None = None,
    watch: Watch | None = None,
) -> SpotCheck:
    """Asks a sample of judges again, and compares their votes with the logged ones.

    Each vote is asked twice. `roster` is an onrecord.toml of your own, with routes to use.
    """
    if not 0 < sample <= _MOST_VOTES:
        raise Refused(f"The sample must be of 1 to {_MOST_VOTES:,} votes.")
    log, seed = home.log, secrets.randbelow(10**9) if seed is None else seed
    only = load(log, debate_id).debate.id if debate_id else None
    seated = {cast(ModelSeated, each.event).model for each in log.entries(of=[ModelSeated])}
    if unknown := [each for each in judges if each not in seated]:
        known = ", ".join(sorted(seated)) or "none"
        raise Refused(f"This log has no model {unknown[0]!r}. Its roster keys are: {known}.")
    places = places_of_votes(log, seed, position_before(log, since), only, judges)
    checker = _Checker(home, AuditorsRoutes(home, roster), checked_budget(budget_usd) or 0, watch)

    async def work() -> SpotCheck:
        try:
            calls = await checker.plan(places, sample)
            return checker.report(calls, [] if dry_run else await checker.ask(calls), seed, dry_run)
        finally:
            with anyio.CancelScope(shield=True):
                await checker.routes.close()

    try:
        with event_loop() as portal:
            return portal.call(work)
    except ExceptionGroup as group:
        raise first_error(cast(Any, group)) from None


class _Ceiling:
    """Each call holds the most that it can cost until its real cost is known."""

    def __init__(self, limit: int) -> None:
        self.limit, self.spent, self.is_reached = limit, 0, False
        self._held = 0
        self._settled = anyio.Event()

    async def reserve(self, amount: int) -> bool:
        while amount and not self.is_reached and self.spent + self._held + amount > self.limit:
            if self._held:
                await self._settled.wait()
            else:
                self.is_reached = True
        if not self.is_reached:
            self._held += amount
        return not self.is_reached

    def settle(self, reserved: int, cost: int) -> None:
        self._held, self.spent = self._held - reserved, self.spent + cost
        self._settled.set()
        self._settled = anyio.Event()


class _Checker:
    def __init__(
        self, home: Home, seats: AuditorsRoutes, budget_usd: float, watch: Watch | None
    ) -> None:
        self.routes = Routes(seats.folder)
        self._log, self._gate, self._seats = home.log, Gate(home.log), seats
        self._ceiling = _Ceiling(round(budget_usd * 1e9))
        self._watch: Watch = watch or (lambda _: None)
        self._priced: dict[Model, Model | str] = {}  # or why it cannot be asked
        self._passed_over = Counter[tuple[str, str]]()
        self._calls = 0

    async def plan(self, places: Iterator[tuple[str, int]], sample: int) -> list[_Call]:
        calls = list[_Call]()
        for place in places:
            vote = vote_at(self._log, self._gate, *place)
            try:
                calls.append(await self._call(vote))
            except Refused as why:
                self._passed_over[vote.question.model, one_line(str(why))] += 1
            if len(calls) == sample:
                break
        if not calls:
            whys = "".join(f"\n{judge}: {why}" for judge, why in sorted(self._passed_over))
            raise Refused(f"There is no judge's vote here that can be asked again.{whys}")
        return calls

    async def _call(self, vote: RecordedVote) -> _Call:
        key, debate = vote.question.model, vote.debate
        if vote.judge is None or vote.prompt is None:
            raise Refused("Its description, or part of its prompt, is withheld.")
        model = self._seats.for_judge(key, vote.judge, from_stranger=debate.started.from_stranger)
        sampling = sampling_for(debate, vote.question, model)
        if model not in self._priced:
            try:
                self.routes.to(key, model)
                review = await self.routes.prices.review({key: model}, sampling.max_tokens)
                self._priced[model] = review.priced[key]
            except Refused as error:
                self._priced[model] = str(error)
        if isinstance(with_price := self._priced[model], str):
            raise Refused(with_price)
        route = self.routes.to(key, model)
        prompt = escaped(vote.prompt, route.escape)
        request = Request(prompt=prompt, system=vote.system, **asdict(sampling))
        reserved = reservation(with_price, request.all_text, request)
        return _Call(vote, with_price, route, request, reserved)

    async def ask(self, calls: Sequence[_Call]) -> list[VoteChecked]:
        found, waiting = list[VoteChecked](), iter(calls)

        async def work() -> None:
            for call in waiting:
                found.append(await self._twice(call))

        for route in {id(call.route): call.route for call in calls}.values():
            await route.prepare(self._watch)
        self._watch(Notice(f"Asking again, twice each. Votes: {len(calls):,}."))
        async with anyio.create_task_group() as tasks:
            for _ in range(_AT_ONCE):
                tasks.start_soon(work)
        return sorted(found, key=lambda each: each.position)

    async def _twice(self, call: _Call) -> VoteChecked:
        vote, again, ids, problem = call.vote, list[str](), list[str | None](), None
        while len(again) < 2 and not problem:
            if (reply := await self._reply(call)) is None:
                problem = "the budget was reached"
            elif reply.failure:
                problem = reply.failure.explanation
            elif (choice := choice_of(vote, reply.text or "", self._gate)) is None:
                problem = "a new answer could not be read"
            else:
                again.append(choice)
                ids.append(reply.receipt.response_id)
        return VoteChecked(
            debate_id=vote.debate.id,
            position=vote.position,
            judge=vote.question.model,
            recorded=vote.choice,
            response_id=vote.response_id,
            again=again,
            again_ids=ids,
            problem=problem,
        )

    async def _reply(self, call: _Call) -> Reply | None:
        waits = iter(_WAITS_S)
        while await self._ceiling.reserve(call.reserved):
            async with call.route.slots:
                reply = priced(await call.route.send(call.request), call.model, call.reserved)
            self._calls += 1
            self._ceiling.settle(call.reserved, reply.usage.cost or 0)
            if reply.failure not in _BUSY or (wait := next(waits, None)) is None:
                return reply
            await anyio.sleep(min(max(wait, (reply.wait_hint or 0) / SECOND), _LONGEST_WAIT_S))
        return None

    def report(
        self, calls: Sequence[_Call], votes: list[VoteChecked], seed: int, is_dry: bool
    ) -> SpotCheck:
        by_judge = defaultdict[str, list[Answers]](list)
        for each in sorted(votes, key=lambda each: each.judge):
            if not each.problem:
                by_judge[each.judge].append((each.recorded, each.again[0], each.again[1]))
        agreement, judges = compare(by_judge)
        if any(each.flagged for each in (agreement, *judges.values())):
            result = "flagged"
        else:
            result = "too_few" if agreement.votes < FEWEST_VOTES else "not_flagged"
        return SpotCheck(
            result="dry_run" if is_dry else result,
            false_alarm_rate=FALSE_ALARMS,
            seed=seed,
            sampled=len(calls),
            calls=2 * len(calls) if is_dry else self._calls,
            cost_usd=usd(2 * sum(map(_likely_cost, calls)) if is_dry else self._ceiling.spent),
            ceiling_usd=usd(2 * sum(each.reserved for each in calls)),
            largest_call_usd=usd(max(each.reserved for each in calls)),
            budget_usd=usd(self._ceiling.limit),
            stopped_by_budget=self._ceiling.is_reached,
            agreement=agreement,
            judges=judges,
            votes=votes,
            passed_over=[
                PassedOver(j, n, why) for (j, why), n in sorted(self._passed_over.items())
            ],
        )


def _likely_cost(call: _Call) -> int:
    planned = PlannedCall(call.vote.question, len(call.request.all_text))
    return forecast_cost(call.vote.debate, planned, call.model, ()).likely
