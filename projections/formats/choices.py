"""What a judge's vote chose, for comparing two answers to one prompt."""

from ...domain.engine.figures import figures_of
from ...domain.events.readings import Reading
from ...domain.formats.arena.events import BallotRead
from ...domain.formats.evidence.events import BallotRead as AnswerChosen
from ...domain.formats.solutions.events import CritiqueRead


def choice_in(reading: Reading) -> str | None:
    """None if it chose nothing. In a format that is not named here, every figure must agree."""
    match reading:
        case BallotRead():
            return reading.winner
        case AnswerChosen():
            return reading.answer
        case CritiqueRead():
            return reading.choices["strongest"].letter
        case _:
            return None if (figures := figures_of(reading)) is None else str(figures)
