import re
from html import unescape

import pytest

from onrecord.domain.content.phrasing import inert
from onrecord.projections.site.markup.prose import MOST_CHARACTERS, prose, without_marks
from support.speeches import SPEECH, mixed
from support.web import Html

BLOCKS = {"p", "blockquote", "ul", "ol", "li", "pre", "hr", "div", "h4", "h5", "h6"}
TAGS = BLOCKS | {"table", "thead", "tr", "th", "td", "em", "strong", "code"}


def html(text):
    return str(prose(text, 4).html)


def seen(text):
    numbered = re.sub(r'<li value="(\d+)">', r" \1 ", html(text))
    return unescape(re.sub("<[^>]*>", " ", re.sub("</?(em|strong|code)>", "", numbered)))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("*a* **b** _c_ `d`", "<p><em>a</em> <strong>b</strong> <em>c</em> <code>d</code></p>"),
        ("## a\n#### b\n## c\n# d", "<h4>a</h4><h5>b</h5><h4>c</h4><h4>d</h4>"),
        ("7. a\n7. b", '<ol><li value="7"><p>a</p></li><li value="7"><p>b</p></li></ol>'),
        ("> a\n\n- b", "<blockquote><p>a</p></blockquote><ul><li><p>b</p></li></ul>"),
        ("```sh\n*a* <b>\n```", '<p class="remark">sh</p><pre><code>*a* &lt;b&gt;\n</code></pre>'),
        ("**2*3*4** in __init__", "<p><strong>2*3*4</strong> in __init__</p>"),
        ("a` b `c", "<p>a<code> b </code>c</p>"),
    ],
)
def test_marks_become_elements(text, shown):
    assert html(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        *("2*3*4", "2 * 3 * 4", "(a+b)*(c+d)*(e)", "a**b + c**d", "(*) and (*)", "src/*/x/*/y"),
        *("__init__ and __main__", "snake_case_name", ">5 people", "007. Bond", "#1 cause", "#"),
        *(
            "[a]: https://a.example/_b_/ 'c'",
            "[a](https://a.example)",
            "![a](b.png)",
            "<img src=x>",
        ),
        *("&amp; &#42; &copy;", r"C:\new\*.txt \*a\* \\", "    indented", "~~not~~ so"),
        pytest.param("> " * 40 + "deep", id="too deep"),
        pytest.param("*a* " * (MOST_CHARACTERS // 4 + 1), id="too long"),
    ],
)
def test_what_is_not_markup_here_stays_as_typed(text):
    assert prose(text, 4).is_exact
    assert seen(text).strip() == text.strip()
    assert without_marks(text) == text


def test_a_row_keeps_the_cells_that_it_was_given():
    table = "|a|b|\n|-|-:|\n|1|2|3|\n|4\\|5|\nAfter."
    assert seen(table).split() == ["a", "b", "1", "2", "3", "4\\|5", "After."]
    assert html(table).count("<td") == 4
    assert html(table).endswith("</table></div><p>After.</p>")


def test_plain_text_has_a_line_for_each_block_and_row():
    text = "## A\n**2*3*4** `b`\n- c\n  - d\n\n7) e\n\n|f|g|\n|-|-|\n|1|2|\n\n> h\n```sh\n*i*\n```"
    lines = [*filter(None, without_marks(text).splitlines())]
    assert lines == ["A", "2*3*4 b", "c", "d", "7) e", "f · g", "1 · 2", "h", "sh", "*i*"]


def test_nothing_but_marks_is_ever_lost_and_the_result_is_inert():
    def kept(words):
        return re.sub(r"[\s*_`~#>+|:=.)-]", "", words)

    for text in (SPEECH, *mixed(3000)):
        assert kept(seen(text)) == kept(inert(text)), text
        assert kept(without_marks(text).replace("·", "")) == kept(inert(text)), text
        for tag, attributes in Html(html(text)).elements:
            assert tag in TAGS
            assert set(attributes) <= {"class", "value", "role", "aria-label", "tabindex"}
