"""What the search index holds, and how it follows the log."""

import json
import unicodedata
from itertools import accumulate

import pytest

from onrecord import api
from onrecord.api.web.live_site import LiveSite, PageRequest
from onrecord.projections.site.pages import search
from onrecord.projections.site.pages.search_words import shard_of, words_in
from onrecord.projections.site.publishing import updates
from support.answers import solution
from support.forgery import failures
from support.people import Town, quick_hashes
from support.site import position_of
from support.web import Html


def read(file):
    return json.loads(file.read_bytes())


def is_derived(file):
    """The log itself keeps what is only withheld."""
    return file.is_file() and not file.name.startswith("log.")


def found(folder, word):
    """Where the published index says that the word is."""
    places = set()
    for block in read(folder / "search/blocks.json"):
        own = folder / "search" / block["path"]
        steps = read(own / f"{shard_of(word, block['shards'])}.json").get(word, [])
        items = read(own / "items.json")
        passages = [(each["id"], n) for each in items for n in range(len(each["models"]))]
        for name, at in (passages[number] for number in accumulate(steps)):
            item = read(own.parent / f"{name}.json")
            places.add(f"{item['path']}#{item['passages'][at]['anchor']}")
    return places


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("São JOÃO's ação", "sao joao s acao"),
        (unicodedata.normalize("NFD", "Ação"), "acao"),
        ("Straße, Øresund, Łódź, İzmir", "strasse oresund lodz izmir"),
        ("**bold** co\xadoperate 2*3 __init__ ﬁne", "bold cooperate 2 3 init fine"),
        ("ΟΔΌΣ οδός", "οδοσ"),
        ("AI教育", "ai 教 育"),
    ],
)
def test_words_lose_their_case_and_accents(text, words):
    assert words_in(text) == set(words.split())


def test_every_passage_is_on_its_page_under_its_anchor(full_site):
    kinds = set()
    for file in full_site.public.glob("search/debates/1/*.json"):
        item = read(file)
        source = (full_site.public / item["path"] / "index.html").read_text()
        for each in item["passages"]:
            kinds.add(each["kind"])
            after = source.split(f' id="{each["anchor"]}"')[1] if each["anchor"] else source
            shown = Html(after).text
            assert [s for s in each["text"].splitlines() if " ".join(s.split()) not in shown] == []
    assert kinds == {
        *("Title", "Summary", "The issue", "Solution", "Praise", "Criticism", "Reply"),
        *("Question", "Answer", "Ballot", "Background", "Turn", "Editor's note"),
        *("Affirmative constructive", "Affirmative rebuttal", "Affirmative rejoinder"),
        *("Negative constructive", "Negative rebuttal"),
    }


def test_what_is_held_hidden_or_never_posted_is_not_indexed(full_site):
    assert found(full_site.public, "bell") == {*found(full_site.public, "rang")} != set()
    assert found(full_site.public, "thrift") == {"debates/panel-13/#"}
    for word in ("nowhere", "litter", "thought", "prose"):
        assert found(full_site.public, word) == set(), word


def test_withheld_words_leave_every_file_at_once(site, provider, monkeypatch):
    monkeypatch.setattr("onrecord.projections.read_models.values.PAGE_SIZE", 2)
    for key, word in (("a", "Quokka"), ("b", "Numbat")):
        provider.script(key, "propose", solution(key, cost=f"One {word} a day."))
    record = site.debate("--models", "a,b")
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open()
        author = town.person("first")
        issue = town.post(author, "Echidna crossings are unsafe", wants_debate=False)
        api.post_solution(home, author, issue, "Fences", "Ask a wombat.")
        post = api.post_solution(home, author, "solutions-1", "Carts", "Hire a bilby.")
        site.publish()
        assert found(site.public, "quokka") == {"debates/solutions-1/#solution-a"}
        assert found(site.public, "echidna") == {f"issues/{issue}/#"}
        assert found(site.public, "bilby") == {f"debates/solutions-1/#{post}"}
        assert len(found(site.public, "wombat")) == 1
        live, shard = LiveSite(home), f"search/debates/1/part-0/{shard_of('quokka', 4)}.json"
        assert b"quokka" in live.body(PageRequest(shard)).data

        site.cli("hide", position_of(record, "a", "propose"), "--reason", "Rude.")
        assert (
            b"quokka"
            not in site.all_bytes(site.public).lower() + live.body(PageRequest(shard)).data
        )
        assert found(site.public, "numbat")
        api.redact(home, phrase="Numbat", reason="A name.")
        api.edit_issue(home, author, issue, api.Issue("Crossings are unsafe"))
        assert found(site.public, "numbat") == found(site.public, "echidna") == set()
        site.cli("hide", "solutions-1", "--reason", "Rude.")
        assert found(site.public, "bilby") == set()
        api.redact(home, phrase="wombat", reason="A name.")
    everywhere, made = site.all_bytes().lower(), site.all_bytes(site.public).lower()
    made += b"".join(f.read_bytes().lower() for f in site.path.rglob("*") if is_derived(f))
    assert [word for word in (b"numbat", b"wombat") if word in everywhere + made] == []
    assert [word for word in (b"quokka", b"echidna", b"bilby") if word in made] == []
    assert site.audits_pass()


def test_one_more_debate_reads_only_the_newest_part_and_the_audit_covers_it(site, monkeypatch):
    monkeypatch.setattr("onrecord.projections.read_models.values.PAGE_SIZE", 4)
    monkeypatch.setattr(search, "_IN_A_PART", 2)
    issues = site.file("issues.txt", "\n".join(f"Litter in park {n}" for n in range(6)))
    site.cli("solutions", "run", "--issues", issues, "--models", "a")
    site.publish()
    rendered, render = [], updates.render_task

    def counting(top, task):
        rendered.extend(each for each in task.files if each.startswith("search/"))
        return render(top, task)

    monkeypatch.setattr(updates, "render_task", counting)
    site.debate("--models", "a", title="Litter on the beach")
    site.publish()
    part = [f"debates/2/part-1/{name}.json" for name in ("items", 0, 1, 2, 3)]
    assert set(rendered) == {
        f"search/{each}" for each in ("blocks.json", "debates/2/solutions-7.json", *part)
    }
    assert len(found(site.public, "litter")) == 7
    (site.public / f"search/debates/1/words/{shard_of('litter', 16)}.json").write_text("{}")
    assert "search/debates/1/words/" in str(failures(site.audit_site(code=1)))


def test_the_live_site_indexes_a_block_once_for_all_its_files(full_site, monkeypatch):
    made, index = [], search._index
    monkeypatch.setattr(search, "_index", lambda *given: made.append(1) or index(*given))
    with full_site.home() as home:
        live = LiveSite(home)
        for name in ("0", "3", "items"):
            path = f"search/debates/1/part-0/{name}.json"
            assert live.body(PageRequest(path)).data == (full_site.public / path).read_bytes()
            live.body(PageRequest(f"debates/solutions-{len(name)}/"))
    assert len(made) == 1
