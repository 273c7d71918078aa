"""A tournament's design: its topics, models and judges, and the debates that it still lacks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations
from os import PathLike
from pathlib import Path

from msgspec import Struct

from ....adapters.formats.arena import read_resolutions
from ....domain.content import limits
from ....domain.content.phrasing import counted, listed
from ....domain.content.validation import Refused
from ....domain.engine.methods import MethodSource, source_of
from ....domain.engine.seats import identity_in, model_if_kept
from ....domain.events.base import Seat
from ....domain.formats.arena.events import ArenaStarted
from ....domain.rules.identity import identity_of, without_folder
from ....projections.formats.arena.history import ArenaHistory
from ....projections.ratings.results import Ballot
from ....projections.read_models.batches import Batch
from ....projections.read_models.history import load
from ....projections.read_models.models import models_at
from ....projections.visibility.gate import Gate
from ...home import Home
from ...runner.progress import Notice, Watch, as_notices
from .run import Matchup, resolution_of, resolutions_of

Topics = str | PathLike[str] | Sequence[str | PathLike[str]]  # a path is a file of them
Cell = tuple[str, str, str]  # a topic's key, the affirmative and the negative
MOST_CELLS = 1_000_000  # to pick from
_SAMPLING = ("temperature", "top_p", "seed", "max_tokens")


class Design(Struct, frozen=True, kw_only=True):
    topics: Mapping[str, str]  # each resolution, by its topic's key
    models: Sequence[str]
    repeats: int
    judges: Sequence[str] | None  # None if they are drawn
    usual_judges: Sequence[str] = ()  # those who are drawn first
    length_percent: int
    self_judging: bool
    method: MethodSource | None

    def lacking(self, started: Sequence[ArenaStarted], most: int) -> Counter[Cell]:
        """A debate that failed or was stopped is a result, and is not made again."""
        whole = len(self.topics) * len(self.models) * (len(self.models) - 1) * self.repeats
        if whole > most:
            raise Refused(f"That tournament has {whole:,} debates, over the limit of {most:,}.")
        pairings = list(permutations(self.models, 2))
        wanted = Counter({(t, *pairing): self.repeats for t in self.topics for pairing in pairings})
        return wanted - Counter(map(cell_of, started))

    def every(self, started: Sequence[ArenaStarted]) -> list[Matchup]:
        """One whole repeat after another, so that a run which is cut short is still balanced."""
        lacking = self.lacking(started, limits.DEBATES_IN_BATCH)
        places = [(-left, cell) for cell, n in lacking.items() for left in range(1, n + 1)]
        return [self._matchup(cell) for _, cell in sorted(places, key=lambda each: each[0])]

    def picked(
        self, started: Sequence[ArenaStarted], ballots: Sequence[Ballot], debates: int
    ) -> list[Matchup]:
        """Both sides of the pairings that tell most, on the topics that they have debated least."""
        from ....projections.ratings.pairings import pick_pairings

        lacking, open_pairs = self.lacking(started, MOST_CELLS), Counter[tuple[str, str]]()
        for (_, first, second), times in lacking.items():
            open_pairs[first, second] += times * (first < second)
        used = Counter((each.topic, key) for each in started for key in (*each.seats, ""))
        found: list[Matchup] = []
        for first, second in pick_pairings(ballots, open_pairs, debates // 2):
            topic = min(
                (each for each in self.topics if lacking[each, first, second]),
                key=lambda each: (used[each, first] + used[each, second], used[each, ""]),
            )
            lacking[topic, first, second] -= 1
            used.update((topic, key) for key in (first, second, "") * 2)
            found += [self._matchup((topic, first, second)), self._matchup((topic, second, first))]
        return found

    def _matchup(self, cell: Cell) -> Matchup:
        return Matchup(self.topics[cell[0]], *cell[1:])


def cell_of(started: ArenaStarted) -> Cell:
    return started.topic, started.debater("affirmative"), started.debater("negative")


def starts_of(home: Home, batch: Batch | None) -> list[ArenaStarted]:
    if batch is None:
        return []
    events = (entry.event for entry in home.log.entries(of=[ArenaStarted]))
    return [e for e in events if isinstance(e, ArenaStarted) and e.batch == batch.id]


def topics_in(home: Home, topics: Topics, tell: Watch) -> dict[str, str]:
    """By key. Two spellings of one resolution are one topic."""
    history, found = ArenaHistory(home.log if home.has_log else None), dict[str, str]()
    for each in [topics] if isinstance(topics, str | PathLike) else topics:
        given = resolutions_of([each]) if isinstance(each, str) else _read(Path(each), tell)
        for resolution in given:
            if (key := history.topic_of(resolution)) in found:
                tell(Notice(f"Counting this topic once, though it is given again: {resolution!r}"))
            found.setdefault(key, resolution)
    return found


def _read(path: Path, tell: Watch) -> list[str]:
    found: list[str] = []
    for where, words in read_resolutions(path, as_notices(tell)):
        try:
            found.append(resolution_of(words))
        except Refused as error:
            raise Refused(f"{where}: {error}") from None
    # A header taken for a topic, or garbled letters, would show here.
    tell(Notice(f"Read {counted(len(found), 'topic')}. The first is {found[0]!r}."))
    return found


def design_of(home: Home, batch: Batch, tell: Watch) -> Design:
    """As its debates show it. Refuses if a roster key now holds another model."""
    if batch.format != "arena":
        raise Refused(f"{batch.id} is a {batch.format} batch. Only a tournament can be extended.")
    started = starts_of(home, batch)
    sat = list(dict.fromkeys(key for each in started for key in each.helpers))
    are_named = all(
        not each.pool and each.helpers.keys() == set(sat) - each.seats.keys() for each in started
    )
    _check_seats(home, batch, started, are_named, tell)
    return Design(
        topics=_resolutions(home, started),
        models=list(dict.fromkeys(key for each in started for key in each.seats)),
        repeats=batch.repeats,
        judges=sat if are_named else None,
        usual_judges=sat,
        length_percent=started[0].length_percent,
        self_judging=are_named and any(each.self_judging for each in started),
        method=method_of(home, batch),
    )


def method_of(home: Home, batch: Batch) -> MethodSource:
    return source_of(load(home.log, batch.debates[0]).debate.started.method, home.log.words)


def _resolutions(home: Home, started: Sequence[ArenaStarted]) -> dict[str, str]:
    """A resolution that every debate on it withholds must not come back in a new one."""
    gate, found = Gate(home.log), dict[str, str]()
    for each in started:
        if each.topic not in found and (words := gate.original(each.title)):
            found[each.topic] = words
    if gone := next((each for each in started if each.topic not in found), None):
        raise Refused(
            f"The resolution of {gone.debate_id} is withheld, so no debate on it can be added."
        )
    return found


def _check_seats(
    home: Home, batch: Batch, started: Sequence[ArenaStarted], with_judges: bool, tell: Watch
) -> None:
    roster, models = home.settings().models, models_at(home.log, Gate(home.log))
    seats: dict[str, Seat] = {}
    for each in started:
        seats |= each.seats | (each.helpers if with_judges else {})
    for key, seat in seats.items():
        was = models.counted_as(identity_in(seat, home.log.words))
        now = identity_of(roster[key]) if key in roster else ""
        if models.counted_as(now if seat.identity else without_folder(now)) != was:
            raise Refused(
                f"[models.{key}] no longer holds the model that it held in {batch.id}. "
                "Put that back, and give any new model a key of its own."
            )
        then = model_if_kept(seat.profile, home.log.words) or roster[key]
        if changed := [n for n in _SAMPLING if getattr(then, n) != getattr(roster[key], n)]:
            tell(Notice(f"[models.{key}] has another {listed(changed)} than it had in {batch.id}."))
