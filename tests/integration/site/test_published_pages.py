import json
import re
import shutil
from pathlib import Path
from urllib.request import url2pathname
from xml.etree import ElementTree

import httpx
import pytest

from onrecord.api.operations.running import demo
from support.answers import solution
from support.forgery import failures
from support.showcase import MARKUP, marked
from support.site import position_of
from support.web import Html, assert_inert, crawl, served


def page_at(site, path):
    return Html((site.public / path / "index.html").read_text())


def files_in(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


def test_under_a_sub_path_every_link_leads_somewhere_and_every_page_is_linked(full_site):
    with served(full_site.public.parent) as (address, _), httpx.Client() as client:
        base = f"{address}/{full_site.public.name}/"
        found, outside = crawl(client, base, f"{base}sitemap.xml", within=base)
    assert outside == {"https://news.example.org/?q='&amp;zebra"}
    pages = {name for name in files_in(full_site.public) if name.endswith(".html")}
    assert pages - {f"{url.removeprefix(base)}index.html" for url in found} == set()


def test_markup_stays_text_in_every_field(full_site):
    said = ""
    for name, data in files_in(full_site.public).items():
        if name.endswith(".html"):
            assert_inert(page := Html(data.decode()))
            said += page.text
        elif name.endswith(".xml"):
            for element in ElementTree.fromstring(data).iter():
                assert "zebra" not in element.tag
                if element.get("type") == "html" or element.tag == "description":
                    assert Html(element.text or "").elements == []
    fields = "Site Us Name Lab Land Note Correction title mechanism cost obvious Prose Key Thought"
    fields += " Praise Blame Reply Summary Details Void Hide Stop Speech Reasoning Resolved:"
    fields += " Question Briefing"
    assert [field for field in fields.split() if marked(field) not in said] == []
    for spoken in ("Turn", "Recorded"):  # where emphasis is the one thing that is not text
        assert marked(spoken).replace("**", "") in said


@pytest.mark.parametrize(
    "what",
    ["--debate-id solutions-1", "--debate-id arena-7", "--debate-id panel-13", "--batch batch-1"],
)
def test_an_html_export_is_one_file_that_needs_nothing_else(full_site, what):
    page = Html(full_site.cli("export", *what.split(), "--format", "html").stdout)
    assert_inert(page)
    assert len(set(page.ids)) == len(page.ids)
    assert {link for link in page.links() if link.removeprefix("#") not in page.ids} == set()
    assert MARKUP in page.text
    assert "Every prompt and raw answer Position" in page.text


def test_an_exported_batch_links_to_each_debate_and_its_prompts(full_site):
    page = Html(full_site.cli("export", "--batch", "batch-2", "--format", "html").stdout)
    assert {"#arena-9", "#arena-10", "#arena-10-steps"} <= set(page.links())


def test_a_portuguese_debate_is_dated_in_portuguese(full_site):
    assert re.search(r"\d de \w+ de \d{4}", page_at(full_site, "debates/solutions-2").text)


def test_only_a_private_export_holds_hidden_text_and_it_says_so(full_site):
    words = "export", "--debate-id", "solutions-4", "--format", "html"
    assert "Litter" not in full_site.cli(*words).stdout
    assert re.search("A private copy.*Litter", full_site.cli(*words, "--private").stdout, re.S)


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("debates/solutions-1", "helped design this method, and took part"),
        ("debates/solutions-1", "Grouped by Model-g, which took no part"),
        ("debates/solutions-1", "Model-g AI Lab-g · run by Site"),
        ("debates/solutions-1", "This debate has corrections"),
        ("debates/solutions-1", "Model-b AI Lab-b · run by Site"),
        ("debates/solutions-1/record", "Other attempts at this step"),
        ("debates/solutions-2", "Como foi feito"),
        ("debates/solutions-4", "An operator hid this debate"),
        ("debates/solutions-4", "solutions-4 Withheld"),
        ("debates/solutions-4", "Withheld Project Prompt and raw answer"),
        ("debates/solutions-5", "This debate is paused, and can be resumed. Name <script>"),
        ("debates/solutions-6", "This debate was stopped"),
        ("debates/arena-7", "Only 2 judges sat"),
        ("debates/arena-7", "These came after the verdict"),
        ("debates/arena-8", "A turn never came"),
        ("debates/panel-11", "The question was written by a person"),
        ("debates/panel-11", "Disclosure: this story involves Lab-g"),
        ("debates/panel-11", "A technical failure: nothing was heard"),
        ("debates/panel-11", "Item 2 was dropped"),
        ("debates/panel-11", "Point <zebra> “I really do. 2*3*4 <zebra>”Model-b"),
        ("debates/panel-11", "I really do. 2*3*4 <zebra>"),
        ("debates/panel-12", "held for review"),
        ("debates/panel-13", "we cannot confirm that it was recorded only once"),
        ("panel/series/submitted", "Submitted recording 1 14 March 2026"),
        ("solutions/scoreboard", "1 hidden, and left out"),
        ("solutions/scoreboard", "The solution in place B was named strongest"),
        ("arena/leaderboard", "too little evidence"),
        ("arena/leaderboard", "side-adjusted rating takes out"),
        ("corrections", "Withheld because an operator hid it. Reason, at position"),
        ("methods/solutions/mechanism-v1", "Prompts in Portuguese"),
    ],
)
def test_a_page_says_what_a_reader_must_know(full_site, path, words):
    assert words in page_at(full_site, path).text


def test_the_usual_answer_is_in_the_record_and_not_on_the_page(full_site):
    assert "The usual answer of b." not in page_at(full_site, "debates/solutions-1").text
    assert "The usual answer of b." in page_at(full_site, "debates/solutions-1/record").text


def test_a_corrected_post_says_so_in_place_and_links_to_the_before_and_after(site, provider):
    provider.script("a", "propose", solution("a", title="Draft. Final"))
    position = position_of(site.debate(), "a", "propose")
    site.cli("correct", position, "--reading", solution("a", title="Final"), "--reason", "A slip.")
    correction = len(site.entries())
    site.publish()
    links = page_at(site, "debates/solutions-1").elements
    (link,) = (each["href"] for _, each in links if each.get("class") == "corrected")
    assert link.endswith(f"/record/#p{correction}")
    text = page_at(site, "debates/solutions-1/record").text
    assert re.search("Before .*TitleDraft. Final.* After .*TitleFinal", text)


def test_a_question_by_the_editor_names_its_maker_and_links_to_its_prompt(site):
    site.configure("abcd", '[panel]\neditor = "d"')
    site.cli("panel", "run", "--subject", "thrift", "--panel", "a,b", "--host", "c", "--rounds", 1)
    source = position_of(site.record("panel-1"), "d", "question")
    site.publish()
    head = page_at(site, "debates/panel-1").text.partition("On this page")[0]
    assert "Model-d AI editor Lab-d · run by" in head
    assert f"Prompt and raw answer · position {source}" in head


def test_the_sites_address_and_contact_are_logged_and_shown(site):
    site.configure(preamble='[site]\nurl = "https://example.org/d"\ncontact = "us@example.org"')
    site.debate()
    assert site.audits_pass()
    page = page_at(site, "debates/solutions-1")
    address = "https://example.org/d/debates/solutions-1/"
    assert ("meta", {"property": "og:url", "content": address}) in page.elements
    assert "mailto:us@example.org" in page.links()
    assert all(address in (site.public / name).read_text() for name in ("feed.xml", "sitemap.xml"))
    site.configure(preamble='[site]\nurl = "javascript:zebra()"')
    assert "[site] url must be" in site.refusal("publish", site.public)


def test_republishing_gives_the_bytes_of_a_fresh_publish(site, tmp_path, monkeypatch):
    for module in ("values", "decisions"):
        monkeypatch.setattr(f"onrecord.projections.read_models.{module}.PAGE_SIZE", 1)
    first = site.debate("--models", "a,b,c")
    issues = site.file("issues.csv", "title\nLate buses\nLitter\n")
    changes = [
        ("solutions", "run", "--issues", issues, "--batch", "Spring", "--models", "a"),
        ("correct", position_of(first, "a", "critique"), "--void", "--reason", "Wrong issue."),
        ("hide", "solutions-2", "--reason", "A name."),
        ("batch", "leave-out", "Spring", "--reason", "A trial."),
        ("hide", next(e.position for e in site.entries() if e.stream == "roster"), "--reason", "r"),
        ("redact", position_of(first, "b", "propose"), "--reason", "A name.", "--yes"),
        ("correct", 2, "--reason", "It was a trial."),
        ("panel", "run", "--question", "Why?", "--panel", "a,b", "--host", "c", "--rounds", 1),
        ("unhide", "solutions-2", "--reason", "Not a name."),
    ]
    site.publish()
    for number, change in enumerate(changes):
        site.cli(*change)
        site.cli("publish", fresh := tmp_path / f"fresh-{number}")
        assert files_in(site.publish()) == files_in(fresh), change
    with served(site.public) as (address, _), httpx.Client() as client:
        assert f"{address}/debates/page/1/" in crawl(client, f"{address}/", within=address)[0]


def test_publishing_rewrites_only_what_changed_and_mends_what_was_touched(site):
    site.debate("--models", "a")
    page, mine = site.publish() / "debates/solutions-1/index.html", site.public / "models/mine.txt"
    mine.write_text("mine")
    before, date = page.read_bytes(), page.stat().st_mtime_ns
    site.debate("--models", "b")
    done = site.json("publish", site.public)
    assert 0 < done["written"] < done["files"]
    assert page.stat().st_mtime_ns == date
    page.write_bytes(before.replace(b"Plan A", b"Plan Z"))
    assert site.json("publish", site.public)["written"] == 1
    assert (page.read_bytes(), mine.read_text()) == (before, "mine")
    site.cli("hide", "solutions-1", "--reason", "A name.")
    assert b"Plan A" not in site.all_bytes(site.publish())
    assert not (site.public / "solutions/scoreboard/models/a").exists()


@pytest.mark.parametrize("name", ["index.html", "models"])
def test_a_new_folder_where_a_site_once_was_keeps_its_own_files(site, name):
    shutil.rmtree(site.publish())
    site.public.mkdir()
    (site.public / name).write_text("mine")
    assert f"{name} is not from onrecord" in site.refusal("publish", site.public)
    assert files_in(site.public) == {name: b"mine"}


def test_the_demo_ends_by_saying_where_its_debate_can_be_read(site, monkeypatch):
    with site.home() as home:
        for key in list(demo.SMALL_MODELS):
            monkeypatch.delitem(demo.SMALL_MODELS, key)
        for key, model in home.settings().models.items():
            monkeypatch.setitem(demo.SMALL_MODELS, key, model)
    monkeypatch.setattr(demo, "pending_download", lambda *_: 0)
    address = site.cli("demo").stdout.split()[-1]
    assert "Plan A" in Path(url2pathname(address.removeprefix("file://"))).read_text()


def test_an_audit_rebuilds_every_page_and_names_another_version(full_site, tmp_path):
    copy = shutil.copytree(full_site.public, tmp_path / "copy")
    assert full_site.audit_site(where=copy)["ok"]
    page = copy / "solutions/scoreboard/index.html"
    page.write_text(page.read_text().replace("Read it with care", "Trust it"))
    audit = full_site.audit_site(where=copy, code=1)
    assert failures(audit)["projections"]["file"] == "solutions/scoreboard/index.html"
    assert "another version" not in str(audit["notes"])
    manifest = json.loads((copy / "site.json").read_text())
    (copy / "site.json").write_text(json.dumps(manifest | {"build": "older"}))
    assert "made by another version" in str(full_site.audit_site(where=copy, code=1)["notes"])
