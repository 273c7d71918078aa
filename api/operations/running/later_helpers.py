"""Seats more models in a debate that is over, such as later judges or a grouper."""

from collections.abc import Iterator, Mapping, Sequence

from ....adapters.providers.registry import has_key
from ....domain.content.models import Model
from ....domain.content.texts import ERASED, Draft
from ....domain.content.validation import Refused
from ....domain.engine.debate import Debate
from ....domain.engine.procedure import has_work
from ....domain.engine.seats import allows_strangers, identity_in, model_in, refuse_strangers
from ....domain.events.base import Event
from ....domain.events.debate import HelperJoined
from ....domain.judging.judges import candidates, draw_judges, pool_of, refuse_self_judging
from ....domain.rules.identity import identity_of
from ....projections.read_models.models import models_at
from ....projections.visibility.gate import Gate
from ...home import Home
from ...runner.progress import Run, Watch
from ...runner.runner import Runner, run_blocking
from ...runner.token_limits import token_limit_of
from .launching import new_budget
from .starting import seat_for


def add_helpers(
    home: Home,
    debate: Debate,
    seated: Mapping[str, Model],
    role: str,
    by: str,
    budget_usd: float | None,
    watch: Watch | None,
) -> Run:
    async def work(runner: Runner) -> Run:
        list(joining(runner, debate, seated, role, by))  # refuses before any slow set-up
        await runner.prepare(seated, token_limit_of(debate))
        runner.claim(debate.id)
        follower = runner.follow(debate.id)
        await follower.append(
            lambda latest: [
                *joining(runner, latest, seated, role, by),
                *new_budget(runner, latest, by),
            ]
        )
        return await runner.drive(follower, seated)

    return run_blocking(home, watch, work, budget_usd)


def joining(
    runner: Runner, debate: Debate, seated: Mapping[str, Model], role: str, by: str
) -> Iterator[tuple[Event, Draft]]:
    if debate.started.from_stranger:
        refuse_strangers(seated)
    for key, model in seated.items():
        draft = runner.drafts.new()
        seat = seat_for(model, draft, runner.home.log, runner.drafts.reviewed)
        joined = HelperJoined(model=key, seat=seat, role=role, by=draft.add(by))
        debate.format.allow(debate, joined, draft.beside(runner.home.log.words))
        if has_work(debate):
            raise Refused(f"{debate.id} has a step due. Resume it first.")
        yield joined, draft


def choose_later_judges(
    home: Home, debate: Debate, judges: Sequence[str] | None, judged: Mapping[str, int]
) -> dict[str, Model]:
    """Those named, or else drawn by the rule. `judged` is how often each model has sat."""
    settings, models = home.settings(), models_at(home.log, Gate(home.log))
    taken = {key: identity_in(seat, home.log.words) for key, seat in debate.seats.items()}
    if judges is None:
        unused = {k: m for k, m in settings.models.items() if k not in debate.seats and has_key(m)}
        if debate.started.from_stranger:
            unused = {k: m for k, m in unused.items() if allows_strangers(m)}
        debaters = dict(_debaters(home, debate))
        pool = pool_of(candidates(unused, models.with_equals(taken.values())), debaters)
        judges = draw_judges(pool, debaters, judged)
    if not judges:
        raise Refused(f"No model with a key is left that has not debated or judged in {debate.id}.")
    seated = settings.seat(judges)
    identities = taken | {key: identity_of(model) for key, model in seated.items()}
    refuse_self_judging({key: models.counted_as(each) for key, each in identities.items()}, seated)
    return seated


def _debaters(home: Home, debate: Debate) -> Iterator[tuple[str, Model]]:
    for key, seat in debate.started.seats.items():
        if home.log.words(seat.profile) != ERASED:
            yield key, model_in(seat.profile, home.log.words)
