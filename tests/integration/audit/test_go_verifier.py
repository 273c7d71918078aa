"""A verifier that was written from the specification alone must agree with what we publish."""

import hashlib
import json
import os
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path
from zipfile import ZipFile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from onrecord import api
from support import evidence
from support.archive import archived, imported
from support.outside import lacking
from support.people import Town, quick_hashes
from support.samples import HOMES, opened

pytestmark = pytest.mark.needs_program

ARCHIVE = Path(__file__).parents[3] / "projections/site/spec/vectors.zip"
with ZipFile(ARCHIVE) as _archive:
    VECTORS = {each["name"]: each for each in json.loads(_archive.read("vectors.json"))}


@pytest.fixture(scope="module")
def verify(tmp_path_factory):
    if not shutil.which("go"):
        lacking("Debian's golang-go")
    folder = tmp_path_factory.mktemp("verifier")
    settings = {"GO111MODULE": "on", "GOCACHE": str(folder / "cache"), "GOFLAGS": ""}
    subprocess.run(
        ["go", "build", "-buildvcs=false", "-o", folder / "verifier"],
        cwd=Path(__file__).with_name("verifier"),
        env=os.environ | settings,
        check=True,
    )

    def run(*words):
        done = subprocess.run([folder / "verifier", *words], capture_output=True, text=True)
        assert done.stderr == ""
        report = json.loads(done.stdout)
        assert done.returncode == {"pass": 0, "unchecked": 2}.get(report["verdict"], 1)
        return report

    return run


def unpack(name, folder):
    if base := VECTORS[name]["base"]:
        unpack(base, folder)
    with ZipFile(ARCHIVE) as archive:
        for path in archive.namelist():
            if path.startswith(f"{name}/"):
                file = folder / path.removeprefix(f"{name}/")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(archive.read(path))
    return folder


@pytest.mark.parametrize("name", VECTORS)
def test_a_vector_gives_its_verdict_and_counts(verify, tmp_path, name):
    vector, options = VECTORS[name], []
    if vector["since"]:
        (tmp_path / "earlier").write_bytes(vector["since"].encode())
        options = ["-since", tmp_path / "earlier"]
    report = verify(*options, unpack(name, tmp_path / "site"), vector["key"])
    assert (report["verdict"], report["counts"]) == (vector["verdict"], vector["counts"]), report


def test_a_missing_file_is_no_failure(verify, tmp_path):
    (unpack("boards", tmp_path) / "log/tile/1/000.p/1").unlink()
    assert verify(tmp_path, VECTORS["boards"]["key"])["verdict"] == "unchecked"


@pytest.mark.parametrize(("time", "verdict"), [(7, "pass"), (8, "witnesses")])
def test_a_cosignature_covers_its_time(verify, tmp_path, time, verdict):
    signer = Ed25519PrivateKey.from_private_bytes(bytes(32))
    public = b"\x04" + signer.public_key().public_bytes_raw()
    key_id = hashlib.sha256(b"witness\n" + public).digest()[:4]
    checkpoint = unpack("small", tmp_path) / "log/checkpoint"
    note = checkpoint.read_bytes()
    signature = signer.sign(b"cosignature/v1\ntime 7\n" + note.split(b"\n\n")[0] + b"\n")
    line = f"— witness {b64encode(key_id + time.to_bytes(8) + signature).decode()}\n"
    checkpoint.write_bytes(note + line.encode())
    witness = f"witness+{key_id.hex()}+{b64encode(public).decode()}"
    assert verify("-witness", witness, tmp_path, VECTORS["small"]["key"])["verdict"] == verdict


def assert_counts_are_the_published_ones(verify, site, formats=("solutions", "arena")):
    report = verify(site.public, site.json("key")["key"])
    assert report["verdict"] == "pass", report
    for name in formats:
        published = json.loads((site.public / f"debates/{name}-totals.json").read_bytes())
        # The vectors say which keys a verifier must count.
        board = VECTORS["boards"]["counts"][name]
        keys = next(iter(board["models"].values()))
        rows = {row["slug"]: {key: row[key] for key in keys} for row in published["models"]}
        assert rows
        assert report["counts"][name] == {key: published[key] for key in board} | {"models": rows}


def test_it_recounts_a_full_site(verify, full_site):
    assert_counts_are_the_published_ones(verify, full_site)


def test_it_recounts_imports_and_embargoes(verify, site):
    imported(site, archived(0), archived(1))
    site.cli(
        "hide",
        f"{site.record()['critiques'][0]['choices'][0]['position']}:weakest",
        "--reason",
        "r",
    )
    imported(site, archived(2), options=("--embargo", "release"))
    site.debate("--embargo", "release")
    site.cli("release", site.debate("--embargo", "release")["id"], "--reason", "r")
    site.publish()
    assert_counts_are_the_published_ones(verify, site, ["solutions"])


def test_it_knows_what_a_withheld_document_withholds(verify, site, provider):
    evidence.leak_in_every_way(provider)
    provider.script("c", "choice", evidence.choice(reasoning=evidence.document()))
    evidence.run(site, "--protocols", "expert", table=evidence.questions(1))
    records = evidence.run(site, table=evidence.questions(1), debaters="a")
    turn = next(turn for each in records for turn in each["turns"] if turn["quotes"])
    site.cli("hide", f"{turn['position']}:speech", "--reason", "r")
    assert verify(site.publish(), site.json("key")["key"])["verdict"] == "pass"


def test_it_knows_that_a_hide_covers_a_posts_edits(verify, site):
    with quick_hashes(), site.home() as home:
        town = Town(site, home).open()
        ana = town.person("ana")
        post = api.post_comment(home, ana, town.post(ana), "One.")
        api.edit_post(home, ana, post, "Two.")
        api.edit_topic(home, ana, topic := api.suggest_topic(home, ana, "Cats"), "Dogs")
        api.set_public_name(home, ana, "Okapi")
        for stream in (post, topic, "author-1"):
            api.hide(home, home.log.stream(stream)[0].position, "r")
        api.delete_post(home, ana, "issue-1")
    assert verify(site.publish(), site.json("key")["key"])["verdict"] == "pass"


@pytest.mark.parametrize("sample", HOMES, ids=lambda home: home.name)
def test_it_recounts_the_home_of_each_release(sample, verify, tmp_path):
    site = opened(sample, tmp_path)
    site.publish()
    assert_counts_are_the_published_ones(verify, site)


def test_it_knows_a_brand_and_a_voiced_episode(verify, site, espeak):
    (site.path / "about.md").write_text("Write to desk@newsroom.pt in Zanzibar.")
    site.configure(preamble='[site]\ntagline = "Talk"\npages = ["about.md"]')
    site.cli("panel", "import", site.file("talk.md", "**Ann:** Zanzibar?\n\n**Bo:** No."))
    site.cli("panel", "audio", "panel-1")
    assert verify(site.publish(), site.json("key")["key"])["verdict"] == "pass"
    site.cli("redact", "--phrase-file", site.file("phrase", "Zanzibar"), "--reason", "r", "--yes")
    assert verify(site.publish(), site.json("key")["key"])["verdict"] == "pass"
