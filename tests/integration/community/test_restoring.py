"""What members and staff took back stays so when a backup is restored."""

import shutil

import pytest

from onrecord import api
from onrecord.api.operations.community import accounts, members
from onrecord.projections.read_models.community import community_at
from support.people import PASSWORD
from support.web import live

NEW = "a newer password"
OLD_WORDS = "Ask Quixote Zebrowski"


def restore(town, backup, *names):
    town.home.close()
    for name in names or ("log.sqlite3", "accounts.sqlite3"):
        for file in town.site.path.glob(f"{name}*"):
            file.unlink()
        shutil.copy(backup / name, town.site.path)
    town.site.cli("key", "--replace", "--reason", "Restored.")


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup"


@pytest.mark.parametrize("how", ["whole", "accounts alone", "opened in place"])
def test_no_revoked_credential_works_again_and_every_other_does(town, backup, how):
    home = town.open().home
    ana, ben, cat, dan = map(town.person, ("ana", "ben", "cat", "dan"))
    ended, kept = (accounts.begin_login(home, ben) for _ in range(2))
    revoked, replaced, working = (api.add_agent(home, ben, n) for n in ("Okapi", "Tapir", "Yak"))
    old_code, used_code = (accounts.new_recovery_code(home, each) for each in (ben, cat))
    cats_key = api.add_agent(home, cat, "Gnu").secret
    api.backup(home, backup)
    api.set_password(home, "ana", NEW)
    accounts.end_login(home, ended)
    api.revoke_key(home, ben, revoked.account.id)
    api.add_agent(home, ben, "Tapir")
    accounts.new_recovery_code(home, ben)
    accounts.recover_account(home, "cat", used_code, NEW)
    members.reset_password(home, "dan", "Stolen.")
    if how != "opened in place":
        restore(town, backup, *["accounts.sqlite3"] * (how == "accounts alone"))

    with api.Home(backup if how == "opened in place" else home.path) as home:
        for each in (ana, cat, dan):
            with pytest.raises(accounts.WrongPassword):
                accounts.check_password(home, each.login, PASSWORD)
        for login, code in (("ben", old_code), ("cat", used_code)):
            with pytest.raises(accounts.WrongPassword):
                accounts.recover_account(home, login, code, NEW)
        gone = ended, revoked.secret, replaced.secret, cats_key
        assert [accounts.holder_of(home, each) for each in gone] == [None] * 4
        assert accounts.check_password(home, "ben", PASSWORD) == accounts.holder_of(home, kept)
        assert accounts.holder_of(home, working.secret) == working.account
        api.set_password(home, "ana", PASSWORD)
        home.close()
        assert accounts.check_password(home, "ana", PASSWORD) == ana


def test_a_demotion_and_a_suspension_are_repeated_once_and_on_the_record(town, backup):
    home = town.open().home
    town.person("mod", "moderator")
    town.post(town.person("spam"))
    town.person("sorry")
    api.backup(home, backup)
    api.set_role(home, "mod", "member")
    for login in ("spam", "sorry"):
        api.suspend_account(home, login, "Adverts.")
    api.reinstate_account(home, "sorry", "A mistake.")
    restore(town, backup)

    found = [(each.role, each.is_suspended) for each in api.list_accounts(home)]
    assert found == [("member", False), ("member", True), ("member", False)]
    told = town.site.cli("log").stdout
    assert (told.count("made Public Dom a member"), told.count("suspended author-1")) == (1, 1)
    assert town.site.audits_pass()
    api.reinstate_account(home, "spam", "Forgiven.")
    home.close()
    assert not api.find_account(home, "spam").is_suspended


@pytest.mark.parametrize("source", ["the home", "the site"])
def test_words_that_were_edited_or_erased_stay_out_of_view_and_undebated(town, backup, source):
    site, home = town.site, town.open("[people]\ndelay_minutes = 0\n", "a").home
    ana = api.add_account(home, "ana", PASSWORD, public_name="Old Zebrowski")
    edited, erased = town.post(ana, OLD_WORDS), town.post(ana, f"{OLD_WORDS} twice")
    site.publish()
    api.backup(home, backup)
    api.edit_issue(home, ana, edited, api.Issue("Ask someone"))
    api.delete_post(home, ana, erased)
    api.set_public_name(home, ana, "Gerenuk")
    if source == "the site":
        (site.path / "erased.jsonl").unlink()
    else:
        shutil.rmtree(site.public)
    restore(town, backup)

    town.work()
    assert town.debates() == {}
    assert api.find_account(home, "ana").name == "Member 1"
    site.public = backup.with_name("new")
    assert site.audits_pass()
    assert b"Zebrowski" not in site.all_bytes(site.public)

    api.edit_issue(home, ana, edited, api.Issue(OLD_WORDS))
    assert town.discussion(edited).issue.title == OLD_WORDS


@pytest.mark.both_databases
def test_a_home_that_was_not_restored_repeats_nothing_and_its_backup_does(town, backup):
    home, ana = town.open().home, town.person("ana")
    api.backup(home, backup)
    api.set_public_name(home, ana, "Gerenuk")
    api.set_password(home, "ana", NEW)
    api.suspend_account(home, "ana", "Adverts.")
    size = home.log.size
    home.close()
    assert (accounts.check_password(home, "ana", NEW).name, home.log.size) == ("Gerenuk", size)
    with api.Home(backup, database_url="") as copy, pytest.raises(accounts.WrongPassword):
        accounts.check_password(copy, "ana", PASSWORD)


@pytest.mark.both_databases
def test_only_an_admin_ends_an_admins_suspension(town):
    home, moderator, admin = town.open().home, "Mo (moderator)", "Al (admin)"
    town.person("spam")
    for suspenders in ([admin], ["operator"], [moderator, admin]):
        for by in suspenders:
            api.suspend_account(home, "spam", "Adverts.", by=by)
        with pytest.raises(api.Refused, match="suspended already"):
            api.suspend_account(home, "spam", "Mine now.", by=moderator)
        with pytest.raises(api.Refused, match="only an admin can reinstate"):
            api.reinstate_account(home, "spam", "A friend.", by=moderator)
        api.reinstate_account(home, "spam", "Forgiven.", by=admin)
    api.suspend_account(home, "spam", "Adverts.", by=moderator)
    api.reinstate_account(home, "spam", "Forgiven.", by="Jo (moderator)")
    assert town.site.audits_pass()


def test_reinstating_is_offered_only_to_those_who_may(town):
    home = town.open().home
    staff = [town.person(role, role) for role in ("moderator", "admin")]
    issue = town.post(town.person("spam"))
    with live(town.site) as client:
        for suspender, offered in zip(staff, ([True, True], [False, True]), strict=True):
            api.suspend_account(home, "spam", "Adverts.", by=suspender.signature)
            for page in ("console/members", f"console/item?target={issue}"):
                cookies = ({"cookie": f"onrecord={accounts.begin_login(home, e)}"} for e in staff)
                seen = [client.get(page, headers=each).raise_for_status().text for each in cookies]
                assert ["do/reinstate" in each for each in seen] == offered


@pytest.mark.parametrize("source", ["the home", "the site"])
def test_a_debate_that_was_refused_stays_refused(town, backup, source):
    site, home = town.site, town.open("[people]\ndelay_minutes = 0\n", "a").home
    ana, ben = town.person("ana"), town.person("ben")
    declined, withdrawn, wanted = (town.post(ana, f"Bus {n} is late") for n in "123")
    town.post(ben, "Its author left")
    topics = [api.suggest_topic(home, ana, f"Ban {each}") for each in ("cars", "jets", "ships")]
    for topic in topics:
        api.rule_on_topic(home, topic, approved=True)
    api.backup(home, backup)
    api.delete_account(home, "ben")
    api.withdraw_debate(home, withdrawn, "Spam.")
    api.rule_on_topic(home, topics[0], approved=False)
    for topic in topics[1:]:
        api.unapprove_topic(home, topic, "Too soon.")
    api.rule_on_topic(home, topics[2], approved=True)
    for issue, choice in ((wanted, False), (wanted, True), (declined, False)):
        api.choose_debate(home, ana, issue, wanted=choice)
    if source == "the site":
        site.publish()
        (site.path / "erased.jsonl").unlink()
    restore(town, backup)

    assert list(town.waits()) == [wanted]
    suggestions = community_at(home.log).suggestions
    assert [suggestions[each].status for each in topics] == ["rejected", "suggested", "approved"]
    with pytest.raises(api.Refused, match="author said no"):
        api.order_debate(home, declined)
    api.choose_debate(home, ana, declined, wanted=True)
    size = home.log.size
    home.close()
    assert (home.log.size, set(town.waits())) == (size, {wanted, declined})
    site.public = backup.with_name("new")
    assert site.audits_pass()


def test_a_no_holds_against_an_order_though_the_backup_had_no_request(town, backup):
    home, ana = town.open().home, town.person("ana")
    issue = town.post(ana, wants_debate=False)
    api.backup(home, backup)
    api.order_debate(home, issue)
    api.choose_debate(home, ana, issue, wanted=False)
    restore(town, backup)
    api.order_debate(home, issue)
    assert town.waits() == {}
    assert town.site.audits_pass()


def test_a_lost_no_is_not_applied_to_a_new_issue_with_the_same_id(town, backup):
    home, ana = town.open().home, town.person("ana")
    api.backup(home, backup)
    api.choose_debate(home, ana, issue := town.post(ana), wanted=False)
    restore(town, backup)
    assert town.post(ana, "Another") == issue
    home.close()
    assert list(town.waits()) == [issue]
