import hashlib
import html
import json
import os
import random
import re
import sys
from io import BytesIO
from pathlib import Path

import feedparser
import numpy as np
import pytest
import soundfile
import webvtt

from onrecord import api
from onrecord.adapters.media import speech
from onrecord.adapters.media.voices import Voice, cast_voices, espeak_voices, with_pitches
from onrecord.api.formats.panel.audio import VOICING
from onrecord.api.worker.background import BackgroundQueue
from onrecord.api.worker.journal import Journal
from onrecord.projections.formats.panel.script import LABEL, _pieces, _sentences
from support.web import live, served

CAST = ("--panel", "a,b", "--host", "h", "--rounds", 1)
WHY = ("--reason", "A complaint.")
THREE = '[panel]\nvoices = ["1.onnx", "2.onnx", "3.onnx"]\n'
# It says each line as a tone of a hundredth of a second for each character.
FAKE_PIPER = f"""#!{sys.executable} -S
import json, sys, time, wave
model, lines = sys.argv[2].rpartition("/")[2], sys.stdin.read().splitlines()
with open(__file__ + ".log", "a") as log:
    print(json.dumps([model, lines]), file=log)
for line in lines:
    with wave.open(f"{{time.monotonic_ns()}}.wav", "w") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes((b"\\0\\x10" * 20 + b"\\0\\xf0" * 20) * 4 * len(line))
"""


@pytest.fixture
def piper(site, monkeypatch):
    """Gives what each run of it was asked to say."""
    site.configure("abch", THREE)
    for number in "123":
        (site.path / f"{number}.onnx").touch()
        (site.path / f"{number}.onnx.json").touch()
    program = site.file("piper", FAKE_PIPER)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return lambda: list(map(json.loads, program.with_suffix(".log").read_text().splitlines()))


def test_espeak_voices_an_episode_and_a_redaction_removes_the_sound(site, provider, espeak):
    site.configure("abh")
    provider.script("a", "turn", "--help is a long story about the caretaker. " * 3)
    at = site.episode(*CAST)["turns"][1]["position"]

    made = site.json("panel", "audio", "panel-1")

    samples, rate = soundfile.read(made["file"])
    assert abs(len(samples) / rate - made["seconds"]) < 1
    assert 0.1 < np.abs(samples).max() < 0.9
    assert site.record("panel-1")["audio"]["size"] == Path(made["file"]).stat().st_size

    site.cli("redact", at, "--reason", "Names someone.", "--yes")

    assert site.record("panel-1")["audio"] is None
    assert list((site.path / "audio").iterdir()) == []
    assert site.json("panel", "audio", "panel-1")["seconds"] < made["seconds"] - 3
    assert site.audits_pass()
    site.cli("hide", "panel-1", *WHY)
    assert list((site.path / "audio").iterdir()) == []
    assert "hidden" in site.refusal("panel", "audio", "panel-1")
    assert "hidden" in site.refusal("panel", "video", "panel-1", "--to", site.path / "a.mp4")


def test_a_hide_during_voicing_leaves_no_sound_even_of_a_run_that_crashed(site, piper, monkeypatch):
    at = site.episode(*CAST)["turns"][1]["position"]
    (crashed := site.path / f"audio/panel-1.at-{at}.x1").mkdir(parents=True)
    (crashed / "1.wav").touch()
    say = speech._say

    def hide_first(*given):
        monkeypatch.setattr(speech, "_say", say)
        with site.home() as home:
            api.hide(home, str(at), "Rude.")
        return say(*given)

    monkeypatch.setattr(speech, "_say", hide_first)

    assert "amended meanwhile" in site.refusal("panel", "audio", "panel-1")
    assert list((site.path / "audio").iterdir()) == []


def test_piper_gets_one_voice_for_each_speaker_and_public_words_only(site, provider, piper):
    provider.script("a", "turn", "Model-a: I *do* say [[this]]. Dr. No agrees.\n\n...")
    site.cli("hide", site.episode(*CAST)["turns"][2]["position"], *WHY)

    site.cli("panel", "audio", "panel-1")

    assert piper() == [
        ["1.onnx", [LABEL, "This is Model-h.", "Speech 1 is by h.", "Speech 4 is by h."]],
        ["2.onnx", ["This is Model-a.", "I do say this .", "Dr. No agrees."]],
        ["3.onnx", ["This is Model-b.", "This turn is withheld."]],
    ]


def test_a_model_keeps_its_voice_in_any_seat_unless_the_operator_chooses(site, piper):
    site.episode(*CAST)
    site.episode("--panel", "c,h", "--host", "b", "--rounds", 1)
    first, second = (site.json("panel", "audio", f"panel-{n}")["voices"] for n in (1, 2))
    assert (first, second) == ({"h": "1", "a": "2", "b": "3"}, {"b": "3", "c": "1.up9", "h": "1"})

    site.configure("abch", THREE + 'voice_of = { C = "3.onnx" }')
    assert site.json("panel", "audio", "panel-2")["voices"] == {"b": "1.up9", "c": "3", "h": "1"}
    talk = site.file("talk.txt", "Guest: Hello.\n\nModel-a: Yes.\n\nGuest: So.\n\nModel-a: No.")
    site.cli("panel", "import", talk)
    assert list(site.json("panel", "audio", "panel-3")["voices"].values())[1] == "2"


def test_a_name_in_voice_of_must_be_somebodys(site, piper):
    def chosen(name):
        return site.configure("abh", THREE + f'voice_of = {{ "{name}" = "3.onnx" }}')

    site.episode(*CAST)
    site.episode("--panel", "a,c", "--host", "h", "--rounds", 1)
    assert "Did you mean 'model-a'" in chosen("Modle-a").refusal("panel", "audio", "panel-1")
    assert "speaks in no episode" in chosen("Zoë Li").refusal("panel", "audio", "panel-1")

    site.cli("panel", "import", site.file("talk.md", "**Zoë Li:** Hello.\n\n**Bo:** Yes."))
    for name in ("c", "zoe\u0308  li"):  # one who left the roster, and a guest
        assert "3" not in chosen(name).json("panel", "audio", "panel-1")["voices"].values()
    assert next(iter(site.json("panel", "audio", "panel-3")["voices"].values())) == "3"

    (site.path / "3.onnx.json").unlink()
    assert "3.onnx.json" in site.refusal("panel", "audio", "panel-3")


@pytest.mark.parametrize("differs_in", ["size", "age"])
def test_old_sound_is_not_offered_once_another_machine_has_voiced_again(site, piper, differs_in):
    at = site.episode(*CAST)["turns"][1]["position"]
    file = Path(site.json("panel", "audio", "panel-1")["file"])
    site.cli("redact", at, *WHY, "--yes")
    site.cli("panel", "audio", "panel-1")
    assert "Set url under [site]" in site.cli("publish", site.public).output

    with live(site) as client:
        assert client.get("audio/panel-1.mp3").content == file.read_bytes()
        if differs_in == "size":
            file.write_bytes(b"the redacted words")
        else:
            os.utime(file, (file.stat().st_mtime - 600,) * 2)
        assert client.get("audio/panel-1.mp3").status_code == 404

    assert not (site.publish() / "audio/panel-1.mp3").exists()
    assert not file.exists()


def test_an_episode_keeps_its_guid_when_the_log_takes_a_new_key(site, piper):
    def ids():
        feeds = (site.publish() / name for name in ("panel/podcast.xml", "feed.xml"))
        parsed = (feedparser.parse(BytesIO(each.read_bytes())) for each in feeds)
        return [each.id for feed in parsed for each in feed.entries]

    site.cli("panel", "audio", site.episode(*CAST)["id"])
    before, origin = ids(), site.json("key")["key"].partition("+")[0]
    site.cli("backup", copy := site.path.with_name("copy"))
    (site.path / "audio").rename(copy / "audio")
    site.path, site.public = copy, copy.with_name("restored")
    site.cli("key", "--replace", *WHY)

    assert not site.json("key")["key"].startswith(origin)
    assert (ids(), len(before)) == (before, 2)


@pytest.mark.parametrize("pool", [espeak_voices("en"), with_pitches([*map(Voice, "123456")])])
def test_over_many_episodes_no_voice_is_shared_or_changed(pool):
    draw, earlier = random.Random(3), []
    for _ in range(50):
        speakers = draw.sample("abcdefghijklmnopqrstuvwxyz", draw.randint(2, 26))
        voices = cast_voices(speakers, pool, {}, earlier)
        earlier += zip(speakers, (each.label for each in voices), strict=True)
    assert len(set(earlier)) == len({label for _, label in earlier}) == 26


def test_captions_begin_where_their_sound_does_and_are_in_the_podcast(site, provider, piper):
    site.configure("abh", f'[site]\nurl = "https://example.org"\n{THREE}')
    provider.script("a", "turn", "Is 1 < 2 --> <v Bob>true & fair? " + "Yes, on the whole, " * 6)
    site.episode(*CAST)
    assert "panel audio panel-1" in site.refusal("export", "panel-1", "--format", "vtt")
    made = site.json("panel", "audio", "panel-1")

    text = site.cli("export", "panel-1", "--format", "vtt").stdout
    cues, (samples, rate) = webvtt.from_string(text).captions, soundfile.read(made["file"])

    said = [(each.voice, " ".join(html.unescape(each.text).split())) for each in cues]
    assert said[3:5] == [
        ("Model-a", "This is Model-a."),
        ("Model-a", "Is 1 < 2 --> <v Bob>true & fair?"),
    ]
    assert max(len(words) for _, words in said) <= 84
    starts = [float(each.start[-6:]) for each in cues]
    loud = np.flatnonzero(np.abs(samples) > 0.1) / rate
    onsets = loud[np.diff(loud, prepend=-1) > 0.1]
    assert list(onsets) == pytest.approx(starts[:6] + starts[7:], abs=0.06)  # one is in two cues

    assert site.audits_pass()
    assert (site.public / "panel/captions/panel-1.vtt").read_text() == text
    written = (site.public / "panel/podcast.xml").read_bytes()
    (entry,) = feedparser.parse(BytesIO(written)).entries
    assert (entry.itunes_duration, entry.itunes_episode) == (str(made["seconds"]), "1")
    assert entry.podcast_transcript["url"] == "https://example.org/panel/captions/panel-1.vtt"
    assert written.count(b"<itunes:explicit>false<") == 2
    site.cli("hide", site.record("panel-1")["turns"][1]["position"], *WHY)
    assert not (site.public / "panel/captions").exists()


def test_sentences_and_cues_lose_no_character():
    draw = random.Random(4)
    for _ in range(300):
        parts = draw.choices(["a", "Word", "x" * 90, ", ", ". ", " ", " ", "?” "], k=150)
        line = " ".join("".join(parts).split())
        pieces = [cue for each in _sentences(line) for cue in _pieces(each, 84)]
        assert "".join(pieces).replace(" ", "") == line.replace(" ", "")
        assert all(0 < len(each) <= 84 for each in pieces)


def test_with_audio_on_the_worker_voices_what_is_new_or_was_amended(site, piper):
    def voiced(code=0):
        told = site.cli("worker", "--once", code=code).output
        return re.findall(r"episode\.voiced.*(panel-\d)", told)

    at = site.episode(*CAST)["turns"][1]["position"]
    assert voiced() == []
    site.configure("abh", THREE + "audio = true")
    assert (voiced(), voiced()) == (["panel-1"], [])

    site.cli("redact", at, *WHY, "--yes")
    assert voiced() == ["panel-1"]
    assert piper()[-2][1] == ["This is Model-a.", "This turn is withheld."]

    site.cli("correct", site.record("panel-1")["turns"][2]["position"], "--void", *WHY)
    (site.path / "2.onnx").rename(site.path / "gone")
    assert voiced(code=1) == []
    (site.path / "gone").rename(site.path / "2.onnx")
    assert voiced() == ["panel-1"]
    site.cli("hide", "panel-1", *WHY)
    assert voiced() == []
    assert site.audits_pass()


def test_a_worker_that_keeps_running_takes_up_each_change(site, piper):
    site.configure("abh", THREE + "audio = true").episode(*CAST)
    told = []
    with site.home() as home:
        queue = BackgroundQueue(home, VOICING, Journal(told.append))
        queue.run()
        site.episode(*CAST)
        site.debate()
        site.cli("hide", site.record("panel-1")["turns"][1]["position"], *WHY)
        queue.run()
        queue.run()

    assert [line["id"] for line in told] == ["panel-1", "panel-1", "panel-2"]


def test_voices_are_downloaded_once_and_whole_or_not_at_all(site, tmp_path, monkeypatch):
    name, hub = "en_US-john-medium", tmp_path / "hub/rhasspy/piper-voices/resolve/main"
    hub.mkdir(parents=True)
    listed = {"size_bytes": 5, "md5_digest": hashlib.md5(b"voice").hexdigest()}
    files = {f"{name}.onnx": listed, f"{name}.onnx.json": listed}
    (hub / "voices.json").write_text(json.dumps({name: {"files": files}}))
    (hub / f"{name}.onnx.json").write_text("voice")
    (hub / f"{name}.onnx").write_text("noise")
    with served(tmp_path / "hub") as (address, _):
        monkeypatch.setenv("HF_ENDPOINT", address)
        assert f"Did you mean '{name}'" in site.refusal("panel", "voices", "en_US-jon-medium")
        assert "arrived damaged" in site.refusal("panel", "voices", name)
        assert not list(site.path.glob("voices/*.onnx"))
        (hub / f"{name}.onnx").write_text("voice")
        assert [site.json("panel", "voices", name)["downloaded"] for _ in "12"] == [[name], []]


def test_without_a_program_it_says_what_to_install(site, monkeypatch, tmp_path):
    site.configure("abh")
    site.episode(*CAST)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert "apt install espeak-ng" in site.refusal("panel", "audio", "panel-1")
    video = ("panel", "video", "panel-1", "--to")
    assert "apt install ffmpeg" in site.refusal(*video, tmp_path / "a.mp4")
    assert "ends in .mp4" in site.refusal(*video, site.path / "log.sqlite3")
