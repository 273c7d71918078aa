"""Runs the debates that staff resume, in the server's own process, until it stops."""

import logging
import threading
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from ...domain.content.validation import Refused
from ...log.clock import now
from ..home import Home
from ..monitoring.failures import FAILED_JOB, JOB_KEPT, failed_job
from ..operations.running.resuming import resume
from ..runner.progress import Happened, Progress
from ..runner.runner import Interrupted

_MOST_WAIT_S = 20  # a local model may have to be downloaded first


class Resumer:
    def __init__(self, served: Home) -> None:
        # Not the requests' own, which fails at once in an outage that a debate should wait out.
        self._home = Home(served.path, database_url=served.database_url)
        self._threads: list[threading.Thread] = []
        self.turn = threading.Lock()  # a second click waits to see what the first did

    def begin(
        self, debate_id: str, without: Sequence[str], budget_usd: float | None, by: str
    ) -> bool:
        """Waits for the resume to be logged, and raises what refused it. False if it is slow."""
        home, began, errors = self._home, threading.Event(), list[Exception]()

        def watch(progress: Progress) -> None:
            if isinstance(progress, Happened):
                began.set()

        def run() -> None:
            try:
                resume(home, debate_id, without=without, budget_usd=budget_usd, by=by, watch=watch)
                home.shared.remove(FAILED_JOB, debate_id)
            except Interrupted:
                pass
            except Exception as error:
                if began.is_set():  # nobody is waiting to hear of it
                    self._note(debate_id, error)
                else:
                    errors.append(error)
            finally:
                began.set()

        thread = threading.Thread(target=run, daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
        has_begun = began.wait(_MOST_WAIT_S)
        began.set()
        if errors:
            raise errors[0]
        return has_begun

    def close(self) -> None:
        """Its debates pause cleanly, and a worker takes them up."""
        self._home.halted.set()
        for thread in self._threads:
            thread.join()
        self._home.close()

    def _note(self, debate_id: str, error: Exception) -> None:
        trace = None if isinstance(error, Refused) else error
        logging.getLogger("onrecord").error("%s failed. %s", debate_id, error, exc_info=trace)
        job = failed_job(self._home, error, now(), now())
        self._home.shared.put(FAILED_JOB, debate_id, job, JOB_KEPT)


# By the home that an action is given. The application adds and closes its own.
RESUMERS: WeakKeyDictionary[Home, Resumer] = WeakKeyDictionary()
