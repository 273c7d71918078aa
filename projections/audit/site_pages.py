"""Checks a site's numbers and pages against its log, by the release that published it."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path

from ...domain.content.phrasing import counted
from ...domain.content.validation import Refused
from ...log.store import Log
from ..formats import first_release
from ..formats.registry import FORMAT_PAGES
from ..read_models.contributions import WITH_AUDIO
from ..read_models.rows import Row
from ..site.audio import audio_path
from ..site.contents import contents
from ..site.pictures.png import is_same_picture
from ..site.publishing.publication import MANIFEST, Manifest, build
from ..site.publishing.updates import Update, rendering
from ..site.snapshot import Snapshot
from .figures import (
    LATER_RELEASE,
    AllowedDifferences,
    difference,
    earlier_release,
    holds_figures,
    is_record,
)
from .read_models import replayed
from .report import Findings, SiteVerdict
from .site_log import SiteFiles

SLACK_BYTES = 1_000_000  # enough of an edited file to say where it differs
_TOTALS_BYTES = 100_000_000


class PublishedBy(Enum):
    THIS = auto()  # also a version that no release has, so that a false one skips no check
    FIRST = auto()
    LATER = auto()


def check_pages(
    files: SiteFiles,
    log: Log,
    rows: Sequence[Row],
    manifest: Manifest,
    listed: Collection[str],
    findings: Findings,
) -> None:
    """`listed` are the files that the site has or says that it has, beside its log."""
    findings.begin("projections")
    published_by, pages = _published_by(files, manifest, log.log_format()), _Pages(files, findings)
    with findings.catching("projections"), replayed(log, rows) as (read_models, store):
        snapshot = Snapshot(log, read_models.now(), FORMAT_PAGES, is_live=manifest.live)
        if sounds := [*map(audio_path, snapshot.values.members(WITH_AUDIO))]:
            files.seen.update(sounds)
            findings.notes.append(
                f"The audio of {counted(len(sounds), 'episode')} is not checked: "
                "the log does not hold it."
            )
        if published_by is PublishedBy.THIS:
            pages.rebuild(snapshot, store)
        elif published_by is PublishedBy.FIRST:
            allowed = earlier_release(first_release.shapes(), first_release.LAST_DIGITS)
            pages.recount(first_release.figures(snapshot), allowed)
        else:
            every = contents(snapshot).pages()
            pages.recount(
                ((p.file, p.render) for p in every if holds_figures(p.file)), LATER_RELEASE
            )
        for path in sorted(each for each in listed if each not in files.seen):
            is_figure = (
                holds_figures(path) if published_by is PublishedBy.FIRST else is_record(path)
            )
            if published_by is PublishedBy.THIS or is_figure:
                pages.fault(path, "it does not follow from the log")
        pages.give_verdicts(are_compared=published_by is PublishedBy.THIS)
    # The log's format bounds a claim to be the first release. Nothing bounds one to be a later.
    findings.is_inconclusive = published_by is PublishedBy.LATER
    _note_release(published_by, manifest, findings)


def _published_by(files: SiteFiles, manifest: Manifest, log_format: int) -> PublishedBy:
    """The release that the manifest names is believed only if it could have made this log."""
    if manifest.build == build():
        return PublishedBy.THIS
    if (manifest.onrecord, log_format) == (first_release.VERSION, first_release.LOG_FORMAT):
        if manifest.build == first_release.BUILD:
            return PublishedBy.FIRST
        with suppress(Refused), files.site.open(first_release.TELLING_FILE, _TOTALS_BYTES) as file:
            if first_release.LATER_KEY not in file.read():
                return PublishedBy.FIRST
    is_later = _numbers(manifest.onrecord) > _numbers(version("onrecord"))
    return PublishedBy.LATER if is_later else PublishedBy.THIS


def _numbers(release: str) -> list[int]:
    found = re.match(r"([0-9]{1,6})\.([0-9]{1,6})\.([0-9]{1,6})", release)
    return list(map(int, found.groups())) if found else []


def _note_release(published_by: PublishedBy, manifest: Manifest, findings: Findings) -> None:
    says = f"onrecord {manifest.onrecord[:40]} (build {manifest.build[:12]})"
    if published_by is not PublishedBy.THIS:
        whose = "that release's" if published_by is PublishedBy.FIRST else "this release's"
        findings.notes.append(
            f"The site says that another version made it, {says}. Its JSON was checked by {whose} "
            "definitions. Its pages were not compared, and could say anything: to check those, "
            "audit it with that version."
        )
        if findings.strict:
            problem = "its pages were not compared, and a strict audit needs them to be"
            findings.fault("projections", problem, file=MANIFEST)
    elif manifest.build not in ("", build()) and not findings.passed("projections"):
        findings.notes.append(
            f"The site says that it was made by another version, {says}, and this is "
            f"{version('onrecord')} (build {build()}). No other release with that number writes "
            "such a site, so its pages were compared all the same."
        )


class _Pages:
    def __init__(self, files: SiteFiles, findings: Findings) -> None:
        self._files, self._findings = files, findings

    def rebuild(self, snapshot: Snapshot, store: Path) -> None:
        tasks = Update(contents(snapshot), {}, ()).tasks
        with rendering(contents, snapshot, store, tasks) as pages:
            for file, expected, _ in pages:
                found = self._read(file, expected)
                if found is not None and not _is_same(file, found, expected):
                    where = where_it_differs(file, found, expected)
                    self.fault(file, f"it differs from a rebuild{where}")

    def recount(
        self, figures: Iterable[tuple[str, Callable[[], bytes]]], allowed: AllowedDifferences
    ) -> None:
        for file, render in figures:
            # Another release may have more keys.
            found = self._read(file, expected := render(), times=4)
            if found is not None and (where := difference(found, expected, allowed)):
                self.fault(file, f"it differs from what the log gives{where}")

    def fault(self, file: str, problem: str) -> None:
        self._findings.verdicts[_verdict_on(file)] = "failed"
        self._findings.fault("projections", problem, file=file)

    def give_verdicts(self, *, are_compared: bool) -> None:
        self._findings.verdicts.setdefault("numbers", "passed")
        self._findings.verdicts.setdefault("pages", "passed" if are_compared else "not_compared")

    def _read(self, file: str, expected: bytes, times: int = 1) -> bytes | None:
        self._findings.checked["projections"] += 1
        found = self._files.read("projections", file, times * len(expected) + SLACK_BYTES)
        if found is None:
            self._findings.verdicts[_verdict_on(file)] = "failed"
        return found


def _is_same(file: str, found: bytes, expected: bytes) -> bool:
    return found == expected or (file.endswith(".png") and is_same_picture(found, expected))


def _verdict_on(file: str) -> SiteVerdict:
    return "numbers" if holds_figures(file) else "pages"


def where_it_differs(file: str, found: bytes, expected: bytes) -> str:
    if file.endswith((".png", ".jpg")):
        return ""
    if file.endswith(".json"):
        same_values = ", though only in how its JSON is written: the values are the same"
        return difference(found, expected, AllowedDifferences()) or same_values
    pairs = enumerate(zip_longest(found.split(b"\n"), expected.split(b"\n")), 1)
    return f" at line {next(number for number, (have, want) in pairs if have != want)}"
