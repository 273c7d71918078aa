"""Closes today's log format and edition, and keeps what this release publishes.

Run `make freeze` once, on a release's final code. It writes only under `tests/compatibility`.
"""

import subprocess
import sys

from onrecord.domain.rules.editions import LOG_FORMAT
from support import sample_home
from support.samples import HOMES, IS_FORMAT_OPEN


def run(module, *words):
    """In a new process, which finds the new home among the released ones."""
    subprocess.run([sys.executable, "-m", f"support.{module}", *words], check=True)


if __name__ == "__main__":
    if IS_FORMAT_OPEN:
        sample_home.make(home := HOMES[0].with_name(f"format-{LOG_FORMAT}"))
        run("golden", home.name)
    for module in ("corpus_cases", "published", "surface"):
        run(module)
