"""A page for each published document. Prompts on the site refer to it, and do not repeat it."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ....domain.content.texts import TextId
from ....domain.events.documents import DocumentAdded
from ...site.format_pages import Page
from ...site.markup.rendering import page
from ...site.snapshot import Snapshot

DOCUMENTS = "evidence/documents/"


def document_pages(snapshot: Snapshot) -> Iterator[Page]:
    def context(added: DocumentAdded) -> Mapping[str, Any]:
        return {"document": added, "words": snapshot.quoting.text(added.text), "prefix": ""}

    for entry in snapshot.log.entries(up_to=snapshot.size, of=[DocumentAdded]):
        if isinstance(added := entry.event, DocumentAdded) and added.is_public:
            path = f"{DOCUMENTS}{added.document_id}/"
            yield page(snapshot, path, "evidence/document.html", partial(context, added))


def document_path(snapshot: Snapshot, text: TextId) -> str | None:
    stored = snapshot.log.text(text)
    return f"{DOCUMENTS}{stored.stream}/" if stored else None
