"""The roster: whether each model could be asked, and a trial of its route."""

from collections.abc import Collection, Sequence
from functools import partial

import anyio
import anyio.to_thread
from msgspec import Struct

from ....adapters.providers.assembly import clipped
from ....adapters.providers.base import Request
from ....adapters.providers.local.route import pending_download
from ....adapters.providers.registry import variables_for
from ....adapters.providers.routes import Routes
from ....domain.content.abridged import Abridged
from ....domain.content.models import Model
from ....domain.content.phrasing import dollars, one_line
from ....domain.content.provider_words import cleaned
from ....domain.content.validation import Refused
from ....domain.engine.costs import CostRange, priced, reservation
from ....domain.events.attempts import Cause, Reply
from ....domain.events.base import ROSTER
from ....domain.events.site import ModelChecked, ModelSeated
from ....log.store import Log, Transaction
from ....projections.read_models.history import Moment, position_at
from ....projections.visibility.gate import Gate
from ...home import Home
from ...runner.budget import Short
from ...runner.progress import Watch
from ...runner.runner import Runner, run_blocking
from ...runner.token_limits import token_limits_in_force

_PROMPT = "Reply with the single word OK."
_SCHEMA = {
    "type": "object",
    "properties": {"word": {"type": "string", "enum": ["OK"]}},
    "required": ["word"],
    "additionalProperties": False,
}
_LOCAL_LIMIT = 256  # no host can refuse the real limit, and a small model may use it all
_DEADLINE_S = 120
_MESSAGE_CHARACTERS = 300
# These reached the model, or its provider's filter.
_WORKS = (Cause.OUT_OF_ROOM, Cause.REFUSAL)


class Seated(Struct, frozen=True, kw_only=True):
    model: str
    name: str
    lab: str
    country: str | None
    route: str
    model_id: str
    host: str | None
    problem: str | None


class Roster(Abridged, frozen=True):
    models: list[Seated]


def list_models(home: Home, *, at: Moment | None = None) -> Roster:
    """The roster. With `at`, the models that the log had seated by then. Nothing is sent."""
    if at is not None or home.is_clone:
        return _as_logged(home.log, home.log.size if at is None else position_at(home.log, at))
    routes, seated = Routes(home.path), list[Seated]()
    for key, model in home.settings().models.items():
        try:
            routes.to(key, model)
            problem = None
        except Refused as error:
            problem = str(error)
        seated.append(_seated(key, model, problem))
    return Roster(seated)


def _as_logged(log: Log, position: int) -> Roster:
    events, gate = (entry.event for entry in log.entries(0, position, [ModelSeated])), Gate(log)
    models = {
        e.model: gate.json(e.seat.profile, Model) for e in events if isinstance(e, ModelSeated)
    }
    return Roster([_seated(key, model, None) for key, model in models.items() if model])


def _seated(key: str, model: Model, problem: str | None) -> Seated:
    facts = {name: getattr(model, name) for name in ("name", "lab", "country", "route", "host")}
    return Seated(model=key, model_id=model.model, problem=problem, **facts)


class Checked(Struct, frozen=True):
    model: str
    ok: bool
    message: str


class Checks(Abridged, frozen=True):
    ok: bool
    models: list[Checked]


def check_models(
    home: Home,
    models: Sequence[str] | None = None,
    *,
    budget_usd: float | None = None,
    watch: Watch | None = None,
) -> Checks:
    """Tries each model's route, and names what is wrong.

    A paid trial is logged, with its cost and nothing else.
    """
    settings = home.settings()
    seated, found = settings.seat(models or settings.models), dict[str, Checked]()
    token_limit = trial_token_limit(home)

    async def check(runner: Runner, key: str, model: Model) -> None:
        try:
            found[key] = Checked(key, True, await _try(runner, key, model, token_limit))
        except Refused as error:
            found[key] = Checked(key, False, one_line(runner.drafts.remove_keys(str(error))))

    async def work(runner: Runner) -> None:
        async with anyio.create_task_group() as tasks:
            for key, model in seated.items():
                tasks.start_soon(check, runner, key, model)

    run_blocking(home, watch, work, budget_usd)
    return Checks(all(each.ok for each in found.values()), [found[key] for key in seated])


async def _try(runner: Runner, key: str, model: Model, token_limit: int) -> str:
    with_price = (await runner.price({key: model}, token_limit))[key]
    route = runner.routes.to(key, model)
    if model.route == "local":
        size = await anyio.to_thread.run_sync(pending_download, model, runner.home.path)
        if size:
            return f"Not tried, since its first use downloads {size / 1e6:,.0f} MB."
    await route.prepare(runner.tell)
    request, reply = _request(model, token_limit), Reply(failure=Cause.TIMEOUT)
    reserved = reservation(with_price, _PROMPT, request)
    async with route.slots:
        position = await _reserve(runner, key, reserved) if reserved else None
        try:
            with anyio.move_on_after(_DEADLINE_S):
                reply = await route.send(request)
        finally:
            if position:  # also after Ctrl-C, or the next run would wait for it
                cost = priced(reply, with_price, reserved).usage.cost or 0
                settled = ModelChecked(key, cost, position)
                with anyio.CancelScope(shield=True):
                    await runner.commit(lambda t: t.append(ROSTER, settled))
                runner.budget.one_settled()
    failure = reply.failure or (None if (reply.text or "").strip() else Cause.EMPTY)
    if failure is None or failure in _WORKS:
        left = await runner.routes.prices.left_on_key(key, model)
        return "It works." + ("" if left is None else f" Its key has {dollars(left)} left.")
    raise Refused(_problem(failure, cleaned(reply.message or "", runner.drafts.remove_keys), model))


def trial_token_limit(home: Home) -> int:
    """The most that any debate would ask for."""
    return max(token_limits_in_force(home))


def trial_cost(model: Model, token_limit: int) -> CostRange:
    """A model that reasons may use some hundreds of tokens to say one word."""
    low, high = (model.cost(len(_PROMPT), made) or 0 for made in (1, _LOCAL_LIMIT))
    ceiling = reservation(model, _PROMPT, _request(model, token_limit))
    return CostRange(min(low, ceiling), min(high, ceiling), min(high, ceiling), ceiling)


def _request(model: Model, token_limit: int) -> Request:
    return Request(
        prompt=_PROMPT,
        max_tokens=model.max_tokens or (_LOCAL_LIMIT if model.route == "local" else token_limit),
        temperature=model.temperature,
        schema=_SCHEMA if model.schema else None,
    )


async def _reserve(runner: Runner, key: str, reserved: int) -> int:
    """Returns the position of the reservation."""
    budget, positions = runner.budget, list[int]()

    def decide(abandoned: Collection[int], transaction: Transaction) -> Short | None:
        terms = budget.terms(transaction)
        if not (short := budget.short(transaction, reserved, terms)):
            trial = ModelChecked(key, reserved, terms=terms)
            positions.append(transaction.append(ROSTER, trial).position)
        elif short.is_final(abandoned):
            raise Refused(f"Not tried, since {short.pause.explanation}.")
        return short

    await budget.reserve(runner.home.log, lambda dead: runner.commit(partial(decide, dead)))
    return positions[0]


def _problem(cause: Cause, message: str | None, model: Model) -> str:
    remedy = cause.remedy or "check its model and base_url, or try again later"
    if cause is Cause.KEY:
        where = next(iter(variables_for(model)), "a variable, and name it with key_env")
        remedy = "log in to its tool" if model.is_tool else f"put a working key in {where}"
    elif cause is Cause.BAD_REQUEST and model.route == "compatible":
        remedy = "check its model, and that its base_url has the server's path, which is often /v1"
    said = f" It said: {clipped(message, _MESSAGE_CHARACTERS)}" if message else ""
    return f"{cause.explanation.capitalize()}. To fix it, {remedy}.{said}"
