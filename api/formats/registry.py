"""What the worker starts by itself. A format that only operators start needs no line here."""

from ..operations.running.worker_jobs import BackgroundJob, DailyRun
from .arena.run import launch_topic
from .panel.audio import VOICING
from .panel.news import NEWS_SERIES
from .solutions.run import launch_issue

LAUNCH_ISSUE = launch_issue
LAUNCH_TOPIC = launch_topic
DAILY_RUNS: tuple[DailyRun, ...] = (*NEWS_SERIES,)
BACKGROUND_JOBS: tuple[BackgroundJob, ...] = (VOICING,)
