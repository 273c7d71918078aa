"""An episode's date and number, as people write them."""

import re
from datetime import datetime

from dateutil import parser

from ...domain.errors import Refused
from ...domain.panel.events import Day

_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # a part that is left out shows as a clash


def day_of(written: str) -> Day:
    orders = (False,) if re.match(r"\s*\d{4}", written) else (False, True)
    try:
        days = {
            parser.parse(written[:100], default=default, dayfirst=order, ignoretz=True).date()
            for order in orders
            for default in _DEFAULTS
        }
    except (ValueError, OverflowError):
        raise Refused(f"{written!r} is no date. Write it as YYYY-MM-DD.") from None
    if len(days) > 1:
        raise Refused(f"the date {written!r} could be more than one day. Write it as YYYY-MM-DD.")
    return days.pop().isoformat()


def number_of(written: str) -> int:
    if found := re.fullmatch(r"#? ?([0-9]{1,9})(?:\.0+)?", written.strip()):
        return int(found[1])
    raise Refused(f"{written!r} is no episode number. Write it in digits alone.")
