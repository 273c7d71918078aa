import json
import re

import pytest

from onrecord.adapters.formats.panel.transcripts.files import read_transcripts
from onrecord.adapters.formats.panel.transcripts.source import Hints
from onrecord.domain.content.validation import Refused

TURNS = [
    ("Ada", "host", "Welcome. Is thrift a virtue?"),
    ("Model One", "panelist", "Yes.\n\nMy reason is this: it frees you.\nNote: not always."),
    ("GPT-6 mini", "panelist", "No, at 3:1 odds."),
    ("Model One", "panelist", "I stand by it."),
    ("GPT-6 mini", "panelist", "As do I."),
]
EPISODE = {
    "question": "Is thrift a virtue?",
    "turns": [{"speaker": name, "role": role, "text": text} for name, role, text in TURNS],
}


def written(label, between="\n\n", host="Ada (host)"):
    return between.join(
        label.format(host if role == "host" else name) + text for name, role, text in TURNS
    )


def read(tmp_path, text, name="talk.txt"):
    (tmp_path / name).write_bytes(text.encode())
    return read_transcripts(tmp_path / name, Hints(), lambda _: None)[0]


@pytest.mark.parametrize(
    "text",
    [
        written("{}: "),
        written("{}: ", "\n"),
        written("{} :\t", "\n\n\n \n"),
        "\ufeff" + written("{}: ").replace("\n", "\r\n"),
        written("**{}:** ", host="Host (Ada)"),
        written("**{}**: ", "\n\n---\n\n"),
        written("**{}**\n"),
        written("### {}\n\n"),
        written("{}:\n", "\n\n## Round 2\n\n"),
        written("- {}: "),
        written("[{}] "),
        written("[00:01:02] {}: "),
        written("{}: ").replace("Model One: I", "MODEL ONE: I"),
        "# The Show\n\nRecorded in May\n\n" + written("{}: "),
        "Episode 3: Thrift\nDate: 1 March 2026\nHost: Ada\n\n" + written("{}: ", host="Ada"),
        json.dumps(EPISODE),
        json.dumps({"Episodes": [EPISODE]}, indent=2).replace('"speaker"', '"Speaker"'),
    ],
)
def test_a_transcript_reads_the_same_however_it_was_saved(tmp_path, text):
    turns = read(tmp_path, text).turns
    assert [(turn.speaker.name, turn.speaker.role, turn.text) for turn in turns] == TURNS


@pytest.mark.parametrize("day", ["2026-03-14", "14/03/2026", "3/14/2026", "March 14, 2026"])
def test_a_date_may_have_any_clear_spelling(tmp_path, day):
    assert str(read(tmp_path, f"Date: {day}\n" + written("{}: ")).day) == "2026-03-14"


def test_a_submitted_recording_is_labelled_and_numbered_apart(site):
    site.configure("abc")
    site.episode("--rounds", 1)
    file = site.file("talk.md", "Is thrift a virtue?\n\n" + written("**{}:** "))

    record = site.record(site.json("panel", "import", file)["id"])

    assert (record["series"], record["number"], record["made"]) == ("submitted", 1, "submitted")
    assert [(turn["role"], turn["text"]) for turn in record["turns"]] == [t[1:] for t in TURNS]
    assert (record["title"], len(record["decisions"])) == ("Is thrift a virtue?", 1)
    assert "cannot confirm that it was recorded only once" in site.markdown("panel-2")
    assert any("cannot be checked: panel-2" in note for note in site.json("verify")["notes"])
    assert site.audits_pass()


@pytest.mark.both_databases
def test_a_back_catalogue_keeps_its_dates_and_numbers(site):
    site.configure("abc")
    old = [EPISODE | {"number": n, "date": f"2025-01-0{n}"} for n in (7, 3)]
    file = site.file("old.json", json.dumps(old))

    site.cli("panel", "import", file, "--catalogue")

    record = site.record("panel-2")
    assert (record["number"], record["recorded_on"], record["made"]) == (
        3,
        "2025-01-03",
        "imported",
    )
    assert "imported from the show's back catalogue" in site.markdown("panel-2")
    assert any("cannot be checked: panel-1" in note for note in site.json("verify")["notes"])
    assert site.episode("--rounds", 1)["number"] == 8
    assert "number 7 already" in site.refusal("panel", "import", file, "--catalogue")
    assert site.audits_pass()


def test_a_recording_is_imported_once_until_it_is_hidden(site):
    again = "panel", "import", site.file("talk.json", json.dumps(EPISODE))
    site.cli(*again)
    assert "already, as panel-1" in site.refusal(*again, "--dry-run")
    phrase = site.file("phrase.txt", "it frees you")
    site.cli("redact", "--phrase-file", phrase, "--reason", "r", "--yes")
    assert "already, as panel-1" in site.refusal(*again)
    site.cli("hide", "panel-1", "--reason", "r")
    assert site.json(*again)["id"] == "panel-2"


def test_an_import_is_displayed_as_an_episode_is(site):
    turns = [{"speaker": "Al", "text": "Al: I *do*.\n\nTruly."}, {"speaker": "Bo", "text": "No."}]
    site.cli("panel", "import", site.file("talk.json", json.dumps({"turns": turns})))

    page = site.cli("export", "--debate-id", "panel-1", "--format", "html").stdout
    assert re.search(r"<p>I <em>do</em>\.</p>\s*<p>Truly\.</p>", page)
    assert "its prompts differ from ours" in page


def test_an_import_gets_the_privacy_screen(site):
    site.configure("a")
    file = site.file("talk.txt", written("{}: ") + " Mail jo.bloggs@mail.nowhere.")

    assert site.json("panel", "import", file, code=1)["status"] == "held"
    assert b"frees you" not in site.all_bytes(site.publish())
    site.cli("release", "panel-1", "--reason", "The rest is fine.")
    assert site.record("panel-1")["turns"][3]["text"] == "I stand by it."
    assert site.audits_pass()


def test_a_dry_run_shows_the_speakers_the_turns_and_what_is_left_out(site):
    text = "Is thrift a virtue?\n\n" + written("{}: ") + "\n\n## Editor's note\n\nNot checked."
    file = site.file("talk.md", text)

    shown = site.cli("panel", "import", file, "--dry-run").stdout
    preview = site.json("panel", "import", file, "--dry-run")

    assert "  Ada (host), 1 turn\n  Model One (panelist), 2 turns\n" in shown
    assert "  line 14, GPT-6 mini: As do I.\n" in shown
    assert "  line 18, after the last turn: Not checked.\n" in shown
    (episode,) = preview["episodes"]
    assert [(t["speaker"], t["text"]) for t in episode["turns"]] == [t[::2] for t in TURNS]
    assert [each["text"] for each in preview["left_out"]] == ["## Editor's note", "Not checked."]
    assert [each.name for each in site.path.iterdir()] == ["onrecord.toml"]


def test_a_dry_run_refuses_a_number_that_the_catalogue_has(site):
    file = site.file("old.json", json.dumps(EPISODE | {"number": 7, "date": "2025-01-07"}))
    site.cli("panel", "import", file, "--catalogue", "--dry-run")
    site.cli("panel", "import", file, "--dry-run")
    site.cli("panel", "import", file, "--catalogue")
    logged = site.entries()

    assert "number 7 already" in site.refusal("panel", "import", file, "--catalogue", "--dry-run")
    assert site.entries() == logged


def test_an_import_gives_one_notice_for_each_kind_that_it_leaves_out(site):
    file = site.file("talk.txt", "Al: Yes.\n0:01\nBo: No.\n0:02\n" * 4 + "\n## Notes\nMine.\nOurs.")

    told = site.cli("panel", "import", file, "--keep", "18-19", "--leave-out", "20").stderr

    assert "(a time stamp): line 2, line 4, line 6, line 8, line 10 and 3 more." in told
    assert "Leaving out 'Ours.' (named by --leave-out): line 20." in told
    assert site.record("panel-1")["turns"][-1]["text"] == "No.\n\n## Notes\nMine."
    assert "has no line 99" in site.refusal("panel", "import", file, "--keep", "99")


def test_naming_the_speakers_settles_an_unclear_label(site):
    site.configure("a")
    file = site.file("talk.txt", written("{}: ") + "\nPortugal: a case in point.")
    assert "line 13: 'Portugal' may be a speaker" in site.refusal("panel", "import", file)

    site.cli("panel", "import", file, "--speakers", "model one, GPT-6 mini")

    assert site.record("panel-1")["turns"][-1]["text"] == "As do I.\nPortugal: a case in point."


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no line begins with a speaker"),
        ("Just an essay.\nWith no labels.", "no line begins with a speaker"),
        ("A: Alone.\nA: Still.", "two speakers or more"),
        ("A: One.\nB:\nA: Two.\nB: Three.", "line 2: the turn is empty"),
        ("A: One.\nB: Bell\x07.", "line 2: the turn: character 5"),
        ("\x1b[1mA: One.\nB: Two.\nC: Three.", "line 1: character 1 is the control"),
        ("A (host): One.\nB (host): Two.", "line 2: B is a second host"),
        ("Words. " * 60 + "\nA: One.\nB: Two.", "line 1: nobody is named"),
        ("Date: 01/02/2026\nA: One.\nB: Two.", "line 1: the date '01/02/2026' could be"),
        ("A: One.\nB: Two.\n" * 1_001, "line 2001: it is over the limit of 2,000 turns"),
        ("A: One.\nB: " + "X" * 50_001, "line 2: the turn: 50,001 characters"),
        ('{"turns": [\n{"speaker": "A" "text": "x"}]}', "line 2: it is not valid JSON"),
        (
            json.dumps([EPISODE, {"turns": [{"text": "x"}]}]),
            'episode 2: turn 1: it has no "speaker"',
        ),
    ],
    ids=lambda value: value[:24],
)
def test_an_unclear_or_oversized_file_is_refused_whole(site, text, reason):
    site.configure("a")

    assert reason in site.refusal("panel", "import", site.file("talk.txt", text))
    assert site.entries() == []


@pytest.mark.parametrize(
    "speech",
    [
        "Two things.\n\n1. **Cost:** it is high.\n2. **Safety:** It is low.",
        "In sum.\n\n- Bo: against\n- Cy: for",
        "I said.\n\n[inaudible] and so on.",
        "Like so.\n\n```\nName: X\n```",
        "Yes.\n\nThe problem: It is dear.",
        "3 at most.\n\n-" + " " * 40_000 + "x",
    ],
    ids=lambda value: value[:12],
)
def test_lists_and_code_in_a_speech_are_no_speakers(tmp_path, speech):
    turns = read(tmp_path, f"Al:{speech}\n\nBo: No.\n\nAl: So.\n\nBo: Well.").turns
    assert [turn.text for turn in turns] == [speech, "No.", "So.", "Well."]


@pytest.mark.parametrize(
    "text",
    [
        "Host: Welcome.\nClaude: Yes.\nPortugal: a case in point.\nGPT: No.\nHost: Bye.",
        "Host: Welcome.\nClaude: Yes.\nMistral large: Non.\nGPT: No.",
        "**Host:** Hello, Claude.\n**Claude:** Yes.\nGPT: No.\n**GPT:** No.",
    ],
)
def test_a_label_that_could_be_prose_is_refused_with_its_line(tmp_path, text):
    with pytest.raises(Refused, match=r"line 3: .* may be a speaker"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "top",
    [
        "---\nlayout: post\nquestion: Is thrift a virtue?\nmoderator: Ada\ndate: 2026-03-14\n---",
        "Question: Is thrift\na virtue?\nModerator: Ada\nLocation: Lisbon\nDate: 2026-03-14",
    ],
)
def test_facts_above_the_first_turn_are_no_speakers(tmp_path, top):
    talk = read(
        tmp_path,
        f"{top}\n\n**Ada** \u2014 Hello.\n\n**Claude Opus (Anthropic):** Yes.\n\n"
        "**Ada van der Berg (laughing):** No.\n\n**Claude:** Still.",
    )

    assert (talk.question, talk.day, len(talk.turns)) == ("Is thrift a virtue?", "2026-03-14", 4)
    assert [(each.name, each.role, each.maker) for each in talk.speakers] == [
        ("Ada", "host", ""),
        ("Claude Opus", "panelist", "Anthropic"),
        ("Ada van der Berg", "panelist", ""),
    ]


def test_a_subtitle_files_cues_are_no_part_of_a_speech(tmp_path):
    cue = "{}\n00:00:01.000 --> 00:00:04.000\n{}\n\n".format
    talk = read(tmp_path, "WEBVTT\n\n" + cue(1, "Al: Yes.") + cue(2, "Bo: No."))
    assert [turn.text for turn in talk.turns] == ["Yes.", "No."]
