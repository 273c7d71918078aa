"""Runs a format's demo: small local models, with no key and at no cost."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import anyio.to_thread

from ....adapters.providers.local.route import pending_download
from ....domain.content.models import Model
from ....domain.content.validation import checked_name
from ...home import Home
from ...runner.progress import Notice, Run, Watch
from ...runner.runner import Runner, run_blocking
from .launching import Launch

_small = partial(Model, route="local", country="US", temperature=0.7, max_tokens=1024)
SMALL_MODELS = {
    "smol-135m": _small(
        name="SmolLM2 135M", lab="Hugging Face", model="HuggingFaceTB/SmolLM2-135M-Instruct"
    ),
    "smol-360m": _small(
        name="SmolLM2 360M", lab="Hugging Face", model="HuggingFaceTB/SmolLM2-360M-Instruct"
    ),
    "granite": _small(name="Granite 4.0 350M", lab="IBM", model="ibm-granite/granite-4.0-350m"),
}


def run_small_models(home: Home, launch: Launch[Any], by: str, watch: Watch | None) -> Run:
    by = checked_name(by)

    async def work(runner: Runner) -> Run:
        await _introduce(runner, SMALL_MODELS)
        return await launch.run_alone(runner, by)

    return run_blocking(home, watch, work)


def run_small_batch(home: Home, launch: Launch[Any], by: str, watch: Watch | None) -> list[Run]:
    by = checked_name(by)

    async def work(runner: Runner) -> list[Run]:
        await _introduce(runner, launch.models)
        return await launch.run_as_batch(runner, None, 1, by)  # local models take turns anyway

    return run_blocking(home, watch, work)


async def _introduce(runner: Runner, models: Mapping[str, Model]) -> None:
    size = await anyio.to_thread.run_sync(
        lambda: sum(pending_download(model, runner.home.path) for model in models.values())
    )
    runner.tell(Notice(_introduction(size, len(models))))


def _introduction(download_bytes: int, models: int) -> str:
    download = (
        f"This first downloads {download_bytes / 1e6:,.0f} MB from Hugging Face, once."
        if download_bytes
        else "Nothing to download: the models are on this machine already."
    )
    count = {2: "Two", 3: "Three"}.get(models, models)
    return (
        f"{download}\n{count} very small models will debate on your CPU, with no key and at no "
        "cost. Models this small argue badly: they show how a debate works, not what it is worth."
    )
