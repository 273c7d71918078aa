"""The two news series. Each runs once for a day in UTC, however often it is called."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from ....domain.content.models import Model
from ....domain.content.phrasing import DAY, listed, timestamp
from ....domain.content.validation import Refused, checked_name
from ....domain.engine.procedure import has_work
from ....domain.engine.seats import allows_strangers, refuse_strangers
from ....domain.events.base import Status
from ....domain.formats.panel.casting import Appearances, choose_cast
from ....domain.formats.panel.events import SIZES, Assignment, PanelStarted, Retried, Series, Story
from ....domain.formats.panel.news.procedure import runs_of_day
from ....domain.formats.panel.news_events import NEWS_DAYS, FeedItem, PostsChosen
from ....domain.formats.panel.procedure import may_be_retried
from ....domain.formats.registry import fold
from ....log.clock import now
from ....log.storage import Claimed
from ....log.store import Transaction
from ....projections.formats.panel.summary import summary_in
from ....projections.read_models.contributions import list_name
from ....projections.read_models.debates import newest_in
from ....projections.read_models.history import load
from ....projections.read_models.rows import Row
from ...home import Home
from ...operations.running.estimating import CostEstimate, estimate_launch, estimate_resume
from ...operations.running.launching import Launch
from ...operations.running.resuming import resume_within
from ...operations.running.starting import Starter
from ...operations.running.worker_jobs import DailyRun
from ...runner.progress import Notice, Run, Watch, run_of
from ...runner.runner import Runner, run_blocking, run_dry, run_many
from .run import castable

_TITLES = {"daily": "The daily episode of {}", "wire": "The wire on {}"}


class DeskPlan(Struct, frozen=True, kw_only=True):
    series: Series
    editor: Mapping[str, Model]
    candidates: Mapping[str, Model] = {}
    feeds: Sequence[str] = ()
    searches: bool = False
    post: FeedItem | None = None
    retries: str | None = None  # the day's run that failed

    @property
    def models(self) -> dict[str, Model]:
        return {**self.candidates, **self.editor}

    def cautions(self) -> Sequence[str]:
        return ()


async def plan_desk(runner: Runner, series: Series) -> DeskPlan:
    """Refuses before anything is fetched or spent. Fetched text is a stranger's."""
    settings = runner.home.settings()
    if settings.panel.editor is None:
        raise Refused('The news desk needs an editor. Set editor = "KEY" under [panel].')
    editor, fit = settings.seat([settings.panel.editor]), await castable(runner, {})
    refuse_strangers(editor)
    await runner.price(editor)
    if tools := [key for key, model in fit.items() if not allows_strangers(model)]:
        runner.tell(Notice(f"Leaving out {listed(tools)}: the news goes to no tool here."))
    candidates = {key: model for key, model in fit.items() if key not in tools}
    choose_cast(candidates, SIZES[0], Appearances())
    return DeskPlan(series=series, editor=editor, candidates=candidates)


def launch_of(plans: Sequence[DeskPlan]) -> Launch[DeskPlan]:
    return Launch("panel", plans, start_at_desk)


def start_at_desk(starter: Starter, plans: Sequence[DeskPlan], runner: Runner) -> Iterator[str]:
    transaction = starter.transaction
    for plan in plans:
        draft, post = runner.drafts.new(), plan.post
        title = _TITLES[plan.series].format(timestamp(transaction.now())[:10])
        headline = post and post.headline and transaction.words(post.headline)
        is_reading = plan.series == "wire" and not post
        fields = starter.fields(draft, {}, plan.models)
        fields["origin"] = "automatic"
        started = PanelStarted(
            **fields,
            title=draft.add(title if post is None else headline or "A post with no headline"),
            language="en",
            from_stranger=True,
            repeats=plan.retries,
            series=plan.series,
            show=draft.add(runner.settings.site.name),
            story=Story(sources=(draft.add(transaction.words(post.link)),) if post else ()),
            editor=next(iter(plan.editor)),
            candidates=tuple(plan.candidates),
            assignment=Assignment(
                feeds=tuple(draft.add(each, private=True) for each in dict.fromkeys(plan.feeds)),
                searches=plan.searches,
                least_words=runner.settings.panel.wire_min_words if is_reading else 0,
                post=post.keys[0] if post else None,
            ),
        )
        yield transaction.append(started.debate_id, started, draft).stream


def run_daily(
    home: Home,
    *,
    retry: bool = False,
    budget_usd: float | None = None,
    by: str = "operator",
    watch: Watch | None = None,
) -> Run:
    """Makes the daily episode from the news.

    A second call continues or reports it. With `retry`, it starts another run if today's failed.
    """
    by = checked_name(by)

    async def work(runner: Runner) -> Run:
        today = _todays(home, "daily")
        if today and not (retry and _has_failed(home, today)):
            run = await _continue(runner, today, by)
        else:
            run = await _start_once(runner, replace(await _daily_plan(runner), retries=today), by)
        if run.status is Status.FAILED:
            runner.tell(Notice("To try again today, on the record: onrecord panel daily --retry"))
        return run

    return run_blocking(home, watch, work, budget_usd)


def run_wire(
    home: Home, *, budget_usd: float | None = None, by: str = "operator", watch: Watch | None = None
) -> list[Run]:
    """Runs the wire series.

    Today's reading of the source, and then a response to each post that qualifies.
    """
    by = checked_name(by)

    async def work(runner: Runner) -> list[Run]:
        if today := _todays(home, "wire"):
            reading = await _continue(runner, today, by)
        else:
            feed, plan = _wire_feed(runner), await plan_desk(runner, "wire")
            reading = await _start_once(runner, replace(plan, feeds=[feed], candidates={}), by)
        for earlier in _on_the_wire(home, "reading"):
            if earlier != reading.id:
                await _continue(runner, earlier, by)
        await _start_responses(runner, by)
        responses = _on_the_wire(home, "response")
        # One at a time, so that a budget buys whole episodes and not halves of several.
        respond = partial(_continue, runner, by=by)
        runs = (
            await run_many(runner, responses, respond, 1, waits_for_others=False)
            if responses
            else []
        )
        return [reading, *(run for run in runs if run.id in responses)]

    return run_blocking(home, watch, work, budget_usd)


def estimate_daily(home: Home, *, retry: bool = False, watch: Watch | None = None) -> CostEstimate:
    """The dry run of `run_daily`. For the largest episode that the editor may choose."""
    if (today := _todays(home, "daily")) and not (retry and _has_failed(home, today)):
        return estimate_resume(home, today, watch=watch)

    async def work(runner: Runner) -> CostEstimate:
        return await estimate_launch(runner, launch_of([await _daily_plan(runner)]))

    return run_dry(home, watch, work)


def estimate_wire(home: Home, *, watch: Watch | None = None) -> CostEstimate:
    """The dry run of `run_wire`.

    For one response at its largest, since only reading the source could count the posts.
    """

    async def work(runner: Runner) -> CostEstimate:
        feed, plan = _wire_feed(runner), await plan_desk(runner, "daily")
        runner.tell(Notice("This is for each response. The source was not read."))
        return await estimate_launch(runner, launch_of([replace(plan, feeds=[feed])]))

    return run_dry(home, watch, work)


async def _daily_plan(runner: Runner) -> DeskPlan:
    panel = runner.home.settings().panel
    if not (panel.feeds or panel.search):
        raise Refused("The daily episode needs news. Set feeds, or search = true, under [panel].")
    plan = await plan_desk(runner, "daily")
    if panel.search and any(model.route != "openrouter" for model in plan.editor.values()):
        raise Refused("Only an editor on the openrouter route can search. Use feeds instead.")
    return replace(plan, feeds=() if panel.search else panel.feeds, searches=panel.search)


def _wire_feed(runner: Runner) -> str:
    if feed := runner.home.settings().panel.wire_feed:
        return feed
    raise Refused("Wire responses need a source. Set wire_feed under [panel].")


def _todays(home: Home, series: str) -> str | None:
    return next(reversed(runs_of_day(series, now(), home.log.entries(of=[PanelStarted]))), None)


def _has_failed(home: Home, debate_id: str) -> bool:
    return may_be_retried(load(home.log, debate_id).debate)


async def _start_once(runner: Runner, plan: DeskPlan, by: str) -> Run:
    await runner.prepare(plan.models)

    def begin(transaction: Transaction) -> tuple[str, bool]:
        runs = runs_of_day(plan.series, transaction.now(), transaction.every([PanelStarted]))
        if runs:
            if runs[-1] != plan.retries or not may_be_retried(fold(transaction.stream(runs[-1]))):
                return runs[-1], False  # another process was quicker
            draft = runner.drafts.new()
            transaction.append(runs[-1], Retried(by=draft.add(by)), draft)
        todays = plan if runs else replace(plan, retries=None)  # midnight may have passed
        (debate_id,) = start_at_desk(
            Starter(transaction, runner.drafts, "panel", by, runner.budget), [todays], runner
        )
        runner.claim(debate_id)
        return debate_id, True

    debate_id, is_ours = await runner.commit(begin)
    if not is_ours:
        return await _continue(runner, debate_id, by)
    runner.tell(Notice(f"Started {debate_id}."))
    return await runner.drive(runner.follow(debate_id), plan.models)


async def _continue(runner: Runner, debate_id: str, by: str) -> Run:
    if has_work(load(runner.home.log, debate_id).debate):
        try:
            return await resume_within(runner, debate_id, set(), by)
        except Claimed as error:
            runner.tell(Notice(str(error)))
    return run_of(load(runner.home.log, debate_id).debate)


async def _start_responses(runner: Runner, by: str) -> None:
    """A crash may have come between an earlier day's choice and its responses."""

    def unanswered(transaction: Transaction) -> list[FeedItem]:
        entries, oldest = transaction.every([PanelStarted, PostsChosen]), now() - NEWS_DAYS * DAY
        starts = (each.event for each in entries if isinstance(each.event, PanelStarted))
        answered = {each.assignment.post for each in starts if each.assignment}
        choices = (e.event for e in entries if isinstance(e.event, PostsChosen) and e.at > oldest)
        return [post for each in choices for post in each.chosen if post.keys[0] not in answered]

    with runner.home.log.dry_run() as unwritten:
        if not unanswered(unwritten):
            return
    plan = await plan_desk(runner, "wire")

    def begin(transaction: Transaction) -> None:
        plans = [replace(plan, post=post) for post in reversed(unanswered(transaction))]
        list(
            start_at_desk(
                Starter(transaction, runner.drafts, "panel", by, runner.budget), plans, runner
            )
        )

    await runner.commit(begin)


def _on_the_wire(home: Home, kind: str) -> list[str]:
    """Today's, and those of the last days that have still to be finished."""

    def is_recent(row: Row) -> bool:
        return row.started_at > now() - NEWS_DAYS * DAY

    rows = reversed([*takewhile(is_recent, newest_in(home.read_models.now(), list_name("panel")))])
    return [
        row.id
        for row in rows
        if (row.has_work or row.started_at // DAY == now() // DAY) and summary_in(row).desk == kind
    ]


NEWS_SERIES = (
    DailyRun(
        name="daily",
        time_of_day=lambda settings: settings.worker.daily_at,
        run=run_daily,
        estimate=estimate_daily,
    ),
    DailyRun(
        name="wire",
        time_of_day=lambda settings: settings.worker.wire_at,
        run=run_wire,
        estimate=estimate_wire,
    ),
)
