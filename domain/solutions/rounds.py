"""The order of a solutions debate: what is due, and the events that open each round."""

from collections.abc import Sequence

from ..events import Question
from ..format import FINISH, Decision
from ..prompts import Templates, add_parts
from ..shuffle import shuffled
from ..texts import Draft
from .events import CRITIQUE, Criticism, CritiquesOpened, Invitation, RepliesOpened
from .prompts import card
from .results import (
    Solution,
    Vote,
    criticisms,
    proposal_due,
    proposal_questions,
    reply_to,
    solutions,
    votes,
)
from .state import SolutionsDebate, reply_question

OPEN_CRITIQUES = Decision("open_critiques")
OPEN_REPLIES = Decision("open_replies")
FEWEST_TO_JUDGE = 3


def due(debate: SolutionsDebate) -> Sequence[Question | Decision]:
    rounds = debate.state
    if proposals := [asked for model in debate.seats if (asked := proposal_due(debate, model))]:
        return proposals
    if rounds.critiques:
        if critiques := _unsettled(debate, [Question(CRITIQUE, j) for j in rounds.critiques.ring]):
            return critiques
        if _not_yet_put(debate):
            return [OPEN_REPLIES]
        if replies := _unsettled(debate, [reply_question(each) for each in rounds.invitations]):
            return replies
    elif len(_posted(debate)) >= FEWEST_TO_JUDGE:
        return [OPEN_CRITIQUES]
    return [] if debate.ended else [FINISH]


def questions(debate: SolutionsDebate) -> list[Question]:
    rounds = debate.state
    return [
        *(asked for model in debate.seats for asked in proposal_questions(debate, model)),
        *(Question(CRITIQUE, j) for j in (rounds.critiques.ring if rounds.critiques else ())),
        *map(reply_question, rounds.invitations),
    ]


def open_critiques(debate: SolutionsDebate, templates: Templates, draft: Draft) -> CritiquesOpened:
    cards = {
        solution.model: add_parts(draft, card(debate.state, solution.read, templates))
        for solution in _posted(debate)
    }
    # Shuffled, or each model would find the same neighbour in place B in every debate.
    return CritiquesOpened(cards, tuple(shuffled(debate.started.seed, "ring", cards)))


def open_replies(debate: SolutionsDebate) -> RepliesOpened:
    by_author: dict[str, list[Criticism]] = {}
    for vote in _not_yet_put(debate):
        if vote.author and vote.why:
            by_author.setdefault(vote.author, []).append(Criticism(vote.judge, vote.why))
    earlier = [invitation.author for invitation in debate.state.invitations]
    return RepliesOpened(
        tuple(
            Invitation(author, earlier.count(author) + 1, tuple(put))
            for author, put in by_author.items()
        )
    )


def _posted(debate: SolutionsDebate) -> list[Solution]:
    return [solution for solution in solutions(debate) if solution.posted]


def _unsettled(debate: SolutionsDebate, questions: list[Question]) -> list[Question]:
    return [question for question in questions if not debate.settled(question)]


def _not_yet_put(debate: SolutionsDebate) -> list[Vote]:
    return [vote for vote in criticisms(votes(debate)) if reply_to(debate, vote) is None]
