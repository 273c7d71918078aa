"""One conversation, as a table, a chat's JSON or a Word document."""

import io
import json
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from onrecord.domain.content.validation import Refused
from support.transcripts import TALK, laid_out, reader_in
from support.workbooks import sheet, workbook


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


def objects(make):
    return [make(name, text) for name, text in TALK]


def chatgpt_export():
    def node(parent, name, text):
        content = {"content_type": "text", "parts": [text]}
        return {"parent": parent, "message": {"author": {"name": name}, "content": content}}

    nodes = {f"n{n}": node(f"n{n - 1}", *turn) for n, turn in enumerate(TALK, 1)}
    nodes |= {"n0": {"message": None, "parent": None}, "old": node("n1", "Tom", "A draft.")}
    return [{"title": "Market", "mapping": nodes, "current_node": "n4"}]


THINKING = {"type": "thinking", "thinking": "A draft."}
TABLES = {
    "a.csv": laid_out(
        '00:0{n};{name};"{text}"', "\r\n", "Market\r\nStart;Speaker Name;Content\r\n"
    ),
    "b.csv": laid_out('{name},"{text}"', "\n,[Applause]\n", "Name,Message\n"),
    "c.txt": laid_out("{name}\t{text}", "\n", "Speaker\tText\n"),
    "d.md": laid_out(
        "| **{name}** | {text} |", "\n", "# Market\n\n| Who | Said |\n|--|--|\n", "\n\nThe end."
    ),
    "e.json": json.dumps(
        [
            {"role": "system", "content": "Be brief."},
            *objects(lambda n, t: {"role": n, "content": t}),
        ]
    ),
    "f.json": json.dumps(
        {"messages": objects(lambda n, t: {"role": "user", "name": n, "content": t})}
    ),
    "g.jsonl": "\n".join(
        objects(
            lambda n, t: json.dumps({"role": n, "content": [THINKING, {"type": "text", "text": t}]})
        )
    ),
    "h.json": json.dumps({"contents": objects(lambda n, t: {"role": n, "parts": [{"text": t}]})}),
    "i.json": json.dumps(chatgpt_export()),
    "j.json": json.dumps(
        objects(lambda n, t: {"user": "U1", "text": t, "user_profile": {"real_name": n}})
    ),
    "k.json": json.dumps(
        {"segments": objects(lambda n, t: {"start": 1.5, "speaker": n, "text": f" {t}"})}
    ),
    "l.json": json.dumps({"messages": objects(lambda n, t: {"author": {"name": n}, "content": t})}),
    "fenced.txt": f"```json\n{json.dumps(objects(lambda n, t: {'name': n, 'text': t}))}\n```\n",
    "m.json": json.dumps({"conversations": objects(lambda n, t: {"from": n, "value": t})}),
    "n.json": json.dumps(
        {
            "chat_messages": objects(
                lambda n, t: {"sender": n, "text": "x", "content": [THINKING, {"text": t}]}
            )
        }
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_or_a_chats_json_has_a_turn_in_each_row(read, name):
    turns, left_out = read(TABLES[name], name)
    assert turns == TALK
    for words in ("A draft.", "Be brief.", "Applause", "The end.", "Market"):
        assert (words in left_out) == (words in TABLES[name])


def test_a_workbook_of_turns(read):
    book = workbook(Talk=sheet([("Market",), ("Speaker", "Text"), *TALK]))
    assert read(book, "a.xlsx")[0] == TALK


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def with_table(document, rows):
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return document


@pytest.mark.parametrize(
    "rows",
    [
        TALK,
        [("Speaker", "Text"), *TALK],
        [("0:01", f"{name}:", text) for name, text in TALK],
        [("Time", "Name", "What was said"), *(("0:01", *turn) for turn in TALK)],
    ],
)
def test_a_word_table_of_turns(read, rows):
    document = docx.Document()
    document.add_heading("Market", 0)
    with_table(document, [("Date", "14 March 2026"), ("Venue", "The hall")])
    with_table(document, rows).add_paragraph("Not checked.")

    turns, left_out = read(saved(document), "a.docx")

    assert turns == TALK
    assert all(words in left_out for words in ("Market", "The hall", "Not checked."))


@pytest.mark.parametrize("layout", ["teams", "headings", "bold"])
def test_a_word_document_has_labels_in_its_own_styles(read, layout):
    document = docx.Document()
    document.add_heading("Market", 0)
    for name, text in TALK:
        if layout == "teams":
            document.add_paragraph(f"\n{name}   0:03\n{text}")
            continue
        if layout == "headings":
            document.add_heading(name, 2)
        else:
            document.add_paragraph().add_run(name).bold = True
        document.add_paragraph(text)
    document.add_heading("Next steps", 1)
    document.add_paragraph("Nothing.")
    assert read(saved(document), "a.docx")[0] == TALK


def test_a_word_document_is_read_with_its_changes_accepted(read):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "The parish"
    first = document.add_paragraph("Ines: Who ")
    for change, tag, words in (("del", "delText", "gains"), ("ins", "t", "pays?")):
        run = f"<w:r><w:{tag}>{words}</w:{tag}></w:r>"
        first._p.append(parse_xml(f"<w:{change} {nsdecls('w')}>{run}</w:{change}>"))
    document.add_paragraph("Tom: Two do.")
    for item in ("Stalls: most", "Council: some"):
        document.add_paragraph(item, "List Bullet")

    turns, left_out = read(saved(document), "a.docx")

    assert turns == [("Ines", "Who pays?"), ("Tom", "Two do.\n\n- Stalls: most\n- Council: some")]
    assert left_out.split("\n")[1:] == ["gains", "The parish"]


def test_a_word_document_that_unpacks_past_the_limit_is_refused(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(101):
            archive.writestr(f"word/document{number}.xml", bytes(1_000_000))
    with pytest.raises(Refused, match="unpacked, it is over the limit of 100 MB"):
        read(file.getvalue(), "a.docx")
