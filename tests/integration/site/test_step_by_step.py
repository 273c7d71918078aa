"""Read models and sites that were kept up step by step are those that a rebuild gives."""

import random
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

from onrecord import api
from onrecord.api.web import live_site
from onrecord.api.web.live_site import LiveSite, PageRequest
from onrecord.domain.events.attempts import Answered
from onrecord.log.sqlite.projection_store import SqliteProjectionStore
from onrecord.projections.formats.registry import FORMAT_PAGES, VIEWS
from onrecord.projections.read_models.runner import ReadModels
from onrecord.projections.site.contents import contents
from onrecord.projections.site.publishing import updates
from onrecord.projections.site.snapshot import Snapshot
from support.forgery import failures, forge
from support.people import Town, quick_hashes
from support.samples import HOMES, opened
from support.site import Site


@pytest.fixture
def short_pages(monkeypatch):
    """So that a few debates fill several pages."""
    for module in ("values", "decisions"):
        monkeypatch.setattr(f"onrecord.projections.read_models.{module}.PAGE_SIZE", 2)
    monkeypatch.setattr("onrecord.projections.site.pages.sitemap._SITEMAP_PAGES", 2)
    monkeypatch.setattr(updates, "_FEWEST_FOR_PROCESSES", 10**9)
    monkeypatch.setattr(live_site, "_LAG_S", 0)


def rebuilt(home, file, size=None):
    with closing(SqliteProjectionStore(file)) as store:
        fresh = ReadModels(home.log, store, VIEWS)
        store.reset()
        fresh.exactly(size or home.log.size)
        return dict(fresh.facts())


def files_in(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


class Watched:
    """A home that is published and served, each checked against pages that are made afresh."""

    def __init__(self, site, home):
        self.site, self.home, self.live = site, home, LiveSite(home)

    def check(self, step):
        home, folder = self.home, self.site.public
        api.publish(home, folder)
        home.read_models.now()
        assert dict(home.read_models.facts()) == rebuilt(home, folder.with_name("fresh")), step
        values = home.read_models.at(home.log.size)
        pages = list(contents(Snapshot(home.log, values, FORMAT_PAGES)).pages())
        published = files_in(folder)
        own = {path for path in published if not path.startswith(("log/", "site.json", "."))}
        assert own == {page.file for page in pages}, step
        for page in pages:
            assert published[page.file] == page.render(), (step, page.file)
        fresh = Snapshot(home.log, values, FORMAT_PAGES, is_live=True)
        fresh.is_interrupted = self.live._interruptions.has  # no process runs a copied debate
        served = contents(fresh).pages()
        for page in random.Random(0).sample(list(served), min(len(pages), 25)):
            assert self.live.body(PageRequest(page.path)).data == page.render(), (step, page.file)
        self.check_totals(step)

    def check_totals(self, step):
        """The stored sums are those of the rows."""
        snapshot = Snapshot(self.home.log, self.home.read_models.now(), FORMAT_PAGES)
        scopes = [(name, name) for name in VIEWS]
        scopes += [(batch.format, batch.id) for batch in snapshot.batches.values()]
        for name, scope in scopes:
            stored, totals = snapshot.select(name, scope), VIEWS[name].totals
            for each in (stored, stored.untouched()):
                both = [to_builtins(totals(one)) for one in (each, each.only(lambda _: True))]
                first, second = ((one or {}) | {"as_of": 0} for one in both)
                assert first == second, (step, scope, each.is_untouched)


@pytest.mark.parametrize("seed", range(3))
def test_the_read_models_of_every_type_of_event(tmp_path, short_pages, seed):
    chance, site = random.Random(seed), opened(HOMES[0], tmp_path)
    with site.home() as home, closing(SqliteProjectionStore(tmp_path / "steps")) as store:
        stepped, size = ReadModels(home.log, store, VIEWS), 0
        while size < home.log.size:
            size = min(size + chance.choice([1, 1, 2, 5, 20]), home.log.size)
            stepped.exactly(size)
            if size == home.log.size or chance.random() < 0.05:
                assert dict(stepped.facts()) == rebuilt(home, tmp_path / "fresh", size), size


def test_a_site_that_is_published_in_mid_debate(full_site, tmp_path, short_pages):
    site, chance = Site(tmp_path / "home", None), random.Random(1)
    with full_site.home() as source, site.home() as home:
        home.make_log()
        shutil.copy(source.key_file, home.key_file)
        rows, texts = list(source.log.stored()), list(source.log.every_text())
        watched, size = Watched(site, home), 0
        for end in [*sorted(chance.sample(range(10, len(rows)), 7)), len(rows)]:
            home.log.copy_in(rows[size:end], [t for t in texts if size < t.position <= end])
            watched.check(size := end)


def _acts(site, home, chance):
    """Each may be refused, as a second hide of one thing is."""
    town, why = Town(site, home).open(models="abcd"), "A reason."
    people = [town.person(name) for name in ("first", "second")]
    issue, posts = town.post(people[0], wants_debate=False), []

    def answer():
        return chance.choice([e.position for e in site.entries() if isinstance(e.event, Answered)])

    def debate():
        return chance.choice(api.list_debates(home).debates).id

    def hide(target):
        api.hide(home, target, why)
        hidden.append(target)

    hidden = []
    return [
        lambda: site.debate("--models", "a,b,c", title=f"Late buses on line {chance.random()}"),
        lambda: posts.append(api.post_solution(home, people[0], issue, "Buses", "Buy two.")),
        lambda: api.correct(home, answer(), why, void=True),
        lambda: api.vote_for_solution(home, people[1], issue, posts[0]),
        lambda: hide(debate()),
        lambda: hide(answer()),
        lambda: api.correct(home, api.note(home, "A note.").position, why),
        lambda: hide(api.note(home, "A hasty note.").position),
        lambda: hide(posts[0]),
        lambda: api.redact(home, answer(), reason=why),
        lambda: api.redact(home, phrase="Late buses", reason=why),
        lambda: api.count_batch(home, "batch-1", why, counted=False),
        lambda: site.cli("same-model", "a", "b", "--reason", why),
        lambda: api.unhide(home, hidden.pop(chance.randrange(len(hidden))), why),
    ]


@pytest.mark.both_databases
def test_a_site_through_corrections_hides_and_redactions(site, short_pages):
    chance = random.Random(2)
    site.adopt_short_arena_form()
    issues = site.file("issues.txt", "Litter in the park\nNo benches\nDark streets")
    site.cli("solutions", "run", "--issues", issues, "--models", "a,b,c")
    site.cli("arena", "matrix", "--topic", "tariffs", "--models", "a,b", "--judges", "c")
    with quick_hashes(), site.home() as home:
        watched, acts, done = Watched(site, home), _acts(site, home, chance), 0
        for step, act in enumerate(acts):
            with suppress(api.Refused):
                act()
                done += 1
            watched.check(step)
    assert done >= len(acts) - 1
    assert site.audits_pass()


def test_a_site_through_its_members_edits_and_erasures(site):
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open("[people]\ndelay_minutes = 0", models="a")
        ana = town.person("ana")
        issue, topic = town.post(ana), api.suggest_topic(home, ana, "Cats")
        town.work()
        post, watched = (
            api.post_solution(home, ana, issue, "Buses", "Buy two."),
            Watched(site, home),
        )
        acts = [
            lambda: None,
            *(partial(api.edit_issue, home, ana, issue, api.Issue(t)) for t in ("Food", "Bread")),
            lambda: api.edit_post(home, ana, post, "Buy three.", title="Trams"),
            lambda: api.edit_topic(home, ana, topic, "Dogs"),
            lambda: api.set_public_name(home, ana, "Okapi"),
            lambda: api.hide(home, "author-1", "A reason."),
            lambda: api.unhide(home, "author-1", "A reason."),
            lambda: api.delete_post(home, ana, post),
            lambda: api.delete_account(home, "ana", erase_posts=True),
        ]
        for step, act in enumerate(acts):
            act()
            watched.check(step)


def test_one_more_event_renders_only_the_pages_that_read_it(site, short_pages, monkeypatch):
    issues = site.file("issues.txt", "\n".join(f"Litter in park {n}" for n in range(8)))
    site.cli("solutions", "run", "--issues", issues, "--models", "a,b")
    note = site.json("note", "A hasty note.")["position"]
    site.publish()
    rendered, render = [], updates.render_task

    def counting(top, task):
        rendered.extend(task.files)
        return render(top, task)

    monkeypatch.setattr(updates, "render_task", counting)
    site.cli("hide", note, "--reason", "Hasty.")
    assert {path.split("/")[0] for path in rendered} == {"log", "decisions", "corrections"}
    rendered.clear()
    site.cli("hide", "solutions-1", "--reason", "It names a person.")
    assert {p.split("/")[1] for p in rendered if p.endswith("debate.json")} == {"solutions-1"}
    assert {p.split("/")[-2] for p in rendered if "/page/" in p and "solutions" in p} == {"1"}


def test_a_site_is_the_same_when_processes_share_it(full_site, tmp_path, monkeypatch):
    site = Site(tmp_path / "home", None)
    ignored = shutil.ignore_patterns("copies.json")
    shutil.copytree(full_site.path, site.path, ignore=ignored, dirs_exist_ok=True)
    monkeypatch.setattr(updates, "_FEWEST_FOR_PROCESSES", 1)
    assert files_in(site.publish()) == files_in(full_site.public)
    audits = [site.audit_site(), site.json("verify")]
    monkeypatch.setattr("onrecord.projections.audit.debates._FEWEST_FOR_PROCESSES", 1)
    monkeypatch.setattr("onrecord.projections.audit.debates._DEBATES_IN_A_TASK", 3)
    assert [site.audit_site(), site.json("verify")] == audits
    entries = site.entries()
    at = max(n for n, entry in enumerate(entries) if isinstance(entry.event, Answered))
    entries[at] = replace(entries[at], event=replace(entries[at].event, attempt=9))
    forge(site, entries)
    assert failures(site.json("verify", code=1))["procedure"]["position"] == at + 1


def _run(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(statement)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 1_000),
        lambda file: file.write_bytes(file.read_bytes()[:9_000]),
        _run("DROP TABLE read_models"),
        _run("DELETE FROM read_models WHERE key LIKE 'debates/%#0'"),
        _run("UPDATE read_models SET value = 7 WHERE key != 'stamp'"),
        _run("UPDATE read_models SET value = CAST(replace(value, 1, 2) AS BLOB) WHERE key < 's'"),
    ],
)
def test_a_damaged_read_model_is_noticed_and_built_again(site, damage):
    site.debate()
    site.publish()
    commands = [("list",), ("spend",), ("solutions", "scoreboard"), ("verify",)]
    right = [site.json(*words) for words in commands[:3]]
    for words, wanted in zip(commands, [*right, None], strict=True):
        damage(site.path / "projections.sqlite3")
        assert wanted in (site.json(*words), None)
    site.publish()
    for file in (site.path / "ledgers").glob("*.sqlite3"):
        with suppress(sqlite3.OperationalError):
            damage(file)
    site.debate()
    assert site.audits_pass()
