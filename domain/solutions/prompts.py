"""Fills a method's templates for each question."""

from string import ascii_uppercase

from ..events import Question
from ..prompts import Part, Ref, Templates, joined
from ..shuffle import fence_code
from .events import CRITIQUE, PROPOSE, SolutionRead
from .state import Rounds, SolutionsDebate


def prompt(debate: SolutionsDebate, question: Question, templates: Templates) -> list[Part]:
    if question.step == PROPOSE:
        return _propose(debate, question, templates)
    if question.step == CRITIQUE:
        return _critique(debate.state, question, templates)
    return _reply(debate.state, question, templates)


def card(rounds: Rounds, read: SolutionRead, templates: Templates) -> list[Part]:
    """A solution as posted: no author, no `obvious`, no sources."""
    lines = [templates.fill("card_title", text=Ref(read.title))]
    if read.kind:
        lines.append(templates.fill("card_kind", text=read.kind))
    lines += [
        templates.fill(f"card_{name}", text=Ref(read.fields[name]))
        for name in rounds.form.posted_fields
        if name in read.fields
    ]
    return joined("\n", lines)


def _propose(debate: SolutionsDebate, question: Question, templates: Templates) -> list[Part]:
    rounds = debate.state
    cap = str(rounds.parameter("word_cap"))
    blocks = [templates.fill("propose", issue=_issue(rounds, templates), word_cap=cap)]
    if question.turn > 1:
        blocks.append(templates.fill("again_over_cap", word_cap=cap))
    return joined("\n\n", blocks)


def _critique(rounds: Rounds, question: Question, templates: Templates) -> list[Part]:
    order = rounds.order_for(question.model)
    lettered = [
        templates.fill("solution", letter=letter, text=_card_of(rounds, author))
        for letter, author in zip(ascii_uppercase, order, strict=False)
    ]
    return templates.fill(
        "critique",
        issue=_issue(rounds, templates),
        solutions=joined("\n\n", lettered),
        last_letter=ascii_uppercase[len(order) - 1],
        code=fence_code(rounds.issue.seed, "solutions"),
    )


def _reply(rounds: Rounds, question: Question, templates: Templates) -> list[Part]:
    numbered = [
        templates.fill("criticism", number=str(number), text=Ref(criticism.text))
        for number, criticism in enumerate(rounds.invitation(question).criticisms, start=1)
    ]
    return templates.fill(
        "reply",
        issue=_issue(rounds, templates, whole=False),
        solution=_card_of(rounds, question.model),
        criticisms=joined("\n\n", numbered),
        code=fence_code(rounds.issue.seed, "criticisms"),
    )


def _card_of(rounds: Rounds, author: str) -> Ref:
    assert rounds.critiques, "cards are shown only once the critique round has opened"
    return Ref(rounds.critiques.cards[author], parts=True)


def _issue(rounds: Rounds, templates: Templates, *, whole: bool = True) -> list[Part]:
    issue = rounds.issue
    fields: dict[str, Part | None] = {
        "title": Ref(issue.title),
        "summary": issue.summary and Ref(issue.summary),
    }
    if whole:
        fields["category"] = issue.category and Ref(issue.category)
        fields["country"] = issue.country
        fields["details"] = issue.details and Ref(issue.details)
    lines = [templates.fill(f"issue_{name}", text=part) for name, part in fields.items() if part]
    return templates.fill("issue", text=joined("\n", lines), code=fence_code(issue.seed, "issue"))
