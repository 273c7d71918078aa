"""The specification's vectors and schemas agree with the product."""

import json
import re
import sqlite3
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import jsonschema_rs
import pytest

from onrecord.api import Home
from onrecord.domain.events.base import tag_of
from onrecord.domain.log_format import codec
from onrecord.log.tables import EventRow, TextRow
from onrecord.log.transparency.tree import TILE_WIDTH, unbundle
from onrecord.projections.site.pages.specification import SPEC, specification_pages
from support.forgery import failures
from support.vectors import ARCHIVE, BOARDS, REPORT, counts_in, read_vectors

VECTORS = {vector["name"]: (vector, files) for vector, files in read_vectors()}
WHOLE = [name for name, (vector, _) in VECTORS.items() if not vector["base"]]
FORMAT_1 = Path(__file__).parents[2] / "compatibility/homes/format-1/log.sqlite3"


def stored_in(files):
    bundles = sorted(path for path in files if path.startswith("log/tile/entries/"))
    return [entry for path in bundles for entry in unbundle(files[path], TILE_WIDTH)]


def texts_in(files):
    own = (data for path, data in files.items() if path.startswith("log/texts/"))
    return [json.loads(line) for data in own for line in data.split(b"\n")[:-1]]


def schema(name):
    page = next(each for each in specification_pages() if each.path == f"spec/{name}.schema.json")
    return jsonschema_rs.validator_for(json.loads(page.render()))


@pytest.mark.parametrize("name", [n for n, (v, _) in VECTORS.items() if v["verdict"] != "numbers"])
def test_the_audit_gives_a_vectors_log_its_verdict(site, tmp_path, name):
    vector, files = VECTORS[name]
    for path, data in files.items():
        (tmp_path / "vector" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "vector" / path).write_bytes(data)
    site.file("vector/site.json", json.dumps({"onrecord": "0", "files": sorted(files)}))
    since = ["--since", site.file("since", vector["since"])] if vector["since"] else []
    words = "--site", tmp_path / "vector", "--key", vector["key"], *since
    failed = failures(site.json("verify", *words, code=1))  # it has no pages
    assert next((each for each in failed if each != "projections"), "pass") == vector["verdict"]


@pytest.mark.parametrize("name", WHOLE)
def test_a_vectors_events_give_its_counts(site, name):
    vector, files = VECTORS[name]
    known = {each["id"]: each for each in texts_in(files)}
    events, texts = [], []
    for stored in stored_in(files):
        entry = codec.decode(stored)
        place = entry.position, entry.stream, entry.version
        events.append(EventRow(*place, tag_of(type(entry.event)), stored))
        for text in entry.texts:
            line = known.get(text.id)
            kept = (b64decode(line["salt"]), line["text"].encode()) if line else (None, None)
            texts.append(TextRow(text.id, entry.position, *kept))
    with Home(site.path) as home:
        home.log.copy_in(events, texts)
    boards = (
        site.cli("solutions", "scoreboard", "--json"),
        site.cli("arena", "leaderboard", "--json"),
    )
    today = {path: board.stdout for path, board in zip(BOARDS.values(), boards, strict=True)}
    today[REPORT] = site.cli("evidence", "report", "--json").stdout
    assert counts_in(today) == vector["counts"]


def test_only_a_vector_with_false_numbers_publishes_other_counts():
    for vector, files in VECTORS.values():
        if vector["counts"]:
            assert vector["counts"] == VECTORS[vector["base"] or vector["name"]][0]["counts"]
            assert (counts_in(files) != vector["counts"]) == (vector["verdict"] == "numbers")


def test_the_vectors_exercise_every_count_and_stay_small():
    for board in VECTORS["boards"][0]["counts"].values():
        rows = [*board["models"].values()]
        assert [key for key in rows[0] if not any(row[key] for row in rows)] == []
    assert len(stored_in(VECTORS["boards"][1])) > TILE_WIDTH
    assert any(b'"public_answer"' in each for each in stored_in(VECTORS["evidence"][1]))
    assert ARCHIVE.stat().st_size < 250_000


def test_the_schemas_accept_what_both_log_formats_hold():
    with closing(sqlite3.connect(f"file:{FORMAT_1}?immutable=1", uri=True)) as database:
        released = [row[0] for row in database.execute("SELECT state FROM stored_events")]
    files, entry, text = VECTORS["boards"][1], schema("entry"), schema("text")
    entries = [json.loads(each) for each in (*released, *stored_in(files))]
    for each in entries:
        entry.validate(each)
    words = {}
    for each in texts_in(files):
        text.validate(each)
        words[each["id"]] = each["text"]
    seat = next(e["event"]["seat"] for e in entries[::-1] if "seat" in e["event"])
    schema("profile").validate(json.loads(words[seat["profile"]]))


@pytest.mark.parametrize("change", [{"type": "note.added.v0"}, {"text": "words"}, {"more": 1}])
def test_the_schema_refuses_what_the_codec_does(change):
    entry = json.loads(stored_in(VECTORS["small"][1])[-1])
    assert not schema("entry").is_valid(entry | {"event": entry["event"] | change})


def test_the_specification_names_every_type_of_event_and_reading():
    named = set()
    for line in (SPEC / "events.md").read_text().splitlines():
        family = ""
        for tag in re.findall(r"`([\w.-]+\.v\d)`", line):
            family = tag.partition(".")[0] or family
            named.add(family + tag if tag.startswith(".") else tag)
    readings = {str(each.__struct_config__.tag) for each in codec.readings}
    assert {*codec.types, *readings} - named == set()
