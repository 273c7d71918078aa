"""The podcast: a feed with what Apple's directory requires, its artwork and its captions."""

# pyright: reportMissingTypeStubs=false, reportUnknownMemberType=false

import hashlib
import json
import string
from collections.abc import Iterator
from functools import partial
from html import escape
from itertools import islice
from typing import Any
from urllib.parse import quote

from feedgenerator import Enclosure, Rss201rev2Feed

from ....domain.content.phrasing import one_line
from ....domain.content.texts import WITHHELD, TextId
from ...read_models.contributions import WITH_AUDIO
from ...read_models.debates import newest_in
from ...read_models.history import load
from ...records.builder import build_record
from ...site.audio import AUDIO_TYPE, audio_path
from ...site.brand import picture
from ...site.format_pages import FormatPages, Page, Section
from ...site.pages.feeds import DatedFromLog, address, began, lasting_id, moment
from ...site.pictures.cards import cover
from ...site.snapshot import Snapshot
from .summary import summary_in

PODCAST = "panel/podcast.xml"
_CAPTIONS = "panel/captions/"
_EPISODES = 300
_CATEGORY = "Technology"
_LABEL = "The words are by AI models, and the voices are synthetic."


class _Feed(DatedFromLog, Rss201rev2Feed):
    """`tags`, of the feed and of each item, are elements' names, texts and attributes."""

    def rss_attributes(self) -> dict[str, Any]:
        feed: Any = super()
        return feed.rss_attributes() | {
            "xmlns:itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
            "xmlns:content": "http://purl.org/rss/1.0/modules/content/",
            "xmlns:podcast": "https://podcastindex.org/namespace/1.0",
        }

    def add_root_elements(self, handler: Any) -> None:
        super().add_root_elements(handler)
        _write(handler, self.feed["tags"])

    def add_item_elements(self, handler: Any, item: Any) -> None:
        super().add_item_elements(handler, item)
        _write(handler, item["tags"])


Tag = tuple[str, "str | list[Tag]", dict[str, str]]


def _write(handler: Any, tags: list[Tag]) -> None:
    for name, inside, attributes in tags:
        handler.startElement(name, attributes)
        if isinstance(inside, str):
            handler.characters(inside)
        else:
            _write(handler, inside)
        handler.endElement(name)


def captions_path(debate_id: str) -> str:
    return f"{_CAPTIONS}{debate_id}.vtt"


def podcast_files(snapshot: Snapshot, pages: FormatPages) -> Iterator[Page | Section]:
    def captions(debate_id: str) -> bytes:
        history = load(snapshot.log, debate_id, snapshot.size)
        return pages.view.captions(build_record(history, snapshot.gate, pages.view)).encode()

    def every_captions() -> Iterator[Page]:
        for each in snapshot.values.members(WITH_AUDIO):
            yield Page(captions_path(each), partial(captions, each))

    yield Page(PODCAST, partial(_feed, snapshot, pages))
    yield Section("captions", _CAPTIONS, every_captions)
    yield Section("artwork", "panel/artwork", lambda: [_artwork(snapshot)])


def _artwork(snapshot: Snapshot) -> Page:
    """Directories fetch it again only if its address changes."""
    brand = snapshot.identity.brand
    if (given := brand.podcast.artwork) and not snapshot.gate.withholding(given):
        return Page(f"panel/artwork-{brand.position}.jpg", partial(picture, snapshot.gate, given))
    title = _words(snapshot, brand.podcast.title) or snapshot.identity.name
    shown = title, brand.tagline or "", brand.on_light
    digest = hashlib.sha256(json.dumps(shown).encode()).hexdigest()
    return Page(f"panel/artwork-{digest[:8]}.png", partial(cover, *shown))


def _words(snapshot: Snapshot, text: TextId | None) -> str:
    return one_line(snapshot.gate.text(text) or "")


def _link(snapshot: Snapshot, path: str) -> str:
    """Apple takes only ASCII."""
    return quote(address(snapshot, path, PODCAST), safe=string.punctuation)


def _feed(snapshot: Snapshot, pages: FormatPages) -> bytes:
    site, words = snapshot.identity, partial(_words, snapshot)
    own, link = site.brand.podcast, partial(_link, snapshot)
    author, email = words(own.author) or one_line(site.name), words(own.email)
    category, _, below = (words(own.category) or _CATEGORY).partition("/")
    subcategory: list[Tag] = [("itunes:category", "", {"text": below})] if below else []
    owner: list[Tag] = [("itunes:name", author, {}), ("itunes:email", email, {})]
    explicit: Tag = "itunes:explicit", str(own.explicit).lower(), {}
    feed = _Feed(
        title=words(own.title) or f"{one_line(site.name)}: {pages.title}",
        link=link("panel/"),
        description=escape(f"{words(own.description) or pages.blurb} {_LABEL}", quote=False),
        language=own.language or "en",
        feed_url=link(PODCAST),
        since=began(snapshot),
        tags=[
            ("itunes:image", "", {"href": link(_artwork(snapshot).path)}),
            ("itunes:author", author, {}),
            ("itunes:category", subcategory, {"text": category}),
            ("itunes:type", "episodic", {}),
            explicit,
            *[("itunes:owner", owner, {})] * bool(email),
        ],
    )
    rows = (row for row in newest_in(snapshot.values, WITH_AUDIO) if row.format == pages.name)
    for row in islice(rows, _EPISODES):
        if audio := load(snapshot.log, row.id, row.position).debate.audio:
            summary, title = summary_in(row), one_line(snapshot.title(row) or WITHHELD)
            # Each series counts from 1, and a directory knows only one count.
            number: Tag = "itunes:episode", str(summary.number), {}
            transcript = {"url": link(captions_path(row.id)), "type": "text/vtt", "rel": "captions"}
            feed.add_item(
                title=f"{pages.kicker(snapshot, row)}: {title}",
                link=link(f"debates/{row.id}/"),
                description=escape(
                    f"{one_line(pages.teaser(snapshot, row))} {_LABEL}", quote=False
                ),
                unique_id=lasting_id(snapshot, row.id, row.first_position),
                unique_id_is_permalink=False,
                pubdate=moment(pages.date(snapshot, row)),
                enclosures=[Enclosure(link(audio_path(row.id)), str(audio.size), AUDIO_TYPE)],
                tags=[
                    ("itunes:duration", str(audio.seconds), {}),
                    explicit,
                    *[number] * (summary.series == "panel"),
                    ("podcast:transcript", "", transcript),
                ],
            )
    return str(feed.writeString("UTF-8")).encode()
