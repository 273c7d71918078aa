"""What an episode says about itself, in plain sentences: its labels, and how it was made."""

from collections.abc import Iterator

from ....domain.content.phrasing import counted, listed
from ....domain.events.base import Status
from ...records.fields import Participant
from .record import OpenerShown, PanelRecord

SERIES_NAMES = {
    "panel": "Episode",
    "daily": "Daily episode",
    "wire": "Wire response",
    "submitted": "Submitted recording",
}
READING = "A reading of the wire"
FAILURE = "A technical failure: nothing was heard"
NOT_AFFILIATED = "We are not affiliated with the source, and it has no part in these responses."
_MADE_ELSEWHERE = {
    "submitted": "This is a submitted recording. It was made elsewhere, its prompts differ from "
    "ours, and we cannot confirm that it was recorded only once.",
    "imported": "This episode was imported from the show's back catalogue. The log holds its "
    "words, but not the prompts or attempts that made them.",
}


def heading(record: PanelRecord) -> str:
    """Such as "Episode 3"."""
    if record.desk and record.desk.kind == "reading":
        return READING
    return f"{SERIES_NAMES[record.series]} {record.number or '(not published)'}"


def standing(record: PanelRecord) -> str | None:
    """Why the episode is not public, if it is not."""
    if record.number:
        return None
    if record.desk and record.desk.kind == "reading":
        if record.called_off:
            return f"Nothing was published: {record.called_off}."
        return choice(record.desk.chosen, record.status)
    if record.status is Status.HELD:
        return "It is held for review, as the privacy screen matched a text."
    if record.called_off:
        return f"It failed and was not published: {record.called_off}."
    return f"It is {record.status}. An episode is public only once it has passed its checks."


def choice(chosen: int, status: Status) -> str:
    """Of a reading of the wire."""
    if status is not Status.FINISHED:
        return f"It is {status}."
    return (
        f"{counted(chosen, 'post')} qualified for a response."
        if chosen
        else "No post qualified, so nothing was published."
    )


def provenance(record: PanelRecord) -> str | None:
    if record.made == "here":
        return NOT_AFFILIATED if record.series == "wire" else None
    day = f" Its date is given as {record.recorded_on}." if record.recorded_on else ""
    return _MADE_ELSEWHERE[record.made] + day


def question_label(record: PanelRecord) -> str | None:
    if record.question_by == "editor":
        return f"The question was written by the AI editor, {record.name(record.editor or '')}."
    return "The question was written by a person." if record.question_by else None


def opener_label(opener: OpenerShown) -> str:
    if opener.kind == "excerpt":
        return "An excerpt from the post. Code confirmed it word for word."
    return "Code opened the report in a browser, and confirmed these exact words."


def note_label(record: PanelRecord) -> str:
    return (
        f"Written after the recording by the AI editor, {record.name(record.editor or '')}. "
        "Code checked each quotation against the transcript."
    )


def seats(record: PanelRecord) -> Iterator[tuple[str, Participant]]:
    """Each seat's role, with the model that had it."""
    models = {each.model: each for each in record.models}
    roles = (
        ("Host", record.host),
        *(("Panelist", k) for k in record.panel),
        ("Editor", record.editor),
    )
    return ((role, models[key]) for role, key in roles if key in models)


def how_it_was_made(record: PanelRecord) -> Iterator[str]:
    if record.panel:
        host = f" Host: {record.name(record.host)}." if record.host else ""
        yield f"Panel: {listed([*map(record.name, record.panel)])}.{host}"
    if record.rounds is None or record.sentences is None:
        return
    cap = f"a cap of {counted(record.sentences, 'sentence')}" if record.sentences else "no cap"
    method = f"{record.method.name}, version {record.method.version}"
    rounds = counted(record.rounds, "round")
    yield f"{rounds}, with {cap} on answers. Nothing was cut. Method: {method}."
    if record.speakers:
        by_rule = listed([*map(record.name, record.cast_by_rule)])
        by_person = listed(
            [record.name(s.model) for s in record.speakers if s.model not in record.cast_by_rule]
        )
        choices = (
            by_rule and f"Fixed rules chose {by_rule}.",
            by_person and f"A person chose {by_person}.",
        )
        yield " ".join(filter(None, choices))
    yield from (f"A rule of casting was relaxed: {each.explanation}." for each in record.bent)
    if record.skipped:
        yield f"Skipped after a failed check: {listed([*map(record.name, record.skipped)])}."
    tools = {
        record.name(m.model): None for _, m in seats(record) if (m.route or "").endswith("-cli")
    }
    if tools:
        yield (
            f"{listed(list(tools))} spoke through a command-line tool. "
            "Such tools add instructions that we cannot see."
        )
