"""What a home remembers of a folder that it published: each file, and what was read to make it."""

import hashlib
import sqlite3
from array import array
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import msgspec

from .site_folder import FileFacts

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS made (one INTEGER PRIMARY KEY, basis TEXT, position INTEGER);
    CREATE TABLE IF NOT EXISTS parts (
        id INTEGER PRIMARY KEY, name TEXT UNIQUE, parent TEXT, size INTEGER, changed INTEGER);
    CREATE TABLE IF NOT EXISTS part_reads (part INTEGER PRIMARY KEY, keys BLOB);
    CREATE TABLE IF NOT EXISTS readers (key INTEGER, part INTEGER, PRIMARY KEY (key, part))
        WITHOUT ROWID;
"""


class SiteLedger:
    """A part is a file or a section. Nothing is kept unless `commit` is reached.

    Raises `sqlite3.DatabaseError` if it is damaged. It is only a cache, so delete it then.
    """

    def __init__(self, file: Path) -> None:
        self._connection = sqlite3.connect(file)
        self._run = self._connection.execute
        self._run("PRAGMA secure_delete=ON")  # a path may hold a hash of words that were erased

    def close(self) -> None:
        self._connection.close()

    def position(self, basis: str) -> int | None:
        """As of which the folder was made. None if on another basis, such as other code."""
        self._connection.executescript(_SCHEMA)
        found = self._run("SELECT position FROM made WHERE basis = ?", [basis]).fetchone()
        return found and found[0]

    def parts(self) -> tuple[dict[str, str], dict[str, FileFacts]]:
        """Each one's parent, and the facts of those that are files."""
        rows = self._run("SELECT name, parent, size, changed FROM parts").fetchall()
        files = {name: (size, changed) for name, _, size, changed in rows if size is not None}
        return {row[0]: row[1] for row in rows}, files

    def readers_of(self, keys: Iterable[str]) -> list[str]:
        query = (
            "SELECT DISTINCT name FROM json_each(?) AS given "
            "CROSS JOIN readers ON readers.key = given.value CROSS JOIN parts ON parts.id = part"
        )
        numbers = msgspec.json.encode([*map(_number, keys)]).decode()
        return [name for (name,) in self._run(query, [numbers])]

    def clear(self) -> None:
        for table in ("parts", "part_reads", "readers"):
            self._run(f"DELETE FROM {table}")

    def add(self, parents: Mapping[str, str]) -> None:
        self._connection.executemany(
            "INSERT INTO parts (name, parent) VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET parent = excluded.parent",
            parents.items(),
        )

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            self.set_reads(name, ())
            self._run("DELETE FROM parts WHERE name = ?", [name])

    def set_reads(self, name: str, keys: Iterable[str]) -> None:
        query = "SELECT id, keys FROM parts LEFT JOIN part_reads ON part = id WHERE name = ?"
        part, stored = self._run(query, [name]).fetchone()
        before, now = set(array("q", stored or b"")), set(map(_number, keys))
        if before != now:
            many = self._connection.executemany
            many(
                "DELETE FROM readers WHERE key = ? AND part = ?", ((k, part) for k in before - now)
            )
            many("INSERT OR IGNORE INTO readers VALUES (?, ?)", ((k, part) for k in now - before))
            self._run("REPLACE INTO part_reads VALUES (?, ?)", [part, array("q", now).tobytes()])

    def commit(self, files: Mapping[str, FileFacts], basis: str, position: int) -> None:
        """`files` are those that were written or looked at anew."""
        rows = ((*facts, name) for name, facts in files.items())
        self._connection.executemany("UPDATE parts SET size = ?, changed = ? WHERE name = ?", rows)
        self._run("REPLACE INTO made VALUES (1, ?, ?)", [basis, position])
        self._connection.commit()


@lru_cache(4_096)
def _number(key: str) -> int:
    """Two keys with one number would only cause a page to be rendered needlessly."""
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest(), signed=True)
