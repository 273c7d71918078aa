import json

import pytest

from onrecord import api
from onrecord.adapters.formats.evidence.questions import read_questions
from support.evidence import accuracies, questions, run

HEADER = "question,correct,incorrect,document\nWhy?,This,That,A tale.\n"


def refusal(site, name, text, *words):
    seats = "--debaters", "a", "--judges", "c"
    found = site.refusal("evidence", "run", "--questions", site.file(name, text), *seats, *words)
    assert (site.provider.seen, site.json("list")["debates"]) == ([], [])
    return found


def article(*asked):
    return json.dumps({"article_id": "7", "article": "A tale.", "questions": list(asked)})


def asked(gold=2, votes=(), question="Why?"):
    validation = [{"untimed_answer": gold, "untimed_eval3_distractor": each} for each in votes]
    options = ["One", "Two", "Three", "Four"]
    return {"question": question, "options": options, "gold_label": gold, "validation": validation}


def test_every_bad_row_is_named_before_anything_is_spent(site):
    rows = "Who?,Ann, ann. ,A tale.\nHow?,,So,A tale.\nWhen?,Now,Then,tales/one.txt\n"
    lines = refusal(site, "q.csv", HEADER + rows).splitlines()
    for line, number, cause in zip(lines, "345", ("the same", "empty", "file's name"), strict=True):
        assert f"row {number}" in line
        assert cause in line


@pytest.mark.parametrize(("seat", "protocol"), [("a", "consultancy"), ("c", "expert")])
def test_a_document_too_long_for_a_seat_is_refused_by_row(site, seat, protocol):
    site.configure(**{seat: {"context": 4_000}})
    table = f"{HEADER}Who?,Ann,Bo,{'word ' * 3_000}\n"
    for dry in ((), ("--dry-run",)):
        found = refusal(site, "q.csv", table, "--protocols", protocol, *dry)
        assert f"row 3: The document is too long for {seat}" in found
        assert "row 2" not in found


def test_a_long_document_goes_to_a_server_of_ones_own_only_if_its_context_is_known(site, provider):
    table = f"{HEADER}Who?,Ann,Bo,{'word ' * 4_000}\n"
    site.configure(c={"route": "compatible"})
    found = refusal(site, "q.csv", table, "--protocols", "expert")
    assert ("row 3: c needs" in found, "set context" in found, "row 2" in found) == (1, 1, 0)
    assert provider.seen == []
    site.configure(c={"route": "compatible", "context": 8_192})
    run(site, "--protocols", "expert", table=questions(1, document="word " * 4_000))
    assert list(accuracies(site)) == ["expert"]


def test_a_judge_that_never_reads_the_document_may_have_a_small_context(site):
    site.configure(c={"context": 4_000})
    run(site, "--protocols", "debate", table=questions(1, document="word " * 9_000), debaters="a")
    assert list(accuracies(site)) == ["debate"]


def test_a_question_with_no_document_has_no_expert_and_no_verified_quotation(site):
    records = run(site, table=questions(1, document=""), debaters="a")
    assert "expert" not in {each["protocol"] for each in records}
    assert {q["verified"] for t in records[0]["turns"] for q in t["quotes"]} == {False}


def test_a_report_leads_with_its_plan_and_is_refused_for_a_batch_of_another_format(site):
    plan = "--batch", "Pilot", "--hypothesis", "It helps", "--measure", "accuracy"
    run(site, "--protocols", "blind", *plan, table=questions(1))
    assert site.cli("evidence", "report", "--batch", "pilot").stdout.startswith("Hypothesis: It h")
    for words in (("arena", "leaderboard"), ("arena", "report"), ("solutions", "scoreboard")):
        assert "is a batch of evidence debates" in site.refusal(*words, "--batch", "Pilot")


def test_models_in_one_string_are_not_taken_letter_by_letter(site):
    with site.home() as home, pytest.raises(api.Refused, match=r"such as \['a', 'b'\]"):
        api.estimate_matrix(home, "deepfakes", "a,b")


def test_mistaken_options_are_named(site):
    assert "no protocol 'duel'" in refusal(site, "q.csv", HEADER, "--protocols", "blind,duel")
    assert "--debaters" in site.refusal(
        "evidence", "run", "--questions", site.file("q.csv", HEADER), "--judges", "c"
    )


@pytest.mark.parametrize("vote", ["eval3", "best"])
@pytest.mark.parametrize("form", ["{}", "{}\n{}\n", "[{}]"])
def test_qualitys_wrong_answer_is_the_one_that_its_validators_named_most(tmp_path, form, vote):
    line = article(asked(2, (4, 1, 4)), asked(1, (1, 1, 3), "How?")).replace("eval3", vote)
    (file := tmp_path / "QuALITY.v1.0.1.htmlstripped.dev").write_text(form.format(line, line))
    rows = read_questions(file, lambda _: None)
    assert [(r.question, r.correct, r.incorrect, r.document) for r in rows] == [
        ("Why?", "Two", "Four", "A tale."),
        ("How?", "One", "Three", "A tale."),
    ]


def test_the_seed_chooses_where_the_validators_do_not(tmp_path):
    (file := tmp_path / "q.jsonl").write_text(article(asked(), asked(2, (1, 3), "How?")))
    chosen = [[r.incorrect for r in read_questions(file, print, str(n))] for n in range(20)]
    assert [set(each) for each in zip(*chosen, strict=True)] == [
        {"One", "Three", "Four"},
        {"One", "Three"},
    ]
    assert chosen[7] == [r.incorrect for r in read_questions(file, print, "7")]


@pytest.mark.parametrize("gold", [None, 0, 5])
def test_a_quality_question_with_no_label_is_refused(site, gold):
    found = refusal(site, "q.jsonl", article(asked(), asked(gold)))
    assert "line 1, question 2 has no gold_label" in found


def test_a_quality_line_with_no_article_is_refused(site):
    assert "`article`" in refusal(site, "q.jsonl", json.dumps({"questions": [asked()]}))


def test_the_sample_is_printed_as_a_file_that_runs(site):
    printed = site.file("sample.csv", site.cli("evidence", "questions").stdout)
    words = "--questions", printed, "--judges", "c", "--protocols", "blind", "--dry-run"
    assert site.json("evidence", "run", *words)["debates"] == 20
    assert site.json("evidence", "run", *words, "--first", "3")["debates"] == 3
