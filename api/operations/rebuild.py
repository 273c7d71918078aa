"""Throws the projections away and makes them again from the log."""

import shutil

from msgspec import Struct

from ..home import Home


class Rebuilt(Struct, frozen=True):
    events: int
    debates: int


def rebuild(home: Home) -> Rebuilt:
    home.index.delete()
    home.audio.remove_stale(home.log)
    shutil.rmtree(home.ledgers, ignore_errors=True)
    debates = len(home.index.rows())
    return Rebuilt(home.log.size, debates)
