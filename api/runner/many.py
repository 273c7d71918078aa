"""Runs many debates at once. One that cannot go on holds up no other."""

from collections.abc import Awaitable, Callable, Sequence

import anyio

from ...domain.errors import Refused
from ...log.claims import Claimed
from ...log.database import StorageFailed
from .progress import Notice, Overall, Run
from .runner import Runner

AT_ONCE = 50  # each holds a file open for its claim


async def run_many(
    runner: Runner,
    debate_ids: Sequence[str],
    run_one: Callable[[str], Awaitable[Run]],
    at_once: int,
) -> list[Run]:
    """`run_one` claims its debate only when its turn comes, so the rest wait in the log."""
    waiting, over, others = iter(debate_ids), list[str](), set[str]()
    for debate_id in debate_ids:
        runner.follow(debate_id)

    async def work() -> None:
        for debate_id in waiting:
            try:
                await run_one(debate_id)
            except Claimed:
                others.add(debate_id)
                runner.tell(Notice(f"Another process is running {debate_id}."))
            except StorageFailed:
                raise
            except Refused as error:
                runner.tell(Notice(f"{debate_id} cannot go on. {error}"))
            over.append(debate_id)
            runner.tell(Overall(len(over), len(debate_ids)))

    runner.tell(Overall(0, len(debate_ids)))
    async with anyio.create_task_group() as tasks:
        for _ in debate_ids[:at_once]:
            tasks.start_soon(work)
    return [run for run in runner.runs if run.id not in others]
