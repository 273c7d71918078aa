"""The desk's days are days in UTC."""

from datetime import date

DAY = 86_400_000_000


def day_of(time: int) -> str:
    return date.fromordinal(date(1970, 1, 1).toordinal() + time // DAY).isoformat()
