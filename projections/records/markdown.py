"""Markdown for any debate: the parts that all formats share, and escaping."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from ...domain.content.phrasing import dollars, inert, listed, one_line, readable_time, sentence
from ...domain.content.texts import WITHHELD
from .fields import Attempt, Decided, Embargo, InterventionShown, Participant, Record
from .format_view import FormatView
from .influence import tell
from .translation import Translator

# The second line is what some renderers link or turn into emoji unasked. The colon of a time or
# a ratio is neither, though a longer number may be: `:100:` and `:8ball:` are emoji.
_SPECIAL = re.compile(
    r"[\\`*_\[\]<>&|~#${}^]"
    r"|@|:(?=\S)(?!(?<=\d:)(?<!\d{3}:)(?:\d\d(?!\d)|\d(?!\w)))|(?<=\bwww)\.",
    re.IGNORECASE,
)
_LINE_START = re.compile(r"^(?:[-+=:]|\d{1,9}[.)])")


def inline(text: str | None) -> str:
    """Text that stays text within a heading, a sentence or a table cell."""
    return _escaped(one_line(WITHHELD if text is None else text))


def block(text: str | None) -> str:
    """The same, keeping its paragraphs and line breaks."""
    paragraphs = re.split(r"\n\s*\n", inert(WITHHELD if text is None else text).strip())
    return "\n\n".join(
        "\\\n".join(_escaped(line.strip()) for line in each.split("\n")) for each in paragraphs
    )


def within_line(text: str) -> str:
    """A piece of a paragraph, with the spaces at its ends."""
    return "\\\n".join(map(_escaped, re.split(r"\n\s*", inert(text))))


def _escaped(line: str) -> str:
    line = _SPECIAL.sub(r"\\\g<0>", line)
    return _LINE_START.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", line)


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """For cells that are not Markdown yet."""
    cells = ([_cell("-" if cell is None else str(cell)) for cell in row] for row in rows)
    return table([_cell(name) for name in header], cells)


def _cell(text: str) -> str:
    """No list can begin in a cell, so a number's sign and point stay as they are."""
    return _SPECIAL.sub(r"\\\g<0>", one_line(text))


def section(heading: str, *blocks: str) -> list[str]:
    """Nothing at all, if there is nothing to say."""
    return [heading, *filter(None, blocks)] if any(blocks) else []


def join_blocks(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def document(record: Record, body: Iterable[str]) -> str:
    say = Translator(record.language, record.wording)
    facts = say(
        "Debate {id}, {status}. Started {time} by {by}. Method: {method}, version {version}. "
        "As of log position {position}.",
        id=record.id,
        status=say(record.status),
        time=readable_time(record.started_at),
        by=inline(record.started_by),
        method=inline(record.method.name),
        version=record.method.version,
        position=record.as_of,
    )
    if record.made_on:
        facts = say(
            "Debate {id}, {status}. Run elsewhere on {day}, and imported {time} by {by}. "
            "As of log position {position}.",
            id=record.id,
            status=say(record.status),
            day=record.made_on,
            time=readable_time(record.started_at),
            by=inline(record.started_by),
            position=record.as_of,
        )
    blocks = [
        f"# {inline(record.title)}",
        facts,
        _witnesses(record, say),
        embargo_notice(record.embargo, say) if record.embargo else "",
        inline(record.untouched_difference or ""),
        *section(f"## {say('Corrections')}", decisions(record.corrections), _follow_ups(record)),
        *body,
        *section(f"## {say('Not answered')}", _unanswered(record)),
        *section(f"## {say('Interventions')}", interventions(record.interventions)),
        *section(f"## {say('Decisions')}", decisions(record.decisions)),
        *section(f"## {say('Withheld')}", _withheld(record), *_private_answers(record)),
        *section(f"## {say('Models')}", _models(record, say)),
        *section(f"## {say('Attempts')}", *_attempts(record, say)),
    ]
    return join_blocks(blocks)


def embargo_notice(embargo: Embargo, say: Translator) -> str:
    until = (
        say("This debate is under embargo until {time}.", time=readable_time(embargo.until))
        if embargo.until
        else say("This debate is under embargo until an operator releases it.")
    )
    return f"{until} {say('Its words and its result are held, and it counts in no total.')}"


def _witnesses(record: Record, say: Translator) -> str:
    witnesses = record.witnessed.witnesses if record.witnessed else ()
    told = "; ".join(f"{inline(each.name)}, {readable_time(each.at)}" for each in witnesses)
    return told and f"{say('Start witnessed by')} {told}."


def _unanswered(record: Record) -> str:
    return bullets(
        f"{inline(record.name(each.model))}, {each.step}"
        f"{' (asked once more)' * each.second_question}: {each.explanation}."
        for each in record.unanswered
    )


def decisions(entries: Sequence[Decided], *, named: bool = False) -> str:
    return bullets(
        f"Position {each.position}, {readable_time(each.at)}"
        f"{f', {each.debate_id}' if named and each.debate_id else ''}: "
        f"{inline(' '.join(each.sentences()))}"
        for each in entries
    )


def interventions(found: Sequence[InterventionShown], *, named: bool = False) -> str:
    return bullets(inline(tell(each if named else replace(each, debates=[]))) for each in found)


def _follow_ups(record: Record) -> str:
    return "\n\n".join(
        f"{inline(record.name(each.model))} was asked to {each.step} at position "
        f"{each.asked_position} because of the correction at "
        f"{listed([*map(str, each.because_of)])}."
        for each in record.attempts
        if each.because_of and each.attempt == 1
    )


def _withheld(record: Record) -> str:
    grouped: dict[tuple[int, str], list[str]] = {}
    for each in record.withheld:
        why = each.explanation
        if each.decision_position:
            why += f". Reason, at position {each.decision_position}: {inline(each.operator_reason)}"
        grouped.setdefault((each.position, why), []).append(inline(each.link or each.what))
    return bullets(
        f"Position {position}, {', '.join(dict.fromkeys(whats))}: {sentence(why)}"
        for (position, why), whats in grouped.items()
    )


def _private_answers(record: Record) -> Iterator[str]:
    """Only the operator's view has these words, and a withheld post has no other place here."""
    withheld = {each.position for each in record.withheld if each.what == "answer"}
    erased = {e.position for e in record.withheld if e.what == "answer" and e.operator_copy}
    for each in record.attempts:
        if each.answer and each.position in withheld - erased:
            yield f"The withheld answer at position {each.position}:"
            yield quoted(block(each.answer))


def _models(record: Record, say: Translator) -> str:
    return table(
        (say("Key"), say("Name"), say("Lab"), say("Route"), say("Id")),
        [
            [
                inline(cell)
                for cell in (each.model, each.name, each.lab, _route(each, say), each.model_id)
            ]
            for each in record.models
        ],
    )


def _route(model: Participant, say: Translator) -> str | None:
    return f"{model.route}, {say('at another address')}" if model.redirected else model.route


def _attempts(record: Record, say: Translator) -> list[str]:
    if not record.attempts:
        return []
    errors = (each for each in record.attempts if each.error)
    return [
        say(
            "Attempts: {count}. Cost: {cost}. The JSON export holds every prompt and raw answer.",
            count=len(record.attempts),
            cost=dollars(record.cost_usd),
        ),
        table(
            (
                *(say("Position"), say("Model"), say("Step"), say("Outcome")),
                *(say("Host"), say("Seconds"), say("Cost")),
            ),
            map(_attempt_row, record.attempts),
        ),
        bullets(f"Error at position {each.position}: {inline(each.error)}" for each in errors),
    ]


def _attempt_row(attempt: Attempt) -> Sequence[object]:
    return (
        attempt.position,
        inline(attempt.model),
        attempt.step,
        inline("unreadable" if attempt.unreadable else attempt.cause or attempt.outcome)
        + "".join(f", corrected at {position}" for position in attempt.corrected_by),
        inline(attempt.served_host or ""),
        "" if attempt.seconds is None else f"{attempt.seconds:.1f}",
        ""
        if attempt.cost_usd is None
        else "at most " * attempt.cost_is_at_most + dollars(attempt.cost_usd),
    )


def to_markdown(record: Record, view: FormatView) -> str:
    is_held = record.embargo and record.embargo.holds_result
    return document(record, () if is_held else view.markdown(record))
