"""The Verify button checks the log's files, its cosignatures and its later events."""

import os
import shutil
import time
from contextlib import closing

from msgspec.structs import replace

from onrecord.domain.events.amendments import Noted
from onrecord.domain.events.witnesses import Cosigned
from support.forgery import forge, rewrite_texts
from support.site import position_of
from support.verify_button import MODULE, WHY, press
from support.web import live, served
from support.witness import Witness, witnessed_by


def test_a_changed_file_fails_and_a_missing_one_could_not_be_checked(tab, full_site, tmp_path):
    copy = tmp_path / "copy"
    for folder in ("log", "assets", "debates/solutions-1"):
        shutil.copytree(full_site.public / folder, copy / folder)

    def with_changed(name, old, new):
        before = (copy / name).read_bytes()
        assert old in before
        (copy / name).write_bytes(before.replace(old, new))
        try:
            return press(tab)[1]
        finally:
            (copy / name).write_bytes(before)

    with served(copy) as (address, _):
        tab.goto(f"{address}/debates/solutions-1/")
        tab.run("""() => {
          const real = window.fetch;
          window.fetch = (address) => real(address, { cache: "no-store" });
        }""")
        for name, old, new, problem in [
            ("log/texts/000.jsonl", b"stale", b"fresh", "not what the log committed to"),
            ("log/tile/entries/000", b'"attempt":2', b'"attempt":1', "not those that were signed"),
            ("log/checkpoint", b"=\n\n", b"=\nmore\n\n", "signature does not match"),
        ]:
            words = with_changed(name, old, new)
            assert (words[:7], problem in words) == ("Failed.", True), words
        assert with_changed("log/key", b"+", b"<html>").startswith("Could not check.")
        assert press(tab)[0] == "passed"
        rewrite_texts(copy, lambda lines: [each for each in lines if each["text"] != "Plan B"])
        assert "is gone, and no event withholds it" in press(tab)[1]
        (copy / "log/texts/000.jsonl").unlink()
        assert (
            press(tab)[1] == "Could not check. The file log/texts/000.jsonl could not be fetched."
        )
    assert press(tab)[:2] == ["unknown", "Could not check. The file log/key could not be fetched."]


def add_notes(home, stream, count):
    with home.log.transaction() as transaction:
        for _ in range(count):
            draft = home.drafts().new()
            transaction.append(stream, Noted(draft.add("Noted."), draft.add("me")), draft)


def test_in_a_long_log_the_page_points_the_way_and_the_rest_can_be_searched(in_chromium, site):
    def verify(most):
        function = f"async () => (await ({MODULE})('check')).verify({{ mostBundles: {most} }})"
        return in_chromium.run(function)

    answer = position_of(site.debate("--models", "a"), "a", "propose")
    with live(site) as client, site.home() as home:
        add_notes(home, "site", 256)
        home.signer.sign()
        in_chromium.goto(f"{client.base_url}debates/solutions-1/")
        site.cli("correct", answer, *WHY)
        add_notes(home, "site", 256)
        home.signer.sign()
        found = verify(0)
        assert (found["outcome"], found["unsearched"]) == ("passed", 256)
        assert any("A later correction could be among them" in each for each in found["limits"])
        assert "with a correction or a withholding" in verify(1)["words"]


def test_cosignatures_are_checked(tab, site):
    with closing(Witness()) as witness:
        witnessed_by(site, witness)
        site.debate("--models", "a")
        checkpoint = site.publish() / "log/checkpoint"
    with served(site.public) as (address, _):
        outcome, _, said = press(tab, f"{address}/debates/solutions-1/")
        assert (outcome, f"cosigned by {witness.name}" in said) == ("passed", True), said
        assert "logged for this debate are true" in said
        tab.run("() => { document.querySelector('.witness').textContent = 'another.example' }")
        assert press(tab)[0] == "failed"
        *signed, cosigned = checkpoint.read_text().splitlines(keepends=True)
        checkpoint.write_text("".join(signed))
        os.utime(checkpoint, (time.time() + 10,) * 2)  # the server's dates are in whole seconds
        assert "lacks the cosignatures" in press(tab, f"{address}/debates/solutions-1/")[2]
        other = "B" if cosigned[-20] == "A" else "A"
        checkpoint.write_text("".join([*signed, cosigned[:-20], other, cosigned[-19:]]))
        os.utime(checkpoint, (time.time() + 20,) * 2)
        assert press(tab)[1].startswith("Failed. The cosignature of the witness")


def test_a_false_cosignature_in_a_signed_log_fails(in_chromium, site):
    def forged(entry):
        if not isinstance(entry.event, Cosigned):
            return entry
        earlier = [replace(each, time=each.time - 1) for each in entry.event.cosignatures]
        return replace(entry, event=replace(entry.event, cosignatures=tuple(earlier)))

    with closing(Witness()) as witness:
        witnessed_by(site, witness)
        site.debate("--models", "a")
    forge(site.configure("abc"), map(forged, site.entries()), keep_times=True)
    with live(site) as client:
        words = press(in_chromium, f"{client.base_url}debates/solutions-1/")[1]
    assert words.startswith("Failed. The cosignature of the witness")


def test_a_live_page_is_checked_now_and_in_the_past_and_may_not_leave_off_a_hide(tab, site):
    record = site.debate("--models", "a,b,c")
    with live(site) as client, site.home() as home:
        address = f"{client.base_url}debates/solutions-1/"
        assert press(tab, address)[1] == "Verified."
        site.cli("note", "Later.", "--debate-id", "solutions-1")
        assert press(tab)[1].startswith("Could not check. The page leaves off 1 later event")
        site.cli("hide", f"{position_of(record, 'a', 'critique')}:strongest", *WHY)
        outcome, words, _ = press(tab)
        assert (outcome, "with a correction or a withholding" in words) == ("failed", True)
        for query in ("", f"?at={position_of(record, 'a', 'critique')}"):
            assert press(tab, address + query)[1] == "Verified."
        add_notes(home, "solutions-1", 1)
        assert press(tab, address)[:2] == [
            "unknown",
            "Could not check. The newest events are not signed yet. Try again shortly.",
        ]
