"""The operator's stylesheet, logo and pages."""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markupsafe import Markup

from ....domain.content.phrasing import inert
from ..brand import Brand, MenuItem, picture
from ..colours import in_css
from ..format_pages import Page, Section
from ..markup.rendering import ASSETS, page
from ..pictures.cards import site_card
from ..snapshot import Snapshot

_ICON_COLOUR = "#b3301f"
_LINK_TO_FILE = re.compile(r"(?i)(?:[^:/#?]+/)*([^:/#?]+)\.(?:md|markdown)(?:#.*)?")


def brand_sections(snapshot: Snapshot) -> Iterator[Page | Section]:
    yield site_card(snapshot)
    yield Section("brand", "brand/", partial(_files, snapshot))
    yield Section("pages", "pages/", partial(_pages, snapshot))


def accent_style(brand: Brand) -> str:
    light, dark = (
        f":root {{ --accent: {in_css(each)}; }}" for each in (brand.on_light, brand.on_dark)
    )
    return f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n" * brand.has_accent


def _files(snapshot: Snapshot) -> Iterator[Page]:
    def icon() -> bytes:
        drawing = (ASSETS / "icon.svg").read_text("utf-8")
        return drawing.replace(_ICON_COLOUR, in_css(snapshot.identity.brand.on_light)).encode()

    if snapshot.identity.brand.has_accent:
        yield Page("brand/accent.css", lambda: accent_style(snapshot.identity.brand).encode())
        yield Page("brand/icon.svg", icon)
    if snapshot.identity.brand.logo:
        yield Page("brand/logo.png", lambda: picture(snapshot.gate, snapshot.identity.brand.logo))


def _pages(snapshot: Snapshot) -> Iterator[Page]:
    def context(item: MenuItem) -> dict[str, Any]:
        return {"title": item.title, "body": _html(snapshot.gate.text(item.text) or "")}

    for item in snapshot.identity.brand.menu:
        yield page(snapshot, item.path, "own_page.html", partial(context, item))


def page_name(stem: str) -> str:
    """In the address of the page whose file is so named."""
    plain = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))


def plain_heading(line: str) -> str:
    inside = _parser().parse(f"# {line}")[1].children or ()
    return " ".join("".join(each.content for each in inside).split())


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def _html(text: str) -> Markup:
    """HTML stays as it was typed, an image is a link, and the library refuses links to scripts."""
    parser = _parser()
    tokens = parser.parse(inert(text))
    for token in tokens:
        if token.tag == "h1":  # the page's title is the only one
            token.tag = "h2"
        if alignment := token.attrs.pop("style", None):  # which the site's policy would block
            token.attrs["class"] = str(alignment).partition(":")[2]
        for inner in token.children or ():
            if file := _LINK_TO_FILE.fullmatch(str(inner.attrs.get("href", ""))):
                inner.attrs["href"] = f"../{page_name(unquote(file[1]))}/"
    written = parser.renderer.render(tokens, parser.options, {})
    scrolling = '<div class="scroll" role="group" aria-label="Table" tabindex="0"><table>'
    return Markup(written.replace("<table>", scrolling).replace("</table>", "</table></div>"))
