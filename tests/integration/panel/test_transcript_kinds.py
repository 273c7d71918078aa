"""One conversation, as each kind of tool saves it in text."""

from pathlib import Path

import pytest
import webvtt

from onrecord.domain.content.validation import Refused
from support.transcripts import TALK, laid_out, reader_in

SAMPLES = Path(__file__).parents[2] / "samples" / "transcripts"


def cues(payload, top="WEBVTT\n\n", end="", timing="00:00:0{n}.000 --> 00:00:0{n}.900"):
    return laid_out(f"{timing}\n{payload}", top=top, end=end)


SRT = {"top": "", "timing": "{n}\n00:00:0{n},000 --> 00:00:0{n},900"}
PLAIN, BOLD = laid_out("{name}: {text}"), laid_out("**{name}:** {text}")


def after_turn(number, added, talk=BOLD):
    return talk.replace(TALK[number - 1][1], f"{TALK[number - 1][1]}\n\n{added}")


@pytest.fixture
def read(tmp_path):
    return reader_in(tmp_path)


@pytest.mark.parametrize("file", sorted(SAMPLES.iterdir()), ids=lambda file: file.name)
def test_each_sample_is_the_same_four_turns(read, file):
    assert read(file.read_bytes(), file.name)[0] == TALK


MEETINGS = {
    "otter": laid_out(
        "{name}  0:0{n}  \n{text}",
        top="The market\nSat, Mar 14, 2026 10:00AM \u2022 25:13\n\nSUMMARY KEYWORDS\nmarket, stalls"
        "\n\nSPEAKERS\nInes, Tom\n\n",
        end="\n\nTranscribed by https://otter.ai\n",
    ),
    "teams": laid_out(
        "{name}   0:0{n}\n{text}",
        top="Market-20260314_100000-Meeting Recording\nMarch 14, 2026, 10:00AM\n25m 13s\n\n"
        "Ines started transcription\n\n",
        end="\n\nInes stopped transcription",
    ),
    "teams on one line": laid_out("{name}   0:0{n} {text}"),
    "teams with cues": laid_out("0:0:{n}.0 --> 0:0:{n}.90\n{name}\n{text}", "\n"),
    "meet": laid_out(
        "{name}: {text}",
        "\n00:05:00\n",
        top="Market (2026-03-14 10:00 GMT) - Transcript\nAttendees\nInes, Tom\nTranscript\n"
        "This editable transcript was computer generated and might contain errors.\n",
        end="\nMeeting ended after 00:25:13 \U0001f44b",
    ),
    "meet as markdown": laid_out(
        "**{name}:** {text}  ",
        "\n\n### 00:01:04\n\n",
        top="# Notes\n\n## Summary\n\n" + "They talked. " * 40 + "\n\n## Transcript\n\n",
        end="\n\n### **Transcription ended after 01:27:23**\n\n"
        "*This editable transcript was computer generated and might contain errors.*",
    ),
    "zoom captions": laid_out("[{name}] 10:00:0{n}\n{text}"),
    "zoom chat": laid_out("10:00:0{n} From {name} to Everyone:\n\t{text}", "\n"),
    "zoom chat, dated": laid_out("2026-03-14 10:00:0{n} From {name} to Everyone:\n\t{text}"),
    "zoom chat, older": laid_out("10:00:0{n}\t From  {name} : {text}", "\n"),
    "zoom cloud chat": laid_out("00:58:0{n}\t{name}:\t{text}", "\n"),
    "descript": laid_out("[00:00:0{n}] **{name}:** {text}").replace(
        "for the", "[00:01:00] for the"
    ),
    "stamp after the colon": laid_out("{name}: [00:00:0{n}] {text}"),
    "rev": laid_out("{name} (00:0{n}):\n{text}"),
    "time in brackets": laid_out("{name} (00:0{n})\n{text}"),
    "time and a bar": laid_out("{name} | 00:0{n}\n{text}"),
    "bold name and time": laid_out("**{name}** 00:0{n}\n{text}"),
    "bold name, dash, time": laid_out("**{name}** - 00:0{n}\n{text}"),
    "time below": laid_out("{name}\n00:0{n}\n{text}"),
    "time above": laid_out("00:0{n}\n{name}\n{text}"),
    "time above, no gaps": laid_out("00:0{n}\n{name}\n{text}", "\n"),
    "time above a label": laid_out("00:0{n}\n{name}: {text}"),
    "time first": laid_out(
        "00:00:0{n} {name}\n{text}", "\n", top="Audio file\na.mp3\nTranscript\n"
    ),
    "fathom": laid_out("@0:0{n} - {name}\n{text}"),
    "span first": laid_out("[00:0{n}.000 --> 00:0{n}.900] {name}: {text}", "\n"),
    "names alone": laid_out("{name}\n{text}", top="Market\n\n"),
    "dashes": laid_out("{name} \u2014 {text}"),
    "tabs": laid_out("{name}\t{text}", "\n"),
    "joins and pages": PLAIN.replace("\n\nTom: Y", "\n\nMaria Silva joined the meeting\n\nTom: Y")
    .replace("\n\nInes: W", "\n\nPage 1 of 2\n\f\nInes: W")
    .replace("\n\nTom: T", "\n\n- 2 -\n\n[10:02] Maria left\n\nTom: T"),
    "bare page numbers": after_turn(2, "1", after_turn(4, "2")),
}
CAPTIONS = {
    "voices with classes": cues("<v.loud {name}><c.red>{text}</c></v>"),
    "ids and settings": cues(
        "<v {name}>{text}</v>", timing="a-{n}/0\n00:0{n}.000 --> 00:09.000 line:0"
    ),
    "blocks": cues(
        "{name}: {text}\n\nNOTE Tom: check\nthis",
        top="WEBVTT - x\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:a\n\nNOTE\nInes: no\n\n",
    ),
    "webex": cues("{text}", timing='{n} "{name}" (123)\n00:00:0{n}.000 --> 00:00:0{n}.900'),
    "escaped chevrons": cues("&gt;&gt; {NAME}: {text}"),
    "continued": cues("{name}: {text}").replace("for the", "\n\n00:02.900 --> 00:03.000\nfor\nthe"),
    "continued by name": cues("<v {name}>{text}").replace(
        "for the", "\n\n00:02.900 --> 00:03.000\n<v Tom>for <00:00:02.950>the"
    ),
    "two voices in a cue": laid_out(
        "<v {name}>{text}</v>", " ", "WEBVTT\n\n00:01.000 --> 00:09.000\n"
    ),
    "sounds": cues("{name}: {text}\n\n00:08.000 --> 00:09.000\n[Applause]"),
    "srt styles": cues('{{\\an8}}<font color="#fff"><b>{name}:</b> {text}</font>', **SRT),
    "srt dashes": cues("- {NAME}: {text}", **SRT),
    "srt brackets": cues("[{name}] {text}", **SRT),
    "srt name above": cues("{name}:\n{text}", **SRT),
    "srt without gaps": cues("{name}: {text}", **SRT).replace("\n\n", "\n"),
    "sbv": cues(">> {name}: {text}", top="", timing="0:00:0{n}.000,0:00:0{n}.900"),
    "chevrons in one line": laid_out(">> {NAME}: {text}", " "),
    "tight chevrons": laid_out(">>{name}: {text}", "\n"),
}
CHATS = {
    "chatgpt": laid_out(
        "{name} said:\nThought for 5s\n{text}",
        top="Skip to content\n",
        end="\n\nNo file chosenNo file chosen\nChatGPT can make mistakes. Check important info.",
    ),
    "said, no colon": laid_out("{name} said\n\n{text}"),
    "said, heading": laid_out("##### {name} said:\n\n{text}"),
    "said, bold": laid_out("**{name} said:** {text}"),
    "said, one line": laid_out("{name} said: {text}", "\n"),
    "whatsapp android": laid_out(
        "14/03/2026, 10:0{n} - {name}: {text}",
        "\n14/03/2026, 10:09 - Ines added Maria\n14/03/2026, 10:09 - Tom: <Media omitted>\n",
        top="14/03/2026, 10:00 - Messages and calls are end-to-end encrypted.\n",
        end=" <This message was edited>",
    ),
    "whatsapp ios": laid_out(
        "[3/14/26, 10:0{n}:00\u202fAM] {name}: {text}",
        "\n\u200e[3/14/26, 10:09:00\u202fAM] Tom: \u200eimage omitted\n",
        top="[3/14/26, 9:00:00\u202fAM] Market: "
        "\u200eMessages and calls are end-to-end encrypted.\n",
    ),
    "whatsapp finnish": laid_out("[14.3.2026 klo 10.0{n}.00] {name}: {text}", "\n"),
    "whatsapp web": laid_out("[10:0{n}, 14/03/2026] {name}: {text}", "\n"),
    "slack": laid_out("{name}  [10:0{n} AM]\n{text}", end="\n\nMaria  [10:09 AM]\njoined #market."),
    "slack, time below": laid_out("{name}\n  10:0{n} AM\n{text}", "\n"),
    "discord": laid_out("{name} \u2014 Today at 10:0{n} AM\n{text}", "\n"),
    "discord, dated": laid_out("{name} \u2014 03/14/2026 10:0{n} AM\n{text}", "\n"),
    "discord exporter": laid_out(
        "[3/14/2026 10:0{n} AM] {name}\n{text}\n\n{{Reactions}}\nthumbsup (2)",
        top="=====\nGuild: Parish\nChannel: Text / market\n=====\n\n",
        end="\n\n=====\nExported 4 message(s)\n=====\n",
    ),
    "telegram": laid_out("{name}, [14.03.2026 10:0{n}]\n{text}"),
    "irc": laid_out("[10:0{n}] <{name}> {text}", "\n"),
    "system prompt": "System: Be brief.\n\n" + PLAIN,
}
ADDED = {
    "unknown facts": "Weather: cold\nChair of the day: nobody\n\n" + PLAIN,
    "facts as a list": "# Market\n\n- **Weather:** cold\n- **Hall:** St Mary\n\n" + BOLD,
    "a list of speakers": "Speakers:\n- Ines: the chair\n- Tom: a trader\n\n" + PLAIN,
    "a moderator who is silent": "Date: 2026-03-14\nModerator: Maria Silva\n\n" + PLAIN,
    "many attendees": "Attendees:\n" + "- Someone Else\n" * 40 + "\n" + PLAIN,
    "front matter": "---\ntags:\n  - market\nweather: cold\n---\n" + PLAIN,
    "a heading": BOLD + "\n\n## Next steps\n\nNothing.\n\n### Later\n\nLess.",
    "credits": BOLD + "\n\n## Credits\n\n**Producer:** Maria\n**Sound:** Rui",
    "an underlined heading": PLAIN + "\n\nAfterword\n----------\nNothing.",
    "a bold heading": BOLD + "\n\n**Afterword**\n\nNothing.",
    "a plain heading": PLAIN + "\n\nAction items:\n- Tom: ask the council",
    "capitals": PLAIN + "\n\nMEETING NOTES\nNothing.",
    "a copyright": BOLD + "\n\nEND\n\n\u00a9 2026 The parish",
    "a title with a colon": "The Market: A Debate\nEpisode: the first\n\n" + PLAIN,
    "a fact with a stop": "Audience: forty people.\n\n---\n\n" + laid_out("## {name}\n{text}"),
    "speakers in a note": PLAIN + "\n\n# Fact check\n\nTom: wrong about the stalls.",
    "a footer": BOLD + "\n\n---\n\nThis transcript is by the parish.",
    "a footnote": BOLD + "\n\n[^1]: Not checked.",
    "a labelled note": BOLD + "\n\n**Editor\u2019s note:** Not checked.\n\nAt all.",
    "heading labels": laid_out(
        "### {name}\n\n{text}", top="# Market\n\n", end="\n\n## Later\n\nNo."
    ),
    **{
        note: after_turn(2, note)
        for note in (
            "[The recording stops for five minutes.]",
            "*(Laughter)*",
            "(Tom laughs.)",
            "_A short break followed._",
            "*[Tom leaves]*",
            "> **Editor's note:** not checked.",
            "Editor's note: not checked.",
            "## Editor's note\n\nNot checked.\n\nAt all.",
            "## Round 2\n\nThe chair changed the subject.",
            "**Part two**",
            "**Note:** the recording was paused here.",
            "Maria has joined.",
            "<!-- cut here -->",
            "--- break ---",
            "---\n\nThe recording was paused here.\n\n---",
        )
    },
}
KINDS = MEETINGS | CAPTIONS | CHATS | ADDED


@pytest.mark.parametrize("kind", KINDS)
def test_what_a_tool_or_an_editor_adds_is_no_speech(read, kind):
    assert read(KINDS[kind])[0] == TALK


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_captions_saved_on_windows(read, encoding):
    text = cues("{name}: {text}", **SRT).replace("market", "caf\xe9").replace("\n", "\r\n")
    assert read(text.encode(encoding))[0][0] == ("Ines", "Should the caf\xe9 move indoors?")


@pytest.mark.parametrize("kind", ["voices with classes", "ids and settings"])
def test_voices_agree_with_a_caption_library(read, kind):
    theirs = [(each.voice, each.text) for each in webvtt.from_string(CAPTIONS[kind])]
    assert read(CAPTIONS[kind])[0] == theirs


def test_signs_in_a_caption_are_not_tags(read):
    text = cues("<v {name}>{text}").replace("Who pays?", "R&amp;D&notes: a <b or c> &lt;i&gt;")
    assert read(text)[0][2] == ("Ines", "R&D&notes: a <b or c> <i>")


SPEECHES = [
    "First: it is cold.\n\nSecond: it is wet.\nNote: not always.",
    "## Costs\n\nThey are high.\n\n## Gains\n\n- Warmth: yes\n- Trade: more",
    "**Costs**\n\nThey are high.\n\n---\n\nSo be it.",
    "The mayor said:\nNo.\n\nWe meet at 10:30\n\nBritain left.",
    "He wrote:\n\n> The recording is wrong.",
    "(I mean it.)",
    "| Name | Text |\n|---|---|\n| a | b |",
    "Count:\n\n1\n\n2",
    "```\nTom: x\n[Music]\nPage 1\n```",
]


@pytest.mark.parametrize("speech", SPEECHES, ids=lambda each: each[:12])
@pytest.mark.parametrize(
    "turn",
    [
        "{name}: {text}",
        "**{name}:** {text}",
        "{name} said:\n{text}",
        "{name} 0:0{n}\n{text}",
        "# {name}\n{text}",
        "14/03/2026, 10:0{n} - {name}: {text}",
    ],
)
def test_a_turn_stays_whole(read, turn, speech):
    turns, _ = read(after_turn(2, speech, laid_out(turn)))
    assert turns == [TALK[0], ("Tom", f"{TALK[1][1]}\n\n{speech}"), *TALK[2:]]


def test_an_assistants_last_answer_keeps_its_headings(read):
    answer = "Yes.\n\n---\n\n## Summary\n\nCost: high.\nInes: no."
    turns, left_out = read(f"You said:\nWell?\n\nChatGPT said:\n{answer}\n\n## Editor's note\nNo.")
    assert (turns, "Editor's note" in left_out) == ([("You", "Well?"), ("ChatGPT", answer)], True)


@pytest.mark.parametrize("label", ["{}: ", "**{}**\n", "## {}\n"])
def test_a_first_turn_with_no_stop_is_not_a_fact(read, label):
    turns = [("Al", "Welcome"), ("Bo", "So.\n\n1. Cost: high\n2. Gain: low")]
    assert read("\n\n---\n\n".join(label.format(name) + text for name, text in turns))[0] == turns


def test_a_time_may_be_all_that_is_said(read):
    assert read("Ines:\nWhen?\n\nTom:\n10:30")[0][1] == ("Tom", "10:30")


@pytest.mark.parametrize(
    "turn", ["{name}  0:0{n}\n{text}", "[00:0{n}] {name}: {text}", ">> {name}: {text}"]
)
def test_one_who_speaks_once_is_a_speaker_where_a_program_marks_the_turns(read, turn):
    once = turn.format(name="Maria", text="Agreed.", n=5)
    assert read(laid_out(turn, end=f"\n\n{once}"))[0] == [*TALK, ("Maria", "Agreed.")]


OWN_HEADINGS = after_turn(2, "## Costs\n\nHigh.") + "\n\n## Gains\n\nFew."


@pytest.mark.parametrize(
    ("content", "name", "reason"),
    [
        (OWN_HEADINGS, "a.md", "line 13: '## Gains' may be .* --keep 13-15"),
        (BOLD + "\n\n## Gains\n\nFew.", "a.md", "line 9: '## Gains' may be .* --keep 9-11"),
        (BOLD + "\n\n---\n\nSo be it.", "a.md", "line 9: '---' may be .* --keep 9-11"),
        (after_turn(2, "Editor's note: no.\n\nAnd so on."), "a.md", "line 7: .* may belong"),
        (PLAIN + "\n\n## Action items\n\nTom: Ask.", "a.md", "line 9: .* more turns, or notes"),
        ("Al: A.\nBo: B.\n\n" + laid_out("## {name}\n{text}"), "a.md", "line 1: 'Al' may be"),
        (">> INES: Well?\n>> TOM: Yes.\n>> No.", "a.txt", "line 3: .* names nobody"),
        (cues("{name}: {text}\n- No."), "a.vtt", "line 5: .* names nobody"),
        (cues("{text}"), "a.vtt", "no line begins with a speaker"),
        (cues("{name}: {text}").replace("Ines: S", "S"), "a.vtt", "line 4: nobody is named"),
        (cues("{name}: {text}").replace("02.900", "x"), "a.vtt", "line 6: .* start and end"),
        ("speaker,text\nInes,Well?\n,No.", "a.csv", 'row 3: it has no "speaker"'),
        ("Ines,Well?\nTom,No.", "a.csv", "no header row with speaker and text"),
        (b"%PDF-1.7\n", "a.pdf", "is a PDF"),
        (b"{\\rtf1 Ines: a}", "a.doc", r"is an \.rtf"),
        (b"\xd0\xcf\x11\xe0\xa1", "a.doc", r"\.doc"),
        (b"PK\3\4" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument", "a.odt", r"\.odt"),
        (b"PK\3\4word/document.xml", "a.docx", "damaged"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_what_is_unclear_is_refused_with_its_place_and_the_fix(read, content, name, reason):
    with pytest.raises(Refused, match=reason):
        read(content, name)


def test_the_operator_settles_a_line(read):
    lines = frozenset(range(13, 16))
    assert read(OWN_HEADINGS, keep=lines)[0][3][1] == "The stalls do.\n\n## Gains\n\nFew."
    assert read(OWN_HEADINGS, leave_out=lines)[0][3] == TALK[3]


@pytest.mark.parametrize("turn", ["{name}: 00:0{n} {text}", "{name}: {text} (00:0{n})"])
def test_a_time_inside_every_turn_is_a_stamp(read, turn):
    turns, left_out = read(laid_out(turn))
    assert turns == TALK
    assert "00:04" in left_out


@pytest.mark.parametrize("number", [2, 4])
@pytest.mark.parametrize(
    "added",
    [
        "Note: Tom owns a stall.",
        "N.B. Tom owns a stall.",
        "![The market](market.png)",
        "<inaudible>",
        "Advertisement",
        "Ines is typing...",
        "This interview has been edited for length and clarity.",
        "All rights reserved.",
    ],
)
def test_what_a_publisher_adds_is_not_speech(read, number, added):
    turns, left_out = read(after_turn(number, added, PLAIN))
    assert turns == TALK
    assert added in left_out


@pytest.mark.parametrize(
    "aside",
    [
        "*Waste not, want not.*",
        "_Silence is golden._",
        "(That would break the budget.)",
        "(I laughed.)",
        "(They look at the map.)",
        "**Move it now**",
    ],
)
def test_closing_words_that_may_be_a_speakers_are_never_dropped_unasked(read, aside):
    talk, lines = after_turn(2, aside, after_turn(4, aside, PLAIN)), frozenset({5, 11})
    with pytest.raises(Refused, match=r"line 5: .* --keep 5,11 .* --leave-out 5,11"):
        read(talk)
    kept = [text for _, text in read(talk, keep=lines)[0]]
    assert kept[1::2] == [f"{text}\n\n{aside}" for _, text in TALK[1::2]]
    assert read(talk, leave_out=lines)[0] == TALK


def test_a_speakers_own_note_and_time_stay(read):
    own = "10:30 is too late.\n\nNote: Ines owns a stall."
    assert read(PLAIN.replace(TALK[1][1], own))[0][1] == ("Tom", own)


def test_a_parts_heading_with_words_under_it_may_be_anybodys(read):
    talk = after_turn(2, "## Part two\n\nThe talk moved to money.")
    with pytest.raises(Refused, match="--leave-out 5-7"):
        read(talk)
    assert read(talk, leave_out=frozenset({5, 6, 7}))[0] == TALK
