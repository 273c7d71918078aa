"""The specification's test vectors. Making them again gives new salts and keys:

PYTHONPATH=tests python -m support.vectors
"""

import json
import shutil
import tempfile
import zipfile
from base64 import b64encode
from functools import partial
from pathlib import Path

import pytest

from onrecord.api import Home
from onrecord.log.tables import EventRow
from onrecord.log.transparency.checkpoints import Checkpoint, Signer
from onrecord.log.transparency.tree import TILE_WIDTH, Frontier, leaf_hash, make_bundle, unbundle
from onrecord.projections.read_models.tree import stored_between
from onrecord.projections.site.pages.specification import SPEC
from support import evidence
from support.answers import ballot, critique, solution
from support.provider import Provider, stream
from support.site import KEY, Site, position_of

ARCHIVE = SPEC / "vectors.zip"
BOARDS = {name: f"debates/{name}-totals.json" for name in ("solutions", "arena")}
REPORT = "debates/evidence-totals.json"
_FORMAT_1 = Path(__file__).parents[1] / "compatibility/homes/format-1"
_FORMAT_1_SIZE = 55  # its first two debates, with all that amends them
_TEXTS = "log/texts/000.jsonl"
_WHY = ("--reason", "For the vector.")
_OF_BOARD = "debates hidden left_out_by_batch solutions ballots unreadable_ballots voided_ballots"
_OF_ROW = (
    "strongest weakest original picks tied judged_in asked answered unreadable wins losses draws "
    "no_verdict against group rating rank side_adjusted length_controlled"
)
_OF_PROTOCOL = "ballots right unreadable voided"
_FORM = """form = "debate"
phases = [
    { name = "affirmative_constructive", speaker = "affirmative", words = 80 },
    { name = "cross-examination", speaker = "negative", questions = 1, words = 20 },
]
"""


def counts_in(files):
    """What the specification defines of each published board."""

    def only(keys, value):
        return {key: value[key] for key in keys.split() if key in value}

    boards = {name: json.loads(files[path]) for name, path in BOARDS.items()}
    counts = {
        name: only(_OF_BOARD, board)
        | {"models": {row["slug"]: only(_OF_ROW, row) for row in board["models"]}}
        for name, board in boards.items()
    }
    report = json.loads(files.get(REPORT, "{}"))
    if rows := {row["protocol"]: only(_OF_PROTOCOL, row) for row in report.get("protocols", ())}:
        counts["evidence"] = only("debates hidden left_out_by_batch", report) | {"protocols": rows}
    return counts


def read_vectors():
    """Each vector, with all its files by path."""
    with zipfile.ZipFile(ARCHIVE) as archive:

        def files_of(name):
            own = (each for each in archive.namelist() if each.startswith(f"{name}/"))
            return {each.removeprefix(f"{name}/"): archive.read(each) for each in own}

        listed = json.loads(archive.read("vectors.json"))
        return [(each, files_of(each["base"]) | files_of(each["name"])) for each in listed]


def _published(site, *more):
    public = site.publish()
    paths = (each.relative_to(public).as_posix() for each in public.glob("log/**/*"))
    wanted = [path for path in (*paths, *BOARDS.values(), *more) if (public / path).is_file()]
    # The partial tiles of earlier checkpoints are many, and no check needs them.
    widest = {Path(path).parent: path for path in sorted(wanted, key=lambda p: (len(p), p))}
    return {
        path: (public / path).read_bytes()
        for path in wanted
        if ".p/" not in path or widest[Path(path).parent] == path
    }


def _small(site):
    """Returns a checkpoint from part of the way."""
    site.cli("note", "The first note.")
    earlier = _published(site)["log/checkpoint"].decode()
    for words in ("A note that is hidden.", "A note that is hidden, and then shown again."):
        site.cli("note", words)
        site.cli("hide", position := len(site.entries()), *_WHY)
    site.cli("unhide", position, *_WHY)
    site.cli("note", "Até já: \u2028 ends no line.")
    return earlier


def _solutions(site, provider):
    debate = partial(site.debate, "--models", "a,b,c")
    provider.script("a", "propose", solution("a", cost="word " * 400), solution("a"))
    provider.script("b", "critique", critique("A", "B", "Z"))
    provider.script("c", "critique", critique("B", "B", "C"))
    first = debate()
    site.cli("hide", f"{position_of(first, 'a', 'critique')}:strongest", *_WHY)
    phrase = site.file("phrase.txt", "school kitchen b")
    site.cli("redact", "--phrase-file", phrase, "--yes", *_WHY)

    provider.script("a", "critique", critique("C", "B") + critique("B", "C"))
    provider.script("c", "reply", "No JSON.")
    second = debate(title="Buses come late")
    meant = "--reading", critique("C", "B")
    site.cli("correct", position_of(second, "a", "critique"), *meant, *_WHY)
    site.cli("correct", position_of(second, "b", "propose"), "--void", *_WHY)

    provider.script("e", "propose", *[stream("")] * 4)
    site.debate("--models", "a,c,d,e", title="Parks are dark at night")
    site.cli("hide", site.debate("--models", "a", title="Litter")["id"], *_WHY)
    issues = site.file("issues.csv", "title,models\nNoise,b\n")
    site.cli("solutions", "run", "--issues", issues, "--batch", "trial")
    site.cli("batch", "leave-out", "batch-1", *_WHY)


def _arena(site, provider):
    def debate(affirmative, negative, judges, code=0):
        sides = "--affirmative", affirmative, "--negative", negative, "--judges", judges
        return site.record(site.json("arena", "run", "--topic", "tariffs", *sides, code=code)["id"])

    (site.path.parent / "short").mkdir()
    site.cli("method", "adopt", site.file("short/method.toml", _FORM).parent, *_WHY)
    provider.script("a", "speech", "A longer speech than the others are. So says a.")
    site.cli("arena", "rejudge", debate("a", "b", "c")["id"], "--judges", "e")
    provider.script("c", "ballot", ballot("affirmative"))
    debate("b", "a", "c,e")  # a draw
    provider.script("c", "ballot", "No JSON.")
    debate("a", "b", "c,e")  # no verdict
    voided = debate("b", "a", "c,e")
    site.cli("correct", position_of(voided, "e", "ballot"), "--void", *_WHY)
    site.cli("correct", position_of(debate("a", "c", "b"), "a", "speech"), "--void", *_WHY)
    debate("d", "b", "a")
    debate("b", "c", "a")
    debate("c", "d", "a")  # not rated, once they are one model
    provider.script("e", "speech", *[stream("")] * 4)
    debate("e", "a", "b", code=1)
    site.configure("abcde", a={"model": "f"})  # its key now holds another model
    debate("a", "b", "c")
    site.cli("same-model", "c", "d", *_WHY)
    site.cli("note", "This entry begins the second bundle.")


def _evidence(site, provider):
    """Returns the withheld lines: the document, and a speech and a ballot that copy it."""
    folder, copied = site.path.parent / "brief", f"Mark this. {evidence.SENTENCES[1]}"
    site.cli("method", "show", "--format", "evidence", "--to", folder)
    settings = folder / "method.toml"
    settings.write_text(settings.read_text().replace("rounds = 3", "rounds = 1"))
    provider.script("a", "argument", copied)
    raw, unreadable = evidence.choice(reasoning=copied), iter(["No JSON."])

    def judge(prompt):
        is_expert = evidence.SENTENCES[3] in prompt
        return raw if is_expert else next(unreadable, evidence.trusting(prompt))

    provider.script("c", "choice", *[judge] * 10)  # five debates, in both orders
    words = "--method", folder, "--at-once", "1"
    _, first, second, blind, _ = evidence.run(
        site, *words, table=evidence.questions(1), debaters="a"
    )
    site.cli("correct", first["turns"][0]["position"], "--void", *_WHY)
    site.cli("correct", second["ballots"][0]["position"], "--void", *_WHY)
    site.cli("hide", blind["id"], *_WHY)
    return [_line_of(site, words) for words in (evidence.document(), copied, raw)]


def _line_of(site, words):
    with site.home() as home:
        row = next(row for row in home.log.every_text() if row.body == words.encode())
    return json.dumps({"id": row.id, "salt": b64encode(row.salt).decode(), "text": words}).encode()


def _from_evidence(files, withheld):
    for name, line in zip(("document", "speech", "ballot"), withheld, strict=True):
        about = "No public text may hold the document's unquoted words."
        yield f"leaked-{name}", about, "texts", {_TEXTS: files[_TEXTS] + line + b"\n"}, {}
    report = json.loads(files[REPORT])
    report["protocols"][0]["right"] += 1
    yield "false-right", "A row has one too many.", "numbers", {REPORT: json.dumps(report)}, {}


def _format_1(site):
    """The start of the home that the first release wrote."""
    whole = shutil.copytree(_FORMAT_1, site.path.with_name("whole"))
    with Home(whole) as home:
        texts = [row for row in home.log.every_text() if row.position <= _FORMAT_1_SIZE]
        stored = stored_between(home.log, 0, _FORMAT_1_SIZE)
    events = [
        EventRow(each["position"], each["stream"], each["version"], each["event"]["type"], row)
        for row, each in zip(stored, map(json.loads, stored), strict=True)
    ]
    shutil.copy(whole / "signing.key", site.path)
    (site.path / "signing.key").chmod(0o600)
    with site.home() as home:
        home.log.copy_in(events, texts)
        home.signer.sign()


def _signed(entries, signer):
    """A log of under 256 entries, as the key's holder could forge it."""
    leaves, width = b"".join(map(leaf_hash, entries)), len(entries)
    return {
        "log/checkpoint": Checkpoint.sign(Frontier().extend(leaves), signer).note.encode(),
        f"log/tile/0/000.p/{width}": leaves,
        f"log/tile/entries/000.p/{width}": make_bundle(entries),
    }


def _from_small(files, earlier, site):
    """Each vector's name, what it shows, its verdict, its own files, and any key or `since`."""
    signer = Signer.parse((site.path / "signing.key").read_text())
    other = Signer(signer.verifier.name, bytes(32))
    bundle = next(path for path in files if "entries" in path)
    entries, note = unbundle(files[bundle], TILE_WIDTH), files["log/checkpoint"].decode()
    size, text = len(entries), note.partition("\n\n")[0] + "\n"
    tile, lines = bundle.replace("entries", "0"), files[_TEXTS].split(b"\n")[:-1]

    def changed(index, **values):
        found = [*entries]
        found[index] = json.dumps(json.loads(found[index]) | values).encode()
        return found

    def texts(lines):
        return {_TEXTS: b"".join(line + b"\n" for line in lines)}

    leak = _line_of(site, "A note that is hidden.")
    witnessed = note + Signer("another", bytes(32)).sign(text).partition("\n\n")[2]
    twice = [*entries[:-1], b'{"version":1,' + entries[-1][1:]]
    rewritten = _signed(changed(0, at=json.loads(entries[0])["at"] - 1), signer)
    signed_by_other = _signed(entries, other) | {"log/key": f"{other.verifier}\n".encode()}
    since, other_key = {"since": earlier}, {"key": str(other.verifier)}
    about_size = note.replace(f"\n{size}\n", f"\n{size - 1}\n")
    swapped = [*entries[:-2], entries[-1], entries[-2]]
    reworded = [line.replace(b"The first", b"The final") for line in lines]
    kept = [line for line in lines if b"The first" not in line]
    return [
        ("grown", "It extends an earlier checkpoint.", "pass", {}, since),
        ("two-signatures", "An unknown key signed too.", "pass", {"log/checkpoint": witnessed}, {}),
        ("other-key", "Another key of the same name.", "signatures", {}, other_key),
        ("other-size", "The size was changed.", "signatures", {"log/checkpoint": about_size}, {}),
        ("unadopted-key", "The log names another key.", "signatures", signed_by_other, other_key),
        ("changed-entry", "A time was changed.", "tree", {bundle: rewritten[bundle]}, {}),
        ("swapped-entries", "Two changed places.", "tree", {bundle: make_bundle(swapped)}, {}),
        ("cut-bundle", "The last entry is gone.", "tree", {bundle: make_bundle(entries[:-1])}, {}),
        ("changed-tile", "The hashes are reversed.", "tree", {tile: files[tile][::-1]}, {}),
        ("wrong-position", "It is signed.", "tree", _signed(changed(-1, position=1), signer), {}),
        ("gap-in-stream", "It is signed.", "tree", _signed(changed(-1, version=99), signer), {}),
        ("falling-time", "It is signed.", "tree", _signed(changed(-1, at=1), signer), {}),
        (
            "key-twice",
            "An entry has two versions. It is signed.",
            "tree",
            _signed(twice, signer),
            {},
        ),
        ("rewritten", "History was changed and signed again.", "since", rewritten, since),
        ("changed-text", "A word was changed.", "texts", texts(reworded), {}),
        ("removed-text", "No event withholds it.", "texts", texts(kept), {}),
        ("repeated-text", "A line is there twice.", "texts", texts([*lines, lines[0]]), {}),
        ("leaked-text", "It is hidden.", "texts", texts([*lines, leak]), {}),
    ]


def _false_total(files, board, key):
    totals = json.loads(files[BOARDS[board]])
    totals["models"][-1][key] += 1
    return {BOARDS[board]: json.dumps(totals)}


def _make(folder, provider):
    sites = {}
    for name in ("small", "boards", "evidence", "format-1"):
        (folder / name).mkdir()
        sites[name] = Site(folder / name / "home", provider).configure("abcde")
    earlier = _small(sites["small"])
    _solutions(sites["boards"], provider)
    _arena(sites["boards"], provider)
    _format_1(sites["format-1"])
    withheld = _evidence(sites["evidence"], provider)
    whole = {
        name: _published(site, *[REPORT] * (name == "evidence")) for name, site in sites.items()
    }
    about = {
        "small": "A few notes, of which one is hidden.",
        "boards": "Both boards, with corrections, voids, hides, a redaction, a batch left out, "
        "a key that changed hands, and two ids declared one model. It fills a tile.",
        "evidence": "One question under all four protocols, with a withheld document, a speech "
        "that copies it, an expert's ballot with a public answer, an unreadable ballot, two voids "
        "and a hidden debate.",
        "format-1": "A log of format 1, whose seats have no identity.",
    }
    made = [(None, (name, about[name], "pass", files, {})) for name, files in whole.items()]
    made += [("small", each) for each in _from_small(whole["small"], earlier, sites["small"])]
    made += [("evidence", each) for each in _from_evidence(whole["evidence"], withheld)]
    for board, key in (("solutions", "strongest"), ("arena", "wins")):
        files = _false_total(whole["boards"], board, key)
        made.append(("boards", (f"false-{key}", "A row has one too many.", "numbers", files, {})))
    listed = []
    with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for base, (name, told, verdict, files, given) in made:
            true = whole[base or name]
            counts = counts_in(true) if verdict in ("pass", "numbers") else None
            usual = {"key": true["log/key"].decode().strip(), "since": None}
            facts = {"name": name, "about": told, "base": base, "verdict": verdict}
            listed.append(facts | usual | given | {"counts": counts})
            for path, data in files.items():
                archive.writestr(f"{name}/{path}", data)
        archive.writestr("vectors.json", json.dumps(listed, indent=1))


if __name__ == "__main__":
    scripted = Provider()
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENROUTER_API_KEY", KEY)
        patch.setenv("NO_PROXY", "127.0.0.1")
        try:
            _make(Path(scratch), scripted)
        finally:
            scripted.close()
