"""The result of a solutions debate, in plain sentences."""

from ...domain.debate import Status
from ...domain.solutions.rounds import FEWEST_TO_JUDGE
from ..gate import WITHHELD
from ..words import counted, listed
from .record import SolutionsRecord


def verdict(record: SolutionsRecord) -> list[str]:
    posted = sum(each.posted for each in record.solutions)
    answered = (
        f"{len(record.solutions)} of {counted(len(record.models), 'model')} answered, "
        f"and {counted(posted, 'solution was', 'solutions were')} posted."
    )
    origin = "An operator started this debate." if record.origin == "operator" else ""
    finished = record.status is Status.FINISHED
    unfinished = [] if finished else [f"This debate is {record.status}, so no result is final."]
    if not record.critiques:
        few = f"With fewer than {FEWEST_TO_JUDGE} posted solutions there is no critique round."
        return [*(unfinished or [f"There is no pick. {few}"]), f"{answered} {origin}".strip()]
    lines = [
        _leaders(record, "The models' pick", "strongest", record.picks, record.picks_out_of),
        _leaders(
            record, "Most original", "original", record.most_original, record.most_original_out_of
        ),
    ]
    taste = "This is the models' taste, not a vote. Judging was blind."
    return [*unfinished, *lines, f"{taste} {answered} {origin}".strip()]


def _leaders(record: SolutionsRecord, label: str, role: str, models: list[str], total: int) -> str:
    if not models:
        return f"{label}: none, as no choice counted."
    leaders = [record.solution(model) for model in models]
    names = listed([f"“{each.title or WITHHELD}” by {record.name(each.model)}" for each in leaders])
    share = f"{getattr(leaders[0], role)} of the {counted(total, 'critique')} that counted"
    if len(leaders) > 1:
        return f"{label}: a tie between {names}, each named in {share}."
    return f"{label}: {names}, named in {share}."
