"""Tells a speaker's label from prose of the same shape, by how the rest of the file is written."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from .....domain.content.validation import Refused
from . import notes
from .heading import is_fact, is_sentence
from .labels import Label
from .source import Hints, Source
from .times import DATED
from .voices import folded, is_like_a_name

# A label's form is the pattern that matched it. Programs write the first kind, and ordinary prose
# easily matches the rest. So all of these count only in a file whose turns all begin that way.
BY_PROGRAMS = ("message", "time", "time first", "time above", "time below", "angle")
_OWN_FORMS = (*BY_PROGRAMS, "said", "dash", "name")
_PROSE = re.compile(
    r"(?:note|n\.?b\.?|p\.?s\.?|example|e\.g\.|one|two|three|(?:first|second|third|fourth|fifth)"
    r"(?:ly)?|finally|lastly|also|summary|conclusion|result|reason|problem|solution|answer|question"
    r"|point|fact|source|warning|caveat|tl;dr|pros?|cons?|yes|no|remember|consider|again|look"
    r"|however|bottom line|key point|short answer|transcript|introduction|laughter|applause|next"
    r"|important|tip|update|correction|verdict|recommendation|overall|in short|in sum|side note"
    r"|for example|for instance|he|she|they|(?:opening|closing)(?: \w+)?|follow-up"
    r"|(?:round|part|step|point|option|reason|section|chapter) \w+)s?"
)
_OPENS_A_SENTENCE = re.compile(
    r"(?:the|an?|my|our|your|i|we|you|it|this|that|here|one|in|to|for|so|and|but|what|put|let)\b"
)
_DATED = re.compile(DATED)
_SET_APART = re.compile(r"\s\s|[\t\[(|\u2014]")  # a name from its time
_LIST_ITEM = re.compile(r"\s*+(?:[-*+>\u2022] |\d{1,3}\b|\||```)")
_LEADS_TO_A_TIME = re.compile(r"\b(?:at|by|to|from|until|till|before|after|around|about|is|say)$")


def in_one_form(shaped: Sequence[Label], source: Source) -> tuple[list[Label], int | None]:
    """The labels in the form that this file uses, and the first turn's line if that settles it."""
    shaped = _without_end_matter([each for each in shaped if not _is_a_note(each, source)], source)
    common = [each for each in shaped if each.form not in _OWN_FORMS]
    rivals = [
        each
        for each in common
        if _is_plausible(each) and not (is_fact(each.key) or each.is_list_item)
        if each.rest or not each.form.startswith("heading")
    ]
    forms = {form: _of_form(form, shaped) for form in _OWN_FORMS}
    if _recurring([each for each in common if _is_plausible(each) and not each.is_list_item]) > 3:
        del forms["name"]  # these are speeches of one word, under labels of another form
    winners = [own for own in forms.values() if _outweighs(own, rivals)]
    if source.is_captions or not winners:
        return common, None
    own = max(winners, key=lambda each: (each[0].form != "name", _recurring(each), len(each)))
    keys, start = {each.key for each in own}, own[0].index
    if own[0].form not in ("message", "said"):
        for each in common:
            if each.index > start and each.key in keys and each.rest and not each.is_list_item:
                raise Refused(
                    f"{source.where(source.lines[each.index])}: this label is unlike the others. "
                    f"Write it as they are, or give --keep {source.lines[each.index].number} "
                    "if it is part of a speech."
                )
    return [*(each for each in common if each.index < start), *own], start


def _is_a_note(label: Label, source: Source) -> bool:
    if label.is_certain or label.rest or label.has_stamp:
        return False
    is_heading = label.form != "plain" and notes.ADDED.fullmatch(label.key)
    is_direction = label.form == "bracket" or source.lines[label.index].styled[:2].count("*") == 1
    return bool(is_heading or (is_direction and notes.OF_THE_RECORDING.search(label.key)))


def _is_plausible(label: Label) -> bool:
    return is_like_a_name(label.voice.name) and not _PROSE.fullmatch(label.key)


def _is_short(key: str) -> bool:
    """Whether it is short enough to be a name, even in lower case."""
    return len(key.split()) <= 3 and not _OPENS_A_SENTENCE.match(key)


def _of_form(form: str, shaped: Sequence[Label]) -> list[Label]:
    """The labels of one form that could be speakers'."""
    own = [each for each in shaped if each.form == form and not each.is_list_item]
    if form == "message":
        return [replace(each, is_certain=True) for each in own]
    turns = Counter(each.key for each in own)
    own = [
        each
        for each in own
        if not (is_fact(each.key) or notes.END_MATTER.fullmatch(each.key))
        or (form != "name" and turns[each.key] > 1)
        or (form in BY_PROGRAMS and each is not own[0])
    ]
    if form not in BY_PROGRAMS:
        own = [each for each in own if _is_plausible(each) and each.key not in ("i", "we")]
        if form == "name":  # a title, or a speech of one word, is a name alone on its line too
            start = next((each.index for each in own if turns[each.key] > 1), None)
            own = [
                each
                for each in own
                if start is not None and each.index >= start
                if each.follows_blank or turns[each.key] > 1
            ]
        return own
    found: list[Label] = []
    for each in own:
        is_short = _is_short(each.key)
        is_name = _is_plausible(each) or (
            is_short and (turns[each.key] > 1 or bool(_SET_APART.search(each.written.strip())))
        )
        is_first_words = found and found[-1].index + 1 == each.index and not found[-1].rest
        is_name &= not _LEADS_TO_A_TIME.search(each.key)
        if is_name and (turns[each.key] > 1 or not is_first_words):
            found.append(each)
    # A meeting's title is followed by its date, where each turn has only a time.
    dated = [each for each in found[:3] if _DATED.search(each.written)]
    if found[2:] and dated == found[:1] and turns[found[0].key] == 1:
        del found[0]
    is_spaced = _are_spaced(found)
    return [replace(each, is_certain=each.follows_blank or not is_spaced) for each in found]


def _recurring(labels: Sequence[Label]) -> int:
    """The number of labels whose speaker appears more than once."""
    return sum(count for count in Counter(each.key for each in labels).values() if count > 1)


def _outweighs(own: Sequence[Label], rivals: Sequence[Label]) -> bool:
    """Whether `own`, which share one form, are likelier than `rivals` to be the turns."""
    if len({each.key for each in own}) < 2:
        return False
    turns = Counter(each.key for each in rivals)
    above = [each for each in rivals if each.index < own[0].index]
    if any(turns[each.key] > 1 for each in above):
        return False
    if above or own[0].form in ("name", "dash"):
        return _recurring(own) > _recurring(rivals) and len(own) > len(rivals)
    is_only_above = bool(rivals) and own[-1].index < rivals[0].index and not _recurring(own)
    return not is_only_above or (own[0].form in ("said", "message") and not _recurring(rivals))


def _without_end_matter(labels: list[Label], source: Source) -> list[Label]:
    """Drops the labels under a heading, such as "Credits", that follows the last turn."""
    marked = [e for e in labels if not e.is_bullet or labels[0].is_list_item]
    turns = Counter((each.key, each.form, each.has_chevrons) for each in marked)
    usual = [each for each in marked if turns[each.key, each.form, each.has_chevrons] > 1]
    if source.is_captions or not usual:
        return labels
    is_tidy = all(not each.rest[:1].islower() for each in usual[:2])

    def could_be_a_turn(label: Label) -> bool:
        if label.has_stamp or label.is_certain or label.form == "said":
            return True
        if not label.rest:
            return label.form == usual[0].form and not notes.END_MATTER.fullmatch(label.key)
        is_odd = is_tidy and label.rest[:1].islower()
        is_known = turns[label.key, label.form, label.has_chevrons] > 1
        return not is_odd and (is_known or is_sentence(label.rest))

    last = max((each.index for each in marked if could_be_a_turn(each)), default=usual[-1].index)
    for index in range(last + 1, len(source.lines)):
        words = notes.bare(source.lines[index].styled).rstrip(":*")
        is_added = notes.is_editorial(words) or notes.END_MATTER.fullmatch(words)
        if is_added and not source.lines[index].is_speech and not notes.BREAK.fullmatch(words):
            return [each for each in labels if each.index < index]
    return labels


def speakers_labels(
    shaped: Sequence[Label], source: Source, hints: Hints, introduced: str
) -> list[Label]:
    """The labels that begin turns. `introduced` is the text above them, which may name people."""
    named = {folded(name): name for name in (*hints.speakers, *filter(None, [hints.host]))}
    sure = {*named, *(each.key for each in shaped if each.voice.role == "host")}
    if hints.speakers:
        if silent := named.keys() - {each.key for each in shaped}:
            raise Refused(f"no label names {named[min(silent)]!r}. Check the spelling.")
        # A turn that the file itself marks would otherwise pass for the last speaker's words.
        sure |= {
            each.key
            for each in shaped
            if each.form == "message" or _is_named_by_format(each, source)
        }
        chosen = [each for each in shaped if each.key in sure]
        return _outside_speeches(chosen, chosen[0], sure)
    sure |= {
        "system",
        *map(folded, hints.roster),
        *(each.key for each in shaped if each.is_certain),
    }
    possible = [each for each in shaped if each.key in sure or not _PROSE.fullmatch(each.key)]
    names = sure | {each.key for each in possible if is_like_a_name(each.voice.name)}
    if (first := next((each for each in possible if each.key in names), None)) is None:
        return []
    everywhere = [each for each in possible if not each.is_bullet]
    possible = _outside_speeches(possible, first, sure)
    if not _recurring(possible) and _recurring(everywhere) > 3 and first.key not in sure:
        raise _unclear(first, source)  # if it is no speaker, it would swallow every turn
    turns = Counter(each.key for each in possible)
    possible = [
        each
        for each in possible
        if each.key in sure or turns[each.key] > 1 or not _opens_a_list(each, first, source)
    ]
    if marked := _marked_speakers(possible, first, source):
        sure, names = sure | marked, names | marked
        possible = [
            each
            for each in possible
            if each.key in sure or turns[each.key] > 1 or each.voice.name.isupper()
        ]
    if unclear := _first_unclear(
        possible, first, names, sure, folded(f"{introduced} {first.rest}")
    ):
        raise _unclear(unclear, source)
    return [each for each in possible if each.key in names]


def _unclear(label: Label, source: Source) -> Refused:
    return Refused(
        f"{source.where(source.lines[label.index])}: {label.voice.name!r} may be a speaker, or "
        "part of a speech. Name all the speakers with --speakers."
    )


def _opens_a_list(label: Label, first: Label, source: Source) -> bool:
    """Whether it heads a list, as "Reasons:" does, and looks unlike the file's turns."""
    below = "".join(line.text for line in source.lines[label.index + 1 : label.index + 3])
    is_unlike = not label.rest and (bool(first.rest) or label.form != first.form)
    return is_unlike and bool(_LIST_ITEM.match(below))


def _is_named_by_format(label: Label, source: Source) -> bool:
    return bool(source.lines[label.index].speaker)


def _marked_speakers(labels: Sequence[Label], first: Label, source: Source) -> set[str]:
    """The speakers, where a program has put a time, chevrons or a cue at each of their turns."""
    if source.is_captions:
        marked = [each for each in labels if source.lines[each.index].opens_cue]
        if len(marked) == sum(line.opens_cue and bool(line.text) for line in source.lines):
            return {
                each.key
                for each in marked
                if is_like_a_name(each.voice.name) or _is_short(each.key)
            }
    marked = [each for each in labels if each.has_stamp or each.has_chevrons]
    keys = {each.key for each in marked}
    is_always = len(marked) == sum(each.key in keys for each in labels)
    if first.form in BY_PROGRAMS or not (first.key in keys and len(keys) > 1 and is_always):
        return set()
    return {key for key in keys if _is_short(key)}


def _outside_speeches(labels: Sequence[Label], first: Label, sure: Collection[str]) -> list[Label]:
    """Drops list items, headings and bracketed remarks, unless the file's turns begin that way."""
    labels = [
        each
        for each in labels
        if first.is_list_item or not each.is_list_item or _has_caption_chevrons(each, first)
    ]
    usual = Counter(each.key for each in labels if each.form == first.form)
    turns, has_rounds = Counter(each.key for each in labels), max(usual.values(), default=0) > 1
    found: list[Label] = []
    for each in labels:
        kinds = {each.form.split()[0], first.form.split()[0]}
        is_known = each.key in sure or each.key in usual
        if each.form == first.form:
            found.append(each)
        elif len(kinds) == 1:  # a heading of another level, or bold with and without a colon
            is_subheading = len(usual) > 1 and (
                kinds == {"heading"} or (not each.rest and turns[each.key] == 1 and has_rounds)
            )
            found += [replace(each, form=first.form)] if is_known or not is_subheading else []
        elif each.form in ("plain", "bold") or (
            each.form == "bold line" and (is_known or not (has_rounds and len(usual) > 1))
        ):
            found.append(each)
    return found


def _has_caption_chevrons(label: Label, first: Label) -> bool:
    """Captions may put chevrons before each speaker but the first."""
    return label.has_chevrons and label.voice.name.isupper() and first.voice.name.isupper()


def _are_spaced(labels: Sequence[Label]) -> bool:
    return 2 * sum(each.follows_blank for each in labels[1:]) > len(labels[1:])


def _first_unclear(
    possible: Sequence[Label], first: Label, names: set[str], sure: set[str], opening: str
) -> Label | None:
    """The first label that could be either a speaker's or part of a speech."""
    labels = [each for each in possible if each.key in names]
    turns = Counter(each.key for each in possible)
    has_rounds = any(turns[each.key] > 1 for each in labels if each.key != first.key)
    is_spaced, opening = _are_spaced(labels), opening[:5_000]
    for each in possible:
        stands_out = (
            each.form != first.form
            or (is_spaced and not each.follows_blank and each is not first)
            or (each.rest[:1].islower() and not first.rest[:1].islower())
        )
        if each.key not in names:
            is_unclear = _is_short(each.key) and (turns[each.key] > 1 or not stands_out)
        elif each.key in sure or turns[each.key] > 1:
            is_unclear = each.form != first.form
        else:
            words = each.key.split()
            is_known = each.key in opening or any(
                " ".join(words[:n]) in turns for n in range(1, len(words))
            )
            is_unclear = stands_out or (has_rounds and not is_known)
        if is_unclear:
            return each
    return None
