"""An article's own words and date, out of its page."""

import re
import warnings
from datetime import UTC, datetime, timedelta

from ..web import Page
from .words import tidy

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # for its own downloader, which is not used
    import trafilatura

# Extraction cannot be interrupted, and takes seconds for each megabyte of markup.
_READ_BYTES = 500_000
_NO_PROSE = re.compile(rb"<(script(?![^>]{0,200}ld\+json)|style|svg)\b.*?(?:</\1>|\Z)", re.I | re.S)


def article_in(page: Page) -> tuple[str, int | None]:
    """The time is the end of the page's day, so that no zone can make a fresh story stale."""
    tree = trafilatura.load_html(_NO_PROSE.sub(b"", page.body)[:_READ_BYTES])
    if tree is None:
        return "", None
    # An extensive search would take any date in the prose for the page's own.
    dated = trafilatura.extract_metadata(tree, page.url, extensive=False).date
    day = datetime.fromisoformat(dated).replace(tzinfo=UTC) + timedelta(days=1) if dated else None
    text = trafilatura.extract(tree, fast=True, include_comments=False)
    return tidy(text or ""), day and int(day.timestamp()) * 1_000_000
