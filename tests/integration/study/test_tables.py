import csv
import io
import json
import re
import sys
from collections import Counter
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onrecord import api
from onrecord.domain.formats.registry import FORMATS
from onrecord.projections.records.table_files import as_csv
from onrecord.projections.records.tables import TABLES, Column, Table
from support.answers import ballot
from support.showcase import MARKUP
from support.site import position_of

MATRIX = "arena", "matrix", "--topic", "tariffs", "--models", "a,b", "--judges", "c,d"


@pytest.mark.parametrize("name", TABLES)
def test_every_kind_of_file_gives_pandas_the_same_table(full_site, tmp_path, name):
    with full_site.home() as home:
        rows = api.get_table(home, name)
        api.save_table(home, name, tmp_path / "t.parquet")
    lines = full_site.cli("table", name, "--format", "jsonl").stdout_bytes.splitlines()
    assert rows
    assert [*map(json.loads, lines)] == rows == full_site.json("table", name)["rows"]
    assert {row["format"] for row in rows} >= {"solutions", "arena"}
    frame = pd.DataFrame(rows)
    for other in (
        pd.read_parquet(tmp_path / "t.parquet"),
        pd.read_csv(io.BytesIO(full_site.cli("table", name).stdout_bytes)),
    ):
        assert list(other) == list(frame)
        pd.testing.assert_frame_equal(
            other[numbers := list(frame.select_dtypes(["number", "bool"]))],
            frame[numbers],
            check_dtype=False,
        )


def test_counted_ballots_and_winners_add_up_to_the_boards(full_site):
    with full_site.home() as home:
        ballots, debates = (pd.DataFrame(api.get_table(home, n)) for n in ("ballots", "debates"))
        board, scores = api.arena_leaderboard(home), api.solutions_scoreboard(home)
        attempts = Counter(row["debate"] for row in api.get_table(home, "attempts"))
    counted = ballots[ballots.counted]
    assert (counted.format == "arena").sum() == board.ballots > 0
    assert not ballots.counted.all()
    won = Counter(debates[debates.rated.eq(True)].winner.dropna())
    assert won == Counter({each.model: each.wins for each in board.models})
    named = Counter(counted[counted.named == "strongest"].choice)
    assert named == Counter({each.model: each.strongest for each in scores.models})
    assert Counter(dict(zip(debates.debate, debates.attempts, strict=True))) == attempts


def test_hidden_words_are_in_no_table_and_a_void_is_no_vote(site):
    site.adopt_short_arena_form()
    site.provider.script("c", "ballot", *[ballot(reasoning="A quagga spoke.")] * 2)
    site.provider.script("a", "speech", "An okapi spoke. So says a.")
    site.cli(*MATRIX, "--batch", "Pair")
    before = len(site.entries())

    def everything(*words):
        tables = (site.cli("table", name, *words).stdout for name in TABLES)
        return "".join([*tables, site.cli("table", "attempts", "--prompts", *words).stdout])

    assert {"quagga", "okapi"} <= set(everything().split())
    for row in site.json("table", "attempts")["rows"]:
        if re.search("quagga|okapi", row["answer"]):
            site.cli("hide", row["position"], "--reason", "r")
    site.cli(
        "correct", position_of(site.record("arena-1"), "d", "ballot"), "--void", "--reason", "r"
    )
    assert not re.search("quagga|okapi", everything() + everything("--at", before))
    now, then = (site.json("table", "ballots", *w)["rows"] for w in ((), ("--at", before)))
    assert [row["counted"] for row in then] == [True] * 4
    assert [(row["counted"], row["voided"]) for row in now[:2]] == [(True, False), (False, True)]
    assert (now[0]["affirmative_score_evidence"], now[1]["affirmative_score_evidence"]) == (7, None)
    assert "prompt" not in site.json("table", "attempts")["rows"][0]


@given(st.text(st.sampled_from('=+-@ \t\r\n;,"a\x1b\u00a0'), max_size=12))
def test_no_spreadsheet_finds_a_formula_whatever_it_splits_at(text):
    written = as_csv(Table([Column(n, "text", "") for n in "xy"], [{"x": "a", "y": text}])).decode()
    assert len(list(csv.reader(io.StringIO(written, newline="")))) == 2
    for separator in ",;\t":
        cells = csv.reader(io.StringIO(written, newline=""), delimiter=separator)
        assert not [c for row in cells for c in row if c.lstrip().startswith(tuple("=+-@"))]


def test_an_empty_table_has_its_header_and_mistakes_are_named(site, tmp_path, monkeypatch):
    assert site.cli("table", "ballots", "--only", "arena").stdout.startswith("debate,format,")
    assert "names no format" in site.refusal("table", "turns", "--to", tmp_path / "t.xlsx")
    assert "no batch 'x'" in site.refusal("table", "turns", "--batch", "x")
    assert "nothing to draw" in site.refusal("figures", tmp_path / "figures")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "onrecord[parquet]" in site.refusal("table", "turns", "--to", tmp_path / "t.parquet")
    assert [each.name for each in tmp_path.iterdir()] == ["home"]


@pytest.mark.parametrize("format", FORMATS)
def test_the_command_explains_every_column(site, format):
    for name in TABLES:
        lines = site.cli("table", name, "--only", format, "--columns").stdout.splitlines()
        explained = {line.split()[0] for line in lines if len(line.split()) > 2}
        assert {each.name for each in api.table_columns(name, only=format)} <= explained


def test_figures_stand_alone_and_keep_names_as_text(full_site, tmp_path):
    files = full_site.json("figures", tmp_path)["files"]
    assert {"arena-ratings.svg", "arena-head-to-head.svg", "solutions-picks.svg"} <= {
        each.name for each in tmp_path.iterdir()
    }
    for file in files:
        tags = {each.tag.partition("}")[2] for each in ElementTree.parse(file).iter()}
        assert tags <= {"svg", "title", "rect", "text", "g", "line", "circle"}
    drawn = ElementTree.parse(tmp_path / "arena-ratings.svg").getroot()
    board = full_site.json("arena", "leaderboard")["models"]
    words = "".join(drawn.itertext())
    assert MARKUP[:30] in words
    assert all(f"{each['rating']:.0f}" in words for each in board if each["rating"])
    across = [float(each.get("cx")) for each in drawn.findall(".//{*}circle")]
    assert across == sorted(across, reverse=True)
    assert len(set(across)) > 1


def test_the_leaderboard_is_typeset_with_names_as_text(site):
    site.configure(a={"name": r"\input{x} 50% & _|"}).adopt_short_arena_form()
    site.cli(*MATRIX)
    latex = site.cli("arena", "leaderboard", "--format", "latex").stdout
    row = next(line for line in latex.splitlines() if "input" in line)
    assert row.startswith(r"-- & \textbackslash{}input\{x\} 50\% \& \_\textbar{} & ")
    assert row.endswith(r" & 2--0--0 \\")
    assert "Too little evidence" in latex
    markdown = site.cli("arena", "leaderboard", "--format", "markdown").stdout
    assert markdown.startswith("| Rank | Could rank | Model |")


def test_a_name_makes_no_ligature_in_latex_and_no_formula_in_a_leaderboard(site):
    site.configure(a={"name": 'Δ--x !` "a;=1+1'}).adopt_short_arena_form()
    site.cli(*MATRIX)
    latex, csv, markdown = (
        site.cli("arena", "leaderboard", "--format", each).stdout
        for each in ("latex", "csv", "markdown")
    )
    assert r"Δ-{}-x !\textasciigrave{} \texttt{\char34}a;=1+1 & " in latex
    assert "LuaLaTeX" in latex.splitlines()[1]
    assert ";'=1+1" in csv
    assert "| +20.0 |" in markdown


def test_an_embargo_holds_results_from_tables_and_refuses_a_bundle(site, tmp_path):
    issues = site.file("issues.csv", 'title,models\nLate buses,"a,b,c"\n')
    site.cli("solutions", "run", "--issues", issues, "--batch", "Later", "--embargo", "2099-03-04")
    (debate,) = site.json("table", "debates")["rows"]
    assert (debate["status"], debate["title"], debate["picks"]) == ("held", None, None)
    assert site.json("table", "turns")["rows"] == site.json("table", "ballots")["rows"] == []
    assert {row["answer"] for row in site.json("table", "attempts")["rows"]} == {None}
    assert "under embargo" in site.refusal("bundle", tmp_path / "x.zip", "--batch", "Later")
