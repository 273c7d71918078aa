import re
import shutil
from contextlib import closing
from pathlib import Path

import click
import pytest
from PIL import Image

from onrecord import api
from onrecord.adapters.settings import Settings
from onrecord.api.cli.main import onrecord
from support import reference
from support.alerts import open_inbox
from support.answers import critique, letters_in, pitch
from support.manual import PAGES, ROOT, Reader, blocks_of
from support.news import RSS, News, article, rss
from support.people import OPEN, Town
from support.site import position_of
from support.witness import Witness, policy_of

DEBATE = "solutions run --title Waste --models claude,gpt,gemini"


def with_a_debate(reader, request):
    reader.json(DEBATE)
    reader.stands_for[" KEY"] = f" {reader.json('key')['key']}"


def failing(reader, words):
    """The example with these words is one of a failed audit."""
    run = reader.run
    reader.run = lambda line: run(line, codes=[1 if words in line else 0])


def auditing(reader, request):
    with_a_debate(reader, request)
    shutil.copytree("record", "fork")
    reader.json("--home fork note Theirs.")
    reader.run("onrecord --home fork checkpoint > theirs")
    reader.json(DEBATE.replace("Waste", "Litter"))
    failing(reader, "--since theirs")


def cloning(reader, request):
    for _ in range(3):
        with_a_debate(reader, request)
    run = reader.run

    def hide_first(line):
        if line.endswith(" pull"):
            run("onrecord hide solutions-1 --reason Complaint.")
        return run(line)

    reader.run = hide_first


def interventions(reader, request):
    with_a_debate(reader, request)
    reader.json("hide solutions-1 --reason Complaint.")
    reader.json("clone https://debates.example.org copy --key KEY")
    failing(reader, "--strict")


def corrections(reader, request):
    roster = {"claude": ("gpt", "gemini"), "gpt": ("gemini", "claude"), "gemini": ("claude", "gpt")}
    reader.provider.choices = roster

    def twice(prompt):
        letters = letters_in(prompt)
        meant = critique(letters["claude"], letters["gemini"], letters["claude"])
        Path("first.json").write_text(meant)
        return meant + critique(letters["gemini"], letters["claude"], letters["claude"])

    reader.provider.script("gpt", "critique", twice)
    Path("phrase.txt").write_text("Ned Dorsay")
    debate = reader.json(f'{DEBATE} --details "Ned Dorsay throws bread away."')
    record = reader.json(f"export {debate['id']}")
    reader.stands_for["correct 24"] = f"correct {position_of(record, 'gpt', 'critique')}"


def with_issues(reader, request):
    reader.files = {"text": "issues.csv"}
    reader.provider.script("command", "group", "No groups.")  # so that it can be grouped later


def importing(reader, request):
    reader.files = {"json": "past.json"}


def news(reader, request):
    report = "<p>" + "The ministry wants a licence for every AI chip that is sold. " * 12 + "</p>"
    links = [f"https://{host}/chips" for host in ("news.example.org", "other.example.net")]
    posts = [(reader.news.serve(link, article(report)), "AI chips", report, 0) for link in links]
    for feed in ("https://news.example.org/ai.xml", "https://wire.example.org/feed/"):
        reader.news.serve(feed, rss(*posts), RSS)
    reader.provider.script("claude", "pitch", pitch(sources=links))


def panel(reader, request):
    reader.files = {"markdown": "talk.md", "json": "talk.json"}
    Path("phrase.txt").write_text("someone@mail.nowhere")
    run = reader.run

    def hold_one_first(line):
        if "--private" in line:
            reader.provider.script("gpt", "turn", "Write to someone@mail.nowhere.")
            run("onrecord panel run --question Why? --panel gpt,gemini --rounds 1", codes=[1])
        return run(line)

    reader.run = hold_one_first


def branding(reader, request):
    reader.files = {"markdown": reader.home().path / "about.md"}
    Image.new("RGB", (40, 40), "teal").save(reader.home().path / "logo.png")


def show(reader, request):
    """With eSpeak NG, since Piper has a test of its own."""
    request.getfixturevalue("espeak"), request.getfixturevalue("ffmpeg")
    Path("talk.md").write_text("**Ann (host):** Why?\n\n**Bo:** No.")
    reader.json("panel import talk.md")
    reader.stands_for["panel voices"] = "panel voices en-us+f3"


def people(reader, request):
    reader.configure(OPEN)
    with reader.home() as home:
        town = Town(None, home)
        api.set_rules(home)
        member = town.person("member")
        for _ in range(3):
            town.post(member)
        town.post(town.person("spammer"))
        reader.stands_for["$AGENT_KEY"] = api.add_agent(home, member, "Agent").secret


def money(reader, request):
    """The run with a small budget pauses."""
    run = reader.run
    reader.run = lambda line: run(line, codes=[3 if "--budget 0." in line else 0])


def monitoring(reader, request):
    reader.stands_for["jsons://hooks.example.org/debates"] = reader.enter_context(
        open_inbox()
    ).url()


def postgresql(reader, request):
    reader.json(DEBATE)
    url = request.getfixturevalue("postgres").new_database()
    reader.stands_for["postgresql://onrecord@db.example.org/debates"] = url


def witnesses(reader, request):
    request.addfinalizer((witness := Witness()).close)
    for file in (reader.home().path / "witnesses.txt", Path("trusted.txt")):
        file.write_text(policy_of(witness))
    reader.configure('[witnesses]\npolicy = "witnesses.txt"')
    with_a_debate(reader, request)
    reader.json("publish public")


def study(reader, request):
    """The bundle is verified in an empty folder, as on a reader's machine."""
    reader.files = {"text": "topics.txt"}
    run = reader.run

    def verify_elsewhere(line, **how):
        if "verify --bundle" not in line:
            return run(line, **how)
        key, report = reader.json("key")["key"], run("onrecord arena report --batch Cars").stdout
        assert report.index("Claude is rated above") < report.lower().index("exploratory")
        with reader.home() as home:
            ballots = api.get_table(home, "ballots", batch="Cars")
        assert [sum(row["counted"] for row in ballots), len(ballots)] == [48 * 3, 48 * 6]
        assert all(b"<svg" in each.read_bytes() for each in Path("figures").iterdir())
        assert len(list(Path("figures").iterdir())) >= 2
        (empty := reader.folder / "elsewhere").mkdir()
        shutil.copy("cars.zip", empty)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(empty)
            for name in ("ONRECORD_HOME", "OPENROUTER_API_KEY"):
                patch.delenv(name)
            done = run(line.replace(" KEY", f" {key}"))
        assert [each.name for each in empty.iterdir()] == ["cars.zip"]
        return done

    reader.run = verify_elsewhere


def tutorial(reader, request):
    """The reader changes a published page by hand, just before the second audit."""
    run, audits = reader.run, []

    def forge_first(line):
        if line.startswith("onrecord verify"):
            audits.append(line)
            if len(audits) == 2:
                page = Path("site/debates/solutions-1/index.html")
                page.write_text(page.read_text().replace("good food", "bad food"))
                return run(line, codes=[1])
        return run(line)

    reader.run = forge_first


# What a page takes for granted, beyond a home from `init`.
BEFORE = {
    "auditing": auditing,
    "branding": branding,
    "cloning": cloning,
    "corrections": corrections,
    "importing": importing,
    "interventions": interventions,
    "money": money,
    "monitoring": monitoring,
    "news": news,
    "panel": panel,
    "people": people,
    "postgresql": postgresql,
    "show": show,
    "site": with_a_debate,
    "solutions": with_issues,
    "study": study,
    "tutorial": tutorial,
    "witnesses": witnesses,
}
EXAMPLES = [
    pytest.param(
        page,
        id=page.stem,
        marks=[pytest.mark.needs_program] * (page.stem in ("postgresql", "show")),
    )
    for page in PAGES
    if blocks_of(page) and page.stem != "extending"  # its example runs in a copy of the source
]


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    with closing(News()) as sites, Reader(tmp_path, monkeypatch, sites) as reader:
        if "onrecord init" not in "".join(text for _, text in blocks_of(page)):
            reader.json("init")
        BEFORE.get(page.stem, lambda *_: None)(reader, request)
        reader.follow(page)
        assert reader.json("verify")["ok"]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def links_of(page):
    outside_code = re.sub("`[^`\n]*`", "", page.read_text())
    found = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", outside_code)
    return [((page.parent / (target or page.name)).resolve(), anchor) for target, anchor in found]


def test_every_link_leads_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for file, anchor in links_of(page):
            assert file.exists(), (page, file)
            assert not anchor or anchor in anchors_of(file), (page, file, anchor)


def test_the_readme_leads_to_every_page_directly_or_through_a_guide():
    listed = {file for file, _ in links_of(PAGES[0])}
    guides = {page.resolve() for page in PAGES[1:] if page.name == "README.md"}
    assert guides <= listed
    reached = listed | {file for guide in guides for file, _ in links_of(guide)}
    assert [page for page in PAGES[1:] if page.resolve() not in reached] == []


def test_each_guide_leads_to_the_pages_beside_it_and_names_real_commands():
    commands = dict(reference.commands_under(onrecord, ""))
    for guide in (page for page in PAGES[1:] if page.name == "README.md"):
        beside = {page.resolve() for page in guide.parent.glob("*.md") if page != guide}
        assert beside <= {file for file, _ in links_of(guide)}
        for line in re.findall(r"`onrecord ([^`]+)`", guide.read_text()):
            words = line.split()
            command = commands.get(words[0]) or commands[" ".join(words[:2])]
            flags = {flag for each in command.params for flag in each.opts}
            assert {word for word in words if word.startswith("--")} <= flags, line


@pytest.mark.parametrize("page", reference.pages(), ids=lambda page: page.stem)
def test_a_generated_reference_is_up_to_date(page):
    assert page.read_text() == reference.regenerated(page), "Run `make docs`."


def listed_in(name):
    return re.findall(r"^- \*\*`([a-z_ -]+)\b", (reference.FOLDER / name).read_text(), re.M)


def test_every_command_function_and_table_of_settings_is_in_its_reference_once():
    commands = [name for name, _ in reference.commands_under(onrecord, "")]
    assert sorted(each.strip() for each in listed_in("commands.md")) == sorted(commands)
    assert sorted(listed_in("python.md")) == sorted(filter(str.islower, api.__all__))
    tables = re.findall(
        r"generated: settings (\w+)", (reference.FOLDER / "settings.md").read_text()
    )
    assert sorted(tables) == sorted(Settings.__struct_fields__)


def test_every_option_has_help():
    assert [
        (name, each.opts)
        for name, command in reference.commands_under(onrecord, "")
        for each in command.params
        if isinstance(each, click.Option) and not each.help
    ] == []
