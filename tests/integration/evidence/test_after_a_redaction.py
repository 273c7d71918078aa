from support.evidence import questions, run


def test_a_debate_can_start_in_a_home_that_has_a_document_and_a_redaction(site):
    (record,) = run(site, "--protocols", "expert", table=questions(1))
    site.cli("redact", site.json("note", "A note.")["position"], "--reason", "r", "--yes")
    assert site.debate("--models", "a")["status"] == record["status"] == "finished"
