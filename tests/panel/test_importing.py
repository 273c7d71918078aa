import json

import pytest

from onrecord.adapters.transcripts.files import read_transcripts
from onrecord.adapters.transcripts.speakers import Hints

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
    assert site.episode("--rounds", 1)["number"] == 8
    assert "number 7 already" in site.refusal("panel", "import", file, "--catalogue")
    assert site.audits_pass()


def test_an_import_gets_the_privacy_screen(site):
    site.configure("a")
    file = site.file("talk.txt", written("{}: ") + " Mail jo.bloggs@mail.example.com.")

    assert site.json("panel", "import", file, code=1)["status"] == "held"
    assert b"frees you" not in site.all_bytes(site.publish())
    site.cli("release", "panel-1", "--reason", "The rest is fine.")
    assert site.record("panel-1")["turns"][3]["text"] == "I stand by it."
    assert site.audits_pass()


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
        ("A: One.\nB: " + "x" * 50_001, "line 2: the turn: 50,001 characters"),
        ("A: " + "x" * 10_000_000, "over the limit of 10 MB"),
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
