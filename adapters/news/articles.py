"""An article's own words and date, out of its page."""

from datetime import UTC, datetime, timedelta

import trafilatura
from trafilatura.settings import Document

from ..web import Page
from .words import tidy

# An extensive search would take any date in the prose for the page's own.
_DATES = {"extensive_search": False, "original_date": True}


def article_in(page: Page) -> tuple[str, int | None]:
    """The time is the end of the page's day, so that no zone can make a fresh story stale."""
    found = trafilatura.bare_extraction(  # pyright: ignore[reportUnknownMemberType]
        page.body,
        url=page.url,
        fast=True,
        include_comments=False,
        with_metadata=True,
        date_extraction_params=dict(_DATES),
    )
    if not isinstance(found, Document):
        return "", None
    day = datetime.fromisoformat(found.date).replace(tzinfo=UTC) if found.date else None
    return tidy(found.text or ""), day and int((day + timedelta(days=1)).timestamp()) * 1_000_000
