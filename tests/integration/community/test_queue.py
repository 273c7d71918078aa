import json
import signal
import threading
from collections import Counter

import pytest

from onrecord import api
from onrecord.domain.events.base import RunBudget
from onrecord.domain.events.debate import BudgetSet, Resumed
from support.forgery import check_named
from support.provider import error, wait_until

MINUTE, DAY = 60, 86_400
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")


def test_a_debate_starts_ten_minutes_after_its_issue_and_not_before(clock, town):
    town.open().post(town.person("ana"), summary="Bread, mostly.")
    clock.tick(10 * MINUTE - 1)
    town.work()
    assert (town.waits(), town.debates()) == ({"issue-1": "delay"}, {})
    clock.tick(1)
    events = [line["event"] for line in town.work()]
    assert events == ["worker.started", "debate.started", "debate.ran", "worker.stopped"]
    assert (town.waits(), town.debates()) == ({}, {"solutions-1": "finished"})
    record = town.site.record()
    assert (record["origin"], record["issue"]["summary"]) == ("automatic", "Bread, mostly.")
    assert town.site.audits_pass()


def test_an_opt_out_a_second_before_the_start_holds(clock, town):
    ana = town.open().person("ana")
    town.post(ana)
    town.post(ana, wants_debate=False)
    clock.tick(10 * MINUTE - 1)
    api.choose_debate(town.home, ana, "issue-1", wanted=False)
    clock.tick(DAY)
    town.work()
    assert town.debates() == {}
    assert [each.status for each in api.list_issues(town.home).issues] == ["declined", "undebated"]
    assert "said no" in town.site.refusal("queue", "order", "issue-1")


def test_an_opt_out_holds_even_while_the_worker_is_preparing_the_start(clock, town, monkeypatch):
    from onrecord.api.worker import intake

    ana, estimate = town.open().person("ana"), intake.estimate_launch
    town.post(ana)

    async def at_the_last_moment(runner, launch):
        api.choose_debate(town.home, ana, "issue-1", wanted=False)
        return await estimate(runner, launch)

    monkeypatch.setattr(intake, "estimate_launch", at_the_last_moment)
    clock.tick(10 * MINUTE)
    town.work()
    assert (town.debates(), town.discussion("issue-1").issue.status) == ({}, "declined")


def test_the_21st_debate_of_a_day_waits_for_the_next(clock, town):
    town.open("[worker]\nat_once = 25", models="a")
    for number in range(21):
        town.post(town.person(f"person{number}"))
    clock.tick(10 * MINUTE)
    town.work()
    assert (town.waits(), len(town.debates())) == ({"issue-21": "day_limit"}, 20)
    assert "the day's limit" in town.site.cli("queue", "list").stdout
    clock.move_to("2026-03-02 23:59:59")
    town.work()
    assert len(town.debates()) == 20
    clock.tick(1)
    town.work()
    assert (town.waits(), len(town.debates())) == ({}, 21)
    assert town.site.json("verify")["ok"]


def test_one_authors_third_waits_and_holds_up_nobody_else(clock, town):
    ana, bob = town.open(models="a").person("ana"), town.person("bob")
    for author in (ana, ana, ana, bob):
        town.post(author)
    clock.tick(10 * MINUTE)
    town.work()
    assert (town.waits(), len(town.debates())) == ({"issue-3": "author_limit"}, 3)
    clock.tick(DAY)
    town.work()
    assert (town.waits(), len(town.debates())) == ({}, 4)


def test_one_past_the_budget_waits_whole_and_starts_the_next_day(clock, town):
    # Each must reserve a little over $0.033, and then costs $0.001.
    town.open("[limits]\ndaily_budget_usd = 0.0345", models="a")
    for name in ("ana", "bob", "cai"):
        town.post(town.person(name))
    clock.tick(10 * MINUTE)
    town.work()
    assert (town.waits(), list(town.debates().values())) == (
        {"issue-3": "budget"},
        ["finished"] * 2,
    )
    clock.tick(DAY)
    town.work()
    assert (town.waits(), list(town.debates().values())) == ({}, ["finished"] * 3)


def test_a_reported_issue_waits_for_a_moderator(clock, town):
    ana = town.open(models="a").person("ana")
    for issue in (town.post(ana), town.post(ana, "Buy my pills")):
        api.report_post(town.home, issue, "This is an advertisement.")
    clock.tick(DAY)
    town.work()
    assert town.waits() == {"issue-1": "reported", "issue-2": "reported"}
    town.site.cli("reports", "dismiss", "report-1")
    assert town.waits()["issue-1"] != "reported"
    town.site.cli("hide", "issue-2", "--reason", "Spam.")
    town.work()
    assert town.waits() == {"issue-2": "withheld"}
    assert town.site.json("reports", "list") == {"reports": []}
    town.site.cli("queue", "withdraw", "issue-2", "--reason", "It stays hidden.")
    assert town.discussion("issue-2").issue.withdrawn_because is None  # hidden with the rest
    assert town.site.audits_pass()
    published = town.site.all_bytes(town.site.public)
    assert b"Buy my pills" not in published
    assert b"an advertisement" not in published


def test_an_ordered_debate_gives_a_day_of_notice(clock, town):
    ana = town.open(models="a").person("ana")
    for issue in (town.post(ana, wants_debate=False), town.post(ana, wants_debate=False)):
        town.site.cli("queue", "order", issue, "--by", "The editor")
    clock.tick(DAY - 1)
    town.work()
    assert town.waits() == {"issue-1": "notice", "issue-2": "notice"}
    api.choose_debate(town.home, ana, "issue-2", wanted=False)
    clock.tick(1)
    town.work()
    record = town.site.record()
    assert (len(town.debates()), record["started_by"]) == (1, "The editor")
    with pytest.raises(api.Refused, match="started already"):
        api.choose_debate(town.home, ana, "issue-1", wanted=False)


def test_a_missing_key_is_a_stated_reason_and_no_tool_hears_a_stranger(clock, town, monkeypatch):
    tool = {"route": "claude-cli", "base_url": None, "command": "/nonexistent/tool"}
    town.open(models="ab", b=tool).post(town.person("ana"))
    clock.tick(10 * MINUTE)
    with monkeypatch.context() as patch:
        patch.delenv("OPENROUTER_API_KEY")
        assert "OPENROUTER_API_KEY" in town.site.cli("worker", "--once", code=1).stderr
    assert town.waits() == {"issue-1": "models"}
    town.work()
    assert [each["model"] for each in town.site.record()["models"]] == ["a"]


def test_closing_the_site_stops_the_queue(clock, town):
    ana = town.open().person("ana")
    town.post(ana)
    town.site.configure()
    clock.tick(DAY)
    town.work()
    assert (town.waits(), town.debates()) == ({"issue-1": "closed"}, {})
    with pytest.raises(api.Refused, match="read-only"):
        town.post(ana)


def test_an_edit_leaves_only_a_fingerprint_of_what_the_models_read(clock, town):
    ana = town.open().person("ana")
    town.post(ana, summary="First draft words.")
    title = "Shops throw away good food"
    api.edit_issue(town.home, ana, "issue-1", api.Issue(title, "My neighbour Quixote does it."))
    clock.tick(10 * MINUTE)
    town.work()
    assert "Quixote" in town.site.provider.seen[0].prompt
    assert b"Quixote" in town.site.all_bytes(town.site.publish())
    for summary in ("Someone does it.", "Many do it."):
        api.edit_issue(town.home, ana, "issue-1", api.Issue(title, summary))
    assert town.site.audits_pass()
    published, record = town.site.all_bytes(town.site.public), town.site.record()
    assert not [old for old in (b"Quixote", b"First draft", b"Someone does") if old in published]
    assert (record["title"], record["issue"]["summary"]) == (title, None)
    assert [(each["what"], each["reason"]) for each in record["withheld"]] == [
        ("summary", "edited")
    ]
    assert b"edited the issue after this debate began" in published
    at_home, as_a_stranger = (
        check_named(audit, "procedure")["withheld"]
        for audit in (town.site.json("verify"), town.site.audit_site())
    )
    assert at_home == 0 < as_a_stranger
    with pytest.raises(api.Refused, match="Only an issue's author"):
        api.edit_issue(town.home, town.person("bob"), "issue-1", api.Issue("Mine now"))


def test_hiding_or_redacting_an_issue_takes_its_debates_copy_too(clock, town):
    town.open().post(town.person("ana"), "Quixote cheats at cards")
    clock.tick(10 * MINUTE)
    town.work()
    town.site.publish()
    town.site.cli("hide", "issue-1", "--reason", "It names a person.")
    assert town.site.audits_pass()
    assert b"Quixote" not in town.site.all_bytes(town.site.public)
    town.site.cli("unhide", "issue-1", "--reason", "He is fictional.")
    assert town.site.record()["title"] == "Quixote cheats at cards"
    position = town.discussion("issue-1").issue.position
    town.site.cli("redact", position, "--reason", "He is real after all.", "--yes")
    assert town.site.audits_pass()
    assert b"Quixote" not in town.site.all_bytes() + town.site.all_bytes(town.site.public)


@pytest.mark.both_databases
def test_two_workers_never_pass_a_limit_or_start_one_debate_twice(town):
    town.open("[people]\ndelay_minutes = 0\ndebates_a_day = 5", models="a")
    town.site.provider.delay_s = 0.05
    workers = [town.site.spawn("worker") for _ in range(2)]
    for each in workers:
        assert json.loads(each.stderr.readline())["event"] == "worker.started"
    for author in map(town.person, ("ana", "bob", "cai")):
        for _ in range(3):
            town.post(author)
    limits = {"author_limit", "day_limit"}
    wait_until(lambda: set(town.waits().values()) <= limits)
    wait_until(lambda: set(town.debates().values()) == {"finished"})
    for each in workers:
        each.send_signal(signal.SIGTERM)
    assert [each.wait() for each in workers] == [0, 0]
    debated = [each for each in api.list_issues(town.home).issues if each.debate]
    assert len(debated) == len(town.debates()) == len(town.site.provider.seen) == 5
    assert max(Counter(each.author.id for each in debated).values()) == 2
    assert town.site.json("verify")["ok"]


def test_one_round_of_the_worker_has_a_dry_run_and_a_budget_of_its_own(clock, town):
    site = town.open(models="a").site
    for number in range(3):
        town.post(town.person(f"person{number}"))
    assert site.json("worker", "--dry-run")["debates"] == 0
    clock.tick(10 * MINUTE)
    before, foreseen = site.entries(), site.json("worker", "--dry-run")
    assert (foreseen["debates"], foreseen["calls"], site.entries()) == (3, 3, before)
    assert "--once" in site.refusal("worker", "--budget", 1)

    ran = site.json("worker", "--once", "--budget", foreseen["ceiling_usd"] / 3 + 0.0005)

    assert ran == {"debates": [{"id": "solutions-1", "status": "finished"}]}
    assert list(town.waits().values()) == ["budget", "budget"]
    assert len(site.json("worker", "--once")["debates"]) == 2
    assert site.json("verify")["ok"]


def test_two_workers_together_keep_to_the_budget(clock, town):
    town.open("[limits]\ndaily_budget_usd = 0.0355", models="a")
    for number in range(6):
        town.post(town.person(f"person{number}"))
    clock.tick(10 * MINUTE)

    def work():
        with town.site.home() as home:
            api.work(home, once=True)

    threads = [threading.Thread(target=work) for _ in range(2)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    town.work()
    assert list(town.debates().values()) == ["finished"] * 3
    assert list(town.waits().values()) == ["budget"] * 3


@pytest.mark.both_databases
def test_sigterm_pauses_cleanly_and_the_next_worker_resumes_and_publishes(town):
    site = town.site
    town.open(f'[people]\ndelay_minutes = 0\n[worker]\npublish_to = "{site.public}"')
    site.provider.script("b", "critique", site.provider.hang())
    town.post(town.person("ana"))
    worker = site.spawn("worker")
    site.provider.wait_for("b", "critique")
    worker.send_signal(signal.SIGTERM)
    lines = [json.loads(line) for line in worker.communicate()[1].splitlines()]
    assert (worker.returncode, lines[-1]["event"]) == (0, "worker.stopped")
    assert site.record()["pause"]["reason"] == "interrupted"
    assert site.json("verify")["size"] == town.home.log.size
    town.work()
    assert len(site.provider.asked(step="propose")) == 3
    published = json.loads((site.public / "debates/solutions-1/debate.json").read_text())
    assert (published["status"], site.audit_site()["ok"]) == ("finished", True)


def test_a_killed_run_is_resumed_but_not_one_that_met_its_own_budget(town):
    site = town.site
    site.provider.script("a", "propose", site.provider.hang())
    killed = site.spawn_debate()
    site.provider.wait_for("a", "propose")
    town.work()  # its process is alive, so it is left alone
    assert len(site.provider.asked("a", "propose")) == 1
    killed.kill()
    killed.wait()
    site.debate("--budget", "0", code=3)
    town.work()
    assert town.debates() == {"solutions-1": "finished", "solutions-2": "paused"}


def test_one_that_was_resumed_and_killed_before_its_first_ask_is_resumed_again(town):
    town.site.debate("--budget", "0", code=3)
    draft = town.home.drafts().new()
    with town.home.signing() as log, log.transaction() as transaction:
        by = draft.add("operator")
        transaction.append("solutions-1", BudgetSet(RunBudget("more", log.size, 10**9), by), draft)
        transaction.append("solutions-1", Resumed(by))
    town.work()
    assert town.debates() == {"solutions-1": "finished"}


def test_a_blocked_debate_is_tried_again_after_an_hour(clock, town):
    town.open(models="a").post(town.person("ana"))
    town.site.provider.script("a", "propose", error(402, "No credit."))
    clock.tick(10 * MINUTE)
    town.work()
    clock.tick(59 * MINUTE)
    town.work()
    assert town.debates() == {"solutions-1": "paused"}
    assert api.get_operations(town.home).routes[0].site_failures == 1
    clock.tick(MINUTE)
    town.work()
    assert town.debates() == {"solutions-1": "finished"}


def test_a_debate_that_met_the_daily_budget_goes_on_the_next_day(clock, town):
    # Dearer than a whole day, so it starts on an untouched one.
    town.open("[limits]\ndaily_budget_usd = 0.04").post(town.person("ana"))
    clock.tick(10 * MINUTE)
    for _ in range(2):
        town.work()
        assert town.site.record()["pause"]["reason"] == "daily_budget"
    assert "debate.resumed.v1" not in str(town.site.json("log"))
    clock.tick(DAY)
    town.work()
    assert town.debates() == {"solutions-1": "finished"}
