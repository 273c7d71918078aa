"""What a release printed for its own sample home.

`support.freeze` runs this once, at the release. A later change that is meant is made by hand in
the golden file, and goes in the changelog.
"""

import json
import sys
import tempfile
from pathlib import Path

from msgspec import to_builtins

from onrecord import api
from support.samples import HOMES, opened

GOLDEN = HOMES[0].parents[1] / "golden"
COMMANDS = {
    "list": ("list",),
    "log": ("log", "--all"),
    "diff": ("diff", 0),
    "spend": ("spend",),
    "batches": ("batch", "list"),
    "scoreboard": ("solutions", "scoreboard"),
    "leaderboard": ("arena", "leaderboard"),
    "report": ("arena", "report"),
    "verify": ("verify",),
}
SINCE_FORMAT_2 = {
    "evidence-report": ("evidence", "report"),
    "experiments": ("arena", "experiments"),
    "tournament": ("arena", "report", "--batch", "Cup"),
    "untouched": ("solutions", "scoreboard", "--untouched"),
    "tolerances": ("tolerances",),
}


def outputs_of(site):
    found = {name: site.json(*words) for name, words in COMMANDS.items()}
    if any(each["format"] == "evidence" for each in found["list"]["debates"]):
        found |= {name: site.json(*words) for name, words in SINCE_FORMAT_2.items()}
    found |= {each["id"]: site.record(each["id"]) for each in found["list"]["debates"]}
    site.publish()
    found["verify-site"] = audit = site.audit_site()
    for check in (each for each in audit["checks"] if each["name"] == "projections"):
        check["checked"] = None  # a release may have other pages
    with site.home() as home:
        found["community"] = {
            each.__name__: json.loads(json.dumps(to_builtins(each(home))))
            for each in (api.list_issues, api.list_topics, api.get_people_totals, api.get_pending)
        }
    return found


def kept(name):
    return {file.stem: json.loads(file.read_bytes()) for file in (GOLDEN / name).glob("*.json")}


def without_additions(now, then):
    """A later release may add keys to any object."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        made = outputs_of(opened(HOMES[0].with_name(sys.argv[1]), Path(folder)))
    (GOLDEN / sys.argv[1]).mkdir()
    for name, value in made.items():
        text = json.dumps(value, indent=1, ensure_ascii=False)
        (GOLDEN / sys.argv[1] / f"{name}.json").write_text(text + "\n", "utf-8")
