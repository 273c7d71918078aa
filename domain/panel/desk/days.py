"""The desk's days are days in UTC."""

from datetime import date

from ...money import DAY


def day_of(time: int) -> str:
    return date.fromordinal(date(1970, 1, 1).toordinal() + time // DAY).isoformat()
