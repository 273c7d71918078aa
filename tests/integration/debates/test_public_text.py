import json

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from onrecord.domain.content.phrasing import inert
from onrecord.projections.records import markdown
from support.answers import critique, solution
from support.provider import stream
from support.site import KEY, TITLE, attempts, solution_of


def everything_public(site, run):
    outputs = [site.cli("list"), site.cli("solutions", "scoreboard"), run]
    return "".join(each.output for each in outputs) + site.markdown() + json.dumps(site.record())


def test_a_match_withholds_the_whole_text_and_says_why(site, provider):
    answer = solution("a", title="Quokka plan", cost="Ask ana@mail.nowhere")
    provider.script("a", "propose", stream(answer, reasoning="Quokka, I think."))
    run = site.cli("solutions", "run", "--title", TITLE)
    assert "Quokka" not in everything_public(site, run)
    assert "ana@" not in everything_public(site, run) + provider.asked("b")[1].prompt
    record = site.record()
    assert (solution_of(record, "a")["posted"], solution_of(record, "a")["title"]) == (False, None)
    assert attempts(record, "a")[0]["answer"] is None
    assert {"what": "answer", "reason": "email"}.items() <= record["withheld"][1].items()
    assert attempts(site.record("solutions-1", "--private"), "a")[0]["answer"] == answer


def test_one_withheld_comment_leaves_the_answers_other_posts(site, provider):
    provider.script("a", "critique", critique(judge="a", blame="Read /home/ana/notes.txt"))
    run = site.cli("solutions", "run", "--title", TITLE)
    assert "/home/ana" not in everything_public(site, run)
    assert "Praise from a." in site.markdown()
    assert "The comment is not posted: the privacy screen matched it." in site.markdown()


def test_a_withheld_part_of_the_issue_leaves_a_marker_in_the_prompts(site, provider):
    run = site.cli("solutions", "run", "--title", TITLE, "--summary", "Ring +351 912 345 678")
    assert "The issue's summary goes to the models, but is withheld" in run.stderr
    assert "912 345" not in everything_public(site, run)
    assert "912 345" in provider.seen[0].prompt
    assert f"Title: {TITLE}\nSummary: [withheld]\n" in site.record()["attempts"][0]["prompt"]


def test_a_configured_key_is_never_stored(site, provider):
    escaped = solution("a", cost="KEY").replace("KEY", "\\u0074" + KEY[1:])
    provider.script("a", "propose", stream(escaped, reasoning=KEY, provider=KEY))
    record = site.debate("--details", f"Our key is {KEY}.")
    assert KEY[1:].encode() not in site.all_bytes()
    assert not solution_of(record, "a")["posted"]


def test_a_models_words_cannot_steer_the_terminal(site, provider):
    provider.script("a", "propose", solution("a", title="[/b] [sic] :smile:\nnext"))
    provider.script("b", "propose", stream(solution("b"), provider="\x1b[2Jhost"))
    run = site.cli("solutions", "run", "--title", TITLE)
    assert "“[/b] [sic] :smile: next”" in run.stderr
    assert "\x1b" not in everything_public(site, run)


MARKUP = [*"*_`[]()<>#|\\&!-+=~:. \n\t", "1.", "    ", "<b>", "&amp;", "http://x.org", "```", "a"]


@given(st.lists(st.sampled_from(MARKUP) | st.text(max_size=3), max_size=20).map("".join))
def test_any_text_stays_text_in_markdown(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for escape in (markdown.block, markdown.inline):
        tokens = parser.parse(escape(text))
        assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
        spans = [span for token in tokens for span in token.children or []]
        assert {span.type for span in spans} <= {"text", "hardbreak"}
        assert " ".join(span.content for span in spans).split() == inert(text).split()


def test_only_the_colon_of_a_time_or_a_ratio_is_left_bare():
    for text in ("At 09:00", "2026-01-02 23:59:59 UTC", "By 9:30am", "Odds of 3:1"):
        assert markdown.inline(text) == markdown.block(text) == text
    for text in ("1:100:1", "1:1234:5", "1:8ball:x", "1:smile:x", "a:10", "s3://x", "mailto:a"):
        assert markdown.inline(text).count("\\:") == text.count(":")


def test_a_match_in_the_usual_answer_is_withheld_and_the_solution_stands(site, provider):
    provider.script("a", "propose", solution("a", obvious="Write to ana@mail.nowhere."))
    run = site.configure("a").cli("solutions", "run", "--title", TITLE)
    assert "ana@" not in everything_public(site, run)
    shown = solution_of(site.record(), "a")
    assert (shown["posted"], shown["title"], shown["fields"]["obvious"]) == (True, "Plan A", None)
