"""People's words pass the same checks as the models'. A person can be told, and try again."""

from collections.abc import Callable, Sequence

from ..errors import Refused
from ..posting import Unposted, check_post
from ..withholding import Reason


def need_postable(
    what: str, fields: Sequence[str], most: int, issue: Callable[[], str] | None = None
) -> None:
    unposted, match = check_post(fields, issue or str, most)
    if unposted:
        why = Reason(match).explanation if match else unposted.explanation
        why = "it has a link" if unposted is Unposted.LINK and not issue else why
        raise Refused(f"{what} cannot be posted: {why}. Change that, and send it again.")
