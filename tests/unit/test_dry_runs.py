"""A dry run spells out its run's parameters, so that editors and the reference show them."""

import re
from inspect import signature

import pytest

from onrecord import api

ONLY_FOR_RUNNING = {"at_once", "budget_usd", "by", "watch"}
# The first stands for two functions, and the second always covers one round of the worker.
UNLIKE_THEIR_RUNS = {"estimate_resume", "estimate_work"}
DRY_RUNS = {name for name in api.__all__ if name.startswith("estimate_")} - UNLIKE_THEIR_RUNS


def parameters(function):
    return [p for p in signature(function).parameters.values() if p.name not in ONLY_FOR_RUNNING]


@pytest.mark.parametrize("name", sorted(DRY_RUNS))
def test_a_dry_run_takes_what_its_run_takes_with_the_same_defaults(name):
    dry_run = getattr(api, name)
    run = getattr(api, re.match(r"The dry run of `(\w+)`", dry_run.__doc__)[1])
    assert sorted(parameters(dry_run), key=str) == sorted(parameters(run), key=str)
