"""The Verify button notices any change to a page. Pages are changed in place."""

import json

import pytest

from support.verify_button import MODULE, press, unnoticed_changes


@pytest.mark.parametrize(
    "debate", ["solutions-1", "solutions-2", "arena-7", "panel-11", "panel-13"]
)
def test_changing_or_removing_any_piece_of_text_is_noticed(tab, debates, debate):
    assert unnoticed_changes(tab, f"{debates}/{debate}/") == []


@pytest.mark.parametrize("debate", ["panel-12", "panel-14"])
def test_the_same_holds_for_the_news_series(tab, sample, debate):
    assert sample[0].record(debate)["desk"]
    assert unnoticed_changes(tab, f"{sample[1]}/{debate}/") == []


def styled(selector, **style):
    return f"Object.assign($('{selector}').style, {json.dumps(style)})"


SPEECH, ADDED = ".turn .prose p", "Object.assign(document.createElement('p'), {textContent: 'Hi.'})"
FORGERIES = {
    "arena-7": [
        "$('.turn').remove()",
        "$('.turn').before($$('.turn')[3])",
        "$('.turn .prose').replaceWith($$('.turn .prose')[1].cloneNode(true))",
        "$$('.sides .rubric')[1].append($('.sides .pick') ?? 'Winner')",
        "$('#ballots td').before($$('#ballots td')[1])",
        *(
            f"$('{each}').append({ADDED})"
            for each in (".prose", ".verdict", "#made", "main", "body")
        ),
        f"$('#debate').before({ADDED})",
        f"$('.prose').append(Object.assign({ADDED}, {{id: 'people'}}))",
        "$('.prose').append(document.createElement('img'))",
        f"$('{SPEECH}').hidden = true",
        f"$('{SPEECH}').className = 'skip'",
        "const shut = document.createElement('details'); $('.turn').before(shut);"
        "shut.append($('.turn'))",
        f"document.styleSheets[0].insertRule('{SPEECH}::after {{ content: \"Not.\" }}')",
        styled(SPEECH, display="none"),
        styled(SPEECH, visibility="hidden"),
        styled(".turn", opacity="0.02"),
        styled(SPEECH, color="transparent"),
        styled(SPEECH, color="var(--paper)"),
        styled(SPEECH, fontSize="1px"),
        styled(SPEECH, position="absolute", left="-9999px"),
        styled(SPEECH, textIndent="-9999px"),
        styled(SPEECH, clipPath="inset(100%)"),
        styled(SPEECH, transform="scale(0)"),
        styled(SPEECH, textDecoration="line-through"),
        styled(SPEECH, unicodeBidi="bidi-override", direction="rtl"),
        styled(".turn", height="1px", overflow="hidden"),
        styled("#transcript", display="flex", flexDirection="column-reverse"),
    ],
    "solutions-1": [
        "$$('.notice').at(-1).remove()",
        "$('#corrections').remove()",
        "$('#interventions').remove()",
        styled("#interventions li", position="absolute", top="0"),
        "$('#withheld li').remove()",
        "$('.comments li').remove()",
        "$('.ranking tbody').append($('.ranking tbody tr'))",
        "$('.comments .withheld').parentElement.textContent = 'Praise from c.'",
        "$('.prose').textContent = 'Withheld'",
    ],
    "panel-11": [
        "$('blockquote').remove()",
        "$('.sources a').href = 'https://elsewhere.example.org/'",
        "const it = $$('.prose p').find((p) => p.textContent.startsWith('2*3*4'));"
        "it.textContent = it.textContent.replaceAll('*', '')",
    ],
}


@pytest.mark.parametrize("debate", FORGERIES)
def test_what_is_moved_added_or_hidden_is_noticed(tab, debates, debate):
    tab.goto(f"{debates}/{debate}/")
    changes = ", ".join(f"() => {{ {each} }}" for each in FORGERIES[debate])
    passed = tab.run(f"""async () => {{
      const check = await ({MODULE})("check");
      const [expected, body] = [await check.rebuilt(), document.body.cloneNode(true)];
      const $$ = (selector) => [...document.querySelectorAll(selector)], $ = (it) => $$(it)[0];
      const [sheet] = document.styleSheets, rules = sheet.cssRules.length;
      return [{changes}, () => {{}}].map((change) => {{
        document.body = body.cloneNode(true);
        if (sheet.cssRules.length > rules) sheet.deleteRule(0);
        change();
        return !check.differenceFrom(expected);
      }});
    }}""")
    tried = zip([*FORGERIES[debate], "nothing"], passed, strict=True)
    assert [change for change, has_passed in tried if has_passed] == ["nothing"]


def test_a_difference_is_named_and_no_attribute_excuses_it(tab, debates):
    tab.goto(f"{debates}/arena-7/")
    tab.run("() => { document.getElementById('debate').dataset.positions = '' }")
    assert press(tab)[0] == "passed"
    tab.run("() => { document.querySelectorAll('.prose p')[1].textContent = 'No bell rang.' }")
    outcome, words, _ = press(tab)
    assert outcome == "failed"
    assert words.startswith("Failed. The page shows “No bell rang.")
    assert "where the log gives “A bell\\x07 rang." in words
    assert tab.run("() => document.querySelector('.altered').textContent") == "No bell rang."


@pytest.mark.parametrize(
    ("logged", "shown", "is_true"),
    [
        ("A **bold** and _slanted_ `word`.", "A bold and slanted word.", True),
        ("A **bold** word.", "A **bold** word.", True),
        (
            "## Costs ##\n\n- one\n* two\n\n1) three\n\n> four",
            "Costs • one • two 1. three four",
            True,
        ),
        ("Costs\n=====\n\n---\n\n```python\nx = 2*3\n```", "Costs python x = 2*3", True),
        ("| a | b |\n|---|--:|\n|1|0|", "a b 1 0", True),
        ("un**believ**able 5\\*", "unbelievable 5\\*", True),
        ("> | a |\n> |---|\n> | 1 |\n\n- ***", "a 1 •", True),
        ("C:\\*", "C:*", False),
        ("```not\nso\n```", "so", False),
        ("| a | b |\n|---|--:|\n|1|0|", "a b 10", False),
        ("2*3*4", "234", False),
        ("2 * 3 * 4", "2 3 4", False),
        ("snake_case_name", "snakecasename", False),
        ("It is free*", "It is free", False),
        ("-5 degrees", "5 degrees", False),
        ("- 5 degrees", "5 degrees", False),
        (">5 people", "5 people", False),
        ("a > b | c #1", "a b c 1", False),
        ("3. Cut it", "1. Cut it", False),
        ("1.5%", "15%", False),
        ("the therapist", "the the rapist", False),
        ("It is *not* so.", "It is so.", False),
        ("So it is.", "So it is. Not.", False),
    ],
)
def test_only_markdowns_own_marks_may_differ(in_chromium, debates, logged, shown, is_true):
    if "arena-8" not in in_chromium.run("() => location.href"):
        in_chromium.goto(f"{debates}/arena-8/")
    compare = f"""async ([logged, shown]) => {{
      const {{ firstDifference, prose }} = await ({MODULE})("compare");
      return !firstDifference(shown, prose(logged));
    }}"""
    assert in_chromium.run(compare, [logged, shown]) == is_true


@pytest.mark.parametrize(
    ("shown", "quoted"),
    [
        ("A tram is free for all who ride. Next part.", ["“tram is”", "“bus is”"]),
        ("A bus is not free for all who ride. Next part.", ["“not free”", "“free”"]),
        ("A bus is for all who ride. Next part.", ["“for”", "“free for”"]),
        ("A bus is freer for all who ride. Next part.", ["“freer for”", "“free for”"]),
        ("A bus is free for all who pay. Next part.", ["“pay.”", "“ride.”"]),
    ],
)
def test_one_changed_word_is_quoted_with_little_else(in_chromium, debates, shown, quoted):
    if "arena-8" not in in_chromium.run("() => location.href"):
        in_chromium.goto(f"{debates}/arena-8/")
    compare = f"""async (shown) => {{
      const {{ firstDifference, prose }} = await ({MODULE})("compare");
      const claims = [prose("A bus is free for all who ride."), "Next part."];
      const found = firstDifference(shown, claims);
      return [found.shown, found.wanted];
    }}"""
    assert in_chromium.run(compare, shown) == quoted
