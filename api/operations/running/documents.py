"""Stores each document once, however many debates and runs use it."""

from collections import defaultdict

from ....domain.content.texts import TextId
from ....domain.events.documents import DocumentAdded
from ....log.store import Transaction
from ...home import Drafts


class Documents:
    """Stores documents within one transaction."""

    def __init__(self, transaction: Transaction, drafts: Drafts, by: str) -> None:
        self._transaction, self._drafts, self._by = transaction, drafts, by
        self._found: dict[tuple[str, bool], TextId] = {}
        self._by_size: dict[tuple[int, bool], list[TextId]] = defaultdict(list)
        self._count = 0
        for entry in transaction.every([DocumentAdded]):
            if isinstance(added := entry.event, DocumentAdded):
                self._by_size[added.words, added.is_public].append(added.text)
                self._count = added.number

    def stored(self, document: str, *, is_public: bool) -> TextId:
        if (document, is_public) not in self._found:
            self._found[document, is_public] = self._store(document, is_public)
        return self._found[document, is_public]

    def _store(self, document: str, is_public: bool) -> TextId:
        draft = self._drafts.new()
        size = len((document := draft.remove_keys(document)).split())
        for text in self._by_size[size, is_public]:
            if self._transaction.words(text) == document:
                return text
        self._count += 1
        added = DocumentAdded(
            number=self._count,
            text=draft.add(document),
            words=size,
            is_public=is_public,
            by=draft.add(self._by),
        )
        self._transaction.append(added.document_id, added, draft)
        return added.text
