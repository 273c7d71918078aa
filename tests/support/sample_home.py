"""Makes a sample home with every type of event and reading, through the product's own commands.

`support.freeze` runs it at a release. It needs Chromium, eSpeak NG, OpenSSL and PostgreSQL.
The models are scripted. The key signs nothing else.
"""

import json
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image

from onrecord import api
from onrecord.domain.events.amendments import ErasureBegun
from support import archive, evidence
from support.answers import PORTUGUESE, ballot, critique, pitch, solution
from support.news import RSS, News, article, rss
from support.people import OPEN, Town
from support.postgres import Postgres
from support.provider import COST, Provider, error, held, stream, wait_until
from support.samples import ERASED, facts_of, missing_from
from support.site import KEY, Site, position_of
from support.stamps import OpenSsl
from support.witness import Witness, policy_of

# Not `copies.json`, which names a folder on the machine that made the home.
KEPT = (
    *("onrecord.toml", "logo.png", "about.md", "signing.key", "last.checkpoint"),
    *("log.sqlite3", "accounts.sqlite3", "erased.jsonl", "revoked.jsonl"),
)
WHY = ("--reason", "For the sample.")
FEEDS = ["https://one.example.org/feed", "https://two.example.net/feed"]
WIRE = "https://wire.example.com/feed"
SETTINGS = f"""{OPEN}name = "A sample"
tagline = "Scripted models, on the record"
logo = "logo.png"
pages = ["about.md"]
[limits]
max_wait_s = 0
[people]
debates_an_author = 1
[solutions]
models = ["a", "b", "c"]
[panel]
editor = "e"
feeds = {json.dumps(FEEDS)}
wire_feed = "{WIRE}"
"""
NO_STORY = '{"question": null, "sources": []}'
SHORT_FORM = """form = "debate"
phases = [
    { name = "affirmative_constructive", speaker = "affirmative", words = 80 },
    { name = "negative_constructive", speaker = "negative", words = 80 },
]
"""


def _solutions(site, provider, news):
    link = news.serve("https://one.example.org/bread", article("<p>Bread.</p>"))
    provider.script("a", "propose", f"Here it is:\n```json\n{solution('a', sources=[link])}\n```")
    provider.script("b", "propose", error(500), solution("b", new=f"{ERASED} tried it."))
    provider.script("c", "propose", stream(solution("c"), reasoning="Let me think."))
    provider.script("a", "critique", critique("C", "B") + critique("B", "C"))
    record = site.debate()
    meant = "--reading", critique("C", "B")
    site.cli("correct", position_of(record, "a", "critique"), *meant, *WHY)
    site.cli("resume")
    site.cli("solutions", "group", "solutions-1", "--grouper", "e")
    site.cli("solutions", "group", "solutions-1", "--approve")
    site.cli("redact", "--phrase-file", site.file("phrase.txt", ERASED), *WHY, "--yes")
    praise = f"{position_of(record, 'c', 'critique')}:strongest"
    for command in ("hide", "unhide", "hide"):
        site.cli(command, praise, *WHY)

    provider.script("a", "propose", solution("a"), solution("a", **PORTUGUESE))
    issues = site.file("issues.csv", "title\nAs lojas deitam fora comida que ainda está boa")
    site.cli("solutions", "run", "--issues", issues, "--models", "a", "--batch", "Primavera")
    site.cli("batch", "leave-out", "Primavera", *WHY)

    for key in "ab":
        provider.script(key, "propose", error(402))
    site.debate(code=3)
    site.configure("abcde", SETTINGS, b={"route": "compatible"})
    site.cli("resume", "solutions-3", "--without", "a", "--budget", 1)
    site.configure("abcde", SETTINGS)
    site.debate("--budget", 0, code=3)
    site.cli("stop", "solutions-4", *WHY)

    archive.imported(site, archive.archived(1))
    dropped = stream("Half an answer", id="gen-1")
    dropped.chunks, dropped.drop, provider.late_costs["gen-1"] = dropped.chunks[:2], True, COST
    provider.script("a", "propose", dropped)
    ends = (datetime.now(UTC) - timedelta(days=6)).isoformat()
    site.debate("--models", "a", "--embargo", ends, title="Parks are dark at night")
    for title in ("Streets are noisy", "Rivers are dirty"):  # the first stays under embargo
        record = site.debate("--models", "a", "--embargo", "release", title=title)
    site.cli("release", record["id"], *WHY)
    repeat = site.debate("--models", "a", "--embargo", "release", title="Rivers are dirty")
    site.cli("release", repeat["id"], *WHY)


def _arena(site, provider):
    run = "arena", "run", "--topic", "deepfakes", "--affirmative", "a", "--negative", "b"
    record = site.record(site.json(*run, "--judges", "c,d")["id"])
    site.cli("correct", position_of(record, "d", "ballot"), "--void", *WHY)
    site.cli("redact", record["turns"][1]["position"], *WHY, "--yes")
    provider.script("e", "ballot", ballot("negative"))
    site.cli("arena", "rejudge", record["id"], "--judges", "e")
    (site.path.parent / "short").mkdir()
    site.cli("method", "adopt", site.file("short/method.toml", SHORT_FORM).parent, *WHY)
    provider.script("a", "speech", "This is cut", stream("off", finish="length"))
    site.cli(*run, "--judges", "c")
    provider.script("b", "speech", stream("Half a", finish="length"))
    site.cli(*run, "--judges", "c", code=1)

    plan = "--hypothesis", "Model-a is the better debater.", "--measure", "rating"
    seats = "--models", "a,b", "--judges", "c"
    site.cli("arena", "matrix", "--topic", "tariffs", *seats, "--batch", "Cup", *plan)
    site.cli("arena", "matrix", "--extend", "Cup", "--repeats", 2)
    site.cli("arena", "rejudge", "--batch", "Cup", "--variant", "clipped", "--judges", "d")
    for undo in ((), ("--undo",)):
        site.cli("same-model", "c", "d", *undo, *WHY)
    return record["id"]


def _evidence(site, provider):
    """Returns the words that run more of them, and one debate."""
    folder = site.path.with_name("brief")
    site.cli("method", "show", "--format", "evidence", "--to", folder)
    settings = folder / "method.toml"
    settings.write_text(settings.read_text().replace("rounds = 3", "rounds = 1"))
    words = "--method", folder, "--at-once", 1
    provider.script("a", "argument", lambda p: f"{evidence.argument(p)} {evidence.SENTENCES[1]}")
    records = evidence.run(site, *words, "--batch", "Barges", table=evidence.questions(1))
    provider.script("c", "choice", evidence.choice(reasoning=evidence.SENTENCES[3]))  # a copy
    evidence.run(site, *words, "--protocols", "expert", table=evidence.questions(1))
    return words, records[0]["id"]


def _panel(site, provider, news):
    provider.script("a", "turn", "Write to someone@mail.nowhere.")
    episode = site.episode("--panel", "a,b", "--rounds", 2, code=1)
    site.cli("release", episode["id"], *WHY)
    talk = "Question: Is thrift a virtue?\n\nModel-c (host): Is it?\n\nModel-a: Yes."
    site.cli("panel", "audio", site.json("panel", "import", site.file("talk.txt", talk))["id"])

    report = "<p>" + "The ministry wants a licence for every AI chip that is sold. " * 12 + "</p>"
    links = [news.serve(feed.replace("feed", "chips"), article(report)) for feed in FEEDS]
    for feed, link in zip(FEEDS, links, strict=True):
        news.serve(feed, rss((link, "AI chips", "Licences for AI chips.", 0)), RSS)
    quote = {"text": "a licence for every AI chip", "speaker": "The ministry", "link": links[0]}
    provider.script("e", "pitch", NO_STORY, pitch(sources=links, quote=quote))
    site.cli("panel", "daily", code=1)
    site.cli("panel", "daily", "--retry")
    news.serve(WIRE, rss((f"{WIRE}/one", "AI chips", report, 0)), RSS)
    provider.script("e", "note", "No note.")
    site.cli("panel", "wire", code=1)


def _people(site, arena, quiz, wait):
    with site.home() as home:
        town = Town(site, home)
        api.set_rules(home)
        first, second = town.person("first"), town.person("second", "admin")
        debated, declined, withdrawn = (town.post(first) for _ in range(3))
        api.edit_issue(home, first, debated, api.Issue("Buses are late"))
        for wanted in (False, True, False):
            api.choose_debate(home, first, declined, wanted=wanted)
        own = api.post_solution(home, second, debated, "More buses", "Buy two.")
        comment = api.post_comment(home, first, debated, "Who?", solution=own)
        api.edit_post(home, first, comment, "Who pays?")
        api.give_answer(home, first, quiz, "A")
        api.dismiss_report(home, api.report_post(home, own, "It is too short."))
        api.vote_for_solution(home, first, debated, own)
        api.judge_pick(home, first, "solutions-1", agrees=True)
        for stance, after in ((30, False), (60, True)):
            api.give_stance(home, first, arena, stance, after=after)
        topic = api.suggest_topic(home, first, "Resolved: Buses should be cheap.")
        api.edit_topic(home, first, topic, "Resolved: Buses should be free.")
        api.rule_on_topic(home, topic, approved=True)
        api.vote_for_topic(home, second, topic)
        report = api.report_post(home, topic, "It is dull.")
        wait(days=7)
        town.work()
        api.dismiss_report(home, report)
        town.work()
        api.withdraw_debate(home, withdrawn, "It repeats another.")
        api.order_debate(home, town.post(second, wants_debate=False))

        third = town.person("third")
        api.delete_post(home, third, api.post_comment(home, third, debated, "Never mind."))
        api.set_public_name(home, third, "A night owl")
        api.suspend_account(home, "third", "It posts too much.")
        api.delete_account(home, "third", erase_posts=True)
        topic = api.suggest_topic(home, second, "Resolved: Trams should run all night.")
        api.rule_on_topic(home, topic, approved=True)
        api.order_topic(home, topic)
        api.unapprove_topic(home, topic, "It can wait.")


def _witnessed(site, provider):
    """A redaction during a debate. The witnesses then go, so that the home needs none."""
    (folder := site.path.with_name("stamps")).mkdir()
    with closing(Witness()) as witness, closing(OpenSsl(folder)) as stamps:
        (site.path / "witnesses.txt").write_text(policy_of(witness))
        more = f'[witnesses]\npolicy = "witnesses.txt"\ntimestamps = "{stamps.url}"'
        site.configure("abcde", SETTINGS + more)
        provider.script("a", "propose", solution("a", new=f"{ERASED} tried it."))
        provider.script("b", "critique", held(critique(), late := threading.Event()))
        asked, running = len(provider.asked("b", "critique")), site.spawn_debate()
        provider.wait_for("b", "critique", asked + 1)
        phrase = "--phrase-file", site.file("phrase.txt", ERASED)
        redacting = site.spawn("redact", *phrase, *WHY, "--yes")
        wait_until(lambda: ErasureBegun in (type(each.event) for each in site.entries()), 120)
        late.set()
        assert (running.wait(120), redacting.wait(120)) == (3, 0)
        site.cli("resume", json.loads(running.stdout.read())["id"])
    site.configure("abcde", SETTINGS)


def _unfinished(site, provider, briefly):
    """One of each format, and one whose process was killed, for a later release to finish."""
    site.debate("--models", "a", "--budget", 0, title="Benches are broken", code=3)
    for step in ("speech", "turn", "argument"):
        provider.script("b", step, error(402))
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c"
    site.cli("arena", "run", "--topic", "Resolved: Tolls should go.", *sides, code=3)
    cast = "--panel", "a,b", "--host", "c"
    site.cli("panel", "run", "--subject", "Thrift", *cast, "--rounds", 1, code=3)
    table = evidence.questions(1, question="What was aboard?")
    evidence.run(site, *briefly, "--protocols", "debate", table=table, code=3)
    provider.script("a", "propose", provider.hang())
    asked = len(provider.asked("a", "propose"))
    running = site.spawn("solutions", "run", "--title", "Lifts are out of order", "--models", "a")
    provider.wait_for("a", "propose", asked + 1)
    running.kill()
    running.wait()


def _postgres_tables(site, patch):
    with closing(Postgres()) as server:
        patch.setenv("ONRECORD_DATABASE_URL", url := server.new_database())
        site.cli("move")
        site.cli("rebuild")
        dump = subprocess.check_output(["pg_dump", "--schema-only", "--no-owner", url], text=True)
    lines = (line for line in dump.splitlines() if not line.startswith(("--", "\\", "SET ")))
    return "\n".join(filter(None, lines)) + "\n"


def make(folder):
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Provider()) as provider,
        closing(News()) as news,
        closing(Site(Path(scratch, "home"), provider)) as site,
        pytest.MonkeyPatch.context() as patch,
    ):
        real = time.time_ns

        def go_back(days):
            patch.setattr(time, "time_ns", lambda: real() - days * 86_400 * 10**9)

        patch.setenv("OPENROUTER_API_KEY", KEY)
        patch.setenv("NO_PROXY", "127.0.0.1")
        patch.setenv("ONRECORD_CLOCK_IS_RIGHT", "1")
        patch.delenv("ONRECORD_DATABASE_URL", raising=False)
        patch.setattr(api.Home, "web", lambda _: news.web())
        site.configure("abcde", SETTINGS)
        Image.new("RGB", (64, 64), "teal").save(site.path / "logo.png")
        (site.path / "about.md").write_text("# About\n\nEvery model here is scripted.\n")
        go_back(7)  # so that a week can pass, and the log still end today
        site.cli("models", "--check", "--models", "a")
        _solutions(site, provider, news)
        arena = _arena(site, provider)
        briefly, quiz = _evidence(site, provider)
        _people(site, arena, quiz, lambda days: go_back(7 - days))
        _panel(site, provider, news)
        site.cli("correct", site.json("note", "This home is a sample.")["position"], *WHY)
        _witnessed(site, provider)
        _unfinished(site, provider, briefly)
        site.publish()
        facts = facts_of(site)
        assert site.audits_pass()
        assert not (missing := missing_from(site.path)), f"Make the sample log these: {missing}"
        folder.mkdir(parents=True)
        for name in KEPT:
            shutil.copy(site.path / name, folder)
        shutil.copytree(site.path / "audio", folder / "audio")
        (folder / "postgresql.sql").write_text(_postgres_tables(site, patch))
        (folder / "facts.json").write_text(json.dumps(facts, indent=1, sort_keys=True) + "\n")
