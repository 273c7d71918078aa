"""A seeded fault run. `make faults` runs the long one, on each database."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from onrecord import api
from onrecord.domain.engine.procedure import due
from onrecord.domain.events.amendments import EntryCorrected, ReadingCorrected, Redacted
from onrecord.domain.events.attempts import Answered, Asked
from onrecord.domain.events.base import RunBudget
from onrecord.domain.events.debate import BudgetSet, Paused, PauseReason
from onrecord.projections.audit.retrying import PublishingUnderWay
from onrecord.projections.read_models.contributions import ALL, list_name
from onrecord.projections.read_models.debates import rows_in
from onrecord.projections.read_models.history import load
from support.postgres import Postgres
from support.provider import Provider, error, stream, wait_until
from support.site import COMMAND, KEY, NO_LIMIT, QUESTION, TITLE, Site

WORKERS = 4


class Unreliable(Provider):
    def __init__(self, seed):
        super().__init__()
        self.delay_s, self.failures = 0.2, 0
        self._chance = random.Random(seed)

    def respond(self, seen):
        answer, cut = super().respond(seen), stream("Half of an ans")
        if self._chance.random() > 0.08:
            return answer
        self.failures += 1
        cut.chunks, cut.drop = cut.chunks[:2], True
        return self._chance.choice(
            [error(500), error(429, headers={"Retry-After": "1"}), stream(""), cut]
        )


class FaultRun:
    """The seed fixes which fault comes next. When each lands is up to the machine."""

    def __init__(self, folder, seed, server=None):
        self.provider, self.server = Unreliable(seed), server
        self.site = Site(folder, self.provider).configure(
            "abcde", f"{NO_LIMIT}\n[worker]\nat_once = 5"
        )
        self.home, self.chance = self.site.home(), random.Random(seed)
        self.done, self.outcomes, self.acknowledged = Counter(), Counter(), {}
        self.journal = (folder.parent / "workers.jsonl").open("w+")
        self.backups = folder.parent / "backups"
        self.workers, self._amended, self._promised = [], set(), {}

    def close(self):
        for worker in self.workers:
            worker.kill()
            worker.wait()
        for each in (self.journal, self.site, self.home, self.provider):
            each.close()

    def run(self, debates, calm_s, patience_s, quick_rounds=0):
        """`quick_rounds` come first, since a whole publish and its audits outlast the debates."""
        self._queue(debates)
        api.add_account(self.home, "warden", "correct horse battery", role="admin")
        api.publish(self.home, self.site.public)
        self.workers = [self._start_worker() for _ in range(WORKERS)]
        faults = [self._kill, self._correct, self._redact, self._kill, self._void]
        faults += [self._kill_publish, self._kill_backup]
        faults += [self._restart_server] if self.server else []
        deadline = time.monotonic() + patience_s
        while len(self._answers()) < len(faults):
            assert time.monotonic() < deadline, "no worker began"
            time.sleep(0.1)
        quick = [each for each in faults if each not in (self._kill_publish, self._kill_backup)]
        for _ in range(quick_rounds):
            self._cause(quick, calm_s)
        while not self.done["kill_publish"] or self._left_to_workers():
            assert time.monotonic() < deadline, f"no worker took {self._left_to_workers()}"
            self._cause(faults, calm_s)
            # Or the operator's own acts would keep making work.
            faults = faults if len(self._left_to_workers()) > WORKERS else [self._kill, self._wait]
        wait_until(lambda: all(map(self._has_started, self.workers)), 120)
        for worker in self.workers:
            worker.send_signal(signal.SIGTERM)
        for worker in self.workers:
            worker.wait()
        self.done["resumed by the operator"] = len(api.resume_all(self.home))
        return self._check(debates)

    def _cause(self, faults, calm_s):
        for fault in self.chance.sample(faults, len(faults)):
            time.sleep(self.chance.uniform(0, 2 * calm_s))
            self._acknowledge()
            fault()
            self.done[fault.__name__.strip("_")] += 1

    def _queue(self, debates):
        """Each is left as a run that was interrupted leaves it."""
        home, share = self.home, debates // 3
        issues = [api.Issue(f"{TITLE} {n}") for n in range(debates - 2 * share)]
        runs = api.run_solutions_batch(home, issues, models=["a", "b", "c"], budget_usd=0)
        for _ in range(share):
            runs.append(api.run_arena(home, "deepfakes", "a", "b", judges=["c"], budget_usd=0))
            runs.append(
                api.run_panel(home, api.PanelTopic(QUESTION), size=2, rounds=2, budget_usd=0)
            )
        with home.signing() as log, log.transaction() as transaction:
            plenty = RunBudget("plenty", log.size, 10**15)
            for run in runs:
                draft = home.drafts().new()
                transaction.append(run.id, BudgetSet(plenty, draft.add("operator")), draft)
                transaction.append(run.id, Paused(PauseReason.INTERRUPTED))

    def _start_worker(self):
        words = [COMMAND, "--home", self.site.path, "worker"]
        return subprocess.Popen(words, stdout=self.journal, stderr=subprocess.STDOUT)

    def _has_started(self, worker):
        return f'"pid": {worker.pid}}}' in Path(self.journal.name).read_text()

    def _left_to_workers(self):
        """A redaction's pause is the operator's to end, or a worker's after a minute."""
        debates = (
            load(self.home.log, r.id).debate
            for r in rows_in(self.home.read_models.now(), list_name(ALL))
            if r.has_work
        )
        return [d.id for d in debates if not d.pause or d.pause.reason is PauseReason.INTERRUPTED]

    def _acknowledge(self):
        """Whatever a reader has seen was committed."""
        rows = self.home.log.stored(max(self.acknowledged, default=0))
        self.acknowledged |= {row.position: row.state for row in rows}

    def _wait(self):
        time.sleep(1)

    def _kill(self):
        victim = self.workers.pop(self.chance.randrange(WORKERS))
        assert victim.poll() is None, "a worker died by itself"
        victim.kill()
        victim.wait()
        self.workers.append(self._start_worker())

    def _kill_once(self, has_begun, within_s, *words):
        """At a random moment of its writing, since most of a command's life is spent starting."""
        process = self.site.spawn(*words)
        while process.poll() is None and not has_begun():
            time.sleep(0.001)
        time.sleep(within_s * 100 ** -self.chance.random())  # mostly early, as small logs are quick
        process.kill()
        _, said = process.communicate()
        assert process.returncode in (0, -signal.SIGKILL), said

    def _kill_publish(self):
        public, key = self.site.public, api.verifier_key(self.home)
        marker, checkpoint = public / "log/publishing", public / "log/checkpoint"
        api.note(self.home, "Something new to publish.")
        size, listed = checkpoint.read_bytes(), (public / "site.json").stat().st_ino
        if self.chance.random() < 0.5:
            self._kill_once(marker.exists, 0.3, "publish", public)
        else:  # while files are put in place, of which the list is the first

            def is_moving():
                return (
                    public / "site.json"
                ).stat().st_ino != listed or checkpoint.read_bytes() != size

            self._kill_once(is_moving, 0.002, "publish", public)
        try:
            audit = api.verify_site(public, key)
            assert audit.ok, audit
        except PublishingUnderWay:
            self.outcomes["sites left under way"] += 1
        api.publish(self.home, public)
        audit = api.verify_site(public, key)
        assert audit.ok, audit
        assert not marker.exists()

    def _kill_backup(self):
        target = self.backups / "latest"
        self._kill_once(lambda: any(self.backups.glob("*")), 0.3, "backup", target)
        if target.exists():
            self.outcomes["backups that were whole"] += 1
            with api.Home(target, database_url="") as copy:
                audit = api.verify(copy, key=api.verifier_key(self.home), replay=False)
                assert audit.ok, audit
                assert copy.accounts.named("warden")
            shutil.rmtree(target)
        self.home.keep_erased()  # as every command and every redaction does
        assert list(self.backups.iterdir()) == []

    def _restart_server(self):
        self.server.crash()
        self.server.start()

    def _answers(self):
        """The latest that the operator has left alone."""
        answers = self.home.log.entries(of=[Answered])
        return [each.position for each in answers if each.position not in self._amended][-50:]

    def _an_answer(self):
        self._amended.add(position := self.chance.choice(self._answers()))
        return position

    def _correct(self):
        self._promised[api.correct(self.home, self._an_answer(), "A slip.").position] = (
            EntryCorrected
        )

    def _void(self):
        voided = api.correct(self.home, self._an_answer(), "Off the point.", void=True)
        self._promised[voided.position] = ReadingCorrected

    def _redact(self):
        positions = api.redact(self.home, self._an_answer(), reason="Private.").positions
        self._promised |= dict.fromkeys(positions, Redacted)

    def _check(self, debates):
        log, rows = self.home.log, rows_in(self.home.read_models.now(), list_name(ALL))
        assert len(rows) == debates
        for debate in (load(log, row.id).debate for row in rows):
            assert [*due(debate), *debate.open_questions] == [], debate.id
            record = api.get_record(self.home, debate.id)
            why_not = record.pause or record.unanswered or getattr(record, "called_off", None)
            assert record.status == "finished" or why_not, debate.id
        stored = {row.position: row.state for row in log.stored()}
        assert self.acknowledged.items() <= stored.items()
        # An ask is sent only once its commit has been acknowledged.
        assert len(list(log.entries(of=[Asked]))) >= len(self.provider.seen)
        answers = Counter((each.stream, each.event.question) for each in log.entries(of=[Answered]))
        assert max(answers.values()) == 1
        audit = api.verify(self.home)
        assert audit.ok, audit
        assert all(isinstance(log.entry(at).event, kind) for at, kind in self._promised.items())
        self.journal.seek(0)
        lines = self.journal.read().splitlines()
        assert (stray := [line for line in lines if not line.startswith("{")]) == [], stray
        excused = ("Unreachable", "StorageFailed", "AccountsFailed") if self.server else ()
        problems = [told["why"] for told in map(json.loads, lines) if told["event"] == "job.failed"]
        assert [why for why in problems if not why.startswith(excused)] == [], problems
        return {
            "events": log.size,
            "debates": dict(Counter(row.status.value for row in rows)),
            "provider failures": self.provider.failures,
            "errors that workers told": len(problems),
            **self.done,
            **self.outcomes,
        }


def main(seed=1, debates=200):
    os.environ["OPENROUTER_API_KEY"] = KEY
    os.environ.pop("ONRECORD_DATABASE_URL", None)
    with closing(Postgres()) as postgres:
        for name, server in (("SQLite", None), ("PostgreSQL", postgres)):
            if server:
                os.environ["ONRECORD_DATABASE_URL"] = server.new_database()
            with (
                tempfile.TemporaryDirectory() as folder,
                closing(FaultRun(Path(folder) / "home", seed, server)) as run,
            ):
                run.provider.delay_s = 3  # or the debates end before the faults come round again
                happened = run.run(debates, calm_s=1, patience_s=1_800, quick_rounds=5)
                print(name, json.dumps(happened), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
