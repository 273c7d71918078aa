"""The order of a solutions debate: what is due, and the events that open each round."""

from collections.abc import Sequence

from ..events import Question
from ..format import FINISH, Decision
from ..prompts import Templates, add_parts
from ..shuffle import shuffled
from ..texts import Draft
from .events import CRITIQUE, PROPOSE, REPLY, Criticism, CritiquesOpened, Invitation, RepliesOpened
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
        if critiques := _unsettled(debate, [Question(CRITIQUE, j) for j in rounds.ring]):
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
        *(Question(CRITIQUE, j) for j in rounds.ring),
        *map(reply_question, rounds.invitations),
    ]


def open_critiques(debate: SolutionsDebate, templates: Templates, draft: Draft) -> CritiquesOpened:
    cards = {
        solution.model: add_parts(draft, card(debate.state, solution.read, templates))
        for solution in _posted(debate)
    }
    # Shuffled, or each model would find the same neighbour in place B in every debate.
    ring = tuple(shuffled(debate.started.seed, "ring", cards))
    return CritiquesOpened(cards, ring, _corrections(debate, PROPOSE, ring) if debate.ended else ())


def open_replies(debate: SolutionsDebate) -> RepliesOpened:
    by_author: dict[str, list[Criticism]] = {}
    for vote in _not_yet_put(debate):
        if vote.author and vote.why:
            by_author.setdefault(vote.author, []).append(Criticism(vote.judge, vote.why))
    return RepliesOpened(tuple(_invite(debate, author, put) for author, put in by_author.items()))


def _invite(debate: SolutionsDebate, author: str, put: list[Criticism]) -> Invitation:
    rounds, because = debate.state, ()
    if rounds.critiques and (debate.ended or rounds.invitations):
        because = (
            _corrections(debate, CRITIQUE, [criticism.critic for criticism in put])
            or rounds.critiques.because_of
            or _corrections(debate, PROPOSE, [author])
        )
    turn = 1 + sum(each.author == author for each in rounds.invitations)
    return Invitation(author, turn, tuple(put), because)


def because_of(debate: SolutionsDebate, question: Question) -> Sequence[int]:
    """For the state in which the question is first asked."""
    if question.step == REPLY:
        invitations = (i for i in debate.state.invitations if reply_question(i) == question)
        return [position for each in invitations for position in each.because_of]
    if question.step == CRITIQUE and debate.state.critiques:
        return debate.state.critiques.because_of
    return _corrections(debate, PROPOSE, [question.model]) if question.turn > 1 else ()


def _corrections(debate: SolutionsDebate, step: str, models: Sequence[str]) -> tuple[int, ...]:
    asked = (i for q, i in debate.inquiries.items() if q.step == step and q.model in models)
    return tuple(sorted(inquiry.corrected_at for inquiry in asked if inquiry.corrected_at))


def _posted(debate: SolutionsDebate) -> list[Solution]:
    return [solution for solution in solutions(debate) if solution.posted]


def _unsettled(debate: SolutionsDebate, questions: list[Question]) -> list[Question]:
    return [question for question in questions if not debate.settled(question)]


def _not_yet_put(debate: SolutionsDebate) -> list[Vote]:
    return [vote for vote in criticisms(votes(debate)) if reply_to(debate, vote) is None]
