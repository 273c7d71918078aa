import os
import random
import re
import zlib
from io import BytesIO

import feedparser
import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from onrecord.adapters.media import images
from onrecord.api.operations.site.branding import _title_and_text
from onrecord.domain.events.brand import SiteBranded
from onrecord.projections.site import colours
from onrecord.projections.site.markup.rendering import ASSETS
from onrecord.projections.site.pages.brand import _html
from onrecord.projections.site.pictures import cards
from onrecord.projections.site.pictures.lettering import Font, fitted
from onrecord.projections.site.pictures.png import is_same_picture
from support.forgery import failures
from support.web import Html, live

BRAND = """[site]
name = "The Argument"
url = "https://example.org/show"
tagline = "Machines, <b>arguing</b>"
accent = "#FE0"
logo = "logo.png"
pages = ["About Us.md", "contact.md"]
"""
ABOUT = """# About

We are *three* people in Zanzibar. <script>alert(1)</script> [Run](javascript:alert(1))
![Pixel](https://tracker.example/p.png) [Write](../contact/)

| Who | Since |
|---|--:|
| Us | 2020 |
"""
WHY = ("--reason", "Asked to.")


@pytest.fixture
def branded(site):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "A private name")
    Image.new("RGBA", (800, 400), "teal").save(site.path / "logo.png", pnginfo=notes)
    (site.path / "About Us.md").write_text(ABOUT)
    contact = "--- \r\ntitle: 'Olá'\r\n---\r\nWrite to desk@newsroom.pt."
    (site.path / "contact.md").write_bytes(contact.encode("utf-16"))
    return site.configure(preamble=BRAND)


def brandings(site):
    return [entry for entry in site.entries() if isinstance(entry.event, SiteBranded)]


def pixels(file):
    return np.asarray(Image.open(file).convert("RGB"))


@pytest.mark.both_databases
def test_a_brand_is_logged_once_shown_inert_and_rebuilt_by_the_audit(branded):
    branded.debate("--models", "a,b,c")
    assert branded.audits_pass()

    front, about, contact = (
        (branded.publish() / path / "index.html").read_text()
        for path in ("", "pages/about-us", "pages/contact")
    )
    assert "<h1>Machines, &lt;b&gt;arguing&lt;/b&gt;</h1>" in front
    assert re.findall(r'href="(pages/.*)">(.*)</a>', front) == [
        ("pages/about-us/", "About"),
        ("pages/contact/", "Olá"),
    ]
    assert "desk@newsroom.pt" in contact
    assert "<em>three</em>" in about
    elements = Html(about).elements
    assert [own["src"] for _, own in elements if "src" in own] == [
        "../../assets/folder.js",
        "../../brand/logo.png",
    ]
    assert not [own for _, own in elements if "style" in own or "script:" in own.get("href", "")]
    logo = Image.open(branded.public / "brand/logo.png")
    assert (logo.size, logo.info) == ((320, 160), {})
    assert len(brandings(branded)) == 1
    assert "the accent colour #ffee00, the page “About”" in branded.cli("log").stdout

    Image.new("RGBA", (320, 160), "red").save(branded.public / "brand/logo.png")
    assert failures(branded.audit_site(code=1))["projections"]["file"] == "brand/logo.png"


def test_a_change_logs_only_what_changed_and_a_removal_takes_the_files_away(branded):
    branded.publish()
    (branded.path / "contact.md").write_text("# Olá\nWrite a letter.")
    assert branded.audits_pass()
    assert len(brandings(branded)[1].texts) == 1
    assert "Write a letter." in (branded.public / "pages/contact/index.html").read_text()

    assert branded.configure().audits_pass()
    assert not (branded.public / "pages").exists()
    assert not (branded.public / "brand").exists()


def test_a_backup_has_the_files_that_the_settings_name(branded, tmp_path):
    branded.publish()
    branded.cli("backup", tmp_path / "copy")

    for name in ("logo.png", "About Us.md"):
        ours, copy = branded.path / name, tmp_path / "copy" / name
        assert (copy.read_bytes(), copy.stat().st_mtime) == (
            ours.read_bytes(),
            ours.stat().st_mtime,
        )


def test_what_was_hidden_or_redacted_is_not_logged_again_from_its_file(branded):
    branded.publish()
    done = branded.cli("redact", "--phrase-file", branded.file("phrase", "Zanzibar"), *WHY, "--yes")

    assert "a page that it names, holds the phrase" in done.output
    assert branded.audits_pass()
    later = (about := branded.path / "About Us.md").stat().st_mtime + 600
    os.utime(about, (later, later))  # as a checkout does
    branded.publish()
    assert b"Zanzibar" not in branded.all_bytes(branded.public)
    assert "blacked out" in (branded.public / "pages/about-us/index.html").read_text()

    branded.cli("hide", brandings(branded)[0].position, *WHY)
    assert branded.audits_pass()
    assert b"desk@newsroom" not in branded.all_bytes(branded.public)
    assert not (branded.public / "brand/logo.png").exists()


def redact(site, phrase="Zanzibar"):
    site.publish()
    site.cli("redact", "--phrase-file", site.file("phrase", phrase), *WHY, "--yes")


def save(file, words):
    file.write_text(words)
    os.utime(file, (file.stat().st_mtime + 1,) * 2)


@pytest.mark.parametrize("act", ["phrase", "position", "hide", "rename"])
def test_an_edit_publishes_no_withheld_words_until_it_is_reviewed(branded, act):
    branded.publish()
    name, at = "About Us.md", brandings(branded)[0].position
    if act in ("position", "hide"):
        branded.cli(*(["hide"] if act == "hide" else ["redact", "--yes"]), at, *WHY)
    else:
        redact(branded)
    if act == "rename":
        name = "us.md"
    settings = BRAND.replace("About Us.md", name)
    branded.configure(preamble=settings)
    save(branded.path / name, ABOUT.replace("2020", "2021"))

    reviewed = re.search(r"reviewed = \d+", branded.refusal("publish", branded.public))[0]
    assert b"Zanzibar" not in branded.all_bytes(branded.public)

    save(branded.path / name, "# About\nWe have moved.")
    assert branded.configure(preamble=f"{settings}{reviewed}").audits_pass()
    assert b"We have moved." in branded.all_bytes(branded.public)


def test_a_page_that_only_lost_words_needs_no_review(branded):
    redact(branded)
    save(about := branded.path / "About Us.md", ABOUT.replace(" in Zanzibar", ""))
    assert "people." in (branded.publish() / "pages/about-us/index.html").read_text()
    save(about, "# About\nWe have moved.")
    assert "We have moved." in (branded.publish() / "pages/about-us/index.html").read_text()


@pytest.mark.parametrize("setting", ["name", "contact", "tagline"])
def test_a_redacted_setting_is_not_logged_again(site, setting):
    redact(site.configure(preamble=f'[site]\n{setting} = "Desk of Zanzibar news"'))
    file = site.path / "onrecord.toml"
    save(file, file.read_text().replace("[site]", '[site]\naccent = "#123"'))
    assert site.audits_pass()
    save(file, file.read_text().replace("Desk of", "Zanzibar, and"))
    assert f"[site] {setting}" in site.refusal("publish", site.public)
    assert b"Zanzibar" not in site.all_bytes(site.public)


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ('[site]\naccent = "red; } body { display: none"', "must be a colour such as"),
        ('[site]\nlogo = "none.png"', "there is no file"),
        ('[site]\nlogo = "logo.svg"', "Export it as a PNG"),
        ('[site]\npages = ["key.md"]', "a file path"),
        ('[site]\npages = ["contact.md", "contact.md"]', "one name"),
        ('[podcast]\nartwork = "logo.png"', "800 by 400"),
        ('[podcast]\nlanguage = "Portuguese"', "is no code"),
        ('[podcast]\ncategory = "Tecnology"', "Did you mean 'Technology'"),
    ],
)
def test_a_bad_setting_is_refused_and_nothing_is_logged(branded, settings, why):
    (branded.path / "logo.svg").write_text("<svg onload='alert(1)'/>")
    (branded.path / "key.md").write_text("Mail desk@newsroom.pt of /home/someone/secrets/key.txt")

    assert why in branded.configure(preamble=settings).refusal("publish", branded.public)
    assert brandings(branded) == []


def test_any_accent_is_legible_on_every_background_of_both_schemes():
    def luminance(colour):
        shares = np.array(list(colour)) / 255
        linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    style = (ASSETS / "site.css").read_text()
    found = re.findall(r"--(?:paper|wash|mark): #(\w{6})", style)
    backgrounds, draw = [luminance(bytes.fromhex(each)) for each in found], random.Random(1)
    assert len(backgrounds) == 6
    for accent in [(0, 0, 0), (255, 255, 255), *(tuple(draw.randbytes(3)) for _ in range(100))]:
        assert min(backgrounds[:3]) / luminance(colours.for_light(accent)) >= 4.5
        assert luminance(colours.for_dark(accent)) / max(backgrounds[3:]) >= 4.5
    assert colours.for_light((11, 110, 79)) == (11, 110, 79)


@pytest.fixture
def drawn(monkeypatch):
    """The title and the result of each card."""
    drawn, draw = [], cards._card
    monkeypatch.setattr(cards, "_card", lambda *words: drawn.append(words[2:4]) or draw(*words))
    return drawn


def test_a_card_gives_nothing_away_under_embargo(site, drawn):
    site.cli("solutions", "run", "--title", "Litter", "--embargo", "release")
    site.publish()
    assert dict(drawn)["solutions-1 (its title is withheld)"] == "This debate is under embargo."
    assert "Litter" not in dict(drawn)

    site.cli("release", "solutions-1", *WHY)
    site.publish()
    assert "The models' pick: " in dict(drawn)["Litter"]


def test_a_card_shows_the_title_and_result_and_follows_a_redaction_and_a_hide(branded, drawn):
    branded.debate("--models", "a,b,c", title="Litter in Zanzibar")
    card = branded.publish() / "debates/solutions-1/card.png"
    first = pixels(card)

    page = card.with_name("index.html").read_text()
    assert 'og:image" content="https://example.org/show/debates/solutions-1/card.png"' in page
    assert (first.shape, card.stat().st_size < 20_000) == ((630, 1200, 3), True)
    assert "The models' pick: " in dict(drawn)["Litter in Zanzibar"]

    drawn.clear()
    branded.cli("redact", "--phrase-file", branded.file("phrase", "Zanzibar"), *WHY, "--yes")
    assert "Litter in [blacked out by the operator]" in dict(drawn)
    assert (pixels(card) != first).any()

    branded.cli("hide", "solutions-1", *WHY)
    assert dict(drawn)["solutions-1 (its title is withheld)"] == "An operator hid this debate."
    assert branded.audits_pass()
    with live(branded) as client:
        served = client.get("debates/solutions-1/card.png")
    assert (served.headers["content-type"], served.content) == ("image/png", card.read_bytes())


def test_the_audit_takes_another_compression_of_a_card_and_no_other_change(site, monkeypatch):
    site.debate("--models", "a,b,c")
    ours, compress = (site.publish() / "debates/solutions-1/card.png").read_bytes(), zlib.compress
    with monkeypatch.context() as patch:
        patch.setattr(zlib, "compress", lambda data: compress(data, 1))
        assert site.audit_site()["ok"]
        patch.setattr(zlib, "compress", lambda data: compress(data[:-1] + b"\1"))
        assert "card.png" in str(failures(site.audit_site(code=1))["projections"])

    recoloured = ours.replace(bytes(colours.INK), bytes(colours.PAPER), 1)
    for other in (b"", ours[:-1], ours + b"more", recoloured, ours[:-30] + ours[-29:]):
        assert not is_same_picture(other, ours)


def test_any_words_stay_within_their_box():
    draw, fonts = random.Random(2), [Font("serif", 3), Font("sans", 5)]
    for _ in range(200):
        words = "".join(draw.choices("W j  ÅỸжΩ中\u202e\n🙂e\u0301", k=draw.randrange(400)))
        block = fitted(words, fonts, 600, 200)
        assert block.height <= 200
        assert all(block.font.width(line) <= 600 for line in block.lines)
    assert fitted("One two 🙂 three", fonts, 300, 200).lines == ["One two", "three"]
    assert cards._card("W" * 300, "Ỹ" * 99, "j" * 300, "Å" * 999, colours.ACCENT)


def test_the_podcast_has_generated_artwork_until_it_is_given_its_own(branded):
    def channel():
        feed = feedparser.parse(BytesIO((branded.publish() / "panel/podcast.xml").read_bytes()))
        path = feed.feed.image.href.removeprefix("https://example.org/show/")
        artwork = Image.open(branded.public / path)
        assert (feed.bozo, artwork.size, artwork.mode) == (False, (1400, 1400), "RGB")
        assert (branded.public / path).stat().st_size <= 512_000
        assert len(list(branded.public.glob("panel/artwork*"))) == 1
        return feed.feed, artwork.format

    feed, kind = channel()
    assert (kind, feed.author, feed.tags[0].term) == ("PNG", "The Argument", "Technology")
    branded.configure(
        preamble=BRAND.replace("Machines", "Models") + '[podcast]\nlanguage = "pt_BR"'
    )
    changed, _ = channel()
    assert (feed.language, changed.language) == ("en", "pt-br")
    assert changed.image.href != feed.image.href

    noise = random.Random(5).randbytes(1500 * 1500 * 4)
    Image.frombytes("CMYK", (1500, 1500), noise).save(branded.path / "cover.jpg")
    own = 'artwork = "cover.jpg"\nauthor = "A & B"\ncategory = "tech news"\ntitle = "Talk"'
    branded.configure(preamble=f'{BRAND}[podcast]\n{own}\nemail = "desk@newsroom.pt"')
    feed, kind = channel()
    assert (kind, feed.title, feed.publisher_detail.email) == ("JPEG", "Talk", "desk@newsroom.pt")
    assert [each.term for each in feed.tags] == ["News", "Tech News"]
    assert branded.audits_pass()


@pytest.mark.parametrize(
    ("typed", "lettered"),
    [
        ("Ban phones ❓ ✅ 👩\u200d🔬 1\ufe0f\u20e3 ⭐.", "Ban phones 1."),
        ("5→10, a ≥ b ≠ c, 7⭐9", "5->10, a >= b != c, 7 9"),
        ("1⅓ ℃ in Ọ̀yọ́, Ṣàngó, Lǐ\u00adnà", "1 1\u20443 °C in Ọyọ, Sàngó, Linà"),
        ("No, 手机、好 is ممتاز جدا.", "No, […] is […]."),
    ],
)
def test_no_character_is_drawn_as_a_box(typed, lettered):
    assert fitted(typed, [Font("sans", 7)], 2_000).lines == [lettered]


def test_only_a_title_that_is_mostly_in_another_script_gives_way(site, drawn):
    site.configure(preamble='[site]\nname = "辩论"\ntagline = "机器"')
    for title in ("Is 内卷 a problem ❓", "学校应该禁止 AI 手机吗"):
        site.debate("--models", "a,b", title=title)
    site.publish()
    assert set(dict(drawn)) == {"Is 内卷 a problem ❓", "solutions-2", cards.DESCRIPTION}


@pytest.mark.parametrize(
    ("typed", "title", "body"),
    [
        ("# Why C#\nText", "Why C#", "<p>Text"),
        ("#\u00a0**Q\\&A** &amp; `more` ##\nText", "Q&A & more", "<p>Text"),
        ('+++\ntitle = "Us"\n[params]\nx = 1\n+++\nText', "Us", "<p>Text"),
        ("---\ntitle: Us\n---\n# Us\nText", "Us", "<p>Text"),
        ("---\ntitle: Us\n---\n# Who we are\nText", "Us", "<h2>Who we are"),
        ("---\n" + "-a: b\n" * 60, "Contact", "<hr />"),  # a rule, and no front matter
        ("[A](./About%20Us.md#top)", "Contact", '<p><a href="../about-us/">'),
        ("[A](https://example.org/a.md)", "Contact", '<p><a href="https://example.org/a.md">'),
    ],
)
def test_a_page_is_read_as_other_tools_save_it(tmp_path, typed, title, body):
    (file := tmp_path / "contact.md").write_text(typed)
    found, text = _title_and_text(file)
    assert (found, _html(text)[: len(body)]) == (title, body)


def test_a_logo_keeps_its_colours():
    def published(image, **options):
        image.save(file := BytesIO(), "PNG", **options)
        return Image.open(BytesIO(images.logo(file.getvalue()))).getpixel((0, 0))

    assert published(Image.new("I;16", (9, 9), 100 * 257)) == (100, 100, 100, 255)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    red = Image.new("RGBA", (9, 9), (255, 0, 0, 128))
    assert published(red, icc_profile=swapped) == pytest.approx((0, 0, 255, 128), abs=2)
    assert published(red, icc_profile=b"damaged") == (255, 0, 0, 128)
