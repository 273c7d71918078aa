"""Logs the tagline, accent, logo, pages and podcast details of the settings, if they changed."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ....adapters.imports.text import read_bytes, read_text
from ....domain.content.texts import CONTACT_DETAILS, ERASED, Match, TextId
from ....domain.content.validation import Refused, checked
from ....domain.events.base import SITE
from ....domain.events.brand import MOST_PAGES, PAGE_NAME, MenuPage, Podcast, SiteBranded
from ....domain.rules.screen import screen
from ....projections.site.pages.brand import page_name, plain_heading
from ...home import Home
from .withheld_settings import WithheldSettings

_LINE, _MENU_TITLE, _PAGE, _DESCRIPTION = 255, 60, 50_000, 900  # characters
_PICTURE_BYTES = 20_000_000
# In YAML, or in TOML as Hugo writes it.
_FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+)[ \t]*\n((?:(?>[\w-]+ *[:=]|[ \t#\[\]-]).*\n|\n)*?)\1[ \t]*(?:\n|\Z)"
)
_TITLE = re.compile(r"(?im)^title *[:=](.+)")
_HEADING = re.compile(r"\A(?:#[^\S\n]++(.+)|(.+)\n=+ *)(?:\n|\Z)")


def log_brand(home: Home) -> None:
    def is_new(event: SiteBranded) -> bool:
        return event != _logged(home)

    if is_new(_Branding(home).event()):
        with home.signing() as log, log.transaction() as transaction:
            branding = _Branding(home)
            if is_new(event := branding.event()):
                transaction.append(SITE, event, branding.draft)


def page_files(home: Home) -> Iterator[str]:
    """The words of those that can be read."""
    with suppress(Refused):
        for typed in home.settings_or_defaults().site.pages:
            with suppress(Refused, OSError):
                yield read_text(home.path / Path(typed).expanduser(), 4 * _PAGE)


def _logged(home: Home) -> SiteBranded:
    entry = home.log.last(SiteBranded)
    return entry.event if entry and isinstance(entry.event, SiteBranded) else SiteBranded()


class _Branding:
    def __init__(self, home: Home) -> None:
        self._home, self._old = home, _logged(home)
        self._settings = home.settings()
        self._withheld = WithheldSettings(home)
        self.draft = home.drafts().new()

    def event(self) -> SiteBranded:
        site, podcast, old = self._settings.site, self._settings.podcast, self._old.podcast
        return SiteBranded(
            tagline=self._line("[site] tagline", site.tagline, self._old.tagline),
            accent=_colour(site.accent.strip()) if site.accent else None,
            logo=self._picture("[site]", "logo", site.logo, self._old.logo),
            pages=tuple(self._pages()),
            podcast=Podcast(
                title=self._line("[podcast] title", podcast.title, old.title),
                description=self._line(
                    "[podcast] description", podcast.description, old.description, _DESCRIPTION
                ),
                author=self._line("[podcast] author", podcast.author, old.author),
                email=self._line("[podcast] email", podcast.email, old.email, may=[Match.EMAIL]),
                category=self._line("[podcast] category", podcast.full_category, old.category),
                language=podcast.language_code,
                explicit=podcast.explicit,
                artwork=self._picture("[podcast]", "artwork", podcast.artwork, old.artwork),
            ),
        )

    def _line(
        self,
        setting: str,
        typed: str,
        old: TextId | None,
        most: int = _LINE,
        may: Collection[Match] = (),
    ) -> TextId | None:
        words = checked(setting, typed, most)
        return self._text(setting, words, old, self._home.settings_file, may) if words else None

    def _picture(
        self, section: str, name: Literal["logo", "artwork"], typed: str, old: TextId | None
    ) -> TextId | None:
        if not typed:
            return None
        from ....adapters.media import images

        file = self._file(setting := f"{section} {name}", typed)
        given = read_bytes(file, _PICTURE_BYTES)
        prepare: Callable[[bytes], bytes] = images.logo if name == "logo" else images.artwork
        try:
            saved = prepare(given)
        except Refused as error:
            raise Refused(f"{setting}, {file}: {error}") from None
        return self._text(setting, saved.hex(), old, file)

    def _pages(self) -> Iterator[MenuPage]:
        files = [self._file("[site] pages", each) for each in self._settings.site.pages]
        names = [_name_of(file) for file in files]
        if len(files) > MOST_PAGES:
            raise Refused(f"[site] pages: {len(files)} is over the limit of {MOST_PAGES}.")
        if len(set(names)) < len(names):
            raise Refused("[site] pages: two files have one name, and so one address. Rename one.")
        logged = {self._home.log.words(each.name): each for each in self._old.pages}
        for file, name in zip(files, names, strict=True):
            old = logged.get(name) or logged.get(ERASED)
            title, text = _title_and_text(file)
            yield MenuPage(
                self._text(str(file), name, old and old.name, file),
                self._text(str(file), title, old and old.title, file),
                self._text(str(file), text, old and old.text, file, CONTACT_DETAILS),
            )

    def _file(self, setting: str, typed: str) -> Path:
        if not (file := self._home.path / Path(typed).expanduser()).is_file():
            raise Refused(f"{setting}: there is no file {file}. Give its path from the home.")
        return file

    def _text(
        self, what: str, words: str, old: TextId | None, file: Path, may: Collection[Match] = ()
    ) -> TextId:
        if old and self._home.log.words(old) == words:
            return old
        if kept := self._withheld.kept(what, words, old, file):
            return kept
        text = self.draft.add(words, allowed=may)
        # The screen gives only its first match, which may be an address that is allowed.
        match = self.draft.texts[-1].text.screened or (
            screen(words.replace("@", " ")) if may else None
        )
        if match and match not in may:
            raise Refused(f"{what} must be public, but {match.explanation} in it. Take that out.")
        return text


def _colour(typed: str) -> int:
    if not (found := re.fullmatch("#?([0-9a-f]{3}|[0-9a-f]{6})", typed.lower())):
        raise Refused(f'[site] accent must be a colour such as "#0b6e4f", and not {typed!r}.')
    digits = found[1]
    return int(digits if len(digits) == 6 else "".join(each * 2 for each in digits), 16)


def _name_of(file: Path) -> str:
    if not re.fullmatch(PAGE_NAME, name := page_name(file.stem)):
        raise Refused(f"{file}: its name is its address, so give it up to 60 Latin letters.")
    return name


def _title_and_text(file: Path) -> tuple[str, str]:
    """The title is in the front matter, or is the first heading, or else the file's name."""
    text, title = read_text(file, 4 * _PAGE).strip(), file.stem.replace("-", " ").capitalize()
    named = None
    if front := _FRONT_MATTER.match(text):
        text, found = text[front.end() :].strip(), _TITLE.search(front[2])
        named = found and found[1].strip().strip("\"'")
    if heading := _HEADING.match(text):
        title = plain_heading(heading[1] or heading[2])
        if not named or named.casefold() == title.casefold():  # any other is part of the page
            text = text[heading.end() :]
    title = named or title
    return (
        checked(f"The title of {file}", title, _MENU_TITLE, required=True),
        checked(str(file), text, _PAGE, required=True),
    )
