"""What the benchmarks share."""

import compileall
import json
import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

from support.provider import Provider, Response
from support.site import KEY

PEERS = Path(os.environ.get("PEERS", ".peers")) / "bin"
os.environ["OPENROUTER_API_KEY"] = os.environ["LOOPBACK_API_KEY"] = KEY
# As pip does on installing. A checkout may have no bytecode, and a peer has its own.
for _folder in ("domain", "log", "projections", "adapters", "api"):
    compileall.compile_dir(Path(__file__).parents[2] / _folder, quiet=1)


class _WholeAnswers(Provider):
    """Also for a client that does not ask for a stream."""

    def respond(self, seen):
        streamed = super().respond(seen)
        self.seen.clear()
        if seen.body.get("stream"):
            return streamed
        deltas = (json.loads(each[6:])["choices"][0]["delta"] for each in streamed.chunks[:-1])
        message = {"role": "assistant", "content": "".join(d.get("content", "") for d in deltas)}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        usage = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150}
        whole = {"id": "1", "model": seen.model, "choices": [choice], "usage": usage}
        return Response([json.dumps(whole).encode()])


def _serve(pipe, delay_s):
    provider = _WholeAnswers()
    provider.delay_s = delay_s
    pipe.send(provider.url)
    pipe.recv()


def distant_provider(delay_s=0):
    """In its own process, or the server's work would be timed as ours."""
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=_serve, args=(theirs, delay_s), daemon=True).start()
    return SimpleNamespace(url=ours.recv(), pipe=ours)


def seconds(work, clock=time.perf_counter):
    began = clock()
    work()
    return clock() - began


def best_in_turns(works, rounds, clock=time.perf_counter):
    """They take turns, to share any noise."""
    taken = [[seconds(work, clock) for work in works] for _ in range(rounds)]
    return [min(column) for column in zip(*taken, strict=True)]


def run(*words):
    return subprocess.run([*map(str, words)], capture_output=True, check=True, text=True).stdout


def cpu_and_memory(*words):
    """Of a whole command, in seconds and megabytes."""
    process = subprocess.Popen([*map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1_000


def chosen(*benchmarks):
    """All of them, or those named on the command line."""
    return [each for each in benchmarks if each.__name__ in sys.argv[1:] or not sys.argv[1:]]
