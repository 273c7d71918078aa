"""What the audit requires of the site's own streams, and of the starts of debates."""

import pytest
from msgspec.structs import replace

from onrecord.domain.audit.replay import RuleViolation
from onrecord.domain.audit.streams import SiteRules
from onrecord.domain.content.limits import DEBATES_IN_BATCH
from onrecord.domain.events.base import Entry
from onrecord.domain.events.site import (
    BatchExtended,
    BatchPlanned,
    KeyAdopted,
    LogOpened,
    MethodAdopted,
    MethodTried,
    ModelChecked,
    ModelSeated,
    PlanRegistered,
)
from onrecord.domain.rules.editions import LOG_FORMAT
from support.salted_story import BY, SaltedStory, opener


class SiteLog:
    """The entries that span streams, up to just before the first debate."""

    def __init__(self):
        story = SaltedStory("a")
        self.started, self.rules, self.size = story.debate.started, SiteRules(opener(story)), 0
        self.adopted = MethodAdopted("solutions", self.started.method, 1, BY, BY)

    def open(self):
        self.admit(LogOpened(LOG_FORMAT), KeyAdopted("k"), self.adopted)
        return self.admit(ModelSeated("a", self.started.seats["a"], BY))

    def admit(self, *events, stream=None, version=1):
        for event in events:
            self.size += 1
            own = getattr(event, "debate_id", None) or getattr(event, "batch_id", event.joins)
            self.rules.admit(Entry(self.size, stream or own, version, 0, event))
        return self

    def start(self, **changes):
        return self.admit(replace(self.started, **changes))

    def plan(self, **changes):
        planned = BatchPlanned(number=1, format="solutions", first_debate=1, debates=1, by=BY)
        return self.admit(replace(planned, **changes))

    def extend(self, stream="batch-1", **changes):
        more = BatchExtended(format="solutions", first_debate=2, debates=1, by=BY)
        return self.admit(replace(more, **changes), stream=stream)

    def register(self, measure="picks", stream="batch-1"):
        return self.admit(PlanRegistered(hypothesis=BY, measure=measure, by=BY), stream=stream)

    def with_a_batch(self):
        return self.plan().start(batch="batch-1")

    def again(self, number=2, **changes):
        return self.start(number=number, repeats="solutions-1", **changes)

    def try_method(self, first_debate=1):
        self.tried = replace(self.started.method, version=2)
        return self.admit(MethodTried("solutions", self.tried, first_debate, BY))

    def adopt(self, version, first_debate=1):
        method = replace(self.started.method, version=version)
        return self.admit(replace(self.adopted, method=method, first_debate=first_debate))


def test_a_site_that_keeps_its_rules_is_admitted():
    log = SiteLog().open().plan().start(batch="batch-1")
    log.start(number=2, repeats="solutions-1").adopt(2, first_debate=3)
    log.admit(KeyAdopted("k", reason=BY), ModelChecked("a", 0)).rules.finish()
    assert log.started.method.prompts in log.rules.shared


def test_a_plan_an_extension_and_a_method_for_one_run_are_admitted():
    log = SiteLog().open().try_method()
    log.plan().register().start(batch="batch-1", method=log.tried)
    log.extend().again(batch="batch-1", extension=1, method=log.tried).again(3).rules.finish()
    with pytest.raises(RuleViolation, match="not the one in force"):
        log.again(4, method=log.tried)


@pytest.mark.parametrize(
    ("cheat", "problem"),
    [
        (lambda log: log.admit(ModelChecked("a", 1), stream="site"), "belongs in roster"),
        (lambda log: log.admit(KeyAdopted("k")), "replaced with no reason"),
        (lambda log: log.admit(ModelChecked("a", -1)), "cost is negative"),
        (lambda log: log.admit(LogOpened(999)), "no log format 999"),
        (lambda log: log.admit(LogOpened(LOG_FORMAT)), "only ever raised"),
        (lambda log: log.admit(log.started, version=2), "had started already"),
        (lambda log: log.adopt(3), "version is not the next"),
        (lambda log: log.adopt(2, first_debate=2), "does not apply from the next debate"),
        (lambda log: log.plan(number=2), "batch number 1 is missing"),
        (lambda log: log.plan(debates=0), "that many debates"),
        (lambda log: log.plan(debates=DEBATES_IN_BATCH + 1), "that many debates"),
        (lambda log: log.plan().plan(number=2), "lacks some of the debates"),
        (lambda log: log.plan().start(), "not as its batch planned"),
        (lambda log: log.with_a_batch().register(), "before any of its debates"),
        (lambda log: log.with_a_batch().extend().register(), "before any of its debates"),
        (lambda log: log.plan().register().register(), "registers one plan"),
        (lambda log: log.register(), "registers one plan"),
        (lambda log: log.plan().register("luck"), "no measure luck"),
        (lambda log: log.with_a_batch().extend("batch-2"), "extends no batch"),
        (lambda log: log.with_a_batch().extend(format="arena"), "extends no batch"),
        (lambda log: log.with_a_batch().extend(debates=DEBATES_IN_BATCH), "that many debates"),
        (lambda log: log.with_a_batch().extend().again(batch="batch-1"), "not as its batch"),
        (lambda log: log.with_a_batch().extend().rules.finish(), "lacks some of the debates"),
        (
            lambda log: (
                log.with_a_batch()
                .extend()
                .start(number=2, batch="batch-1", extension=1)
                .rules.finish()
            ),
            "does not say that it repeats solutions-1",
        ),
        (lambda log: log.try_method(first_debate=2), "does not apply from the next debate"),
        (lambda log: log.try_method().start().again(method=log.tried), "not the one in force"),
        (lambda log: log.start(batch="batch-1"), "not as its batch planned"),
        (lambda log: log.start(seats={"z": log.started.seats["a"]}), "z is not seated"),
        (lambda log: log.start(helpers={"z": log.started.seats["a"]}), "z is not seated"),
    ],
)
def test_the_sites_own_streams_keep_their_rules(cheat, problem):
    log = SiteLog().open()
    with pytest.raises(RuleViolation, match=problem):
        cheat(log)


def test_a_log_is_opened_before_anything_else():
    log = SiteLog()
    with pytest.raises(RuleViolation, match="never opened"):
        log.admit(KeyAdopted("k"))
    with pytest.raises(RuleViolation, match="opened by its first event"):
        log.admit(LogOpened(LOG_FORMAT))
