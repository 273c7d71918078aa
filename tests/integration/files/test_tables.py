import io
import json
import zipfile
from pathlib import Path

import pytest

from onrecord import api
from onrecord.adapters.formats.solutions.issues import read_issues
from onrecord.adapters.imports.ballots import read_ballots
from onrecord.adapters.imports.countries import country_code, country_codes
from onrecord.adapters.imports.text import read_text
from onrecord.domain.content.validation import Refused
from support.workbooks import sheet, workbook

SAMPLES = Path(__file__).parents[2] / "samples"
A, B = "O café da praça fechou – e agora?", "The library shuts before people leave work"
WITHOUT_COUNTRY = ("array.json", "extra-columns.csv", "one-a-line.txt")


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def titles(file, notices=None):
    return [
        row.issue.title for row in read_issues(file, ([] if notices is None else notices).append)
    ]


@pytest.mark.parametrize("file", sorted((SAMPLES / "issues").iterdir()), ids=lambda file: file.name)
def test_each_sample_gives_its_two_issues(site, file):
    ran = site.json("solutions", "run", "--issues", file)["debates"]
    issues = [site.record(each["id"])["issue"] for each in ran]
    countries = [None, None] if file.name in WITHOUT_COUNTRY else ["PT", "GB"]
    assert [(each["title"], each.get("country")) for each in issues] == [
        *zip((A, B), countries, strict=True)
    ]


def test_unknown_columns_are_left_out_with_a_notice(site):
    file = SAMPLES / "issues/extra-columns.csv"
    told = site.cli("solutions", "run", "--issues", file, "--dry-run").stderr
    assert "Ignoring the column 'county'. Did you mean 'country'?" in told
    assert "Ignoring the column 'notes'." in told


@pytest.mark.parametrize("name", ["arena-columns.csv", "debate-id.csv"])
def test_each_sample_of_ballots_gives_its_record(name):
    found = api.arena_rate(SAMPLES / "ballots" / name)
    ash = next(each for each in found.models if each.model == "ash")
    assert (ash.wins, ash.losses, ash.draws) == (2, 1, 2)


def test_debate_id_is_the_debate():
    rows = read_ballots(SAMPLES / "ballots/debate-id.csv", pytest.fail)
    assert [row.debate for row in rows] == ["0", "0", "1", "1", "2"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"sep=;\r\nTítulo;País\r\n{A};Portugal\r\n{B};Reino Unido\r\n"),
        ("a.csv", f"Issues,,\n,,\nid,Question,notes\n1,{A},\n2,{B},\n"),
        ("a.csv", f"Issues\n\nTitle\n{A}\n{B}\n"),
        ("a.csv", f"topic,Title (required)\nFood,{A}\nBooks,{B}\n"),
        ("a.csv", f"title,\n{A},\n{B},\n"),
        ("a.csv", f'"{A}"\r{B}\r'),
        ("a.txt", f"Issue\tCountry\n{A}\tPT\n{B}\tUK\n"),
        (
            "a.md",
            f"# May\n\nOurs:\n\n| # | **Title** |\n|--:|:--|\n| 1 | **{A}** |\n| 2 | {B} |\n\nBye.",
        ),
        ("a.txt", f"```markdown\nTitle | Notes\n--- | ---\n{A} | a \\| b\n{B} |\n```"),
        ("a.json", json.dumps({"title": "May", "data": [{"Title": A}, {"Title": B}]}, indent=1)),
        ("a.json", json.dumps({"title": "May", "issues": [A, B]})),
        ("a.txt", json.dumps([A, B])),
        ("a.json", f'// "ours\n[{{"title": "{A}",}},\n"{B}",\n]'),
        ("a.csv", f"Issues for May\n{A}\n{B}".replace("y s", "y\xa0s")),
        ("a.json", json.dumps({"values": [["id", "title"], [1, A], [2, B]]})),
        ("a.jsonl", f'{{"issue": "{A}", "summary": NaN}}\n\n{{\n"title": "{B}"\n}}\n'),
        ("a.txt", f"Issues for May\n\n{A}\n{B}"),
        ("a.txt", f'title\n"{A}"\n\n{B}\n'),
        ("a.txt", f"Here are two that I like\n\n 9. {A}\n10) {B}\n\nWant more?"),
        ("a.txt", f"To debate:\n•\t{A}\n•\t{B}\n•\n"),
        ("a.md", f"---\nby: us\n---\nMay\n===\n- [ ] {A}\n\n## Later\n* {B[:17]}\n  {B[18:]}\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_same_issues_however_they_were_saved(saved, name, text, encoding):
    assert titles(saved(name, text.encode(encoding))) == [A, B]


@pytest.mark.parametrize(
    "lines",
    [
        ["Rents, again", "Late buses"],
        ["[Draft] Late buses", "#1 worry is rent", "2030. Too late?", "-5 degrees in class"],
        ['"Free" buses cost money', "1.5 million wait for a home", "A. Smith was right"],
        ["Housing", "Problem", "Transport"],
        ["Buses | trams", "Rent - again"],
    ],
)
def test_a_plain_list_loses_no_line_and_no_word(saved, lines):
    assert titles(saved("a.txt", "\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", f"name,place\n{A},PT\n", "several columns"),
        ("a.csv", 'name,place\n"Rents, again",PT\n', "several columns"),
        ("a.csv", 'title\n"Free" buses\n', "row 2: a cell goes on after its closing quote"),
        ("a.txt", f"{A}\tPT\n{B}\tGB\n", "several columns"),
        ("a.txt", f"Concern\n{A}\n{B}\n", "'Concern' may be a header or an item"),
        ("a.md", f"- {A}\n  - in winter\n- {B}\n", "line 2 is a list within a list"),
        ("a.md", f"- {A}\nIn winter\n- {B}\n", "line 2 has no bullet"),
        ("a.md", f"|title|\n|-|\n|{A}|x|\n", "line 3 has more cells"),
        ("a.md", f"|title|\n|-|\n|{A}|\n\n|title|\n|-|\n|{B}|", "both the table at line 1 and"),
        ("a.json", '{"new": [{"title": "a"}], "done": [{"title": "b"}]}', "'new' and 'done'"),
        ("a.json", '[\n{"title": "a"}\n{"title": "b"}]', "line 3 is not valid JSON"),
        ("a.csv", "Ours, as of last May\n\nCountry\nPT\n", "'Country' may be a header"),
        ("a.csv", f"Reported concern\n{A}\n", "'Reported concern' may be a header"),
        ("a.json", "[1]", "item 1 is not a JSON object"),
        ("a.txt", r"{\rtf1\ansi Late buses}", "formatted document"),
        ("a.csv", "title,country\nLate buses,N/A\n", "row 2: The country must be"),
        ("a.xls", b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as .xlsx"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(saved, name, text, message):
    with pytest.raises(Refused, match=message):
        titles(saved(name, text))


@pytest.mark.parametrize(
    "text", ["é", "😀", "½   1ع ™語ع", "日本語です、か？！", "«—…»¿¡", "Ã©", "coding: cp1252 é"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_taken_for_anything_else(saved, text, encoding):
    assert read_text(saved("a", text.encode(encoding)), 100) == text


@pytest.mark.parametrize("text", ["É?", "£5 – €6?", "“Não” – é…"])
def test_short_windows_text_is_read(saved, text):
    assert read_text(saved("a", text.encode("cp1252")), 100) == text


@pytest.mark.parametrize(
    "data",
    [
        "title\nБиблиотека закрывается рано".encode("cp1251"),
        ("Late buses\n" * 500 + "Η βιβλιοθήκη").encode("cp1253"),
        "title\n图书馆关门太早".encode("gbk"),
        "title\n図書館が早く閉まる".encode("shift_jis"),
        A.encode() + A.encode("cp1252"),
    ],
)
def test_other_encodings_are_refused_and_never_garbled(saved, data):
    with pytest.raises(Refused, match="Save it as UTF-8"):
        read_text(saved("a", data), 10_000)


def test_settings_saved_by_windows_are_read(site):
    file = site.path / "onrecord.toml"
    file.write_text(file.read_text().replace("Model-a", "Modèle"), "utf-16", newline="\r\n")
    with site.home() as home:
        assert home.settings().models["a"].name == "Modèle"


def test_the_sheet_with_the_columns_is_the_one_read(saved):
    rows = [["Title", "Summary", "Details", "Country"], [1984, 2.5, ("date", 43900), "NA"], [B]]
    book = workbook(
        Cover=sheet([["Issues"]]), Ours=sheet(rows, merged="D2:D3"), hidden=sheet([["title"], [A]])
    )
    notices = []
    first, second = (row.issue for row in read_issues(saved("a.xlsx", book), notices.append))
    assert (first.title, first.summary, first.details) == ("1984", "2.5", "2020-03-10")
    assert (first.country, second.country, notices) == ("NA", "NA", ["Ignoring sheet 'Cover'."])


def test_two_sheets_that_both_fit_are_refused(saved):
    one = sheet([["title"], [A]])
    with pytest.raises(Refused, match="both sheet 'May' and sheet 'June'"):
        titles(saved("a.xlsx", workbook(May=one, June=one)))


def test_a_small_workbook_that_stands_for_a_vast_one_is_refused(saved):
    far = sheet([["title"], [A]]).replace('r="A2"', 'r="XFD1048576"')
    with pytest.raises(Refused, match="limit of 5,000,000 cells"):
        titles(saved("far.xlsx", workbook(One=far)))
    copies = workbook(["x" * 1_000_000], One=sheet([[("shared", 0)]] * 101))
    with pytest.raises(Refused, match="100 MB, once unpacked"):
        titles(saved("copies.xlsx", copies))
    packed = io.BytesIO(workbook(One=sheet([["title"], [A]])))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/more.xml", bytes(100_000_001))
    with pytest.raises(Refused, match="100 MB, once unpacked"):
        titles(saved("packed.xlsx", packed.getvalue()))


def counts(saved, first, second="7"):
    text = f"Model A;Model B;Result;Words A;Words B\nash;oak;Model A;{first};{second}\n"
    return read_ballots(saved("b.csv", text), pytest.fail)[0].first_words


@pytest.mark.parametrize("cell", ["1.200E+03", "1,2e3", "1200.0", "1 200", "1,200", "1.200,00"])
def test_a_count_however_a_spreadsheet_shows_it(saved, cell):
    assert counts(saved, cell) == 1200


def test_a_count_that_may_be_a_fraction_is_refused(saved):
    assert (counts(saved, "1,000"), counts(saved, "NA")) == (1000, None)
    with pytest.raises(Refused, match=r"'350\.000' may be 350 or 350000"):
        counts(saved, "350.000", "12.000")
    with pytest.raises(Refused, match="whole number"):
        counts(saved, "1.2345E+02")
    ballot = {"first": "ash", "second": "oak", "winner": "tie", "first_words": 1.234}
    with pytest.raises(Refused, match="whole number"):
        read_ballots(saved("b.json", json.dumps([ballot])), print)


def test_a_models_own_name_as_the_winner_comes_before_a_columns(saved):
    (row,) = read_ballots(saved("b.csv", "model_a,model_b,winner\nB,A,A\n"), print)
    assert row.score == 0


@pytest.mark.parametrize(
    ("code", "names"),
    {
        "GB": "gb;UK;U.K.;United Kingdom;GBR;Reino Unido;England",
        "US": "USA;U.S.;the United States;Estados Unidos;EUA;United States of America (USA)",
        "RU": "Russia;Rússia;Russian Federation",
        "KR": "South Korea;Korea, Republic of;Coreia do Sul",
        "NA": "NA;Namibia",
        "NE": "Niger",
        "CI": "Côte d’Ivoire;Ivory Coast;Costa do Marfim",
        "ST": "São Tomé e Príncipe;Sao Tome & Principe",
        "DE": "Alemanha;DE - Germany",
        "TR": "Turkey;Türkiye",
        "LC": "St. Lucia",
    }.items(),
)
def test_a_country_by_any_of_its_names(code, names):
    assert {country_code(name) for name in names.split(";")} == {code}


@pytest.mark.parametrize("typed", ["Korea", "ZZ", "#N/A", "Portugal (ES)", "-", "Portugual"])
def test_a_country_is_never_guessed(typed):
    with pytest.raises(Refused, match="is neither"):
        country_code(typed)


def test_countries_by_name_on_the_command_line(site):
    assert country_codes(["CH", "AD", "and", "Trinidad", "and", "Tobago"]) == ["CH", "AD", "TT"]
    assert site.debate("--country", "south korea")["issue"]["country"] == "KR"
    site.configure(a={"country": "UK"})
    assert site.episode("--countries", "United Kingdom, South Korea")["countries"] == ["GB", "KR"]
    with site.home() as home:
        assert home.settings().models["a"].country == "GB"
