"""The stated limits. Input past one is refused by name."""

TITLE_CHARACTERS = 300
SUMMARY_CHARACTERS = 2_000
DETAILS_CHARACTERS = 50_000
NAME_CHARACTERS = 200
REASON_CHARACTERS = 10_000
RESPONSE_BYTES = 8_000_000
JSON_DEPTH = 64
MODELS_IN_DEBATE = 26  # one letter each
EVENT_BYTES = 65_535  # a tile stores an entry's length in 16 bits
