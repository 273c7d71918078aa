"""A name goes from the log and the accounts, however it is written."""

import psycopg
import pytest

from onrecord import api
from onrecord.api.operations.community.accounts import check_password
from onrecord.domain.engine.redaction import BLACKOUT
from support.answers import solution
from support.people import PASSWORD, Town, bearer, quick_hashes
from support.site import solution_of
from support.web import live

NED = "Ned D'Orsay"
WHY = ("--reason", "Personal data.", "--yes")


@pytest.fixture
def town(site):
    with quick_hashes(), site.home() as home:
        yield Town(site, home).open()


def join(town, login="baker", role="member"):
    return api.add_account(town.home, login, PASSWORD, public_name=NED, role=role)


def redact(site, phrase=NED, code=0):
    return site.json("redact", "--phrase-file", site.file("phrase", phrase), *WHY, code=code)


def is_gone(site):
    return b"orsay" not in site.all_bytes().lower()


def test_the_preview_gives_each_sentence_and_nothing_gives_it_afterwards(site, provider):
    said = "It is tricky. Ask *Ned* D\u2019Orsay for bread. Then go."
    provider.script("a", "propose", solution("a", mechanism=said))
    site.configure("a").debate()
    words = "redact", "--phrase-file", site.file("phrase", NED)
    sentence = "Ask *Ned* D\u2019Orsay for bread."
    assert [t["matches"] for t in site.json(*words, "--dry-run")["texts"]] == [[sentence]] * 2
    assert sentence in site.cli(*words, "--dry-run").stdout

    assert [each["matches"] for each in redact(site)["texts"]] == [[], []]
    mechanism = solution_of(site.record(), "a")["fields"]["mechanism"]
    assert mechanism == f"It is tricky. Ask *{BLACKOUT} for bread. Then go."
    assert is_gone(site)
    refusal = site.refusal("redact", "--phrase-file", site.file("phrase", "Rick"), *WHY)
    assert "No text holds" in refusal
    assert "clean" not in refusal


def test_a_name_within_a_word_of_the_methods_prompts_can_be_erased(site):
    site.configure("a").debate("--details", "Ask Crit about it.")
    assert "Criticise" in str(site.json("method", "show")["prompts"])
    assert [each["what"] for each in redact(site, "Crit")["texts"]] == ["details"]


@pytest.mark.both_databases
@pytest.mark.parametrize("how", ["phrase", "place"])
def test_a_members_name_leaves_the_accounts_too(site, town, how):
    ned = join(town)
    town.post(ned)
    joined = next(each.position for each in site.entries() if each.stream == "author-1")
    done = redact(site) if how == "phrase" else site.json("redact", joined, *WHY)

    assert done["accounts"] == [{"id": ned.id, "name": f"Member {ned.id}", "login": None}]
    assert done["erasure"] == "done"
    town.post(check_password(town.home, "baker", PASSWORD), "Buses are late")
    assert is_gone(site)
    assert site.audits_pass()


@pytest.mark.both_databases
def test_a_name_that_only_the_accounts_hold_is_erased_with_its_login(site, town):
    ned, other = join(town, "ned.dorsay"), town.person("member-1")
    (done,) = redact(site)["accounts"]
    town.post(ned)
    assert is_gone(site)
    assert check_password(town.home, done["login"], PASSWORD).id == ned.id
    assert api.find_account(town.home, "member-1") == other


@pytest.mark.parametrize("how", ["phrase", "target"])
def test_an_admin_erases_their_own_name_and_their_next_act_does_not_log_it(site, town, how):
    headers = bearer(town, join(town, role="admin"))
    with live(site) as client:

        def do(action, **fields):
            response = client.post(f"api/v1/do/{action}", json=fields, headers=headers)
            assert response.status_code == 200, response.text
            return response.json()

        noted = do("note", text="All is well.", confirm=True)["position"]
        what = {how: NED if how == "phrase" else f"{noted}:by", "reason": "On request."}
        preview = do("redact", **what)["details"]
        assert (f"It says: {NED} (admin)" in preview) == (how == "phrase")
        assert "Orsay" not in str(do("redact", **what, confirm=True))
        assert do("note", text="More.", confirm=True)["message"].startswith("Member 1 (admin)")
        if how == "target":
            appointed = town.home.log.stream("people")[-1].position
            assert f"left as they are at position {appointed}." in str(preview)
            do("redact", target=f"{appointed}:name", reason="On request.", confirm=True)
    assert is_gone(site)


def test_a_name_that_is_erased_from_its_appointment_leaves_the_accounts_too(site, town):
    join(town, role="moderator")
    api.redact(town.home, f"{town.home.log.stream('people')[-1].position}:name", reason="Asked.")
    assert is_gone(site)


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_it_is_pending_while_an_older_transaction_keeps_the_name(site, town, monkeypatch):
    monkeypatch.setattr("onrecord.api.operations.amending.redacting._READER_WAIT_S", 0.1)
    join(town)
    with psycopg.connect(town.home.database_url) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        reader.execute("SELECT 1")
        assert redact(site, code=3)["erasure"] == "pending"
        assert "erasure is pending" in site.cli("verify").stdout
    assert "pending" not in site.cli("verify").stdout
    assert is_gone(site)


def test_it_says_when_the_settings_would_log_the_phrase_again(site):
    site.configure("a", a={"lab": NED}).debate()
    assert redact(site)["in_settings"]


def said(site, phrase, code=0):
    return site.cli("redact", "--phrase-file", site.file("phrase", phrase), *WHY, code=code).output


def test_the_keys_of_our_own_json_are_not_searched(site):
    site.configure("a", a={"max_tokens": 900}).debate("--details", "Ask Max about it.")
    done = redact(site, "Max")
    assert [each["what"] for each in done["texts"]] == ["details"]
    assert (done["in_settings"], done["in_method"], done["in_events"]) == (False, False, [])


def test_clean_is_said_only_of_a_phrase_that_nothing_keeps(site):
    site.configure(["rick"], rick={"price_in": 1, "price_out": 1})
    site.debate("--details", f"Ask Rick or {NED}.")
    assert "clean" not in site.cli("redact", site.json("note", NED)["position"], *WHY).output
    assert "files are clean" in said(site, NED)
    for code in (0, 1):
        output = said(site, "Rick", code)
        assert ("Events keep the phrase" in output, "clean" in output) == (True, False)


def test_a_file_of_several_lines_that_finds_nothing_is_said_to_be_one_phrase(site):
    site.cli("note", f"Ask {NED}.")
    assert "read as one phrase" in said(site, f"{NED}\nAna Lee\n", 1)
    assert "read as one phrase" not in said(site, "Ana Lee\n\n", 1)


def test_a_name_that_is_a_word_of_the_method_is_erased_everywhere_else(site):
    site.configure("ab").debate("--details", "Ask Plans about it.")
    prompts = site.json("method", "show")["prompts"]
    assert "Those cannot be redacted" in said(site, "plans", 1)
    output = said(site, "PLANS")
    assert ("prompts keep that word" in output, "clean" in output) == (True, False)
    assert b"Ask Plans" not in site.all_bytes()
    assert site.json("method", "show")["prompts"] == prompts
    assert "No other text holds" in said(site, "PLANS", 1)
    assert site.audits_pass()
