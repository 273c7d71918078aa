"""Keeps a prompt that spells one of the model's control tokens, such as <|im_end|>, as text.

The engine's chat call would read that spelling as the token, which lets an issue end the user's
turn and forge another. Such a prompt is split into tokens here instead, through the engine's own
port, since the binding has no call for it.
"""

import json
import secrets
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


class Tokenizer:
    def __init__(self, address: str, key: str) -> None:
        self._address = urlsplit(address).netloc
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def literal_turn(self, prompt: str) -> list[int] | None:
        """The chat template's tokens around the prompt's, or None if the chat call would do."""
        as_text = self._tokens(prompt, parse_special=False)
        if as_text == self._tokens(prompt, parse_special=True):
            return None
        slot = secrets.token_hex(16)
        turn = self._post("/apply-template", messages=[{"role": "user", "content": slot}])
        before, _, after = turn["prompt"].partition(slot)
        return [
            *self._tokens(before, parse_special=True, add_special=True),
            *as_text,
            *self._tokens(after, parse_special=True),
        ]

    def _tokens(self, text: str, **options: bool) -> list[int]:
        return self._post("/tokenize", content=text, **options)["tokens"]

    def _post(self, path: str, **body: object) -> Any:
        # Not urllib, which would send the prompt to any proxy that the environment names.
        with closing(HTTPConnection(self._address)) as connection:
            connection.request("POST", path, json.dumps(body), self._headers)
            answer = json.load(connection.getresponse())
        if error := answer.get("error"):
            raise RuntimeError(error["message"])
        return answer


def completion(chat: dict[str, Any], tokens: list[int]) -> dict[str, Any]:
    """The same request, for the engine's call that takes tokens."""
    body = {key: value for key, value in chat.items() if key not in ("messages", "response_format")}
    if shape := chat.get("response_format"):
        body["json_schema"] = shape["json_schema"]["schema"]
    return body | {"prompt": tokens}
