import json
import random
import re
import shutil
import warnings
from base64 import b64decode
from contextlib import suppress
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest
import yaml

from onrecord import api
from onrecord.adapters.web.archives import add_file, open_archive
from onrecord.log.transparency.checkpoints import Checkpoint
from onrecord.log.transparency.tree import leaf_hash, make_bundle, node_hash, unbundle
from onrecord.projections.audit import bundle_files
from onrecord.projections.records.tables import TABLES
from support.answers import ballot
from support.provider import Provider
from support.samples import HOMES, opened
from support.site import KEY, Site, position_of

MATRIX = "arena", "matrix", "--topic", "tariffs", "--models", "a,b", "--judges", "c,d"
AUTHORS = "--author", 'Family "x": y, Given\u200d', "--author", "A lab", "--author", "A lab"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A batch with a correction and a hidden ballot, between debates that are no part of it."""
    provider = Provider()
    site = Site(tmp_path_factory.mktemp("bundle") / "home", provider)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENROUTER_API_KEY", KEY)
        patch.setenv("NO_PROXY", "127.0.0.1")
        site.configure(a={"temperature": 0.3}).adopt_short_arena_form()
        site.debate("--models", "a,b,c", title="An unpublished okapi")
        provider.script("c", "ballot", *[ballot(reasoning="A quagga spoke.")] * 2)
        site.cli(*MATRIX, "--batch", "The pair")
        for name in ("arena-2", "arena-3"):
            site.cli("hide", position_of(site.record(name), "c", "ballot"), "--reason", "r")
        voided = position_of(site.record("arena-3"), "d", "ballot")
        site.cli("correct", voided, "--void", "--reason", "It was wrong.")
        issues = site.file("issues.csv", 'title,models\nLate buses,"a,b,c"\n')
        site.cli("solutions", "run", "--issues", issues, "--batch", "Issues")
    provider.close()
    site.file_made = site.path.parent / "pair.zip"
    site.key = site.json("bundle", site.file_made, "--batch", "The pair", *AUTHORS)["key"]
    with ZipFile(site.file_made) as archive:
        site.files = {name: archive.read(name) for name in archive.namelist()}
    return site


def audited(made, tmp_path, files, *words, code=1):
    with ZipFile(tmp_path / "other.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    nowhere = Site(tmp_path / "stranger", None)
    given = "--bundle", tmp_path / "other.zip", "--key", made.key
    audit = nowhere.json("verify", *given, *words, code=code)
    nowhere.path.rmdir()  # so nothing was written there
    return audit


def faults_of(audit):
    return {(c["name"], f["file"]) for c in audit["checks"] for f in c["faults"]}


def test_a_stranger_gets_the_homes_numbers_and_sees_the_correction(made, tmp_path):
    audit = audited(made, tmp_path, made.files, code=0)
    assert "void" in [each["kind"] for each in audit["interventions"]]
    batch = "--batch", "The pair"
    for name in TABLES:
        assert made.files[f"tables/{name}.csv"] == made.cli("table", name, *batch).stdout_bytes
    board = json.loads(made.files["results/batch.json"])["totals"]
    assert board == made.json("arena", "leaderboard", *batch)
    assert json.loads(made.files["results/report.json"]) == made.json("arena", "report", *batch)
    assert {"figures/arena-ratings.svg", "results/leaderboard.tex", "method/short-v1.json"} <= {
        *made.files
    }


def test_it_holds_no_withheld_words_nor_those_of_other_debates(made):
    everything = b"".join(made.files.values())
    assert b"So says a" in everything
    for words in (b"okapi", b"quagga", b"Late buses", KEY.encode(), b"127.0.0.1"):
        assert words not in everything


def test_a_batch_of_another_format_and_the_same_archive_twice(made, tmp_path):
    first, again = (
        made.json("bundle", tmp_path / n, "--batch", "Issues") for n in ("1.zip", "2.zip")
    )
    assert first["sha256"] == again["sha256"]
    assert api.verify_bundle(tmp_path / "1.zip", made.key, strict=True).ok
    assert not api.verify_bundle(made.file_made, made.key, strict=True).ok


def _last_entries(files):
    return max((name for name in files if "/entries/" in name), key=lambda n: len(files[n]))


def _edit(name, change):
    return lambda files: files | {name: change(files[name])}


def _without_lines(words):
    return lambda data: b"".join(e for e in data.splitlines(True) if words not in e)


def _without_entries(words):
    def cheat(files):
        entries = unbundle(files[name := _last_entries(files)], 256)
        kept = [each for each in entries if words not in each]
        assert len(kept) < len(entries)
        return files | {name: make_bundle(kept)}

    return cheat


CHEATS = {
    "a cell": (_edit("tables/ballots.csv", lambda d: d.replace(b"7.0", b"9.0", 1)), "projections"),
    "a row": (_edit("tables/debates.jsonl", _without_lines(b"arena-3")), "projections"),
    "the methods": (_edit("methods.md", lambda d: d.replace(b"void", b"none")), "projections"),
    "a lost file": (lambda f: {k: v for k, v in f.items() if "ratings" not in k}, "projections"),
    "another file": (lambda files: files | {"tables/more.csv": b"x"}, "projections"),
    "a debate": (_without_entries(b'"arena-3"'), "tree"),
    "a correction": (_without_entries(b"corrected"), "tree"),
    "a speech": (_edit("log/texts/000.jsonl", _without_lines(b"So says a")), "texts"),
    "a reason": (_edit("log/texts/000.jsonl", _without_lines(b"It was wrong")), "texts"),
    "the batch": (_edit("bundle.json", lambda d: d.replace(b"batch-1", b"batch-2")), "texts"),
    "no batch": (_edit("bundle.json", lambda d: d.replace(b"batch-1", b"batch-9")), "texts"),
    "a release": (
        _edit("bundle.json", lambda d: d.replace(b'cord": "', b'cord": "9')),
        "projections",
    ),
}


@pytest.mark.parametrize("what", CHEATS)
def test_no_change_passes_unseen(made, tmp_path, what):
    cheat, check = CHEATS[what]
    assert (changed := cheat(made.files)) != made.files
    assert {name for name, _ in faults_of(audited(made, tmp_path, changed))} == {check}


def test_another_key_fails_and_the_site_shows_what_came_later(made, site, tmp_path):
    assert not api.verify_bundle(made.file_made, site.json("key")["key"]).ok
    later = tmp_path / "later"
    shutil.copytree(made.path, later)
    with api.Home(later) as home:
        api.note(home, "Something more.")
        newer = api.checkpoint(home)
        assert api.verify(home, since=made.files["log/checkpoint"].decode()).ok
    assert not api.verify_bundle(made.file_made, made.key, since=newer).ok


def test_it_may_be_unpacked_or_packed_again_but_not_be_ambiguous(made, tmp_path):
    shutil.unpack_archive(made.file_made, folder := tmp_path / "pair")
    (folder / ".DS_Store").write_bytes(b"")
    assert api.verify_bundle(folder, made.key).ok
    again = shutil.make_archive(tmp_path / "again", "zip", tmp_path, "pair")
    assert api.verify_bundle(again, made.key).ok
    with warnings.catch_warnings(action="ignore"), ZipFile(again, "a") as archive:
        archive.writestr("pair/methods.md", "Other words")
    with pytest.raises(api.Refused, match="twice"):
        api.verify_bundle(again, made.key)
    (tmp_path / "cut.zip").write_bytes(made.file_made.read_bytes()[:5_000])
    with pytest.raises(api.Refused, match="not a whole zip"):
        api.verify_bundle(tmp_path / "cut.zip", made.key)


def test_the_citation_the_methods_and_the_proofs_say_what_the_log_does(made):
    cited, signed = yaml.safe_load(made.files["CITATION.cff"]), made.files["log/checkpoint"]
    root = Checkpoint.parse(signed.decode()).root
    assert (cited["cff-version"], cited["title"], cited["type"]) == ("1.2.0", "The pair", "dataset")
    assert cited["authors"] == [
        {"family-names": 'Family "x": y', "given-names": "Given\u200d"},
        {"name": "A lab"},
    ]
    for fact in (
        *("2 arena debates", "short@1", "temperature 0.3", "affirmative constructive (80 words)"),
        *("2 model judges, named by the operator", "3 ballots that count", "1 voided"),
        *("(in 1 debate)", root.hex(), made.key),
    ):
        assert fact in cited["abstract"]
    head, _, note = made.files["proofs/arena-3.tlog-proof"].partition(b"\n\n")
    _, extra, index, *path = head.split(b"\n")
    node, at = leaf_hash(b64decode(extra.split()[1])), int(index.split()[1])
    last = Checkpoint.parse(note.decode()).size - 1
    for sibling in map(b64decode, path):
        while at == last and not at & 1:
            at, last = at >> 1, last >> 1
        node = node_hash(sibling, node) if at & 1 else node_hash(node, sibling)
        at, last = at >> 1, last >> 1
    assert (node, note) == (root, signed)


def test_every_batch_of_a_full_home_and_of_the_first_release_makes_one(full_site, tmp_path):
    shutil.copytree(full_site.path, tmp_path / "full")
    for home in (api.Home(tmp_path / "full"), opened(HOMES[0], tmp_path).home()):
        with home:
            batches = api.list_batches(home).batches
            assert batches
            for batch in batches:
                made = api.bundle(home, batch.id, tmp_path / "batch.zip")
                assert api.verify_bundle(made.file, made.key).ok
                with ZipFile(made.file) as archive:
                    for name in TABLES:
                        lines = archive.read(f"tables/{name}.jsonl").splitlines()
                        assert [*map(json.loads, lines)] == api.get_table(
                            home, name, batch=batch.id
                        )


@pytest.mark.both_databases
def test_the_operator_and_a_clone_make_the_same_bundle(site, tmp_path):
    issues = site.file("issues.csv", 'title,models\nLate buses,"a,b,c"\n')
    site.cli("solutions", "run", "--issues", issues, "--batch", "Issues")
    site.publish()
    made = site.json("bundle", tmp_path / "own.zip", "--batch", "Issues")
    site.cli("clone", site.public, tmp_path / "clone", "--key", made["key"])
    with api.Home(tmp_path / "clone") as clone:
        assert api.bundle(clone, "Issues", tmp_path / "theirs.zip").sha256 == made["sha256"]
    assert api.verify_bundle(made["file"], made["key"]).ok


def _of_another_build(files, release="0.9.0"):
    manifest = json.loads(files["bundle.json"]) | {"build": "0123456789ab", "onrecord": release}
    return files | {"bundle.json": json.dumps(manifest).encode()}


def _reworded(files):
    files = _of_another_build(files)
    files["figures/arena-older.svg"] = files.pop("figures/arena-ratings.svg")
    files["results/report.json"] = files["results/report.json"].replace(b"Rigour is", b"It is")
    files["tables/turns.jsonl"] = files["tables/turns.jsonl"].replace(b'"debate":', b'"debate": ')
    return files


def test_another_release_verifies_the_numbers_and_names_what_it_could_not_compare(made, tmp_path):
    release = json.loads(made.files["bundle.json"])["onrecord"]
    alike = audited(made, tmp_path, _of_another_build(made.files, release), code=0)
    assert set(alike["verdicts"].values()) == {"passed"}

    audit = audited(made, tmp_path, _reworded(made.files), code=1)
    assert (audit["ok"], faults_of(audit)) == (False, set())
    assert audit["verdicts"] == {"log": "passed", "numbers": "passed", "pages": "not_compared"}
    (note,) = (each for each in audit["notes"] if "could say anything" in each)
    for name in ("methods.md", "figures/arena-older.svg", "sentences in results/report.json"):
        assert name in note
    assert "tables/" not in note
    strict = api.verify_bundle(tmp_path / "other.zip", made.key, strict=True)
    assert [c.result for c in strict.checks if c.name == "projections"] == ["failed"]


def _without_key(key):
    def drop(value):
        return {name: each for name, each in value.items() if name != key}

    return lambda data: b"\n".join(
        json.dumps(json.loads(line, object_hook=drop)).encode()
        for line in (data.splitlines() if data.startswith(b'{"debate') else [data])
    )


def _without_last_column(data):
    return re.sub(rb",[^,\r\n]*\r\n", b"\r\n", data)


FORGERIES = {
    "tables/ballots.csv": lambda data: data.replace(b"7.0", b"9.0", 1),
    "tables/debates.csv": _without_last_column,
    "tables/turns.csv": lambda data: data + data.splitlines(True)[-1],
    "tables/attempts.csv": lambda data: b"\xff",
    "tables/debates.jsonl": _without_lines(b"arena-3"),
    "tables/ballots.jsonl": _without_key("winner"),
    "tables/turns.jsonl": lambda data: data.replace(b'{"debate"', b'{"more":1,"debate"'),
    "tables/attempts.jsonl": lambda data: None,
    "tables/more.csv": lambda data: b"x",
    "results/batch.json": _without_key("interventions"),
    "results/report.json": lambda data: data.replace(b'"n": 2', b'"n": 20', 1),
    "results/leaderboard.csv": lambda data: data.replace(b'"a"', b'"z"', 1),
    "method/short-v1.json": lambda data: data.replace(b"80", b"81"),
    "proofs/arena-3.tlog-proof": lambda data: data.replace(b"index ", b"index 1"),
}


@pytest.mark.parametrize("release", ["0.9.0", "9.0.0"])
def test_naming_another_build_excuses_no_number(made, tmp_path, release):
    files = _of_another_build(made.files, release)
    files |= {name: forge(files.get(name)) for name, forge in FORGERIES.items()}
    audit = audited(made, tmp_path, {name: data for name, data in files.items() if data})
    assert faults_of(audit) == {("projections", name) for name in FORGERIES}
    assert (audit["verdicts"]["log"], audit["verdicts"]["numbers"]) == ("passed", "failed")


def test_an_earlier_bundle_may_lack_only_what_was_added_since(made, tmp_path, monkeypatch):
    added = {"negative_stance", "extensions", "results/leaderboard.csv"}
    monkeypatch.setattr(bundle_files, "ADDED", frozenset(added))
    files = {name: data for name, data in made.files.items() if name not in added}
    files = _edit("tables/debates.csv", _without_last_column)(files)
    files = _edit("tables/debates.jsonl", _without_key("negative_stance"))(files)
    files = _edit("results/batch.json", _without_key("extensions"))(files)
    assert len(faults_of(audited(made, tmp_path, files))) == 4
    assert audited(made, tmp_path, _of_another_build(files))["verdicts"]["numbers"] == "passed"


@pytest.mark.parametrize(
    ("name", "facts", "message"),
    [
        ("../.DS_Store", {}, "could lead out"),
        ("/etc/", {}, "could lead out"),
        ("log\\..\\..\\x", {}, "could lead out"),
        ("methods.md", {"external_attr": 0o120777 << 16}, "could lead out"),
        ("log/checkpoint", {"compress_type": ZIP_BZIP2}, "not compressed in the usual way"),
    ],
)
def test_an_archive_that_is_unsafe_to_unpack_is_refused(made, tmp_path, name, facts, message):
    member = ZipInfo(name)
    for fact, value in facts.items():
        setattr(member, fact, value)
    with ZipFile(tmp_path / "unsafe.zip", "w") as archive:
        archive.writestr(member, b"x")
    with pytest.raises(api.Refused, match=message):
        api.verify_bundle(tmp_path / "unsafe.zip", made.key)


def test_damage_anywhere_in_an_archive_is_refused_or_changes_nothing(tmp_path):
    files, chance = {"a": b"one" * 50, "b/c": b"two"}, random.Random(0)
    with ZipFile(file := tmp_path / "small.zip", "w") as archive:
        for each in files.items():
            add_file(archive, *each)
    whole = file.read_bytes()
    for at in range(len(whole)):
        for byte in (0, 255, chance.randrange(256)):
            file.write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
            with suppress(api.Refused), open_archive(file) as opened:
                for name, data in files.items():
                    with opened.open(name, 1_000) as member:
                        assert member.read() == data
