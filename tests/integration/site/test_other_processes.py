"""Serving and publishing while other processes move the read models on, delete them, or die."""

import os
import re
import signal
import subprocess
import sys
import threading

import pytest

from onrecord import api
from onrecord.api.web import live_site
from onrecord.api.web.live_site import LiveSite, PageRequest
from onrecord.projections.processes import shared_work
from onrecord.projections.site.contents import contents
from onrecord.projections.site.publishing import updates
from support.answers import solution
from support.forgery import unguarded
from support.processes import has_ended
from support.provider import held, wait_until
from support.site import TITLE, position_of
from support.web import Html, live

with_two_cores = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="No work is shared.")


def test_pages_of_an_empty_log_follow_its_first_events(site):
    with site.home() as home:
        served = LiveSite(home)
        paths = [page.path for page in contents(served.snapshot()).pages()]
        assert (all(served.body(PageRequest(path)) for path in paths), home.log.size) == (True, 0)
        site.debate()
        fresh = LiveSite(home)
        assert [p for p in paths if served.body(PageRequest(p)) != fresh.body(PageRequest(p))] == []


@pytest.mark.both_databases
@pytest.mark.parametrize("step", ["reset", "rebuild"])
def test_a_hide_is_not_lost_when_a_rebuild_comes_amid_catching_up(site, monkeypatch, step):
    site.debate()
    with site.home() as home:
        served, page = LiveSite(home), PageRequest("log/texts/000.jsonl")
        assert b"Plan A" in served.body(page).data
        monkeypatch.setattr("onrecord.log.signer.CheckpointSigner.sign", lambda _: None)
        api.hide(home, "solutions-1", "A name.")
        home.read_models.now()
        store = home.read_models.store
        real = store.changed_since

        def overtaken(position):
            monkeypatch.setattr(store, "changed_since", real)
            with store.lock():
                store.reset() if step == "reset" else home.read_models.rebuild()
            return real(position)

        monkeypatch.setattr(store, "changed_since", overtaken)
        assert b"Plan A" not in served.body(page).data
        assert store.changed_since == real


@pytest.mark.both_databases
def test_a_page_is_whole_when_the_read_models_move_on_under_it(site, monkeypatch):
    site.debate()
    real = live_site.page_at

    def overtaken(snapshot, path):
        monkeypatch.setattr(live_site, "page_at", real)
        site.debate(title="Late buses")
        site.cli("hide", "solutions-2", "--reason", "It names a driver.")
        site.cli("list")
        return real(snapshot, path)

    with live(site) as client:
        monkeypatch.setattr(live_site, "page_at", overtaken)
        assert "It names a driver." in client.get("decisions/").text


@pytest.mark.parametrize("damage", [os.unlink, lambda file: file.write_bytes(b"rubbish" * 9_000)])
def test_the_read_models_may_be_lost_while_the_site_is_served(site, damage):
    site.debate()
    paths = ["", "debates/", "debates/solutions-1/", "debates/?at=12", "log/texts/000.jsonl"]
    with live(site) as client:
        assert all(TITLE in client.get(path).text for path in paths)
        damage(site.path / "projections.sqlite3")
        assert client.get("solutions/scoreboard/").status_code == 200
        site.cli("hide", "solutions-1", "--reason", "A name.")
        site.cli("list")
        found = [client.get(path) for path in paths]
        assert {(each.status_code, TITLE in each.text) for each in found} == {(200, False)}


@with_two_cores
@pytest.mark.both_databases
def test_processes_share_a_publish_and_an_audit(site, monkeypatch):
    monkeypatch.setattr(updates, "_FEWEST_FOR_PROCESSES", 1)
    monkeypatch.setattr("onrecord.projections.audit.debates._FEWEST_FOR_PROCESSES", 1)
    monkeypatch.setattr("onrecord.projections.audit.debates._DEBATES_IN_A_TASK", 1)
    site.debate()
    site.debate(title="Late buses")
    assert site.audits_pass()


@with_two_cores
def test_a_damaged_text_that_another_process_finds_is_named(site, monkeypatch):
    position = position_of(site.debate(), "a", "propose")
    site.cli("list")
    with unguarded(site) as database:
        database.execute("UPDATE texts SET body = 'x' || body WHERE position = ?", [position])
    monkeypatch.setattr(updates, "_FEWEST_FOR_PROCESSES", 1)
    assert f"a text at position {position} was changed" in site.refusal("publish", site.public)
    assert not site.public.exists()


@with_two_cores
def test_a_process_that_dies_gives_a_message():
    with (
        pytest.raises(api.Refused, match="ended early"),
        shared_work(lambda: os._exit, [1, 1]) as r,
    ):
        list(r)


_SCRIPT = """
import os, time
from onrecord.projections.processes import shared_work
def work(task):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(60)
with shared_work(lambda: work, [1, 2]) as results:
    list(results)
"""


@with_two_cores
def test_a_script_needs_no_main_guard_and_leaves_no_process_when_it_is_killed(tmp_path):
    (script := tmp_path / "script.py").write_text(_SCRIPT)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        children = [int(parent.stdout.readline()) for _ in range(2)]
        parent.send_signal(signal.SIGKILL)
    wait_until(lambda: all(map(has_ended, children)), 10)


def test_lists_tell_of_a_dead_process_without_a_script(site, provider, monkeypatch):
    monkeypatch.setattr("onrecord.api.web.interruptions.LOOK_EVERY_S", 0.05)
    provider.script("a", "propose", held(solution("a"), release := threading.Event()))
    runner = site.spawn_debate()
    provider.wait_for("a", "propose")
    paths = "", "debates/", "solutions/", "debates/solutions-1/"
    with live(site) as client:

        def statuses(query=""):
            pages = (client.get(path + query).text for path in paths)
            return [re.findall(r'class="status (\w+)"', page) for page in pages]

        assert statuses() == [["running"]] * 4
        runner.kill()
        wait_until(lambda: statuses() == [["interrupted"]] * 4)
        assert "running" not in Html(client.get("").text).text
        assert statuses(f"?at={len(site.entries())}") == [["running"]] * 4
        with site.home() as home:
            home.signer.sign()
        assert site.audit_site(where=client.base_url)["ok"]
        release.set()
        site.cli("resume", "solutions-1")
        assert statuses() == [[]] * 4
