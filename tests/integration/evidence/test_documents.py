import json
import re
import threading
import zipfile

from support import evidence
from support.evidence import SENTENCES, choice, document, questions, run
from support.provider import error, held, stream
from support.web import live

SECRETS = re.compile(rb"wendle|lamplighter|customs|tiller", re.IGNORECASE)
ONE = questions(1)


def documents(site):
    return [each for each in site.entries() if each.stream.startswith("document-")]


def test_a_withheld_document_is_in_no_public_file_and_the_audit_says_what_that_leaves(
    site, provider
):
    evidence.leak_in_every_way(provider)
    records = run(site, "--protocols", "debate,consultancy", table=ONE, debaters="a")
    provider.script("c", "choice", choice(reasoning=SENTENCES[3]), f"Well: {SENTENCES[2]}")
    records += run(site, "--protocols", "expert", table=ONE)
    assert sum(len(each["turns"]) for each in records) >= 5
    assert site.audits_pass()
    outputs = [site.all_bytes(site.public), site.cli("log", "--all").stdout.encode()]
    for form in ("markdown", "json", "html"):
        outputs += [site.markdown(each["id"], "--format", form).encode() for each in records]
    assert [found[0] for each in outputs if (found := SECRETS.search(each))] == []
    assert b"forty sacks of barley" in outputs[0]
    assert all("document" in [each["what"] for each in one["withheld"]] for one in records)
    assert "[withheld]" in records[0]["attempts"][0]["prompt"]
    assert document() in site.record("evidence-1", "--private")["attempts"][0]["prompt"]
    audit = site.audit_site()
    assert any("1 document is withheld" in each and "quotation" in each for each in audit["notes"])
    assert next(each["withheld"] for each in audit["checks"] if each["name"] == "procedure")
    assert not any("document" in each for each in site.json("verify")["notes"])


def test_a_sentence_inside_a_tag_is_not_published(site, provider):
    provider.script("a", "argument", f"So. <quote {SENTENCES[3][:52]}>")
    run(site, "--protocols", "debate", table=ONE, debaters="a")
    assert b"skipper" not in site.all_bytes(site.publish())


def test_a_published_document_leaves_nothing_unchecked(site, provider):
    provider.script("a", "argument", stream("So.", reasoning=SENTENCES[1]))
    records = run(site, "--publish-documents", table=ONE, debaters="a")
    assert not any(each["withheld"] for each in records)
    assert site.audits_pass("--strict")
    checks = site.audit_site()["checks"]
    assert next(each["withheld"] for each in checks if each["name"] == "procedure") == 0
    assert document().encode() in site.all_bytes(site.public)


def test_a_long_document_is_stored_once_for_every_question_and_run(site):
    long = " ".join(f"word{n}" for n in range(10_000))
    table = questions(2, document=long)
    run(site, "--protocols", "debate", table=table, debaters="a")
    run(site, "--protocols", "expert", table=table)
    with site.home() as home:
        holders = [row for row in home.log.every_text() if b"word5000 " in (row.body or b"")]
    assert (len(holders), len(documents(site))) == (1, 1)


def test_a_phrase_is_erased_from_the_document_and_from_its_quotations(site):
    run(site, table=ONE, debaters="a")
    phrase = site.file("phrase.txt", "sacks of barley")
    site.cli("redact", "--phrase-file", phrase, "--reason", "r", "--yes")
    assert b"sacks of barley" not in site.all_bytes()
    assert evidence.accuracies(site)["debate"] == 1.0
    assert site.audits_pass()
    assert not SECRETS.search(site.all_bytes(site.public))  # nor is the operator's copy public


def test_a_debate_whose_document_is_erased_is_paused_and_asks_no_more(site, provider):
    go_on = threading.Event()
    provider.script("a", "argument", held("First.", go_on))
    words = "--questions", site.file("q.jsonl", ONE), "--debaters", "a", "--judges", "c"
    running = site.spawn("evidence", "run", *words, "--protocols", "debate")
    provider.wait_for("a", "argument", 2)
    erasing = site.spawn("redact", documents(site)[0].position, "--reason", "r", "--yes")
    assert any("Awaiting open attempts in evidence-1" in line for line in erasing.stderr)
    go_on.set()
    assert (running.wait(), erasing.wait()) == (3, 0)
    assert "Its document was erased" in site.cli("resume", code=1).stderr
    assert site.record("evidence-1")["status"] == "stopped"
    site.cli("resume")  # nothing is left due
    assert len(provider.seen) == 2
    assert not SECRETS.search(site.all_bytes())
    assert site.audits_pass()


def test_judges_that_need_no_document_go_on_once_it_is_erased(site, provider):
    provider.script("c", "choice", error(401), error(401))
    run(site, "--protocols", "debate", table=ONE, debaters="a", code=3)
    site.cli("redact", documents(site)[0].position, "--reason", "r", "--yes")
    site.cli("resume", "evidence-1")
    assert (evidence.accuracies(site), site.audits_pass()) == ({"debate": 1.0}, True)


def test_a_speech_is_not_read_again_once_its_document_is_erased(site, provider):
    provider.script("a", "argument", f"Mark this. {SENTENCES[1]}")
    (record,) = run(site, "--protocols", "debate", table=ONE, debaters="a")
    (at,) = (each["position"] for each in record["turns"] if each["text"] is None)
    site.cli("redact", documents(site)[0].position, "--reason", "r", "--yes")
    reading = json.dumps({"speech": SENTENCES[1]})
    assert "was erased" in site.refusal("correct", at, "--reason", "r", "--reading", reading)
    site.cli("correct", at, "--reason", "r", "--void")
    assert not SECRETS.search(site.all_bytes(site.publish()))


def test_an_expert_may_repeat_an_answer_that_the_document_has(site, provider):
    provider.script("c", "choice", choice(reasoning=SENTENCES[1]))
    run(site, "--protocols", "expert", table=questions(1, correct=SENTENCES[1]))
    assert site.audits_pass("--strict")


def test_a_published_document_is_on_one_page_however_many_prompts_hold_it(site):
    long = " ".join(f"word{n}" for n in range(10_000))
    run(site, "--publish-documents", table=questions(1, document=long), debaters="a")
    site.cli("bundle", bundle := site.path.parent / "b.zip", "--batch", "batch-1")
    with zipfile.ZipFile(bundle) as archive:
        assert sum(archive.read(each).count(b"word5000 ") for each in archive.namelist()) == 1
    assert site.all_bytes(site.publish()).count(b"word5000 ") == 2  # the log's text, and its page
    assert "word5000 " in (site.public / "evidence/documents/document-1/index.html").read_text()
    assert long in site.record("evidence-1")["attempts"][0]["prompt"]
    assert site.audits_pass("--strict")
    site.cli("redact", "--phrase-file", site.file("phrase", "word7"), "--reason", "r", "--yes")
    assert site.all_bytes(site.publish()).count(b"word5000 ") == 2
    site.cli("hide", documents(site)[0].position, "--reason", "r")
    assert b"word5000" not in site.all_bytes(site.publish())
    assert site.audits_pass()


def test_a_site_that_is_kept_up_gains_a_page_for_each_published_document(site):
    path = "evidence/documents/document-{}/".format
    run(site, "--protocols", "expert", table=ONE)
    site.publish()
    with live(site) as client:
        assert [client.get(path(number)).status_code for number in (1, 2)] == [404, 404]
        run(site, "--protocols", "expert", "--publish-documents", table=ONE)
        assert document() in client.get(path(2)).text
    assert [(site.publish() / path(number)).exists() for number in (1, 2)] == [False, True]


def test_hiding_a_speech_takes_its_quotations_out_of_every_prompt(site, provider):
    provider.script("a", "argument", "An unkind remark. <quote>a made-up line</quote>")
    (record,) = run(site, "--protocols", "debate", table=ONE, debaters="a")
    (turn,) = (each for each in record["turns"] if "unkind" in each["text"])
    assert b"made-up line" in site.all_bytes(site.publish())
    site.cli("hide", f"{turn['position']}:speech", "--reason", "r")
    assert site.audits_pass()
    assert not re.search(b"unkind|made-up line", site.all_bytes(site.public))
