"""The settings that make a site its operator's own."""

from typing import Annotated

from msgspec import Meta

from ..content.phrasing import listed
from ..content.texts import TextId
from .base import Narrator, TextRole, Value, quoting
from .site import SiteEvent

PAGE_NAME, MOST_PAGES = "[a-z0-9][a-z0-9-]{0,59}", 12
LANGUAGE = "[a-z]{2,3}(?:-[a-z0-9]{2,4})?"
ContactText = Annotated[TextId, TextRole.CONTACT]
# A file's bytes in hexadecimal. In base64, the screen would now and then find a key or a path.
PictureText = TextId


class MenuPage(Value, frozen=True):
    name: TextId  # in its address
    title: TextId
    text: ContactText  # Markdown


class Podcast(Value, frozen=True, kw_only=True):
    title: TextId | None = None
    description: TextId | None = None
    author: TextId | None = None
    email: ContactText | None = None
    category: TextId | None = None  # with any subcategory after a slash
    language: Annotated[str, Meta(pattern=rf"\A{LANGUAGE}\Z")] | None = None
    explicit: bool = False
    artwork: PictureText | None = None  # JPEG


class SiteBranded(SiteEvent, frozen=True, kw_only=True, tag="site.branded.v1"):
    """It replaces the one before, and names that one's texts where they have not changed."""

    is_operator_act = True

    tagline: TextId | None = None
    accent: Annotated[int, Meta(ge=0, le=0xFFFFFF)] | None = None
    logo: PictureText | None = None  # PNG
    pages: Annotated[tuple[MenuPage, ...], Meta(max_length=MOST_PAGES)] = ()
    podcast: Podcast = Podcast()

    def narrate(self, tell: Narrator) -> str:
        parts = (
            self.tagline and f"the tagline “{tell.text(self.tagline)}”",
            self.logo and "a logo",
            self.accent is not None and f"the accent colour #{self.accent:06x}",
            *(f"the page “{tell.text(each.title)}”" for each in self.pages),
            self.podcast != Podcast() and "its own podcast details",
        )
        own = [each for each in parts if each]
        return quoting(f"The site has {listed(own) if own else 'the default look'}")
