"""What each kind of page must hold, read from the shared published site."""

import html
import re
from xml.etree import ElementTree

import pytest

from onrecord.adapters.imports.methods import shipped_method
from support.web import Html


@pytest.fixture
def read(full_site):
    return lambda path: (full_site.public / path / "index.html").read_text()


def part(source, anchor):
    """The section with this id, or the step of a record."""
    rest = source.split(f' id="{anchor}"')[1].partition(">")[2]
    return re.split('</section>|<li id="p', rest)[0]


def listed(source):
    return set(re.findall(r'href="[^"]*/((?:solutions|panel|arena)-\d+)/[#"]', source))


@pytest.mark.parametrize(
    ("path", "debates"),
    [
        ("solutions", "solutions-1 solutions-2 solutions-3 solutions-4 solutions-5 solutions-6"),
        ("solutions/language/pt", "solutions-2"),
        ("arena", "arena-7 arena-8 arena-9 arena-10"),
        ("arena/topic/tariffs", "arena-9 arena-10"),
        ("panel/series/panel", "panel-11 panel-12"),
        ("panel/series/submitted", "panel-13"),
        ("debates/status/failed", "arena-8"),
        ("batches/batch-2/list", "arena-9 arena-10"),
        ("models/d", "solutions-1 arena-7 arena-8 arena-9 arena-10"),
    ],
)
def test_a_list_holds_its_own_debates_and_no_others(read, path, debates):
    assert listed(read(path)) == set(debates.split())


@pytest.mark.parametrize(
    ("path", "phrases"),
    [
        ("", ["Latest debates", "Is thrift a virtue?", "To report a problem: Us"]),
        ("models/b", ["Made by Lab-b", "b Model-b · openrouter", "Appearances (10)"]),
        ("decisions", ["<zebra> noted: Note", "operator stopped the debate: Stop"]),
        ("corrections", ["voided the critique of Model-d", "found an e-mail address"]),
        ("cautions", ["may be invented", "models' taste, not a vote", "privacy screen is narrow"]),
        ("verify", ["onrecord verify --site ADDRESS --key KEY", "What no audit can prove"]),
        ("batches/batch-2", ["2 debates, planned together", "won 2, lost 0, drew 0"]),
        ("arena/report", ["Six questions", "95% interval", "Sample", "best in rebuttal"]),
        ("solutions/how", ["four attempts", "220 words", "Its own is A", "most often named"]),
        (
            "panel/how",
            [
                *("two to six panelists", "moves on by one place", "Temperature is 0.9"),
                *("two attempts", "returns to the opening question", "over a third"),
                *("appeared least", "quick check", "No panelist is from", "at most half"),
                *("different sites", "robots.txt", "80 words", "40 of the post's words"),
            ],
        ),
        (
            "arena/how",
            [
                *(f"About {words}" for words in ("800", "1,000", "500", "700", "400")),
                *("3 questions", "four attempts", "judged least", "the same judges"),
                *("from 1 to 10", "more than half", "Bradley-Terry"),
            ],
        ),
        (
            "debates/arena-7",
            ["Only an audit, with a key that you got elsewhere", "onrecord verify --site"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_standing_page_holds_what_it_is_for(read, path, phrases):
    text = Html(read(path)).text
    assert [each for each in phrases if each not in text] == []


@pytest.mark.parametrize(
    ("form", "name"),
    [("solutions", "mechanism"), ("panel", "talk-show"), ("arena", "lincoln-douglas")],
)
def test_a_methods_page_has_every_prompt_exactly_and_its_change_log(read, form, name):
    source = read(f"methods/{form}/{name}-v1")
    shown = {html.unescape(each) for each in re.findall("<pre[^>]*>(.*?)</pre>", source, re.S)}

    prompts = shipped_method(form, name).prompts.values()
    assert shown == {template for language in prompts for template in language.values()}
    assert re.search(f"Change log.*{name}, version 1.*the default method", Html(source).text)


def test_feeds_hold_finished_debates_and_a_page_has_preview_tags(full_site, read):
    entries = ElementTree.parse(full_site.public / "arena/feed.xml").findall("{*}entry/{*}link")
    tags = {a.get("property"): a.get("content") for _, a in Html(read("debates/arena-9")).elements}

    assert [each.get("href").split("/")[-2] for each in entries] == [
        "arena-10",
        "arena-9",
        "arena-7",
    ]
    assert tags["og:title"].startswith("Resolved: The tariffs")
    assert tags["og:description"] == "An AI debate: Model-b for, Model-c against."


def test_a_solutions_page_has_groups_the_pick_and_criticisms_with_their_replies(read):
    cards = part(read("debates/solutions-2"), "solutions")
    card = Html(cards.split('id="solution-a"')[1].partition("</article>")[0]).text

    assert ' class="group">' in cards
    assert re.search("Plan A Escolha empatada.*Blame from [bc].*Reply 1 from a", card)


def test_a_portuguese_debate_has_no_english_heading(read):
    def headings(path):
        return set(re.findall(r"<(?:h2|dt)>([^<]+)<", read(path)))

    assert len(headings("debates/solutions-2")) > 15
    assert headings("debates/solutions-2") & headings("debates/solutions-1") == set()


def test_an_episodes_page_runs_from_background_to_how_it_was_made(read):
    source = read("debates/panel-11")
    order = ["background", "transcript", "note", "made"]
    background, _, note, made = (Html(part(source, each)).text for each in order)

    assert [each for each in Html(source).ids if each in order] == order
    assert ["this story involves Lab-g" in each for each in (background, note)] == [True, True]
    assert "Written after the recording by the AI editor, Model-g" in note
    for words in (
        "and Model-b. Host: Model-c.",
        "2 rounds, with a cap of 4 sentences",
        "Method: talk-show, version 1",
        *(f"Model-{key} Lab-{key} {key} openrouter" for key in "bcg"),
    ):
        assert words in made


def test_an_arena_page_has_the_two_sides_and_each_ballot(read):
    source = read("debates/arena-10")
    ballots = Html(part(source, "ballots")).text

    assert re.search("Affirmative M Model-c .* Negative Winner M Model-b ", Html(source).text)
    assert ballots.count("For the negative, Model-b") == ballots.count("It was clearer.") == 2
    assert "Argumentation58 Evidence58 Rebuttal58 Rhetoric58" in ballots


@pytest.mark.parametrize("debate", ["solutions-1", "arena-7", "panel-11"])
def test_every_post_is_labelled_as_ai_and_links_to_its_own_step(read, debate):
    posts = re.split(r'<\w+ [^>]*class="(?:post|card) ', read(f"debates/{debate}"))[1:]
    record = read(f"debates/{debate}/record")

    assert len(posts) > 6
    for post in (each for each in posts if "A technical failure" not in each):
        (model,) = re.search(r'models/(\w)/">', post).groups()
        assert re.search(r'"ai">AI<.*<small>Lab.* · run by Site', post.split("</header>")[0], re.S)
        step = part(record, re.search(r'record/#(p\d+)">Prompt and raw answer', post)[1])
        assert f'models/{model}/"' in step
        assert {"Prompt", "Raw answer", "Reading", "Attempt"} <= {
            *re.findall(r"<summary>(\D+?)(?: \d)?<", step)
        }


@pytest.mark.parametrize("board", ["solutions/scoreboard", "arena/leaderboard"])
def test_every_number_in_a_scoreboards_tables_is_a_link(read, board):
    tables = "".join(re.findall(r'<table class="numbers">.*?</table>', read(board), re.S))
    cells = re.findall("<(?:td|li><b)>(.*?)</(?:td|b)>", tables + read(board).split("<h2>")[0])

    assert len(cells) > 30
    assert [each for each in cells if not re.fullmatch('<a href=".*#.+">.+</a>', each)] == []


@pytest.mark.parametrize(
    ("measure", "debates"),
    [
        ("wins", {"arena-9", "arena-10"}),
        ("losses", {"arena-7"}),
        ("draws", set()),
        ("affirmative", {"arena-9"}),
        ("negative", {"arena-7", "arena-10"}),
        ("against-a", {"arena-7"}),
    ],
)
def test_a_leaderboards_number_leads_to_the_debates_that_it_counts(read, measure, debates):
    assert f'leaderboard/models/b/#{measure}"' in read("arena/leaderboard")
    assert listed(part(read("arena/leaderboard/models/b"), measure)) == debates


def test_the_leaderboard_shows_each_record_overall_and_by_topic(full_site, read):
    overall, tariffs = (Html(read(f"arena/leaderboard/{p}")).text for p in ("", "topic/tariffs"))

    assert "Model-b b 2 1 0 0 100% 50% +6.7 100%" in overall
    assert "Model-d d 0 0 0 0 – – – 0%" in overall
    assert "Model-b b 2 0 0 0 100% 100% +20.0 100%" in tariffs
    asked = full_site.json("arena", "leaderboard", "--topic", "tariffs")["models"]
    assert [(m["model"], m["wins"], m["losses"]) for m in asked] == [("b", 2, 0), ("c", 0, 2)]


@pytest.mark.parametrize(
    ("path", "caption", "figures"),
    [
        ("arena/leaderboard", "Each rating, with its 95% interval", r"Model-b\d{4}"),
        ("arena/leaderboard", "Head to head", "Model-b against Model-c: won 2, lost 0, drew 0"),
        ("debates/solutions-1", "Each row is a judge", r"Model-b Model-\w"),
        ("solutions/scoreboard", "The share of judged solutions", r"\d of \d"),
        ("debates/arena-10", "stance before the debate", "Model-d40 to 20"),
    ],
)
def test_a_chart_is_svg_with_its_figures_as_text(read, path, caption, figures):
    (chart,) = (f for f in re.findall("<figure.*?</figure>", read(path), re.S) if caption in f)
    picture, text = chart.split("</svg>")

    assert {"rect", "line"} & {tag for tag, _ in Html(picture).elements}
    assert re.search(figures, Html(text).text)
