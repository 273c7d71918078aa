"""The wording by which a line shows that a tool or an editor wrote it, and nobody said it."""

import re
from collections.abc import Collection

from .times import DATE, STAMP

_LONGEST = 400
_PERSON = (
    r"(?!(?:I|We|You|He|She|It|They|Who|Nobody|Everyone)\b)"
    r"[^\W\d_a-z][^\s:]*(?: [^\s:]+){0,3}?"
)
_PLACE = r"the (?:meeting|call|chat|conversation|channel|room|group|server|session|webinar)"
_BY_TOOLS = [
    (what, re.compile(pattern))
    for what, pattern in (
        ("a time stamp", STAMP),
        (
            "a page number",
            r"(?i:(?:.{1,80} [-|\u2013\u2014\u00b7] )?"
            r"(?:page|p\.) ?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?)",
        ),
        (
            "a program's message",
            rf"(?:{STAMP} (?:- )?)?(?:{_PERSON} (?:has )?(?:(?:joined|left|entered) {_PLACE}"
            r"|(?:started|stopped) (?:the )?(?:transcription|recording|(?:screen )?sharing))"
            r"|(?i:(?:recording|transcription|meeting) (?:has )?"
            r"(?:started|stopped|ended|paused|resumed|in progress)))"
            rf"(?: (?:at |after )?{STAMP})?\.?(?: \U0001f44b)?",
        ),
        ("a program's message", rf"(?:{STAMP} (?:- )?)?{_PERSON} (?:has )?(?:joined|left)"),
        ("a program's message", rf"{_PERSON} (?:has joined\.|is typing(?:\.\.\.|\u2026))"),
        ("a picture", r"!\[[^\[\]]*+\]\([^()]++\)"),
        (
            "a note between turns",
            r"(?i:advertisement|[<{](?:inaudible|unintelligible|cross-?talk|laugh\w*|applause"
            r"|music|silence|pause)[>}]"
            r"|(?:this|the following) (?:interview|conversation|discussion|debate)"
            r" (?:was|has been) (?:lightly )?(?:edited|condensed|shortened)\b.*)",
        ),
        (
            "a footer",
            r"(?:THE )?END|(?:Copyright )?\u00a9.{0,100}|Copyright (?:\(c\) )?\d{4}.{0,100}"
            r"|All rights reserved\.?",
        ),
        (
            "a program's message",
            r"(?i:this (?:editable )?transcript (?:was|is|has been) .*"
            r"|(?:transcribed|transcript|transcription|subtitles|captions|captioning) "
            r"(?:(?:provided|generated) )?by:? \S+(?: \S+){0,4}"
            r"|(?:generated|created|exported) (?:by|with) \S+\.(?:ai|com|io|app)\S*"
            r"|(?:powered by|exported (?:with|by|using)) \[?\w+ exporter.*"
            r"|exported [\d,]+ message\(s\)|end of (?:the )?(?:transcript|recording)\.?"
            r"|(?:chatgpt|claude|gemini)(?: is AI and)? (?:can make mistakes|may display inacc).*"
            r"|(?:no file chosen)+|skip to content|ai-generated content may be incorrect\.?"
            r"|(?:thought|reasoned) for (?:\d[\dms ]*|a (?:few|couple of) |a )(?:seconds?)?"
            r"|replying to \".*\":?|\d+ repl(?:y|ies)|last reply .*view thread)",
        ),
    )
]
# Lines that a chat's page adds to a copy of it. Elsewhere someone may well have said them.
CHAT_CONTROLS = re.compile(
    r"Copy(?: code)?|CopyEdit|Edit|Retry|Share|Show thinking|Show drafts|\(edited\)"
)
NEW_DAY = re.compile(DATE)
NO_MESSAGE = re.compile(
    r"<media omitted>|<attached: .*>|(?:image|video|audio|sticker|gif|document) omitted"
    r"|\S+ \(file attached\)|(?:this message was|you) deleted(?: this message)?\.?"
    r"|missed (?:voice|video) call|(?:has )?(?:joined|left) (?:#\S+|the (?:channel|server))\.?"
    r"|pinned a message\.|(?:reacted to|removed a \S+ reaction from) \".*"
    r"|messages and calls are end-to-end encrypted.*",
    re.IGNORECASE,
)
ATTACHED = re.compile(r"\{(?:Attachments|Reactions|Embed|Stickers)\}")
EDITED = re.compile(r" (?:<This message was edited>|\(edited\))$")
_EDITOR = r"(?:editor|transcriber|translator|producer|publisher|moderator|organi[sz]er)"
_EDITORIAL = re.compile(
    rf"(?:(?:{_EDITOR}(?:['\u2019]?s['\u2019]?|ial)?|ed\.?|transcript(?:ion)?|production) "
    rf"(?:note|comment|remark)s?|(?:an? )?notes? (?:from|by) the {_EDITOR}s?"
    r"|nota d[oa] (?:editora?|reda[cç]{1,2}ão)|fact[- ]?checks?)"
    r"(?: ?\([^()]*\))?[*_]{0,3}(?:$| ?[:.\u2013\u2014]| -)",
    re.IGNORECASE,
)
BREAK = re.compile(
    r"intermission|interlude|interval|(?:short |coffee |lunch |ad )?break", re.IGNORECASE
)
# Headings of what is added to a transcript. Unlike other end matter, these are never in a speech.
ADDED = re.compile(
    r"(?:appendix|annex|addendum|about th(?:is|e)|(?:show|meeting|episode) (?:notes|summary))\b.*"
    r"|credits|acknowledge?ments|afterword|corrections?|errata|colophon|copyright|licen[cs]e"
    rf"|{BREAK.pattern}|attendees|participants"
    r"|how (?:this|it) was made|action items",
    re.IGNORECASE,
)
END_MATTER = re.compile(
    rf"{ADDED.pattern}|(?:foot|end)?notes|sources|references|links|further reading|summary"
    r"|(?:key )?takeaways|next steps|disclaimer|keywords|tags|highlights|postscript",
    re.IGNORECASE,
)
OF_THE_RECORDING = re.compile(
    r"\b(?:record(?:ing|ed)|transcri\w+|edited|inaudible|unintelligible|cross-?talk|laugh\w*"
    r"|applause|music|silence|paus\w+|break|intermission|interruption|off[- ]mic\w*|audio"
    r"|joined|joins|resum\w+)\b",
    re.IGNORECASE,
)
_BESIDE_A_SOUND = re.compile(
    r"an?|the|and|for|from|in|of|is|was|here|then|some|short|brief|long|loud|general|audience"
    r"|follow\w*|ends?|ended|stops?|stopped|begins?|plays?|minutes?|seconds?|\d+",
    re.IGNORECASE,
)
_THE_RECORDING = re.compile(r"\b(?:the|this) (?:recording|transcript)\b", re.IGNORECASE)


def is_direction(text: str, speakers: Collection[str]) -> bool:
    """Such as "Tom laughs" or "A short break followed", but not "Silence is golden"."""
    words = (word for word in re.findall(r"[^\W_]+", text) if word.casefold() not in speakers)
    own = [word for word in words if not _BESIDE_A_SOUND.fullmatch(word)]
    return bool(_THE_RECORDING.search(text) or (own and all(map(OF_THE_RECORDING.fullmatch, own))))


def bare(line: str) -> str:
    """Without the marks of a heading, emphasis or a rule around it."""
    return line.strip("#*_=~ \t\u00a0-\u2013\u2014")


def by_a_tool(line: str) -> str | None:
    """What the line is, if the whole of it is such as programs write."""
    if len(line) > _LONGEST or line.startswith(("- ", "* ")):
        return "a page number" if re.fullmatch(r"- \d{1,4} -", line) else None
    words = bare(line)
    return next((what for what, pattern in _BY_TOOLS if pattern.fullmatch(words)), None)


def is_editorial(line: str) -> bool:
    return bool(_EDITORIAL.match(line[:_LONGEST].lstrip("#*_>[( \t").rstrip()))
