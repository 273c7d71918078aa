"""Whether a seat on OpenRouter can work, judged from what OpenRouter tells for free."""

from collections.abc import Iterator, Sequence

from ...domain.content.models import Model
from ...domain.content.phrasing import dollars, listed, one_line
from .hosts import Host, pinned_among, private_among, rates_in
from .listings import ListedFacts
from .registry import variables_for

_ROUTERS = ("openrouter/", "~", "@")  # they stand for other models, and list no hosts
_MOST_NAMED = 8


def may_serve(model: Model, facts: ListedFacts) -> list[Host]:
    hosts = pinned_among(facts.hosts or [], model)
    if model.private and facts.private_hosts:
        return private_among(hosts, model, facts.private_hosts)
    return hosts


def problems(model: Model, facts: ListedFacts, room: int) -> Iterator[str]:
    """Only what is sure to fail, each with its fix."""
    yield from _of_the_key(model, facts)
    if facts.hosts is None or model.model.startswith(_ROUTERS):
        return
    if not facts.hosts:
        yield f"no host on OpenRouter serves {model.model!r} now. Choose another model."
        return
    pinned, hosts = pinned_among(facts.hosts, model), may_serve(model, facts)
    if not pinned:
        yield (
            f"the host {model.host!r} does not serve {model.model!r}. "
            f"Remove host, or set it to {_names(facts.hosts)}."
        )
    elif not hosts:
        others = private_among(facts.hosts, model, facts.private_hosts or [])
        who = f"the host {model.host!r} does not promise" if model.host else "no host promises"
        move = f", or set host to {_names(others)}" if others else ""
        yield f"{who} to keep no prompts for {model.model!r}. Remove private{move}."
    for name in _sampling(model):
        if hosts and all(host.ignores(name) for host in hosts):
            others = [host for host in facts.hosts if not host.ignores(name)]
            move = f", or set host to {_names(others)}" if others else ""
            yield f"no host that may serve it takes a {name}. Remove {name}{move}."
    # One that cannot be private may stay where it is, so its limit there matters too.
    limits = [host.most_room or room for host in hosts or pinned]
    if limits and max(limits) < room:
        yield (
            f"its token limit is {room:,}, and no host that may serve it writes more "
            f"than {max(limits):,}. Set max_tokens = {_advised(hosts or pinned)}."
        )


def _sampling(model: Model) -> list[str]:
    return [name for name in ("seed", "top_p") if getattr(model, name) is not None]


def _advised(hosts: Sequence[Host]) -> int:
    """Leaves half of a small context for the prompt."""
    return max(min(h.most_room or 0, (h.context_length or 10**10) // 2) for h in hosts)


def _of_the_key(model: Model, facts: ListedFacts) -> Iterator[str]:
    variable, key = variables_for(model)[0], facts.key
    if facts.is_key_rejected:
        yield f"OpenRouter rejects the key. Put a working key in {variable}."
    elif key and (key.is_management_key or key.is_provisioning_key):
        yield f"{variable} holds a management key, which cannot ask models. Use an ordinary key."
    elif key and key.left is not None and key.left <= 0 and not _is_free(model):
        yield (
            f"the key in {variable} has reached its spending limit. "
            "Raise the limit at OpenRouter, or use another key."
        )


def cautions(key: str, model: Model, priced: Model, facts: ListedFacts, room: int) -> Iterator[str]:
    """What may stop a run, or take it past its budget."""
    variable, hosts = variables_for(model)[0], may_serve(model, facts)
    if facts.key and facts.key.is_free_tier and not _is_free(model):
        yield f"The account of {variable} has never bought credit, which paid models need."
    left = facts.key and facts.key.left
    if left and 0 < left * 10**9 < priced.for_prompt(0).most_cost(0, room):
        yield (
            f"The key in {variable} has {dollars(left)} left of its limit, "
            "which a single answer could pass. OpenRouter may refuse to ask."
        )
    rates = [rate for host in hosts for rate in rates_in(host.pricing) if not rate.above]
    given = round(max((rate.input for rate in rates), default=0), 9)
    made = round(max((rate.output for rate in rates), default=0), 9)
    if model.price_in is not None and (model.price_in < given or (model.price_out or 0) < made):
        yield (
            f"[models.{key}] has prices below its host's, which are {given:g} in and {made:g} out, "
            "so a budget may be passed. Remove price_in and price_out to use those."
        )
    for name in _sampling(model):
        takers = [host for host in hosts if not host.ignores(name)]
        if 0 < len(takers) < len(hosts):
            yield (
                f"[models.{key}] may be served by a host that ignores its {name}. "
                f"To prevent that, set host to {_names(takers)}."
            )


def _is_free(model: Model) -> bool:
    return model.model.endswith((":free", "/free"))


def _names(hosts: Sequence[Host]) -> str:
    names = dict.fromkeys(one_line(host.tag.partition("/")[0])[:60] for host in hosts)
    return listed(list(names)[:_MOST_NAMED], "or")
