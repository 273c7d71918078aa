"""A large home: a few real debates of full length, then copies of them with fresh salts."""

import json
import re
import secrets
from itertools import count, cycle

from onrecord.domain.content.texts import SALT_BYTES, commitment
from onrecord.log.tables import EventRow, TextRow
from onrecord.projections.read_models.contributions import ALL, list_name
from onrecord.projections.read_models.debates import rows_in
from support.answers import solution

TEXT_ID = re.compile(rb"[0-9a-f]{64}")
PROSE = "Bakers who close at six can pass the day's bread to a kitchen that opens at seven. "
_DEBATES_IN_A_CHECKPOINT = 100


def of_every_format(site, provider):
    """Solutions of about 1,500 characters, speeches of 2,000 and turns of 600."""
    site.configure("abcde")
    for model in "abcde":
        provider.script(
            model, "propose", solution(model, mechanism=f"{model} {PROSE * 12}".strip())
        )
        provider.script(model, "speech", *[f"{PROSE * 24}So says {model}."] * 5)
        provider.script(model, "turn", *[(PROSE * 7).strip()] * 3)
    site.debate()
    site.cli("arena", "run", "--topic", "deepfakes", "--affirmative", "a", "--negative", "b")
    site.episode("--panel", "a,b,c", "--host", "d")
    return site


def grow(site, *, debates=0, events=0, originals=3):
    """Until it has that many of both."""
    with site.home() as home:
        log, streams = home.log, [row.id for row in rows_in(home.read_models.now(), list_name(ALL))]
        models = cycle([_Original(log, stream) for stream in streams[:originals]])
        numbers = count(len(streams) + 1)
        published = count(1 + sum(stream.startswith("panel") for stream in streams))
        made = len(streams)
        while made < debates or log.size < events:
            rows, texts, size = [], [], log.size
            for _ in range(min(_DEBATES_IN_A_CHECKPOINT, debates - made) if debates else 100):
                next(models).copy(made := next(numbers), size + len(rows), published, rows, texts)
            log.copy_in(rows, texts)
            home.signer.sign()
        rows_in(home.read_models.now(), list_name(ALL))
    return site


class _Original:
    def __init__(self, log, stream):
        self.stream, self.format = stream, stream.rpartition("-")[0]
        entries = log.stream(stream)
        self.rows = [next(log.stored(entry.position - 1)) for entry in entries]
        ids = [text.id for entry in entries for text in entry.texts]
        self.texts = list(map(log.texts(ids).get, ids))
        self.at = log.entry(log.size).at

    def copy(self, number, after, published, rows, texts):
        ids, stream = {}, f"{self.format}-{number}"
        positions = {row.position: after + row.version for row in self.rows}

        def renamed(data):
            return TEXT_ID.sub(lambda found: ids.get(found[0], found[0]), data)

        for text in self.texts:
            salt = secrets.token_bytes(SALT_BYTES)
            body = renamed(text.body) if text.body.startswith(b"[") else text.body
            ids[text.id.encode()] = (text_id := commitment(salt, body)).encode()
            texts.append(TextRow(text_id, positions[text.position], salt, body))
        for row in self.rows:
            entry = json.loads(renamed(row.state))
            entry |= {"position": positions[row.position], "stream": stream, "at": self.at}
            # A copy's judges were not drawn, and no budget was kept to.
            for name in ("pool", "terms"):
                entry["event"].pop(name, None)
            if row.version == 1:
                entry["event"] |= {"number": number, "repeats": self.stream}
            elif row.topic == "debate.published.v1":
                entry["event"]["number"] = next(published)
            state = json.dumps(entry, separators=(",", ":")).encode()
            rows.append(EventRow(entry["position"], stream, row.version, row.topic, state))
