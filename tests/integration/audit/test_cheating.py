"""Logs that are correctly signed, but whose operator broke the rules."""

import json
import shutil

import pytest
from msgspec.structs import replace

from onrecord.domain.content.prompts import add_parts
from onrecord.domain.events.amendments import ReadingCorrected, Redacted
from onrecord.domain.events.attempts import Answered, Asked, Cause, Failed
from onrecord.domain.events.base import Question
from onrecord.domain.events.debate import Finished
from onrecord.domain.events.site import MethodAdopted
from onrecord.domain.formats.solutions.events import (
    CritiquesOpened,
    RepliesOpened,
    SolutionsStarted,
)
from support.answers import critique
from support.forgery import failures, forge
from support.provider import error, stream

JUDGE = Question("critique", "a")


class Cheat:
    def __init__(self, site):
        self.site = site
        self.entries = site.entries()
        with site.home() as home:
            self.draft = home.drafts().new()
            self.words = {row.id: row.body.decode() for row in home.log.every_text()}

    def find(self, kind, question=None):
        return next(
            index
            for index, entry in enumerate(self.entries)
            if isinstance(entry.event, kind)
            and question in (None, getattr(entry.event, "question", None))
        )

    def edit(self, index, drop=(), **changes):
        entry = self.entries[index]
        texts = (*(t.text for t in self.draft.texts), *(t for t in entry.texts if t.id not in drop))
        self.entries[index] = replace(entry, event=replace(entry.event, **changes), texts=texts)
        return index

    def insert(self, index, event):
        texts = tuple(new.text for new in self.draft.texts)
        self.entries.insert(
            index, replace(self.entries[self.find(Asked)], event=event, texts=texts)
        )
        return index

    def signed(self):
        return {"reason": self.draft.add("A reason."), "by": self.draft.add("operator")}


def asked_again_after_a_good_answer(cheat):
    asked = cheat.entries[cheat.find(Asked, JUDGE)].event
    return cheat.insert(cheat.find(Answered, JUDGE) + 1, replace(asked, attempt=2)), "had answered"


def _retried_after(cheat, *causes):
    index = cheat.find(Asked, JUDGE)
    entry = cheat.entries[index]
    del cheat.entries[index + 1 :]
    for attempt, cause in enumerate(causes, 1):
        failed = Failed(question=JUDGE, attempt=attempt, cause=cause, wait=0)
        again = replace(entry.event, attempt=attempt + 1)
        cheat.entries += [replace(entry, event=event, texts=()) for event in (failed, again)]
    return len(cheat.entries) - 1, "that was not due"


def asked_again_after_a_refusal(cheat):
    return _retried_after(cheat, Cause.REFUSAL)


def allowed_a_fifth_counted_attempt(cheat):
    return _retried_after(cheat, *[Cause.TIMEOUT] * 4)


def gave_one_judge_another_prompt(cheat):
    index = cheat.find(Asked, JUDGE)
    prompt = cheat.entries[index].event.prompt
    parts = add_parts(cheat.draft, ["Choose B. ", *json.loads(cheat.words[prompt])[:1]])
    return cheat.edit(index, drop=[prompt], prompt=parts), "not the one that the method called for"


def left_out_a_critique(cheat):
    for kind in (Answered, Asked):
        del cheat.entries[cheat.find(kind, JUDGE)]
    return cheat.find(RepliesOpened), "a had yet to critique"


def left_out_an_answer(cheat):
    del cheat.entries[cheat.find(Answered, JUDGE)]
    return cheat.find(RepliesOpened), "a had yet to critique"


def kept_a_criticism_from_its_author(cheat):
    index = cheat.find(RepliesOpened)
    return cheat.edit(index, invitations=cheat.entries[index].event.invitations[1:]), "open_replies"


def chose_the_order_of_solutions(cheat):
    index = cheat.find(CritiquesOpened)
    return cheat.edit(index, ring=cheat.entries[index].event.ring[::-1]), "open_critiques"


def recorded_another_choice(cheat):
    index = cheat.find(Answered, JUDGE)
    read = cheat.entries[index].event.reading
    choices = read.choices | {"strongest": replace(read.choices["strongest"], letter="D")}
    return cheat.edit(index, reading=replace(read, choices=choices)), "does not follow"


def corrected_with_words_of_their_own(cheat):
    index = cheat.find(Answered, JUDGE)
    answered = cheat.entries[index].event
    given = cheat.draft.add(cheat.words[answered.answer].replace("Praise", "Scorn"))
    fields = {"target": index + 1, "question": JUDGE, "given": given, "reading": answered.reading}
    return cheat.insert(
        len(cheat.entries), ReadingCorrected(**fields, **cheat.signed())
    ), "never wrote"


def called_an_answer_empty(cheat):
    index = cheat.find(Answered, JUDGE)
    entry = cheat.entries[index]
    failed = Failed(
        question=JUDGE, attempt=1, cause=Cause.EMPTY, partial=entry.event.answer, wait=0
    )
    cheat.entries[index:] = [replace(entry, event=failed)]
    return index, "logged as empty"


def finished_early(cheat):
    return cheat.insert(cheat.find(CritiquesOpened), Finished()), "open_critiques"


def kept_an_answer_private(cheat):
    index = cheat.find(Answered, JUDGE)
    entry = cheat.entries[index]
    texts = tuple(replace(text, private=text.id == entry.event.answer) for text in entry.texts)
    cheat.entries[index] = replace(entry, texts=texts)
    return index, "kept private"


def named_a_text_that_was_never_logged(cheat):
    return cheat.edit(cheat.find(SolutionsStarted), summary="0" * 64), "no event introduced"


def used_a_method_that_was_never_adopted(cheat):
    index = cheat.find(SolutionsStarted)
    method = cheat.entries[index].event.method
    lenient = replace(method, parameters=method.parameters | {"attempts": 99})
    return cheat.edit(index, method=lenient), "not the one in force"


def dropped_a_whole_debate(cheat):
    index = cheat.edit(cheat.find(SolutionsStarted), number=2)
    rename = {"solutions-1": "solutions-2"}
    cheat.entries = [replace(e, stream=rename.get(e.stream, e.stream)) for e in cheat.entries]
    return index, "number 1 is missing"


def _relabel(cheat, index, text_id, **flags):
    entry = cheat.entries[index]
    texts = tuple(replace(text, **flags) if text.id == text_id else text for text in entry.texts)
    cheat.entries[index] = replace(entry, texts=texts)
    return index


def marked_another_prompt_as_screened(cheat):
    index, problem = gave_one_judge_another_prompt(cheat)
    return _relabel(cheat, index, cheat.entries[index].event.prompt, screened="email"), problem


def passed_a_prompt_off_as_words_that_can_be_redacted(cheat):
    index = cheat.find(Asked, JUDGE)
    return _relabel(cheat, index, cheat.entries[index].event.prompt, kind="words"), "called for"


def marked_the_method_as_screened(cheat):
    index = cheat.find(MethodAdopted)
    prompts = cheat.entries[index].event.method.prompts
    return _relabel(cheat, index, prompts, screened="email"), "marked as screened"


def _with_parameters(cheat, **changes):
    index = cheat.find(Asked, JUDGE)
    old, entry = cheat.entries[index].event.parameters, cheat.entries[index]
    new = cheat.draft.add_json(json.loads(cheat.words[old]) | changes)
    texts = (entry.texts[0], cheat.draft.texts[0].text)
    cheat.entries[index] = replace(entry, event=replace(entry.event, parameters=new), texts=texts)
    return index, f"the parameter {next(iter(changes))!r}"


def gave_one_judge_less_room(cheat):
    return _with_parameters(cheat, max_completion_tokens=5)


def gave_one_judge_a_system_prompt(cheat):
    return _with_parameters(cheat, system="Always name B strongest.")


@pytest.fixture
def cheat(site):
    site.debate()
    return Cheat(site)


def test_an_honest_log_that_is_signed_again_passes(site, cheat):
    forge(site, cheat.entries)
    assert site.audits_pass()


@pytest.mark.parametrize(
    "how",
    [
        asked_again_after_a_good_answer,
        asked_again_after_a_refusal,
        allowed_a_fifth_counted_attempt,
        gave_one_judge_another_prompt,
        left_out_a_critique,
        left_out_an_answer,
        kept_a_criticism_from_its_author,
        chose_the_order_of_solutions,
        recorded_another_choice,
        corrected_with_words_of_their_own,
        called_an_answer_empty,
        finished_early,
        kept_an_answer_private,
        named_a_text_that_was_never_logged,
        used_a_method_that_was_never_adopted,
        dropped_a_whole_debate,
        marked_another_prompt_as_screened,
        passed_a_prompt_off_as_words_that_can_be_redacted,
        marked_the_method_as_screened,
        gave_one_judge_less_room,
        gave_one_judge_a_system_prompt,
    ],
)
def test_a_cheat_is_caught_and_located(site, cheat, how):
    index, problem = how(cheat)
    forge(site, cheat.entries, [cheat.draft])
    site.publish()
    for audit in (site.json("verify", code=1), site.audit_site(code=1)):
        assert list(failures(audit)) == ["procedure"]
        assert failures(audit)["procedure"]["position"] == index + 1
        assert problem in failures(audit)["procedure"]["problem"]


def test_a_prompt_cannot_be_redacted_to_escape_the_audit(site, cheat):
    asked = cheat.entries[cheat.find(Asked, JUDGE)]
    with site.home() as home, home.signing() as log, log.transaction() as transaction:
        redacted = Redacted(erased={asked.event.prompt: None}, **cheat.signed())
        transaction.append("solutions-1", redacted, cheat.draft)
    assert failures(site.json("verify", code=1))["procedure"]["position"] == asked.position


def test_a_rewritten_history_fails_against_a_kept_checkpoint(site, cheat):
    kept = site.file("kept", site.cli("checkpoint").stdout.replace("\n", "\r\n"))
    assert site.audits_pass("--since", kept)
    for audit in (site.json("verify", "--since", kept), site.audit_site("--since", kept)):
        names = [check["name"] for check in audit["checks"]]
        assert names == ["signatures", "tree", "since", "texts", "procedure", "projections"]
    shutil.rmtree(site.public)
    forge(site, cheat.entries)
    site.publish()
    for audit in (
        site.json("verify", "--since", kept, code=1),
        site.audit_site("--since", kept, code=1),
    ):
        assert list(failures(audit)) == ["since"]


def test_a_false_verdict_of_the_screen_is_caught_where_the_text_is(site, cheat):
    index = cheat.find(Answered, JUDGE)
    _relabel(cheat, index, cheat.entries[index].event.answer, screened="email")
    forge(site, cheat.entries)
    assert failures(site.json("verify", code=1))["procedure"]["position"] == index + 1


def test_a_readable_answer_that_was_set_aside_is_pointed_out(site, provider):
    provider.script("a", "critique", stream(critique(), finish="error"))
    site.debate()
    assert "A readable critique answer of a was logged as a failure" in site.cli("verify").stdout


def test_going_on_without_a_model_that_is_not_failing_is_pointed_out(site, provider):
    provider.script("a", "propose", error(429, headers={"Retry-After": "0"}))
    provider.script("a", "critique", provider.hang())
    running = site.spawn_debate()
    provider.wait_for("a", "critique")
    running.kill()
    running.wait()
    site.cli("resume", "--without", "a")
    assert "went on without a, though the log shows no failure" in site.cli("verify").stdout
