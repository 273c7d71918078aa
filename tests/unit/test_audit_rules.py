"""Entries that no command would write, and what the audit says of each."""

import json

import pytest
from msgspec.structs import replace

from onrecord.domain.audit.replay import Replay, RuleViolation
from onrecord.domain.audit.streams import check_entry, check_stream, check_text
from onrecord.domain.content.models import Model
from onrecord.domain.content.texts import Draft
from onrecord.domain.engine.corrections import reread
from onrecord.domain.engine.provenance import TextProvenance
from onrecord.domain.engine.redaction import BLACKOUT
from onrecord.domain.engine.seats import describe
from onrecord.domain.events.amendments import (
    EntryCorrected,
    Hidden,
    Noted,
    ReadingCorrected,
    Redacted,
    Superseded,
    Unhidden,
)
from onrecord.domain.events.attempts import Cause, Failed, Reply, Usage
from onrecord.domain.events.base import Entry, Question
from onrecord.domain.events.debate import (
    Finished,
    ModelExcused,
    Paused,
    PauseReason,
    Resumed,
    RouteChanged,
    Shortfall,
    Stopped,
)
from onrecord.domain.events.fetches import LinkChecked, LinkVerdict
from onrecord.domain.events.readings import Voided
from onrecord.domain.events.site import (
    LogOpened,
    SiteDescribed,
)
from onrecord.domain.formats.panel.news_events import RobotsRead
from onrecord.domain.formats.solutions.events import GroupsApproved
from onrecord.domain.rules.editions import LOG_FORMAT
from onrecord.domain.rules.screen import screen
from support.answers import solution
from support.salted_story import BY, SaltedStory, opener
from support.story import Story

SIGNED = {"reason": BY, "by": BY}
A, B = Question("propose", "a"), Question("propose", "b")
ANSWER = 3  # the position of the answer of a


@pytest.fixture
def story():
    """Model a has answered, and b has been asked."""
    story = SaltedStory("abc")
    story.answer("a", solution("a"))
    story.ask("b")
    return story


def entry_after(story, event, draft=None):
    """Not appended, since a debate could not be folded over some of these."""
    new, place = draft.texts if draft else [], len(story.entries) + 1
    story.texts |= {each.text.id: each.body.decode() for each in new}
    return Entry(place, "solutions-1", place, story.now, event, tuple(each.text for each in new))


def replay_of(story):
    replay = Replay(story.entries[0], TextProvenance(story.entries), opener(story), lambda *_: ())
    for entry in story.entries:
        replay.admit(entry)
    return replay


def failure(question=B, attempt=1, **fields):
    return Failed(question=question, attempt=attempt, cause=Cause.TIMEOUT, **fields)


def void(target=ANSWER, question=A, **fields):
    return ReadingCorrected(target=target, question=question, reading=Voided(), **fields, **SIGNED)


@pytest.mark.parametrize(
    ("event", "problem"),
    [
        (Paused(PauseReason.BLOCKED, {"a": Cause.KEY}), "no model was blocked"),
        (Paused(PauseReason.RUN_BUDGET), "no budget was short"),
        (Paused(PauseReason.DAILY_BUDGET, shortfall=Shortfall(10, 6, 4)), "no budget was short"),
        (ModelExcused("z", BY), "z is not in the debate"),
        (failure(A), "no open attempt"),
        (failure(attempt=2), "no open attempt"),
        (failure(usage=Usage(cost=-1)), "cost is negative"),
        (LinkChecked(BY, LinkVerdict.OPENED), "no check of this link was due"),
        (
            RobotsRead(link=BY, verdict=LinkVerdict.OPENED, allows=True),
            "no such look at the web was due",
        ),
        (void(target=2), "position 2 is not an answer"),
        (void(question=B), "position 3 is not an answer to the step"),
    ],
)
def test_a_debate_takes_no_entry_that_its_state_rules_out(story, event, problem):
    replay = replay_of(story)
    for honest in (failure(), void(), ModelExcused("b", BY)):
        replay.check(entry_after(story, honest))
    with pytest.raises(RuleViolation, match=problem):
        replay.check(entry_after(story, event))


@pytest.mark.parametrize(
    ("event", "problem"),
    [
        (Resumed(BY), "had been stopped"),
        (Paused(PauseReason.INTERRUPTED), "had been stopped"),
        (Stopped(BY), "had ended already"),
        (Finished(), "no such step was due"),
    ],
)
def test_a_stopped_debate_stays_stopped(event, problem):
    story = SaltedStory()
    story.append(Stopped(BY))
    with pytest.raises(RuleViolation, match=problem):
        replay_of(story).check(entry_after(story, event))


def test_one_models_answer_cannot_be_logged_as_anothers(story):
    copied = replace(story.entries[ANSWER - 1].event, question=B)
    with pytest.raises(RuleViolation, match="not a text of this event"):
        replay_of(story).check(entry_after(story, copied))


def test_a_correction_cannot_bring_a_reading_that_nobody_gave(story):
    other = Story().answer("a", solution("a", title="Another plan")).reading
    with pytest.raises(RuleViolation, match="does not follow from the raw answer"):
        replay_of(story).check(entry_after(story, replace(void(), reading=other)))


def relabelled(entry, text, **labels):
    texts = (replace(each, **labels) if each.id == text else each for each in entry.texts)
    return replace(entry, texts=tuple(texts))


def test_a_field_cannot_be_cut_loose_from_the_answer_that_it_was_read_from(story):
    replay = replay_of(story)
    answered = story.reply(story.entries[-1].event, Reply(text=solution("b")))
    replay.check(story.entries[-1])
    with pytest.raises(RuleViolation, match="does not follow from the raw answer"):
        replay.check(relabelled(story.entries[-1], answered.reading.title, sources=()))


def test_a_corrected_field_cannot_be_cut_loose_either(story):
    replay, draft = replay_of(story), story.draft()
    given, provenance = solution("a", measure="Kilos thrown away"), TextProvenance(story.entries)
    fields = reread(story.debate, provenance, ANSWER, given, story.words, draft)
    corrected = story.append(ReadingCorrected(**fields, **SIGNED), draft)
    replay.check(story.entries[-1])
    with pytest.raises(RuleViolation, match="does not follow from the raw answer"):
        replay.check(relabelled(story.entries[-1], corrected.reading.fields["measure"], sources=()))


def test_a_raw_answer_cannot_pass_as_a_field_to_escape_the_screens_check(story):
    entry = story.entries[ANSWER - 1]
    answer = next(text for text in entry.texts if text.id == entry.event.answer)
    check_text(entry, answer, opener(story), screen)
    with pytest.raises(RuleViolation, match="another verdict"):
        check_text(entry, replace(answer, screened="email", sources=(BY,)), opener(story), screen)


def test_a_prompt_is_escaped_only_for_a_tool():
    story = SaltedStory()
    replay, asked = replay_of(story), story.ask("a")
    entry = replace(story.entries[-1], event=replace(asked, escape="no-mentions.v1"))
    with pytest.raises(RuleViolation, match="needed no change"):
        replay.check(entry)


def test_a_strangers_issue_may_not_go_to_a_tool():
    story = SaltedStory()
    started = replace(story.debate.started, from_stranger=True)
    story.texts[started.seats["a"].profile] = json.dumps(
        {"name": "N", "lab": "L", "route": "claude-cli", "model": "m"}
    )
    story.entries[0] = replace(story.entries[0], event=started)
    replay = replay_of(story)
    story.ask("a")
    with pytest.raises(RuleViolation, match="went to a command-line tool"):
        replay.check(story.entries[-1])


@pytest.mark.parametrize(
    ("link", "honest", "false"),
    [
        ("http://example.org/story", LinkVerdict.NOT_HTTPS, LinkVerdict.OPENED),
        ("https://example.org/story", LinkVerdict.OPENED, LinkVerdict.WITHHELD),
    ],
)
def test_a_links_verdict_must_fit_its_address(link, honest, false):
    story = SaltedStory()
    story.answer("a", solution("a", sources=[link]))
    text = next(text for text, words in story.texts.items() if words == link)
    replay_of(story).check(entry_after(story, LinkChecked(text, honest)))
    with pytest.raises(RuleViolation, match="does not fit the link"):
        replay_of(story).check(entry_after(story, LinkChecked(text, false)))


def test_groups_cannot_be_approved_where_there_are_none(story):
    with pytest.raises(RuleViolation, match="should have been refused"):
        replay_of(story).check(entry_after(story, GroupsApproved(by=BY)))


def test_a_failed_asks_error_may_be_kept_private(story):
    failed = story.fail("c", Cause.KEY, error="No such account.")
    assert [text.id for text in story.entries[-1].texts if text.private] == [failed.error]
    check_entry(story.entries[-1], TextProvenance(story.entries[:-1]), set())


def route_change(story, key, **changes):
    draft = story.draft()
    model = replace(Model(name="N", lab="L", route="compatible", model="m"), **changes)
    return entry_after(story, RouteChanged(key, describe(model, draft), BY), draft)


@pytest.mark.parametrize(
    ("key", "changes", "problem"),
    [
        ("z", {"model": "other"}, "z is not in the debate"),
        ("c", {"name": "Other"}, "another model"),
        ("a", {"model": "other"}, "another model"),
    ],
)
def test_a_change_of_route_cannot_seat_another_model(story, key, changes, problem):
    replay_of(story).check(route_change(story, "c", model="other"))
    with pytest.raises(RuleViolation, match=problem):
        replay_of(story).check(route_change(story, key, **changes))


def test_a_seats_public_profile_cannot_name_another_model_than_its_settings(story):
    honest = route_change(story, "c", model="other")
    profile = route_change(story, "c", model="other", name="Other").event.seat.profile
    event = replace(honest.event, seat=replace(honest.event.seat, profile=profile))
    with pytest.raises(RuleViolation, match="another model"):
        replay_of(story).check(replace(honest, event=event))


def erasing(text, copy=None):
    return Redacted(erased={text: copy}, **SIGNED)


@pytest.mark.parametrize(
    ("amendment", "problem"),
    [
        (lambda _: EntryCorrected(target=99, **SIGNED), "corrects no earlier event"),
        (lambda _: Hidden(target=99, **SIGNED), "not an earlier event"),
        (lambda _: Hidden(target=2, **SIGNED), "is a prompt"),
        (lambda _: Unhidden(target=ANSWER, **SIGNED), "nothing was hidden"),
        (lambda started: Superseded(texts=(started.title,), **SIGNED), "someone's issue"),
        (lambda started: replace(erasing(started.title), by_author=True), "no member wrote"),
        (lambda _: erasing(BY), "its stream does not hold"),
        (lambda started: erasing(started.by), "its stream does not hold"),
        (lambda started: erasing(started.method.prompts), "a method's prompts"),
        (lambda started: erasing(started.title, started.by), "copy is not a text of this event"),
    ],
)
def test_an_amendment_needs_something_that_it_may_amend(story, amendment, problem):
    started = story.debate.started
    story.append(erasing(started.by))
    provenance = TextProvenance(story.entries)
    check_entry(entry_after(story, erasing(started.title)), provenance, {BY})
    with pytest.raises(RuleViolation, match=problem):
        check_entry(entry_after(story, amendment(started)), provenance, {BY})


def test_an_operators_copy_must_show_a_blackout(story):
    def check(words):
        draft = story.draft()
        entry = entry_after(story, erasing(story.debate.started.title, draft.add(words)), draft)
        check_text(entry, entry.texts[0], opener(story), screen)

    check(f"Food {BLACKOUT}")
    with pytest.raises(RuleViolation, match="blacks nothing out"):
        check("Other words altogether")


def test_a_sites_contact_may_be_an_address_but_not_a_credential(story):
    def check(words):
        draft = Draft(lambda _: bytes(32), lambda _: None)
        entry = entry_after(story, SiteDescribed(BY, contact=draft.add(words)), draft)
        check_text(entry, entry.texts[0], opener(story), screen)

    check("desk@mail.nowhere")
    with pytest.raises(RuleViolation, match="another verdict"):
        check("-----BEGIN PRIVATE KEY")


@pytest.mark.parametrize(
    ("stream", "version", "event", "problem"),
    [
        ("roster", 2, Finished(), "not a stream where"),
        ("solutions-1", 1, Finished(), "not a stream where"),
        ("solutions-1", 1, Noted(BY, BY), "not a stream where"),
        ("batch-1", 2, LogOpened(LOG_FORMAT), "not a stream where"),
        ("site", 2, Hidden(**SIGNED), "cannot be hidden whole"),
    ],
)
def test_an_entry_belongs_in_its_own_kind_of_stream(stream, version, event, problem):
    with pytest.raises(RuleViolation, match=problem):
        check_stream(Entry(9, stream, version, 0, event))
