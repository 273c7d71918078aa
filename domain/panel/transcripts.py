"""A recording that was made elsewhere, as it is handed in."""

from msgspec import Struct

from .. import limits
from ..errors import Refused
from ..typed import checked
from .events import Day, Role, Series

TURNS = 2_000
LINES = 200_000
EPISODES = 2_000
NUMBERS = range(1, 1_000_000)


class Voice(Struct, frozen=True):
    name: str
    role: Role = "panelist"
    maker: str = ""


class Spoken(Struct, frozen=True):
    where: str  # such as "line 12"
    speaker: Voice
    text: str


class Transcript(Struct, frozen=True, kw_only=True):
    turns: list[Spoken]
    title: str = ""
    question: str = ""
    briefing: str = ""
    sources: tuple[str, ...] = ()
    series: Series = "panel"
    number: int | None = None
    day: Day | None = None

    @property
    def speakers(self) -> list[Voice]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    def check(self) -> None:
        if self.turns[TURNS:]:
            raise Refused(f"{self.turns[TURNS].where}: it is over the limit of {TURNS:,} turns.")
        seen: list[Voice] = []
        for turn in self.turns:
            where, speaker = turn.where, turn.speaker
            checked(f"{where}: the turn", turn.text, limits.DETAILS_CHARACTERS, required=True)
            if speaker in seen:
                continue
            checked(f"{where}: the name", speaker.name, limits.NAME_CHARACTERS, required=True)
            checked(f"{where}: the maker", speaker.maker, limits.NAME_CHARACTERS)
            if len(seen) == limits.MODELS_IN_DEBATE:
                raise Refused(f"{where}: it is over the limit of {len(seen)} speakers.")
            if speaker.role == "host" and any(each.role == "host" for each in seen):
                raise Refused(f"{where}: {speaker.name} is a second host. Name one with --host.")
            seen.append(speaker)
        if len(seen) < 2:
            raise Refused('it needs two speakers or more. Begin each turn with a label: "Name:".')
        checked("the title", self.title, limits.SUMMARY_CHARACTERS)
        checked("the question", self.question, limits.SUMMARY_CHARACTERS)
        checked("the briefing", self.briefing, limits.DETAILS_CHARACTERS)
        if self.number is not None and self.number not in NUMBERS:
            raise Refused(f"its number must be from 1 to {NUMBERS[-1]:,}.")
