"""Runs each of the worker's duties in a thread of its own, so that a slow one delays no other."""

import os
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from functools import partial

from ..home import Home
from ..operations.panel.desk import run_daily, run_wire
from ..operations.people.set_rules import set_rules
from ..runner.blocking import Interrupted
from .dispatcher import POLL_S, Dispatcher
from .intake import WORKER
from .journal import Journal, Line
from .keeper import Keeper
from .schedules import Schedule

Duties = dict[str, Callable[[], None]]


def work(home: Home, write: Callable[[Line], None], *, once: bool = False) -> bool:
    """Until Ctrl-C or `home.halted`, or with `once` until nothing is due. False if a job failed."""
    journal = Journal(write)
    with working(home, journal, once=once) as threads, suppress(KeyboardInterrupt):
        # Not `join`, which takes a thread for ended once a signal has interrupted the wait.
        while any(thread.is_alive() for thread in threads):
            time.sleep(0.05)
    return not journal.has_problems


@contextmanager
def working(
    home: Home, journal: Journal, *, once: bool = False
) -> Generator[list[threading.Thread]]:
    """On leaving, running debates pause cleanly, and the log is signed."""
    home.settings()
    home.sealer.check()
    set_rules(home)
    keeper = Keeper(home, journal)
    duties: Duties = {"debates": Dispatcher(home, journal).run, **_schedules(home, journal)}
    if not once:
        duties["upkeep"] = keeper.run

    def keep_at(name: str, duty: Callable[[], None]) -> None:
        _attempt(name, duty, journal)
        while not (once or home.halted.wait(POLL_S)):
            _attempt(name, duty, journal)

    threads = [threading.Thread(target=keep_at, args=each, daemon=True) for each in duties.items()]
    try:
        journal.tell("worker.started", pid=os.getpid())
        for thread in threads:
            thread.start()
        yield threads
    finally:
        home.halted.set()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
        home.halted.clear()
        _attempt("upkeep", lambda: keeper.run(at_once=True), journal)
        journal.tell("worker.stopped")


def _schedules(home: Home, journal: Journal) -> Duties:
    daily = partial(run_daily, home, by=WORKER, watch=journal.watch)
    wire = partial(run_wire, home, by=WORKER, watch=journal.watch)
    schedules = (
        Schedule("daily", lambda: home.settings().worker.daily_at, lambda: [daily()], journal),
        Schedule("wire", lambda: home.settings().worker.wire_at, wire, journal),
    )
    return {each.name: each.run for each in schedules}


def _attempt(name: str, duty: Callable[[], None], journal: Journal) -> None:
    """A mistyped setting or a full disk is told, and the next round tries again."""
    try:
        duty()
        journal.recovered(name)
    except Interrupted as interrupted:
        for run in interrupted.runs:
            if run.pause:
                journal.ran(run)
    except Exception as error:
        journal.failed(name, error)
