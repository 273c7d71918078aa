"""Reads a file of transcripts, as the tool that made it saved it.

`files` tells the kind of file. JSON goes to `episodes` or `messages`, and a table to `rows`. Other
files become lines, which `text` takes through four stages:

1. `labels` finds each line that looks like a speaker's label, such as "Ada:".
2. `heading` reads the title and facts above the first turn.
3. `speakers` decides which of the labels really begin turns.
4. `speeches` leaves out what nobody said, such as time stamps and an editor's notes.

All that is left out is reported. A line that could be either speech or not is refused.
"""

from ....imports.dates import parse_day
from .files import read_transcripts
from .source import Hints, LeftOut

__all__ = ["Hints", "LeftOut", "parse_day", "read_transcripts"]
