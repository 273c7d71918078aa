"""Published folders, the file that a move left, and backups."""

import re
import shutil

import pytest

from onrecord import api
from support.people import PASSWORD, Town, bearer, quick_hashes
from support.site import Site
from support.web import live

SECRET = "Quixote Zebrowski"
WHY = ("--reason", "Personal data.")


@pytest.fixture
def town(site):
    with quick_hashes(), site.home() as home:
        yield Town(site, home).open()


@pytest.fixture
def noted(site):
    return site.json("note", f"Spoke to {SECRET}.")["position"]


def redact(site, *words, code=0):
    file = site.file("phrase", SECRET)
    return site.cli("redact", "--phrase-file", file, *WHY, "--yes", *words, code=code)


def holds(site, folder=None):
    return b"zebrowski" in site.all_bytes(folder).lower()


def restore(site, backup, *names):
    for file in site.path.glob("log.sqlite3*"):
        file.unlink()
    for name in names or ["log.sqlite3"]:
        shutil.copy(backup / name, site.path)


@pytest.mark.both_databases
@pytest.mark.parametrize("act", ["hide", "redact"])
def test_every_published_folder_is_updated_in_the_same_command(site, noted, tmp_path, act):
    folders = [site.publish(), tmp_path / "second"]
    site.cli("publish", folders[1])
    site.cli("rebuild")
    assert all(holds(site, each) for each in folders)
    said = site.cli(act, noted, *WHY, *["--yes"] * (act == "redact")).stderr
    for folder in folders:
        assert str(folder) in said
        assert not holds(site, folder)
        assert site.audit_site(where=folder)["ok"]


@pytest.mark.parametrize("act", ["edit", "delete"])
def test_a_members_own_act_updates_it(site, town, act):
    name, title = (SECRET, "Buses") if act == "delete" else ("Baker", f"Ask {SECRET}")
    member = api.add_account(town.home, "baker", PASSWORD, public_name=name)
    issue = town.post(member, title)
    assert holds(site, site.publish())
    if act == "edit":
        api.edit_issue(town.home, member, issue, api.Issue("Ask someone"))
    else:
        api.delete_account(town.home, "baker")
    assert not holds(site, site.public)
    assert site.audit_site()["ok"]


@pytest.mark.parametrize("act", ["hide", "redact"])
def test_withholding_words_publishes_no_debate_that_is_newer_than_the_folder(site, act):
    site.debate("--models", "a,b", "--category", SECRET, title=f"Litter near {SECRET}")
    site.publish()
    site.debate("--models", "a,b", title="Wombats are late")
    said = (site.cli("hide", "solutions-1", *WHY) if act == "hide" else redact(site)).stderr
    assert "lacks what is new in solutions-2" in said
    assert not holds(site, site.public)
    assert not re.search(b"Wombats|solutions-2", site.all_bytes(site.public))
    site.cli("hide", site.json("note", "Another.")["position"], *WHY)
    assert b"Wombats" not in site.all_bytes(site.public)
    key = site.json("key")["key"]
    said = site.cli("verify", "--site", site.public, "--key", key, code=1).output
    assert "words were withheld" in said
    assert site.audits_pass()
    site.cli("publish", fresh := site.public.with_name("fresh"))
    assert site.all_bytes(fresh) == site.all_bytes(site.public)
    assert b"Wombats" in site.all_bytes(site.public)
    assert not holds(site, site.public)


@pytest.mark.parametrize("is_the_workers", [False, True])
def test_a_hide_in_an_unpublished_debate_leaves_the_folder_alone(site, noted, is_the_workers):
    site.configure("ab", f'[worker]\npublish_to = "{site.public}"' * is_the_workers)
    before = site.all_bytes(site.publish())
    site.debate("--models", "a,b", "--details", "Private.", title="Wombats are late")
    start = next(each.position for each in site.entries() if each.stream == "solutions-1")
    site.cli("hide", f"{start}:details", *WHY)
    assert (site.all_bytes(site.public) != before) == is_the_workers
    assert site.audit_site()["ok"]
    assert "older than a hide" not in site.cli("verify").output


@pytest.mark.parametrize("act", ["hide", "redact"])
def test_a_models_withheld_settings_are_logged_again_only_once_reviewed(site, act):
    def configure(preamble="", lab=SECRET):
        site.configure("abg", preamble, a={"lab": lab, "temperature": 0.5}, g={"lab": lab})

    site.configure("ab", a={"lab": SECRET}).debate()
    seated = next(each.position for each in site.entries() if each.stream == "roster")
    site.cli("hide", seated, *WHY) if act == "hide" else redact(site)
    position = site.entries()[-1].position
    configure()
    run = "solutions", "run", "--title", "Buses are late", "--models", "a,b"
    for words in (
        run,
        (*run, "--dry-run"),
        ("solutions", "group", "solutions-1", "--grouper", "g"),
    ):
        assert f"`reviewed = {position}`" in site.refusal(*words)
    assert not holds(site, site.publish())
    configure(f"[site]\nreviewed = {position}", "Another lab")
    site.cli(*run)
    assert site.audits_pass()
    assert not holds(site, site.public)


def test_a_folder_that_is_gone_or_is_anothers_is_left_alone(site, noted, provider, tmp_path):
    for name in ("gone", "emptied", "taken"):
        site.cli("publish", tmp_path / name)
        shutil.rmtree(tmp_path / name)
    (tmp_path / "emptied").mkdir()
    Site(tmp_path / "other", provider).configure().cli("publish", tmp_path / "taken")
    theirs = site.all_bytes(tmp_path / "taken")
    redact(site)
    assert not (tmp_path / "gone").exists()
    assert list((tmp_path / "emptied").iterdir()) == []
    assert site.all_bytes(tmp_path / "taken") == theirs


def test_a_folder_that_cannot_be_updated_is_named_and_holds_up_no_other(site, noted, tmp_path):
    site.cli("publish", stuck := tmp_path / "stuck")
    site.publish()
    (stuck / "log.sqlite3").touch()  # which `publish` refuses to serve
    failed = redact(site, code=1)
    assert f"{stuck}: " in failed.stderr
    assert "clean" not in failed.output
    assert (holds(site), holds(site, site.public), holds(site, stuck)) == (False, False, True)
    assert f"{stuck} is older" in site.cli("verify").stdout

    (stuck / "log.sqlite3").unlink()
    assert "No text holds" in redact(site, code=1).stderr
    assert not holds(site, stuck)


def test_on_the_web_only_staff_are_told_which_folder_failed(site, town):
    member, moderator = town.person("baker"), town.person("warden", "moderator")
    issue = town.post(member)
    (site.publish() / "log.sqlite3").touch()
    acts = [
        ("hide", moderator, {"target": issue, "reason": "Rude."}),
        ("delete-account", member, {"password": PASSWORD, "erase_posts": False}),
    ]
    with live(site) as client:
        for action, who, fields in acts:
            failed = client.post(f"api/v1/do/{action}", json=fields, headers=bearer(town, who))
            assert failed.status_code == 500
            assert (str(site.public) in failed.json()["detail"]) == (who is moderator)
    assert api.list_accounts(town.home) == [moderator]


def test_a_copied_home_leaves_the_originals_folder_and_a_moved_one_keeps_it(site, noted, tmp_path):
    site.publish()
    original = site.path
    site.path = shutil.copytree(original, tmp_path / "copy")
    site.cli("hide", noted, *WHY)
    assert holds(site, site.public)
    site.path = original.rename(tmp_path / "moved")
    site.cli("hide", noted, *WHY)
    assert not holds(site, site.public)


@pytest.mark.parametrize("left", [None, "its own", "unknown"])
def test_a_move_leaves_no_texts_and_a_redaction_deals_with_a_file_that_one_left(
    site, noted, postgres, monkeypatch, left
):
    old, moved = (site.path / "log.sqlite3").read_bytes(), site.path / "log.sqlite3.moved"
    monkeypatch.setenv("ONRECORD_DATABASE_URL", postgres.new_database())
    site.cli("move")
    assert not holds(site)
    if left:
        moved.write_bytes(old if left == "its own" else b"Not a database. " + SECRET.encode())
    said = redact(site, code=int(left == "unknown")).output
    assert (str(moved) in said, holds(site)) == (left == "unknown",) * 2
    assert "clean" not in said  # the server's write-ahead log has the words


@pytest.mark.parametrize("first", [("log",), ("key", "--replace", *WHY)], ids=["read", "key"])
def test_a_restored_backup_is_redacted_again_before_anything_is_shown(site, noted, tmp_path, first):
    site.cli("backup", backup := tmp_path / "backup")
    assert str(backup) in redact(site).stdout
    restore(site, backup, *(each.name for each in backup.iterdir()))
    shutil.rmtree(backup)
    assert holds(site)

    assert SECRET not in site.cli(*first).output
    assert not holds(site)
    site.cli("key", "--replace", *WHY)
    assert "erased 1 text. Reason: It had been erased before" in site.cli("log").stdout
    assert site.audits_pass()


@pytest.mark.parametrize("remembers", [True, False], ids=["from the backup", "from publish"])
def test_a_backup_that_outlives_its_home_learns_from_the_site(site, noted, tmp_path, remembers):
    site.publish()
    site.cli("backup", backup := tmp_path / "backup")
    redact(site)
    shutil.rmtree(site.path)
    site.path = backup
    if not remembers:
        (backup / "origin.json").unlink()
        assert SECRET in site.cli("log").stdout
        assert "does not continue" in site.refusal("publish", site.public)
    assert SECRET not in site.cli("log").stdout
    assert not holds(site)


def test_a_site_whose_entries_were_changed_has_nothing_erased(site, noted, tmp_path):
    site.cli("note", "Keep this.")
    kept = site.entries()[-1].event.text
    site.publish()
    site.cli("backup", backup := tmp_path / "backup")
    redact(site)
    (erased,) = site.entries()[-1].event.erased
    for file in filter(lambda each: each.is_file(), site.public.glob("log/tile/entries/**/*")):
        file.write_bytes(file.read_bytes().replace(erased.encode(), kept.encode()))
    shutil.rmtree(site.path)
    site.path = backup
    assert "Keep this." in site.cli("log").stdout


def test_a_folder_from_before_a_restore_is_named_only_if_it_shows_the_words(site, noted, tmp_path):
    site.cli("backup", backup := tmp_path / "backup")
    site.cli("note", "This is lost.")
    site.publish()
    restore(site, backup)
    site.cli("key", "--replace", *WHY)
    site.cli("hide", site.json("note", "This is new.")["position"], *WHY)
    assert f"{site.public}: It is from before" in redact(site, code=1).stderr


def test_restored_accounts_lose_their_erased_names_and_deleted_members_again(site, tmp_path):
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open()
        api.add_account(home, "baker", PASSWORD, public_name=SECRET)
        town.post(api.add_account(home, "zebrowski", PASSWORD, public_name="Old Zebrowski"))
        api.backup(home, backup := tmp_path / "backup")
        town.person("later")
        for login in ("zebrowski", "later"):
            api.delete_account(home, login)
    redact(site)
    restore(site, backup, "log.sqlite3", "accounts.sqlite3")
    site.cli("key", "--replace", *WHY)
    assert not holds(site)
    with quick_hashes(), site.home() as home:
        Town(site, home).person("newcomer")
    listed = site.json("account", "list")["accounts"]
    assert [(each["id"], each["login"]) for each in listed] == [(1, "baker"), (4, "newcomer")]


def test_a_copy_follows_its_original_only_for_the_accounts_that_they_share(site, tmp_path):
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open()
        town.person("shared")
        api.backup(home, backup := tmp_path / "backup")
        with api.Home(backup) as copy:
            kept = [api.add_account(copy, x, PASSWORD, public_name=x) for x in ("anna", "bert")]
        town.person("second")
        api.add_account(home, "quixote.zebrowski", PASSWORD, public_name=SECRET)
        for login in ("shared", "second"):
            api.delete_account(home, login)
    redact(site)
    with api.Home(backup) as copy:
        assert api.list_accounts(copy) == kept


def test_erasing_again_is_told_once_on_stderr(site, noted, tmp_path):
    site.cli("backup", backup := tmp_path / "backup")
    redact(site)
    site.path = backup
    first, second = (site.spawn("log").communicate()[1] for _ in range(2))
    assert ("Erased 1 text again" in first, second) == (True, "")


@pytest.mark.parametrize("act", [("hide",), ("redact", "--yes")], ids=["hide", "redact"])
@pytest.mark.parametrize("why", ["gone", "another_home", "unknown", None])
def test_a_folder_out_of_reach_is_told(site, noted, tmp_path, act, why):
    site.publish()
    if why == "gone":
        site.public.rename(tmp_path / "renamed")
    elif why == "another_home":
        site.path = shutil.copytree(site.path, tmp_path / "copy")
    elif why == "unknown":
        (site.path / "copies.json").unlink()
    site.cli("rebuild")
    listed = site.json(*act, noted, *WHY)["not_updated"]
    folder = None if why == "unknown" else str(site.public)
    assert [(each["why"], each["folder"]) for each in listed] == [(why, folder)] * bool(why)
    said = site.cli(*act, site.json("note", "More.")["position"], *WHY).output
    assert said.count("Not updated") == len(listed)
    assert all(each["message"] in said for each in listed)


@pytest.mark.parametrize("source", ["the home", "the site"])
def test_a_restored_backup_hides_again_what_was_left_hidden(site, noted, tmp_path, source):
    site.debate("--models", "a,b", title=f"Litter near {SECRET}")
    lifted = site.json("note", "Back in view.")["position"]
    site.publish()
    site.cli("backup", backup := tmp_path / "backup")
    lost = site.json("note", "This is lost.")["position"]
    for target in (noted, "solutions-1", lifted, lost):
        site.cli("hide", target, *WHY)
    site.cli("unhide", lifted, *WHY)
    restore(site, backup)
    if source == "the site":
        (site.path / "erased.jsonl").unlink()
    else:
        shutil.rmtree(site.public)

    shown = site.cli("log").stdout
    assert (SECRET in shown, "Back in view." in shown) == (False, True)
    site.cli("key", "--replace", *WHY)
    site.public = tmp_path / "new"
    assert site.audits_pass()
    assert not holds(site, site.public)
    assert site.cli("log").stdout.count("It had been hidden before") == 2

    site.cli("unhide", noted, *WHY)
    assert SECRET in site.cli("log").stdout


def test_a_lost_hide_leaves_alone_the_debate_that_takes_its_id(site, noted, tmp_path):
    site.cli("backup", backup := tmp_path / "backup")
    site.debate("--models", "a,b")
    site.cli("hide", "solutions-1", *WHY)
    restore(site, backup)
    site.cli("key", "--replace", *WHY)
    site.debate("--models", "a,b", title="Buses are late")
    assert "Buses are late" in site.markdown()
