"""What the scoreboard needs from one debate."""

from msgspec import Struct

from ...domain.readings import Unreadable
from ...domain.solutions import results
from ...domain.solutions.events import RepliesRead
from ...domain.solutions.state import SolutionsDebate
from ...domain.texts import TextId


class Showing(Struct, frozen=True, kw_only=True, array_like=True):
    """One model in one debate."""

    profile: TextId
    asked: int
    answered: int
    unreadable: int
    posted: bool
    judged: bool
    strongest: int
    weakest: int
    original: int
    characters: int
    words: int


class Summary(Struct, frozen=True, kw_only=True):
    models: dict[str, Showing]
    picks: list[str]
    comments: int
    replies: int


def summarise(debate: SolutionsDebate) -> Summary:
    cast = results.votes(debate)
    tallies = {role: results.tally(cast, role) for role in ("strongest", "weakest", "original")}
    posted = {each.model: each.read for each in results.solutions(debate) if each.posted}
    ring = debate.state.critiques.ring if debate.state.critiques else ()
    models: dict[str, Showing] = {}
    for model, seat in debate.seats.items():
        # A question that only the site's failures kept from it was never really asked.
        asked = [i for q, i in debate.inquiries.items() if q.model == model and i.settled]
        unreadable = sum(isinstance(inquiry.reading, Unreadable) for inquiry in asked)
        read = posted.get(model)
        models[model] = Showing(
            profile=seat.profile,
            asked=len(asked),
            answered=sum(inquiry.reading is not None for inquiry in asked) - unreadable,
            unreadable=unreadable,
            posted=read is not None,
            judged=model in ring,
            characters=read.posted_characters if read else 0,
            words=read.posted_words if read else 0,
            **{role: tally.counts.get(model, 0) for role, tally in tallies.items()},
        )
    readings = [inquiry.reading for inquiry in debate.inquiries.values()]
    replies = [each for r in readings if isinstance(r, RepliesRead) for each in r.replies]
    return Summary(
        models=models,
        picks=tallies["strongest"].leaders,
        comments=sum(vote.is_comment for vote in cast),
        replies=sum(reply.unposted is None for reply in replies),
    )
