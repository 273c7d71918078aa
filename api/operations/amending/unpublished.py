"""What a published folder lacks. A hide must reach it, and must not publish a debate unasked."""

from contextlib import suppress
from pathlib import Path

from ....domain.content.validation import Refused
from ....domain.engine.provenance import TextProvenance
from ....domain.events.amendments import Amendment, Moderation
from ....domain.formats.registry import is_debate
from ....domain.log_format import codec
from ....projections.read_models.community import community_at
from ....projections.site.publishing.published_folder import PublishedFolder
from ....projections.visibility.withholding import withheld_texts
from ...home import Home

_SAID = codec.types_where(lambda kind: kind.holds_content and not issubclass(kind, Amendment))


def unpublished_debates(home: Home, folder: PublishedFolder) -> list[str]:
    """Those that began or went on since it was published, unless the operator publishes all."""
    last = folder.under_way or folder.checkpoint
    # Where people take part, the live site shows every debate as it runs.
    if last is None or community_at(home.log).is_open:
        return []
    streams = (entry.stream for entry in home.log.entries(last.size, of=_SAID))
    debates = list(filter(is_debate, dict.fromkeys(streams)))
    return [] if debates and _is_the_workers(home, folder) else debates


def may_show_withheld(home: Home, folder: PublishedFolder) -> bool:
    """Whether a text that was public when it was published is not now."""
    if folder.under_way or folder.checkpoint is None:
        return True
    log, size = home.log, folder.checkpoint.size
    for stream in dict.fromkeys(entry.stream for entry in log.entries(size, of=[Moderation])):
        entries = log.stream(stream)
        then = TextProvenance(each for each in entries if each.position <= size)
        public = then.texts.keys() - withheld_texts(then).keys()
        if not public.isdisjoint(withheld_texts(TextProvenance(entries))):
            return True
    return False


def _is_the_workers(home: Home, folder: PublishedFolder) -> bool:
    with suppress(Refused):  # a mistake in the settings must not hold up a hide
        if named := home.settings_or_defaults().worker.publish_to:
            return (home.path / Path(named).expanduser()).resolve() == folder.root.resolve()
    return False
