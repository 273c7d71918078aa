"""The search page, and its index as ordinary files of the site.

Debates, issues and people's posts are each indexed in blocks, one for each page of their list. A
block's words are split among shards, so a reader fetches one small file of it for each word, and
then the texts of only the results that are shown.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.json import encode

from ....domain.content.phrasing import inert, timestamp
from ....log.dependencies import note, recording
from ...read_models.contributions import ALL, list_name
from ...read_models.history import load
from ...read_models.people import ISSUES, POSTS
from ...records.builder import bare_record
from ...records.community import Author, issue_shown, post_shown
from ..format_pages import Page, Post, Section
from ..markup.prose import without_marks
from ..markup.rendering import page
from ..snapshot import Snapshot
from .search_words import shard_of, words_in

_BASE = "search/"
PEOPLE = "people"  # in the place of a format
_IN_A_PART = 10  # the newest block is indexed in parts, so that one more item reads few others


class Passage(Struct, frozen=True):
    anchor: str
    kind: str
    by: str
    is_ai: bool
    model: str  # its slug, or empty
    text: str


class Item(Struct, frozen=True, kw_only=True):
    """A debate, an issue or a person's post. It has no passages while it is withheld."""

    path: str
    title: str
    format: str
    language: str = ""
    day: str
    passages: list[Passage]


class _Source(NamedTuple):
    name: str
    members: str  # the list
    item: Callable[[Snapshot, str], Item]
    shards: int  # of a full block


class _Block(NamedTuple):
    """A block of the index, or a part of the newest block."""

    source: _Source
    number: int  # of the list's page
    part: int | None

    @property
    def path(self) -> str:
        name = "words" if self.part is None else f"part-{self.part}"
        return f"{_folder(self.source, self.number)}{name}/"

    @property
    def shards(self) -> int:
        return self.source.shards if self.part is None else max(self.source.shards // 4, 1)

    def members(self, snapshot: Snapshot) -> list[tuple[int, str]]:
        """These lists only grow, so a part that is full does not depend on its page."""
        with recording() as keys:
            own = snapshot.values.members(self.source.members).numbered([self.number])
        if self.part is not None:
            own = own[self.part * _IN_A_PART :][:_IN_A_PART]
        note(*keys if self.part is None or len(own) < _IN_A_PART else ())
        return own


def search_pages(snapshot: Snapshot) -> Iterator[Page | Section]:
    yield page(snapshot, _BASE, "search.html", lambda: {"people": PEOPLE})
    yield Page(f"{_BASE}blocks.json", partial(_blocks_file, snapshot))
    for source in _SOURCES:
        for number in range(snapshot.values.members(source.members).pages):
            folder = _folder(source, number)
            yield Section(folder, folder, partial(_files_of, snapshot, source, number))


def _folder(source: _Source, number: int) -> str:
    return f"{_BASE}{source.name}/{number + 1}/"


def _blocks(snapshot: Snapshot, source: _Source, number: int) -> list[_Block]:
    members = snapshot.values.members(source.members)
    if members.is_full(number):
        return [_Block(source, number, None)]
    parts = range(-(-len(members.page(number)) // _IN_A_PART))
    return [_Block(source, number, part) for part in parts]


def _blocks_file(snapshot: Snapshot) -> bytes:
    """`last` is the position at which a block's newest item began."""
    return encode(
        [
            {
                "path": block.path.removeprefix(_BASE),
                "shards": block.shards,
                "last": block.members(snapshot)[-1][0],
            }
            for source in _SOURCES
            for number in range(snapshot.values.members(source.members).pages)
            for block in _blocks(snapshot, source, number)
        ]
    )


def _files_of(snapshot: Snapshot, source: _Source, number: int) -> Iterator[Page | Section]:
    def texts(name: str) -> bytes:
        return encode(source.item(snapshot, name))

    for name in snapshot.values.members(source.members).page(number):
        yield Page(f"{_folder(source, number)}{name}.json", partial(texts, name))
    for block in _blocks(snapshot, source, number):
        yield Section(block.path, block.path, partial(_index_files, snapshot, block))


def _index_files(snapshot: Snapshot, block: _Block) -> Iterator[Page]:
    def files() -> Mapping[str, bytes]:
        return snapshot.shared(block.path, partial(_index, snapshot, block), is_large=True)

    def file(name: str) -> bytes:
        return files()[name]

    def every() -> list[Page]:
        return [Page(f"{block.path}{n}.json", partial(bytes, data)) for n, data in files().items()]

    for name in ("items", *map(str, range(block.shards))):
        yield Page(f"{block.path}{name}.json", partial(file, name), made_with=every)


def _index(snapshot: Snapshot, block: _Block) -> Mapping[str, bytes]:
    """Passages are numbered through the block. A shard has each word's numbers, as steps."""
    items, numbers, count = list[dict[str, Any]](), defaultdict[str, list[int]](list), 0
    for position, name in block.members(snapshot):
        item = block.source.item(snapshot, name)
        facts = {"id": name, "position": position, "format": item.format, "day": item.day}
        items.append(facts | {"models": [each.model for each in item.passages]})
        for passage in item.passages:
            for word in words_in(passage.text):
                numbers[word].append(count)
            count += 1
    shards: list[dict[str, list[int]]] = [{} for _ in range(block.shards)]
    for word, own in sorted(numbers.items()):
        shards[shard_of(word, block.shards)][word] = [b - a for a, b in pairwise([0, *own])]
    return {"items": encode(items)} | {str(n): encode(each) for n, each in enumerate(shards)}


def _text_of(post: Post) -> str:
    shown = *map(inert, filter(None, post.plain)), *map(without_marks, filter(None, post.markdown))
    lines = (line.strip() for each in shown for line in each.splitlines())
    return "\n".join(filter(None, lines))


def _debate(snapshot: Snapshot, name: str) -> Item:
    row = snapshot.row(name)
    pages, history = snapshot.formats[row.format], load(snapshot.log, name, snapshot.size)
    record, date = bare_record(history, snapshot.gate, pages.view), pages.date(snapshot, row)
    headline = record.title or snapshot.title(row)
    title = Post("", "Title", None, plain=[headline])
    passages = [
        Passage(
            post.anchor,
            post.kind,
            inert(record.name(post.model)) if post.model else "",
            bool(post.model),
            row.slugs.get(post.model or "", ""),
            text,
        )
        for post in (title, *pages.posts(record))
        if (text := _text_of(post))
    ]
    return Item(
        path=f"debates/{name}/",
        title=inert(headline or name),
        format=row.format,
        language=row.language,
        day=(timestamp(date) if isinstance(date, int) else date)[:10],
        passages=passages,
    )


def _written(author: Author, post: Post) -> list[Passage]:
    name, text = inert(author.name or ""), _text_of(post)
    return [Passage(post.anchor, post.kind, name, author.is_ai, "", text)] * bool(text)


def _issue(snapshot: Snapshot, name: str) -> Item:
    issue = issue_shown(snapshot.community, snapshot.community.issues[name], snapshot.gate)
    words = Post("", "Issue", None, [issue.details], [issue.title, issue.summary, issue.category])
    return Item(
        path=f"issues/{name}/",
        title=inert(issue.title or name),
        format=PEOPLE,
        day=issue.posted_at[:10],
        passages=_written(issue.author, words),
    )


def _post(snapshot: Snapshot, name: str) -> Item:
    community = snapshot.community
    post = post_shown(community, community.posts[name], 0, snapshot.gate)
    debate, issue = community.debate_of(post.subject), community.issues.get(post.subject)
    row = None if issue and not debate else snapshot.row(debate or post.subject)
    title = snapshot.title(row) if row else issue and snapshot.gate.text(issue.wording.title)
    passages = _written(
        post.author, Post(name, post.kind.capitalize(), None, [post.body], [post.title])
    )
    return Item(
        path=snapshot.page_of(name),
        title=inert(title or post.subject),
        format=PEOPLE,
        day=post.posted_at[:10],
        passages=[] if row and row.hidden else passages,  # a hidden debate's page shows none
    )


_SOURCES = (
    _Source("debates", list_name(ALL), _debate, 16),
    _Source("issues", ISSUES, _issue, 2),
    _Source("posts", POSTS, _post, 2),
)
