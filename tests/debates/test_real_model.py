import pytest

from support.site import attempts


@pytest.mark.real_model
def test_a_short_debate_on_a_real_model(site):
    small = {
        "route": "local",
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "temperature": 0,
        "max_tokens": 1_024,
    }
    record = site.configure("abc", **dict.fromkeys("abc", small)).debate()
    assert (record["status"], record["unanswered"]) == ("finished", [])
    assert [len(attempts(record, step=step)) for step in ("propose", "critique")] == [3, 3]
    assert attempts(record, step="reply")
    assert record["picks_out_of"] == 3
    assert all(each["output_tokens"] > 0 for each in record["attempts"])
