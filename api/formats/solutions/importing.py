"""Logs debates that were run elsewhere: all of a file's that are new, or none."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike

import msgspec
from msgspec import Struct

from ....adapters.formats.solutions.archive import FileDebate, NamedModel, read_archive
from ....adapters.imports.columns import excerpt
from ....adapters.imports.paths import given_path
from ....domain.content.abridged import Abridged
from ....domain.content.models import Model
from ....domain.content.phrasing import DAY, counted, day_of
from ....domain.content.texts import ERASED
from ....domain.content.validation import Refused, checked_name
from ....domain.engine.redaction import strings_in
from ....domain.engine.seats import public_model
from ....domain.events.base import Status
from ....domain.events.debate import IMPORTED, Finished
from ....domain.events.embargoes import EmbargoSet
from ....domain.formats.registry import fold
from ....domain.formats.solutions.archive import ArchivedDebate, archived_in, events_of
from ....domain.formats.solutions.events import SolutionsStarted
from ....domain.formats.solutions.reading import check_has_language
from ....domain.rules.identity import identity_of, without_effort
from ....domain.rules.screen import screen
from ....log.clock import now
from ....log.store import Log
from ...home import Drafts, Home
from ...operations.amending.embargoes import Until, embargo_until
from ...operations.methods import method_named
from ...operations.running.launching import checked_batch_name
from ...operations.running.starting import Starter
from ...runner.progress import Notice, Run, Watch, run_of
from .run import chosen_language, language_fields

_MOST_NOTICES = 20


class NewDebate(Struct, frozen=True, kw_only=True):
    id: str | None  # none in a dry run
    status: Status | None
    title: str
    date: str
    solutions: int
    critiques: int
    replies: int


class ImportedModel(Struct, frozen=True):
    model: str
    name: str
    model_id: str  # its totals belong to this
    roster_key: str | None  # of the model in the settings with which it shares its totals


class SolutionsImport(Abridged, frozen=True, kw_only=True):
    debates: list[NewDebate]
    already_imported: list[str]
    models: list[ImportedModel]
    batch: str | None


def import_solutions(
    home: Home,
    file: str | PathLike[str],
    *,
    batch: str | None = None,
    language: str | None = None,
    embargo: Until | None = None,
    dry_run: bool = False,
    by: str = "operator",
    watch: Watch | None = None,
) -> SolutionsImport:
    """Adds the file's debates that are not in the log yet. A dry run writes nothing."""
    by, name, held = checked_name(by), checked_batch_name(batch), embargo_until(embargo)
    notices, settings, drafts = list[str](), home.settings_or_defaults(), home.drafts()
    roster, language = settings.models, chosen_language(settings, language)
    if language:
        check_has_language(method_named(home, None, "solutions")[1], language)
    # Somewhere it is tomorrow already.
    given = read_archive(given_path(file, "file").expanduser(), day_of(now() + DAY), notices.append)
    given, runs = _distinct(given, notices.append), dict[str, Run]()
    if dry_run:
        new, known = _sifted(home.log, given, drafts) if home.has_log else (given, [])
    else:
        home.make_log()
        with home.signing() as log, log.transaction() as transaction:
            new, known = _sifted(log, given, drafts)
            if new:
                starter = Starter(transaction, drafts, "solutions", by)
                if name:
                    starter.plan_batch(name, len(new))
                for each in sorted(new, key=lambda each: each.debate.day):  # as lists show them
                    runs[each.where] = _log(starter, each, roster, language, held, drafts, by)
    for notice in _at_most([*notices, *(told for each in new for told in _cautions(each))]):
        if watch:
            watch(Notice(notice))
    named = dict.fromkeys(pair for each in new for pair in each.models.items())
    return SolutionsImport(
        debates=[_listed(each.debate, runs.get(each.where)) for each in new],
        already_imported=known,
        models=list(dict.fromkeys(_described(key, model, roster) for key, model in named)),
        batch=next((run.batch for run in runs.values()), None),
    )


def _distinct(given: Sequence[FileDebate], notify: Callable[[str], None]) -> list[FileDebate]:
    firsts: dict[bytes, FileDebate] = {}
    for each in given:
        first = firsts.setdefault(msgspec.json.encode(each.debate, order="sorted"), each)
        if first is not each:
            notify(f"{each.where} is left out: it is {first.where.rpartition(', ')[2]} again.")
    return list(firsts.values())


class _Earlier(Struct, frozen=True):
    id: str
    is_hidden: bool
    debate: ArchivedDebate
    models: dict[str, Model]  # those that have not been erased

    def is_same(self, given: FileDebate, stored: Callable[[str], str]) -> bool:
        """A model's id counts only where the file gives one, since the roster may have changed."""
        pairs = (
            (typed, logged)
            for key, named in given.models.items()
            if (model := self.models.get(key))
            for typed, logged in (
                (named.name, model.name),
                (named.lab, model.lab),
                (named.id, model.model),
                (named.effort, model.effort),
            )
            if typed
        )
        return given.debate.is_as_logged(self.debate, stored) and all(
            _plain(stored(typed)) == _plain(logged or "") for typed, logged in pairs
        )

    def shares_a_solution(self, given: FileDebate) -> bool:
        own = {each.text for each in self.debate.solutions.values()}
        return any(each.text in own for each in given.debate.solutions.values())


def _sifted(
    log: Log, given: Sequence[FileDebate], drafts: Drafts
) -> tuple[list[FileDebate], list[str]]:
    """Those that are new, and the ids of the rest. An edited one would be counted twice."""
    earlier = defaultdict[tuple[str, str], list[_Earlier]](list)
    for each in _imported_on(log, {each.debate.day for each in given}):
        earlier[each.debate.day, _plain(each.debate.issue.title)].append(each)
    new, known = list[tuple[FileDebate, list[_Earlier]]](), dict[str, None]()
    for each in given:
        debate = each.debate
        namesakes = earlier[debate.day, _plain(drafts.remove_keys(debate.issue.title))]
        untitled = earlier[debate.day, _plain(ERASED)]
        same = [e.id for e in (*namesakes, *untitled) if e.is_same(each, drafts.remove_keys)]
        known |= dict.fromkeys(same)
        if not same:
            new.append((each, [*namesakes, *(e for e in untitled if e.shares_a_solution(each))]))
    for each, namesakes in new:
        for other in (e for e in namesakes if e.id not in known and not e.is_hidden):
            raise Refused(
                f"{each.where} has the title and date of {other.id}, but differs from it. "
                f"To replace {other.id}, hide it first. If they are two debates, put both in "
                "the file. Nothing was imported."
            )
    return [each for each, _ in new], list(known)


def _imported_on(log: Log, days: set[str]) -> Iterator[_Earlier]:
    for start in log.entries(of=[SolutionsStarted]):
        if isinstance(start.event, SolutionsStarted) and start.event.made_on in days:
            debate = fold(entries := log.stream(start.stream))
            profiles = {key: log.words(seat.profile) for key, seat in debate.first_seats.items()}
            yield _Earlier(
                debate.id,
                debate.hidden,
                archived_in(debate, entries, log.words),
                {k: msgspec.json.decode(p, type=Model) for k, p in profiles.items() if p != ERASED},
            )


def _plain(words: str) -> str:
    return " ".join(words.casefold().split())


def _log(
    starter: Starter,
    given: FileDebate,
    roster: Mapping[str, Model],
    language: str | None,
    embargo: EmbargoSet | None,
    drafts: Drafts,
    by: str,
) -> Run:
    draft, debate, transaction = drafts.new(), given.debate, starter.transaction
    models = {key: _model(each, roster) for key, each in given.models.items()}
    fields = starter.fields(draft, models, {})
    fields |= {name: draft.add(words) for name, words in debate.issue.texts().items()}
    imported = debate.imported(list(models))
    started = SolutionsStarted(
        **fields,
        **language_fields(starter, debate.issue, language),
        country=debate.issue.country or None,
        imported=imported,
    )
    name = starter.start(started, draft, embargo)
    for event, own in events_of(debate, imported.ring, by, drafts.new):
        transaction.append(name, event, own)
    transaction.append(name, Finished())
    return run_of(fold(transaction.stream(name)))


def _model(named: NamedModel, roster: Mapping[str, Model]) -> Model:
    """Totals belong to an exact id. A key alone says nothing, since newer models inherit it."""

    def with_id(model_id: str, effort: Model | NamedModel = named) -> Model:
        level = named.effort or effort.effort
        return Model(name=named.name, lab=named.lab, route=IMPORTED, model=model_id, effort=level)

    if named.id:
        return with_id(named.id)
    typed = identity_of(Model(name="-", lab="-", route=IMPORTED, model=named.model))
    same = [key for key, each in roster.items() if _plain(each.name) == _plain(named.name)]
    same = same or [k for k, each in roster.items() if without_effort(identity_of(each)) == typed]
    # Of several, such as one model at two efforts, the one under the same key.
    if key := min(same, key=lambda key: key.casefold() != named.model.casefold(), default=None):
        return with_id(public_model(roster[key]).model, roster[key])
    return with_id(named.model if "/" in named.model else named.name.replace("/", " "))


def _described(key: str, named: NamedModel, roster: Mapping[str, Model]) -> ImportedModel:
    model = _model(named, roster)
    same = (own for own, each in roster.items() if identity_of(each) == identity_of(model))
    return ImportedModel(key, named.name, model.model, next(same, None))


def _listed(debate: ArchivedDebate, run: Run | None) -> NewDebate:
    return NewDebate(
        id=run.id if run else None,
        status=run.status if run else None,
        title=debate.issue.title,
        date=debate.day,
        solutions=len(debate.solutions),
        critiques=len(debate.critiques),
        replies=sum(map(len, debate.replies.values())),
    )


def _cautions(given: FileDebate) -> Iterator[str]:
    for words in strings_in(msgspec.to_builtins([given.debate, given.models])):
        if match := screen(words):
            yield f"{given.where}: {excerpt(words)} is withheld whole, as {match.explanation}."
    for judge, choices in given.debate.critiques.items():
        if any(each.model == judge for each in choices.values()):
            yield f"{given.where}: {judge} chose its own solution, and that does not count."
        elif choices["strongest"].model == choices["weakest"].model:
            yield f"{given.where}: {judge} named one solution twice, so neither choice counts."


def _at_most(notices: Sequence[str]) -> list[str]:
    more = len(notices) - _MOST_NOTICES
    return [*notices[:_MOST_NOTICES], *[f"And {counted(more, 'more notice')}."] * (more > 0)]
