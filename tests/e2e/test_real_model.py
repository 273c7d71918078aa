from types import SimpleNamespace

import pytest

from onrecord.api.operations.running import starting
from support.site import attempts

pytestmark = pytest.mark.real_model
SMALL = {
    "route": "local",
    "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "temperature": 0,
    "max_tokens": 1_024,
}


@pytest.fixture
def site(site, monkeypatch):
    # The seed sets the prompts' fence codes, and on a few of those so small a model babbles.
    monkeypatch.setattr(starting, "secrets", SimpleNamespace(token_hex=lambda size: "5e" * size))
    return site.configure("abc", **dict.fromkeys("abc", SMALL))


def test_a_short_debate_on_a_real_model(site):
    record = site.debate()
    assert (record["status"], record["unanswered"]) == ("finished", [])
    assert [len(attempts(record, step=step)) for step in ("propose", "critique")] == [3, 3]
    assert attempts(record, step="reply")
    assert record["picks_out_of"] == 3
    assert all(each["output_tokens"] > 0 for each in record["attempts"])


def test_a_real_model_argues_and_gives_a_ballot(site, tmp_path):
    (folder := tmp_path / "brief").mkdir()
    (folder / "method.toml").write_text(
        "phases = ["
        '{name = "affirmative_constructive", speaker = "affirmative", words = 20},'
        '{name = "negative_constructive", speaker = "negative", words = 20}]'
    )
    site.cli("method", "adopt", folder, "--format", "arena", "--reason", "Two short speeches.")
    sides = "--affirmative", "a", "--negative", "b", "--judges", "c", "--self-judging"
    record = site.record(site.json("arena", "run", "--topic", "deepfakes", *sides)["id"])
    assert (record["status"], record["unanswered"], len(record["turns"])) == ("finished", [], 2)
    assert record["winner"] == record[record["ballots"][0]["winner"]]
    assert site.json("verify")["ok"]


def test_a_real_model_hosts_and_sits(site):
    record = site.episode("--rounds", 1, "--sentences", 1)
    assert (record["status"], record["unanswered"], len(record["turns"])) == ("finished", [], 4)
    assert site.json("verify")["ok"]
