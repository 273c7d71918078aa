"""A solutions debate as Markdown."""

from collections.abc import Iterator

from ..markdown import block, bullets, inline, quoted, section, table
from .record import ChoiceShown, SolutionShown, SolutionsRecord
from .verdict import verdict

HEADINGS = {
    "mechanism": "How it works",
    "firstStep": "First step",
    "cost": "Cost",
    "measure": "How to check",
    "objection": "Strongest objection",
    "new": "What is new",
}


def blocks(record: SolutionsRecord) -> Iterator[str]:
    issue = record.issue
    facts = {"Category": issue.category, "Country": issue.country}
    yield from section(
        "## The issue",
        *(block(text) for text in (issue.summary, issue.details) if text != ""),
        bullets(f"{name}: {inline(text)}" for name, text in facts.items() if text != ""),
    )
    posted = sorted((s for s in record.solutions if s.posted), key=lambda s: -s.strongest)
    counts = [
        (inline(s.title), inline(record.name(s.model)), s.strongest, s.weakest, s.original)
        for s in posted
    ]
    header = ("Solution", "Author", "Strongest", "Weakest", "Most original")
    yield from section(
        "## Result",
        *map(inline, verdict(record)),
        table(header, counts) if record.critiques else "",
    )
    if posted:
        yield "## Solutions"
        yield "Figures are each model's own, and nobody has checked them."
    for solution in posted:
        yield from _solution(record, solution)
    yield from section(
        "## Not posted",
        bullets(
            f"The solution by {inline(record.name(each.model))}: {each.not_posted.explanation}."
            for each in record.solutions
            if each.not_posted
        ),
    )


def _solution(record: SolutionsRecord, solution: SolutionShown) -> Iterator[str]:
    yield f"### {inline(solution.title)}"
    kind = f" Kind: {solution.kind}." if solution.kind else ""
    over = f" Over the cap, at {solution.words} words." if solution.over_cap else ""
    yield f"By {inline(record.name(solution.model))}.{kind}{over}"
    for name in record.posted_fields:
        if name in solution.fields:
            yield f"**{HEADINGS[name]}.** {block(solution.fields[name])}"
    for comment in record.comments_on(solution.model):
        yield quoted("\n\n".join(_comment(record, comment)))


def _comment(record: SolutionsRecord, comment: ChoiceShown) -> Iterator[str]:
    mark = f" (not counted: {comment.not_counted.explanation})" if comment.not_counted else ""
    label = f"**Named {comment.role} by {inline(record.name(comment.judge))}{mark}.**"
    if comment.not_posted:
        yield f"{label} The comment is not posted: {comment.not_posted.explanation}."
    else:
        yield f"{label} {block(comment.why)}"
    if comment.reply_missing:
        yield "The author gave no reply."
    elif comment.reply and comment.reply.not_posted:
        yield f"The author's reply is not posted: {comment.reply.not_posted.explanation}."
    elif comment.reply:
        yield f"**The author replies.** {block(comment.reply.text)}"
