"""What a command tells an operator who has mistyped, or has something left to do."""

import re

import pytest

from onrecord import api
from onrecord.api.formats.registry import DAILY_RUNS
from onrecord.api.worker.journal import Journal
from onrecord.api.worker.worker import working
from onrecord.log.durable import write_atomically
from support.people import PASSWORD, bearer
from support.provider import error, wait_until
from support.site import TITLE, position_of
from support.web import live

RUN = ("solutions", "run", "--title", TITLE)


def suspended(town):
    return [each.login for each in api.list_accounts(town.home) if each.is_suspended]


@pytest.mark.parametrize("name", ["ana", "Public Ana", "author-1"])
def test_an_account_is_suspended_and_reinstated_by_any_of_its_names(town, name):
    town.open().post(town.person("ana"))
    town.person("bob")
    said = town.site.cli("account", "suspend", name, "--reason", "Spam.").stdout
    assert "That is ana, known as Public Ana. Its posts stay public." in said
    assert suspended(town) == ["ana"]
    town.site.cli("account", "reinstate", name, "--reason", "A mistake.")
    assert suspended(town) == []


def test_a_name_that_two_accounts_have_suspends_neither(town):
    town.open().person("ana")
    api.add_account(town.home, "spammer", PASSWORD, public_name="ana")
    said = town.site.refusal("account", "suspend", "ana", "--reason", "Spam.")
    assert "ana (known as Public Ana) or spammer (known as ana)" in said
    assert suspended(town) == []


@pytest.mark.parametrize(
    "act", [("suspend", "ana", "--reason", "Spam.", "--hide-posts"), ("delete", "ana", "--yes")]
)
def test_an_act_on_an_account_names_the_folder_to_upload_again(town, act):
    town.open().post(town.person("ana"))
    town.site.publish()
    assert f"Updated {town.site.public}." in town.site.cli("account", *act).stderr


def test_every_setting_that_names_a_removed_model_is_told_at_once(site):
    site.configure("abc", '[solutions]\ngrouper = "command"\n[panel]\neditor = "claude"')
    said = site.refusal("models")
    assert "[solutions] grouper: There is no model 'command'" in said
    assert "[panel] editor: There is no model 'claude'" in said


def test_a_dry_run_names_a_budget_that_is_enough(site):
    assert "Expect it to pause" in site.cli(*RUN, "--dry-run", "--budget", 0.001).stdout
    tight = site.json(*RUN, "--dry-run")["largest_call_usd"] + 0.0001
    (enough,) = re.findall(r"allow \$(.*)\.", site.cli(*RUN, "--dry-run", "--budget", tight).stdout)
    site.debate("--budget", tight, code=3)
    assert "A step is due in solutions-1." in site.cli("list").stdout
    site.debate("--budget", enough)


def test_a_dry_run_says_when_nothing_is_due(site):
    assert site.cli("worker", "--dry-run").stdout.startswith("Nothing is due")


def test_a_mistyped_budget_is_called_a_number_of_dollars(site):
    assert "number of dollars" in site.cli(*RUN, "--budget", "$5", code=2).stderr


def test_a_phrase_given_as_a_position_leads_to_the_phrase_file(site):
    site.debate()
    assert "--phrase-file" in site.cli("redact", "Ned Dorsay", "--reason", "r", code=2).stderr
    answer = position_of(site.record(), "a", "propose")
    assert "add --yes." in site.cli("redact", answer, "--reason", "r", code=1).stderr


def test_a_replaced_key_stays_alone_on_stdout(site):
    site.debate()
    done = site.cli("key", "--replace", "--reason", "Leaked.")
    assert done.stdout == site.cli("key").stdout
    assert "give it to your auditors" in done.stderr


def test_an_account_is_not_made_with_no_password(site):
    assert "No password was given" in site.refusal("account", "add", "ana")


def test_a_check_that_finds_no_such_page_points_to_the_base_url(site, provider):
    site.configure("a", a={"route": "compatible"})
    provider.script("a", "check", error(404, "Not Found"))
    assert "often /v1" in site.cli("models", "--check", code=1).stdout


def test_a_pause_at_a_budget_is_explained_once(site):
    assert site.cli(*RUN, "--budget", 0.001, code=3).output.count("would be passed") == 1


def test_a_pause_for_a_model_is_explained_once(site, provider):
    provider.script("a", "propose", error(402))
    _, after = site.cli(*RUN, code=3).stderr.split("Paused")
    assert after.count("no credit") == 1


def test_a_mistyped_post_is_answered_with_the_posts_that_a_reader_sees(site):
    answer = position_of(site.debate(), "a", "propose")
    assert "Its posts are solution." in site.refusal("hide", f"{answer}:x", "--reason", "r")


def test_an_unknown_field_is_answered_with_the_known_ones(town):
    headers = bearer(town, town.open().person("ana"))
    with live(town.site) as client:
        sent = client.post("api/v1/do/post-issue", json={"titel": TITLE}, headers=headers)
        empty = client.post("api/v1/do/sign-out", json={"all": True}, headers=headers)
    assert sent.status_code == empty.status_code == 400
    assert "unknown field 'titel'. The valid fields are title, summary, " in sent.json()["detail"]
    assert empty.json()["detail"] == "The body has an unknown field 'all'. Send {}."


@pytest.mark.parametrize(
    ("minutes", "due", "rule"), [(0, "now", "as soon as"), (5, "in 5 minutes", "5 minutes after")]
)
def test_the_wait_for_a_debate_is_told_in_plain_words(town, minutes, due, rule):
    headers = bearer(town, town.open(f"[people]\ndelay_minutes = {minutes}").person("ana"))
    with live(town.site) as client:
        sent = client.post("api/v1/do/post-issue", json={"title": TITLE}, headers=headers)
        assert f"Its debate is due {due}." in sent.text
        assert f"is due {rule} its issue is posted" in client.get("issues/queue/").text
    assert f"{rule} an issue is posted" in town.site.cli("log", "--all").stdout


def test_the_worker_tells_of_broken_settings_once_each_time(site):
    lines = []
    journal, valid = Journal(lines.append), (site.path / "onrecord.toml").read_text()
    jobs = {"upkeep", *(each.name for each in DAILY_RUNS)}

    def failing():
        return journal.outcomes()[0].keys()

    with site.home() as home, working(home, journal):
        for times in (1, 2):
            write_atomically(home.settings_file, "[site")  # an empty file is another problem
            wait_until(lambda: jobs <= failing())
            assert [line["event"] for line in lines].count("job.failed") == times
            write_atomically(home.settings_file, valid)
            wait_until(lambda: not failing())


def test_a_job_that_is_not_tried_again_does_not_silence_a_problem_that_returns():
    lines = []
    journal, broken = Journal(lines.append), api.Refused("Broken.")
    journal.failed("upkeep", broken)
    journal.failed("daily", broken)
    journal.recovered("upkeep")
    journal.failed("upkeep", broken)
    journal.failed("debates", api.Refused("Another."))
    assert [line["job"] for line in lines] == ["upkeep", "upkeep", "debates"]
