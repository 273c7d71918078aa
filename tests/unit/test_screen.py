import json

import pytest

from onrecord.domain.content.texts import KEY_MARKER, KeyRemover, Match
from onrecord.domain.events.readings import Unposted
from onrecord.domain.rules.editions import CURRENT_EDITION
from onrecord.domain.rules.screen import screen

MATCHES = {
    Match.EMAIL: [
        "write to ana.b+x@mail.nowhere.",
        "(joão@exemplo.pt)",
        "name@example.com or ana@mail.nowhere",
        "ana@example.com.br",
        "ana@notexample.com",
        "ana@example.community",
        "ana.git@mail.nowhere:write",
    ],
    Match.FILE_PATH: [
        "see /home/ana/notes",
        "in /Users/ana/Desktop/plan.txt",
        "open ~/.ssh/id_rsa",
        r"C:\Users\ana\plan.docx",
        r"on \\server\share",
        "file:///srv/x",
        "cat /etc/passwd",
        "at /data/runs/out.json",
        "https://example.org/view?file=/home/ana/plan.txt",
        "[plan](/Users/ana/plan.txt)",
        "[keys](/etc/ssl/site.key)",
        "/usr/bin/../../home/ana/plan",
    ],
    Match.PHONE: [
        "ring +351 912 345 678 now",
        "+14155550132",
        "(415) 555-0132",
        "415-555-0132.",
        "020 7946 0958",
        "Call 912 345 678 today",
        "(11) 91234-5678",
        "1-800-273-8255, or at home on 1-415-555-0132",
        "1-801-555-0132",
        "call 080-8123-4567",
        "+91 80012 34567",
        "0801 234 5678",
        "0808 123 4567",
        "(1926) 123 4567",
        "+33.612.345678",
        "+33 1800 12345",
    ],
    Match.CREDENTIAL: [
        "sk-or-v1-" + "0a" * 20,
        "AKIA" + "A1" * 8,
        "ghp_" + "a1" * 18,
        "whsec_" + "a1" * 16,
        "-----BEGIN OPENSSH PRIVATE KEY-----",
        "password: hunter2x9",
        "Authorization: Bearer abc123" + "d" * 20,
        "https://ana:pw@host/x",
        "sk-ant-api03-Zx9Qw_7Lm-Pa4Rt8Yb2Nc6Vd",
        "sk-proj-abcdefghijklmnop",
        "xai-" + "Ab3dE6gH9j" * 8,
        "sk-my-test-key-3f9a8b7c6d5e4f3a2b1c",
        "https://api.example.org/v1/sk-" + "Ab3dE6gH9j" * 4,
        "https://news.example.org/sk-hynix-raises-its-forecast?key=sk-" + "Ab3dE6gH9j" * 4,
        "The secret: hunter2x9 is on the wall",
        "secret: hunter22",
        "client_secret: 10minutes",
        "secret=10minutes",
        "My password: 10minutes",
        "The secret: 9f8e7d6c5b4a",
        "secret: 123abcdef",
        "The client secret: 8fjdkslqpwoe is the one",
        "The secret: Winter2024 for the vault",
        "https://example.org/sk-hynix-raises-its-forecast-sk-" + "Ab3dE6gH9j" * 4,
        "https://example.org/sk-svcacct-my-prod-" + "Ab3dE6gH9j" * 4,
    ],
}
ORDINARY = [
    "It costs $1,250,000, or €1 250 000 000, or 1.250.000,50 euros.",
    "From 2026-12-26 to 26/12/2027, 12.03.2028, and 1990-2020.",
    "Years 2019 2020 2021 2022 show +15% and +1 000 000 visits.",
    "Open 24/7, and/or by bus/train/tram, at 50 km/h, for $5/user/month.",
    "Call 112, or text 100 000 000 people.",
    "Meet @home or buy 3@2.50 each.",
    "See https://example.org/home/news/2026/plan.html for more.",
    "The secret: patience. A password is not enough. Risk-based-approaches-for-everyone.",
    "ISBN 978-3-16-148410-0, version 1.2.3, pi is 3.14159265358.",
    "Between 100-200 and 1000-2000 people, 09:00-17:30.",
    "Write to name@example.com, a@mail.example.org, b@town.test or c@x.invalid. See logo@2x.png.",
    "Call 1-800-273-8255, (888) 555-0132, 877.555.0132, +1 833 456 4566 or 1 800 273 8255.",
    "Ring 0800 123 4567, 0808 808 4994, +44 800 123 4567, ligue 800 202 148, or call 1800 737 732.",
    "https://news.example.org/sk-hynix-raises-its-3f9a8b7c6d5e4f3a2b1c3f9a8b7c6d5e",
    "https://news.example.org/2026/xai-Grok-5-beats-GPT-in-new-test-idUSKBN1X2Y3Z/",
    "The story xai-raises-20B-dollars-for-new-data-centres and sk-or-samsung-who-will-win.",
    "The secret: 10minutes of walking. Our secret: 5km/day. My real secret: omega3s and sleep.",
    "Use postgres://user:password@localhost/db and #!/usr/bin/env python on /path/to/file.txt.",
    "[Read it](/news/2026/plan.html), or https://example.org/login?next=/home/page today.",
    "Lancet (2019) 1123-1145, at +40.7128 -74.0060, or a number such as 123-456-7890.",
    'The secret:10Minutes a day. The secret: "10minutes of it". My secret: 3apples every day.',
    "https://example.org/sk-hynix-q3-2026-hbm4e-20261104 and git@github.com:town/bins.git",
    '[Read it](/docs/2020/plan.pdf), <img src="/images/logo.png">, or GET /api/v1/bins.json',
    'api_key = "YOUR_API_KEY_123", sk-YOUR_API_KEY_GOES_RIGHT_HERE, password = sha256(typed)',
    r"Let $f:\mathbb{R} \to \mathbb{R}$ be the fare.",
    'Plan A:\nfirst step. "Quoted" text\\.',
]


@pytest.mark.parametrize(
    ("text", "match"), [(text, match) for match, texts in MATCHES.items() for text in texts]
)
def test_private_details_match_plainly_and_inside_json(text, match):
    assert screen(text) is match
    assert screen(json.dumps({"why": f"First line.\n{text}"})) is match


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_prose_prices_and_dates_pass(text):
    assert screen(text) is None
    assert screen(json.dumps({"why": text})) is None


def test_an_address_spelt_with_escapes_matches():
    assert screen(r'{"why": "ana\u0040mail.nowhere"}') is Match.EMAIL


@pytest.mark.parametrize("spelling", ["plain/key-77", r"plain\/key-77", r"\u0070lain/key\u002D77"])
def test_a_configured_key_is_removed_however_it_is_spelt(spelling):
    removed = KeyRemover(["plain/key-77"])(f"use {spelling} here")
    assert removed == f"use {KEY_MARKER} here"
    assert screen(removed) is Match.CREDENTIAL


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Plain words, e.g. Node.js or etc.", None),
        ("As on https://www.town.example.org/bins and data.town.example.org.", None),
        ("See https://other.example.com/x", Unposted.LINK),
        ("See other-site.org for more", Unposted.LINK),
        ("[here](//other.example)", Unposted.LINK),
        ("https://town.example.org@evil.example/", Unposted.LINK),
        ("https://town.example.org.evil.example/", Unposted.LINK),
        ("![map](https://town.example.org/m.png)", Unposted.IMAGE),
        ("<img src=x>", Unposted.IMAGE),
        ("a\x1b[2Jb", Unposted.CONTROL_CHARACTERS),
        ("a\u202eb", Unposted.CONTROL_CHARACTERS),
        ("x" * 201, Unposted.TOO_LONG),
    ],
)
def test_what_keeps_a_text_from_being_posted(text, verdict):
    assert (
        CURRENT_EDITION.check_post([text], lambda: "Bins: https://town.example.org/report", 200)[0]
        is verdict
    )


@pytest.mark.parametrize("before", range(65_520, 65_540, 3))
def test_a_long_text_gets_the_verdict_of_a_short_one_wherever_the_detail_stands(before):
    for match, texts in MATCHES.items():
        assert screen(f"{' ' * before}{texts[0]}{' ' * 3_000}") is match
    assert screen(f"{' ' * before}{ORDINARY[12]}{' ' * 3_000}") is None
