"""The audio edition's script, and the folder that holds the sound."""

from collections.abc import Iterator
from pathlib import Path

from ...domain.amendments import CHANGES_WORDS
from ...domain.panel.events import Voiced
from ...log.log import Log
from . import credits, display
from .record import PanelRecord


def script(record: PanelRecord) -> Iterator[tuple[int, str]]:
    """Each turn's voice and words. Listeners see no labels, so each voice gives its name once."""
    voices, heard = [each.model for each in record.speakers], set[str]()
    for turn in record.turns:
        name = "" if turn.model in heard else f"{record.name(turn.model)}. "
        silence = f"{credits.FAILURE}." if turn.failure else "This turn is withheld."
        yield voices.index(turn.model), name + (display.plain(turn.paragraphs) or silence)
        heard.add(turn.model)


class AudioFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def file(self, debate_id: str) -> Path:
        """Offer it only while the episode's record has audio."""
        return self.path / f"{debate_id}.mp3"

    def remove_stale(self, log: Log) -> None:
        """Sound that was made before a hide, a redaction or a new reading."""
        if files := list(self.path.glob("*.mp3")):
            with log.write_lock():  # or new sound could be taken for the old
                latest = {e.stream: e.event for e in log.entries(of=(Voiced, *CHANGES_WORDS))}
                for file in files:
                    if not isinstance(latest.get(file.stem), Voiced):
                        file.unlink(missing_ok=True)
