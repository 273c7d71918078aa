"""Inspect AI making the same calls. It runs in the peers' environment, and prints CPU seconds."""

import json
import sys
import tempfile
import time
from pathlib import Path

from inspect_ai import Task
from inspect_ai import eval as evaluate
from inspect_ai.dataset import Sample
from inspect_ai.solver import solver

url, prompts_file, debates, at_once = sys.argv[1:]
prompts = json.loads(Path(prompts_file).read_text())


@solver
def each_prompt():
    async def solve(state, generate):
        for prompt in prompts:
            state.user_prompt.text = prompt
            state.messages = state.messages[:1]
            state = await generate(state)
        return state

    return solve


def run(samples):
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        (log,) = evaluate(
            Task([Sample("start") for _ in range(samples)], solver=each_prompt()),
            model="openai-api/loopback/a",
            model_base_url=url,
            max_connections=int(at_once),
            display="none",
            log_dir=folder,
        )
        assert log.status == "success", log.error
        return time.process_time() - began


run(2)
print(run(int(debates)))
