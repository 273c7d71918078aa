"""A solutions debate as Markdown."""

from collections.abc import Iterator

from ..markdown import block, bullets, inline, quoted, section, table
from ..wording import Wording
from .record import ChoiceShown, SolutionShown, SolutionsRecord
from .verdict import verdict

HEADINGS = {
    "mechanism": "How it works",
    "firstStep": "First step",
    "cost": "Cost",
    "measure": "How to check",
    "objection": "Strongest objection",
    "new": "What is new",
    "body": "The proposal",
}
COUNTS = {"strongest": "Strongest", "weakest": "Weakest", "original": "Most original"}


def blocks(record: SolutionsRecord) -> Iterator[str]:
    issue, say = record.issue, Wording(record.language)
    facts = {say("Category"): issue.category, say("Country"): issue.country}
    yield from section(
        f"## {say('The issue')}",
        *(block(text) for text in (issue.summary, issue.details) if text != ""),
        bullets(f"{name}: {inline(text)}" for name, text in facts.items() if text != ""),
    )
    posted = record.ranked()
    roles = [role for role in COUNTS if role in record.choices]
    counts = [
        (inline(s.title), inline(record.name(s.model)), *(getattr(s, role) for role in roles))
        for s in posted
    ]
    header = (say("Solution"), say("Author"), *(say(COUNTS[role]) for role in roles))
    yield from section(
        f"## {say('Result')}",
        *map(inline, verdict(record, say)),
        table(header, counts) if record.critiques else "",
    )
    yield from section(f"## {say('Groups')}", *_groups(record, say))
    if posted:
        yield f"## {say('Solutions')}"
        yield say("Figures are each model's own, and nobody has checked them.")
    for solution in posted:
        yield from _solution(record, solution, say)
    yield from section(f"## {say('Not posted')}", bullets(map(inline, not_posted(record, say))))


def _groups(record: SolutionsRecord, say: Wording) -> Iterator[str]:
    if record.grouping and record.grouping.groups:
        grouper = inline(record.name(record.grouping.grouper))
        yield say("Grouped by {name}, which took no part. Groups change no count.", name=grouper)
        if record.grouping.other_language:
            yield say("It seems to be in another language.")
        if record.grouping.after_the_fact:
            yield say("These groups were made after the debate, and an operator approved them.")
        yield bullets(
            f"{inline(group.name)}: "
            + "; ".join(inline(record.solution(model).title) for model in group.members)
            for group in record.grouping.groups
        )


def _solution(record: SolutionsRecord, solution: SolutionShown, say: Wording) -> Iterator[str]:
    yield f"### {inline(solution.title)}"
    facts = [
        say("By {name}.", name=inline(record.name(solution.model))),
        solution.kind and say("Kind: {kind}.", kind=say(solution.kind)),
        solution.over_cap and say("Over the cap, at {words} words.", words=solution.words),
        solution.other_language and say("It seems to be in another language."),
    ]
    yield " ".join(fact for fact in facts if isinstance(fact, str))
    for name in record.posted_fields:
        if name in solution.fields:
            yield f"**{say(HEADINGS[name])}.** {block(solution.fields[name])}"
    sources = bullets(map(inline, solution.sources))
    yield from section(f"**{say('Sources, opened but not read')}.**", sources)
    for comment in record.comments_on(solution.model):
        yield quoted("\n\n".join(_comment(record, comment, say)))


def _comment(record: SolutionsRecord, comment: ChoiceShown, say: Wording) -> Iterator[str]:
    judge, reply = inline(record.name(comment.judge)), comment.reply
    label = say("Named {role} by {name}", role=say(comment.role), name=judge)
    if comment.not_counted:
        label += " " + say("(not counted: {why})", why=say(comment.not_counted.explanation))
    if comment.not_posted:
        why = say(comment.not_posted.explanation)
        yield f"**{label}.** {say('The comment is not posted: {why}.', why=why)}"
    else:
        yield f"**{label}.** {block(comment.why)}"
    if comment.other_language:
        yield say("It seems to be in another language.")
    if comment.reply_missing:
        yield say("The author gave no reply.")
    elif reply and reply.not_posted:
        yield say("The author's reply is not posted: {why}.", why=say(reply.not_posted.explanation))
    elif reply:
        yield f"**{say('The author replies')}.** {block(reply.text)}"
        if reply.other_language:
            yield say("It seems to be in another language.")


def not_posted(record: SolutionsRecord, say: Wording) -> Iterator[str]:
    for solution in record.solutions:
        name = record.name(solution.model)
        if solution.not_posted:
            why = say(solution.not_posted.explanation)
            yield say("The solution by {name}: {why}.", name=name, why=why)
        for each in solution.sources_left_out:
            why = say(each.explanation)
            yield say("Source {number} from {name}: {why}.", number=each.number, name=name, why=why)
    if record.grouping and record.grouping.not_posted:
        why = say(record.grouping.not_posted.explanation)
        yield say("The groups: {why}.", why=why)
