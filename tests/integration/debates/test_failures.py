import json
import random
import signal
import time
from collections import Counter

import pytest

from onrecord.domain.events.attempts import Answered
from support.answers import solution
from support.provider import Provider, error, stream, wait_until
from support.site import KEY, TITLE, attempts, outcomes, solution_of

AT_ONCE = {"Retry-After": "0"}
IMPATIENT = "[limits]\nmax_wait_s = 0.2"


def unanswered(record):
    return {(each["model"], each["step"]): each["cause"] for each in record["unanswered"]}


def test_a_429_storm_is_waited_out_and_blamed_on_nobody(site, provider):
    for model in "abcd":
        provider.script(model, "propose", *[error(429, headers=AT_ONCE)] * 5)
    record = site.debate()
    assert outcomes(record, "a", "propose") == ["rate_limit"] * 5 + ["answer"]
    assert {each["outcome"] for each in record["attempts"]} == {"site", "answer"}
    board = site.json("solutions", "scoreboard")["models"]
    assert [m["answered"] == m["asked"] > 0 for m in board] == [True] * 4


def test_a_storm_that_outlasts_the_limit_pauses_and_the_others_work_stands(site, provider):
    provider.script("a", "propose", *[error(429)] * 2)
    result = site.configure(preamble=IMPATIENT).cli("solutions", "run", "--title", TITLE, code=3)
    assert "Could not ask a: the provider limited our request rate" in result.stderr
    assert "resume solutions-1 --without a" in result.stderr
    assert len(site.record()["solutions"]) == 3
    assert site.json("resume")["debates"][0]["status"] == "finished"
    assert len(provider.asked("b", "propose")) == 1


def test_a_bad_key_pauses_at_once_and_its_error_stays_private(site, provider):
    provider.script("a", "propose", error(401, f"The key {KEY} is wrong."))
    result = site.cli("solutions", "run", "--title", TITLE, code=3)
    assert "put a working key in the environment" in result.stderr
    assert outcomes(site.record(), "a", "propose") == ["key"]
    assert "user_2f9" not in result.output + json.dumps(site.record()) + site.markdown()
    assert "is wrong" in site.markdown("solutions-1", "--private")
    assert KEY.encode() not in site.all_bytes()
    assert site.json("resume", "solutions-1")["status"] == "finished"


def test_the_operator_can_go_on_without_a_model(site, provider):
    provider.script("a", "propose", error(402))
    site.debate(code=3)
    site.cli("resume", "solutions-1", "--without", "a", "--by", "desk")
    assert unanswered(site.record()) == {("a", "propose"): "excused"}
    assert "Model-a, propose: the site could not ask it." in site.markdown()
    assert "desk went on without a" in site.markdown()
    standing = next(m for m in site.json("solutions", "scoreboard")["models"] if m["model"] == "a")
    assert standing["asked"] == 0


def test_a_changed_route_is_logged_but_another_model_does_not_take_the_seat(site, provider):
    provider.script("a", "critique", error(400))
    provider.script("b", "critique", error(401))
    site.debate(code=3)
    other = Provider()
    site.configure(a={"route": "compatible", "base_url": other.url}, b={"model": "newer"})
    result = site.cli("resume", "solutions-1", "--reason", "Its host closed")
    other.close()
    assert [seen.step for seen in other.seen] == ["critique", "reply"]
    assert [each["route"] for each in attempts(site.record(), "a", "critique")] == [
        "openrouter",
        "compatible",
    ]
    assert "changed the route of a" in site.markdown()
    assert "through compatible). Reason: Its host closed." in site.markdown()
    assert "solutions-1 keeps Model-b" in result.stderr
    assert provider.asked("newer") == []


def test_each_failure_of_a_model_ends_as_the_rules_say(site, provider):
    provider.script("a", "propose", *[provider.hang()] * 4)
    provider.script("b", "propose", stream(solution("b")[:60], finish="length"))
    provider.script("c", "propose", "I prefer prose.")
    provider.script("d", "propose", stream("", finish="content_filter"))
    provider.script("e", "propose", error(500), stream(""), error(502))
    record = site.configure("abcdefg", IMPATIENT, a={"timeout_s": 0.5}).debate()
    assert unanswered(record) == {
        ("a", "propose"): "timeout",
        ("b", "propose"): "out_of_room",
        ("c", "propose"): "unreadable",
        ("d", "propose"): "refusal",
    }
    assert Counter(seen.model for seen in provider.asked(step="propose")) == Counter(
        "aaaabcdeeeefg"
    )
    assert attempts(record, "b")[0]["answer"] == solution("b")[:60]
    for told in (
        "Model-a, propose: the model did not finish in time, after 4 attempts.",
        "Model-b, propose: the model reached its token limit.",
        "Model-c, propose: the answer is unreadable",
        "Model-d, propose: the model refused.",
    ):
        assert told in site.markdown()
    assert [each["model"] for each in record["solutions"]] == ["e", "f", "g"]
    assert (record["status"], record["picks_out_of"]) == ("finished", 3)


def answers_in(site):
    if not (site.path / "log.sqlite3").exists():
        return []
    return [entry.event.question for entry in site.entries() if isinstance(entry.event, Answered)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_pauses_cleanly(site, provider, ending):
    provider.script("a", "propose", provider.hang())
    process = site.spawn_debate()
    wait_until(lambda: len(answers_in(site)) == 3)
    process.send_signal(ending)
    stdout, stderr = process.communicate()
    assert (process.returncode, json.loads(stdout)["status"]) == (3, "paused")
    assert "Traceback" not in stderr
    assert outcomes(site.record(), "a", "propose") == ["interrupted"]
    assert site.json("resume", "solutions-1")["status"] == "finished"


def test_a_running_debate_cannot_be_resumed_but_can_be_stopped(site, provider):
    provider.script("a", "critique", provider.hang())
    process = site.spawn_debate()
    wait_until(lambda: len(answers_in(site)) == 7)
    assert "Another process is running" in site.refusal("resume", "solutions-1")
    assert site.json("resume") == {"debates": []}
    site.cli("stop", "solutions-1", "--reason", "Wrong title")
    assert json.loads(process.communicate()[0])["status"] == "stopped"
    assert outcomes(site.record(), "a", "critique") == ["interrupted"]
    assert "that is final" in site.refusal("resume", "solutions-1")
    assert "stopped the debate: Wrong title" in site.markdown()
    assert site.json("list")["debates"][0]["status"] == "stopped"
    assert provider.asked(step="reply") == []


def test_an_ask_left_open_by_a_crash_is_charged_at_its_reservation(site, provider):
    provider.script("a", "propose", provider.hang())
    process = site.configure(a={"price_in": 1, "price_out": 10}).spawn_debate()
    provider.wait_for("a", "propose")
    process.kill()
    process.wait()
    site.cli("resume")
    lost, _ = attempts(site.record(), "a", "propose")
    assert (lost["outcome"], lost["cause"]) == ("site", "interrupted")
    assert 0.328 < lost["cost_usd"] < 0.34
    assert solution_of(site.record(), "a")["posted"]


@pytest.mark.parametrize("seed", range(2))
def test_kill_9_at_any_point_loses_no_answer_and_repeats_no_question(site, provider, seed):
    chance, kills = random.Random(seed), 0
    provider.delay_s = 0.03
    provider.choices = dict.fromkeys("bcdefghi", "aj") | {"a": "bi", "j": "bi"}
    process, logged = site.configure("abcdefghij").spawn_debate(), []
    while True:
        goal = len(provider.seen) + chance.randint(1, 14)
        wait_until(lambda: len(provider.seen) >= goal or process.poll() is not None)  # noqa: B023
        time.sleep(chance.uniform(0, 0.06))
        process.kill()
        process.communicate()
        earlier, logged = logged, answers_in(site)
        assert logged[: len(earlier)] == earlier
        if site.record()["status"] == "finished":
            break
        for question in logged:
            provider.script(question.model, question.step, "asked again")
        process, kills = site.spawn("resume"), kills + 1
    record = site.record()
    assert kills >= 1
    assert len(logged) == len(set(logged)) == 22
    assert "asked again" not in json.dumps(record)
    assert (record["picks"], solution_of(record, "a")["strongest"]) == (["a"], 8)
    assert len(record["attempts"]) >= len(provider.seen)
