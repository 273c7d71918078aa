"""The privacy screen.

The patterns are our own, not a library's, because the audit must reach the same verdict on the
same text for ever. Each finds a shape, and a function beside it lets the harmless ones pass.
"""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from ..content.texts import KEY_MARKER, Match, decode_escapes

# A search holds Python's lock until it ends, so a long text is searched a window at a time.
_WINDOW = 65_536
_OVERLAP = 2_048  # longer than any match


class _Rule(Struct, frozen=True):
    match: Match
    signs: tuple[str, ...]  # a text must hold one, in any letter case. Most hold none.
    pattern: re.Pattern[str]
    is_harmless: Callable[[re.Match[str]], object] = lambda _: False


# Credentials

_TOKEN = re.compile(
    re.escape(KEY_MARKER)
    + r"""
    | -----BEGIN[ A-Z]{0,30}PRIVATE\ KEY
    | \b(?: AIza[\w-]{30} | (?:AKIA|ASIA)[0-9A-Z]{16}
          | (?:gh[pousr]|hf|npm)_[A-Za-z0-9]{30} | github_pat_\w{20} | glpat-[\w-]{20}
          | xox[abprs]-[\w-]{10} | whsec_[A-Za-z0-9+/]{24}
          | eyJ[\w-]{8,200}+\.eyJ[\w-]{8}
          | Bearer\ (?=[\w.~+/-]{0,80}\d)[\w.~+/-]{20} )
    """,
    re.VERBOSE,
)
_TOKEN_SIGNS = (KEY_MARKER, "-----", "aiza", "akia", "asia", "_", "glpat-", "xox", "eyj", "bearer ")
_PREFIXED_KEY = re.compile(
    r"\b(?:sk-(?P<maker>ant|or|proj)-(?=[\w-]{12})|(?:sk|xai|gsk|pplx|rk)[-_](?=[\w-]{20}))"
    r"(?P<rest>[\w-]{12,400}+)"
)
_LOOKS_RANDOM = re.compile(r"[A-Z]|\d[a-z]+\d|\d{7}")
_WORD = re.compile(r"[A-Z]?[a-z]{2,15}")
_SLUG_PIECE = re.compile(
    r"[A-Z]?[a-z]{1,15}[A-Z]{0,3}s?|[A-Z]{1,7}s?|[A-Za-z]{0,5}\d{1,14}[A-Za-z]{0,3}"
)
_LINK_PIECE = re.compile(r"[a-z0-9]{1,16}")
_STORY_ID = re.compile(r"[0-9a-f]{1,32}|\w{1,16}")
_LINK_BEFORE = re.compile(r"(?i:https?://|www\.)[^\s\"'<>()]*+\Z")
_LINK_CHARACTERS = 300
_ASSIGNED = re.compile(
    r"""(?P<name>(?i:password|passwd|secret|api[_ -]?key|(?:access|auth)[_ -]?(?:token|key)))"""
    r"""(?P<sign>["']? ?[:=] ?["']?)(?=[^\s"']{0,60}\d)(?=[^\s"']{0,60}[A-Za-z])"""
    r"""(?=[^\s"'-]{7})(?=(?P<value>[^\s"']{7,60}))"""
)
_FIGURE, _VALUE_ENDS = r"[$€£~]?\d[\d.,:/x]{0,9}", r"(?:[.,;:!?)]|\\n.*)*"
_QUANTITY = re.compile(
    rf"""(?: {_FIGURE} (?: %[a-z]{{1,16}}
            | (?: sec(?:ond)?|min(?:ute|uto)?|h(?:ou)?r|hora|day|dia|week|month|year|time|step
                | k[mg]?|mile|met(?:er|re)|lit(?:er|re)|glasse|cup|gram|calorie|percent|[ap]m
                | euro|dollar|pound|cent|page|word|rep )s? (?:[/-][a-z-]{{1,16}})? )
          | omega[369]s? | covid19 | (?:vitamin)?[bdk]\d\d?(?:vitamins?)? ) {_VALUE_ENDS}""",
    re.VERBOSE | re.IGNORECASE,
)
_COUNTED_WORD = re.compile(rf"[$€£~]?\d{{1,3}}[a-z][a-z/-]{{0,16}}{_VALUE_ENDS}")
_PROSE_BEFORE = re.compile(r"(?i:\b(?:the|a|my|our|their|his|her|its|one|no)(?: \w+)?) \Z")
_PROSE_AFTER = re.compile(r"(?: [a-z]+){2}")
_OF_A_PROGRAM = re.compile(r"(?i:[_-]|\b(?:api|app|client|jwt|shared|signing|webhook) )\Z")
_CALL = re.compile(r"[a-z_][a-z0-9_.]{2,40}\([a-z_).]")
_YOURS = re.compile(r"(?i:[<\[{]?your(?:[_-][a-z]{1,12}){1,6}[_-]?\d{0,3}[>\]}]?[.,;)]*)")
_IN_ADDRESS = re.compile(r"://[^\s/:@]{1,64}+:(?P<value>[^\s/@]{1,128}+)@")
_STAND_IN = re.compile(r"(?i:(?:your_?)?pass(?:word)?|\*+|<\w+>|\$?\{\w+\})")


def _link_before(found: re.Match[str]) -> str:
    """The part of a web address that stands before the match, if it is inside one."""
    link = _LINK_BEFORE.search(
        found.string, max(0, found.start() - _LINK_CHARACTERS), found.start()
    )
    return link[0] if link else ""


def _is_slug(found: re.Match[str]) -> bool:
    """Words joined by hyphens, as in a news link about SK Hynix or xAI."""
    if not (found["maker"] or _LOOKS_RANDOM.search(found["rest"])):
        return True
    if _YOURS.fullmatch(found["rest"]):
        return True
    pieces = re.split("[-_]", found["rest"].strip("-_"))
    words = [bool(_WORD.fullmatch(each)) for each in pieces]
    if sum(words) >= 3 and all(map(_SLUG_PIECE.fullmatch, pieces)):
        return True
    link, (*named, last) = _link_before(found), pieces
    if not link or "?" in link or found["maker"] or not (named and words[0]):
        return False
    # A link's slug may end in an id, which is shorter than a key or follows a whole headline.
    has_id = _STORY_ID.fullmatch(last) and (len(last) <= 16 or sum(words) >= 3)
    return bool(has_id) and all(_SLUG_PIECE.fullmatch(p) or _LINK_PIECE.fullmatch(p) for p in named)


def _is_no_credential(found: re.Match[str]) -> bool:
    is_code = found["sign"] == " = " and _CALL.match(found["value"])
    return bool(is_code or _YOURS.fullmatch(found["value"])) or _is_figure_of_speech(found)


def _is_figure_of_speech(found: re.Match[str]) -> bool:
    """As in "The secret: 10minutes of walking"."""
    text, start = found.string, found.start()
    before, value = text[max(0, start - 30) : start], found["value"]
    if found["name"].lower() != "secret" or found["sign"][0] != ":" or _OF_A_PROGRAM.search(before):
        return False
    is_in_sentence = _PROSE_BEFORE.search(before) and _PROSE_AFTER.match(text, found.end("value"))
    return bool(_QUANTITY.fullmatch(value) or (is_in_sentence and _COUNTED_WORD.fullmatch(value)))


# E-mail addresses

_EMAIL = re.compile(r"@(?<=[\w%+-]@)((?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2}[\w-]{0,61}+)")
# Those that RFC 2606 and RFC 6761 reserve, and the names of images such as logo@2x.png.
_NOBODYS_DOMAIN = re.compile(
    r"(?:.*\.)?example\.(?:com|org|net)|.*\.(?:example|test|invalid|localhost)"
    r"|\dx\.(?:png|jpe?g|gif|svg|webp)",
    re.IGNORECASE,
)

_GIT_REMOTE = re.compile(r"(?<=git)(?<![\w.+-]git)@[\w.-]{1,64}+:\w")


def _is_nobodys_address(found: re.Match[str]) -> bool:
    return bool(
        _NOBODYS_DOMAIN.fullmatch(found[1]) or _GIT_REMOTE.match(found.string, found.start())
    )


# File paths

_FILE_PATH = re.compile(
    r"""
    /(?<![\w/.%\#)\]-]/)
      (?: (?:home|Users|root|etc|var|usr|tmp|opt|mnt|srv|proc|private|Volumes)/\.?\w
        | (?:[\w.-]{1,64}+/){1,16}[\w-]{0,64}+\.[A-Za-z]{2,8}\b(?<!\.html)(?<!\.htm) )
    | ~(?<!\w~)/\.?[A-Za-z]
    | file:///
    # In raw JSON, "A:\nFirst" is a line break, not a folder.
    | :(?<=\b[A-Za-z]:)(?: \\(?![nrt]|u[0-9a-fA-F]{4})\w | [\\/](?i:users|temp|tmp|windows)\b
                         | \\(?:\w{1,64}+\\){1,16}\w{1,64}+\.[a-z]{2,4}\b )
    | \\\\(?<!\S\\\\)[\w.-]{3,64}+\\(?![nrt"])\w{2}
    """,
    re.VERBOSE,
)
# A stand-in, a program that every such machine has, or mathematics such as f:\mathbb{R}.
_NOBODYS_PATH = re.compile(
    r"[:~]?[\\/]++(?i:path[\\/]++to)\b|/usr/(?:local/)?s?bin/|:\\++(?:math|text)[a-z]{0,5}\{"
)
_IN_A_HOME = re.compile(r"\S{0,200}?/(?:(?:home|Users)/[\w.-]{1,64}+|root)/")
_OF_A_PAGE = re.compile(r"""(?:\]\(|(?:href|src)=\\?["']|\b(?:GET|POST|PUT|DELETE)[ ])\Z""")
_OF_A_MACHINE = re.compile(r"/(?:etc|var|usr|tmp|opt|mnt|srv|proc|private|Volumes)/")


def _is_nobodys_path(found: re.Match[str]) -> bool:
    text, start = found.string, found.start()
    if _IN_A_HOME.match(text, start):
        return False
    is_linked = _link_before(found) or _OF_A_PAGE.search(text, max(0, start - 10), start)
    is_of_a_page = text[start] == "/" and is_linked and not _OF_A_MACHINE.match(text, start)
    return bool(is_of_a_page or _NOBODYS_PATH.match(text, start))


# Phone numbers

_PHONE_WORDS = (
    r"\b(?i:(?:tele)?phone|tel|call|dial|ring|text|fax|mobile|cell|hotline|helpline|whatsapp"
    r"|telefone|telemóvel|celular|ligue|ligar|contacto|contact)\b"
)
_PHONE = re.compile(
    rf"""
    (?<![\w.,/$€£+-]) (?:
        (?P<international> \+[1-9](?:[\ .()-]{{0,2}}\d){{7,14}} )
      | (?P<american> (?:1[-.\ ])?
            (?:\(\d{{3}}\)\ ?\d{{3}}[-.\ ]|\d{{3}}-\d{{3}}-|\d{{3}}\.\d{{3}}\.) \d{{4}} )
      | (?P<bracketed> \(\d{{2,5}}\)\ ?\d{{3,5}}[\ -]\d{{4}} )
      | (?P<national> 0[1-9]\d{{1,3}}[\ -]\d{{3,4}}[\ -]?\d{{3,4}} | 0[1-9](?:\ \d\d){{4}} )
      | {_PHONE_WORDS} [^\d\n$€£]{{1,16}}
        (?P<announced> \d(?:[\ .-]?\d){{8,11}} | \d{{3}}-\d{{4}}(?<!00) )
    ) (?![\w%€]|[.,/-]\d)
    """,
    re.VERBOSE,
)
_DIGIT_RUN = re.compile(r"\d(?:[ .()-]{0,2}\d){6}")
_AMOUNT = re.compile(r"\+?\d{1,3}(?:[ .]\d{3})*[ .]000|\+?\d+0000|\+\d+\.\d+")
_UNIT = re.compile(r" ?(?:[$€£%]|(?:euros?|dollars?|pounds?|reais|eur|usd|gbp|people)\b)", re.I)
_DATE = re.compile(r"\d{4}[-.]\d\d[-.]\d\d|\d\d[-.]\d\d[-.]\d{4}|(?:19|20)\d\d[ -](?:19|20)\d\d")
# Nobody's own: North America's 8xx, and the 800 numbers of most other countries. Nigeria writes
# mobiles as 0808 123 4567, so of that form only Britain's helplines, 0808 80, are taken as free.
_TOLL_FREE = re.compile(
    r"""
      (?:\+?1[ .-]?)? \(?8(?:00|33|44|55|66|77|88)\)? [ .-]?\d{3}[ .-]?\d{4}
    | (?! \(?0808\)? [ .-] (?!80) \d{3}[ .-]?\d{4}\Z )
      (?: \(?080[08]\)? | 1[ -]?800 | \+?800 ) [ .-][\d .-]{6,11} | 0800\d{6,7}
    | \+44[ ]?(?:\(0\))?[ ]?80[08][\d -]{6,9}
    | \+(?:(?:3[1-4]|351|39|49|55)[ ]|(?:61|353)[ ]1)800[\d .-]{6,11}
    """,
    re.VERBOSE,
)
# Map coordinates, the year and pages of a citation, and the usual stand-in.
_OTHER_FIGURES = re.compile(
    r"\+\d{1,3}\.\d{2,}(?: [-+]?|[-+])\d{1,3}\.\d{3,}"
    r"|\((?:19|20)\d\d\) ?(?:\d{4}-\d{4}|9\d\d-1\d{3})|\(?123\)?[ .-]?456[ .-]7890"
)


def _is_no_private_number(found: re.Match[str]) -> bool:
    number = found[found.lastgroup or 0]
    return bool(
        any(each.fullmatch(number) for each in (_AMOUNT, _TOLL_FREE, _OTHER_FIGURES))
        or _DATE.match(number)
        or _UNIT.match(found.string, found.end())
    )


_RULES = (
    _Rule(Match.CREDENTIAL, _TOKEN_SIGNS, _TOKEN),
    _Rule(Match.CREDENTIAL, ("sk-", "rk-", "xai-", "pplx-", "_"), _PREFIXED_KEY, _is_slug),
    _Rule(Match.CREDENTIAL, ("passw", "secret", "key", "token"), _ASSIGNED, _is_no_credential),
    _Rule(Match.CREDENTIAL, ("@",), _IN_ADDRESS, lambda found: _STAND_IN.fullmatch(found["value"])),
    _Rule(Match.EMAIL, ("@",), _EMAIL, _is_nobodys_address),
    _Rule(Match.FILE_PATH, ("/", "\\"), _FILE_PATH, _is_nobodys_path),
)
_PHONE_RULE = _Rule(Match.PHONE, ("",), _PHONE, _is_no_private_number)
_EMPHASIS = re.compile(r"(?<![\w*])[*_]{1,3}+(?=[\w(+])|(?<=[^\W_]|\))[*_]{1,3}+(?![\w*])")


def screen(text: str) -> Match | None:
    """What the text holds that must not be public, however JSON or emphasis may spell it."""
    if "\\" in text and (found := _find(decode_escapes(text))):
        return found
    shown = _EMPHASIS.sub("", text) if "*" in text or "_" in text else text
    return _find(text) or (_find(shown) if shown != text else None)


def _find(text: str) -> Match | None:
    text = text.replace("\N{FULLWIDTH COMMERCIAL AT}", "@")  # as command-line routes are sent it
    lower = text.lower()
    for rule in _RULES:
        if any(sign in lower for sign in rule.signs) and _applies(rule, text):
            return rule.match
    has_digits = any(True for _ in _matches(_DIGIT_RUN, text))
    return Match.PHONE if has_digits and _applies(_PHONE_RULE, text) else None


def _applies(rule: _Rule, text: str) -> bool:
    return not all(map(rule.is_harmless, _matches(rule.pattern, text)))


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for start in range(0, len(text), _WINDOW):
        for found in pattern.finditer(text, start, start + _WINDOW + _OVERLAP):
            if found.start() < start + _WINDOW:
                yield found
