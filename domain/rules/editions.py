"""The editions of the rules, and which is in force under each log format.

Today's edition is the code beside this module. A released one must give the same verdicts for
ever: before you change a piece that it shares, copy that piece into its folder.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..content.models import Model
from ..content.texts import Match, Screen
from ..content.validation import Refused
from ..events.fetches import LinkVerdict
from ..events.readings import Guess, Style, Unposted
from .answer_reader import AnswerReader
from .correction_reader import CorrectionReader
from .edition_1 import answer_reader as answer_reader_1
from .edition_1 import correction_reader as correction_reader_1
from .edition_1 import screen as screen_1
from .identity import fits_profile
from .language import guess_language
from .measures import measure_style
from .posting import check_link, check_post
from .reader import Reader
from .screen import screen


class Edition(Struct, frozen=True, kw_only=True):
    """All that turns raw text into logged facts. A format's procedure may differ by it too."""

    number: int
    reader: type[Reader]
    correction_reader: type[CorrectionReader | correction_reader_1.CorrectionReader]
    screen: Screen
    guess_language: Callable[[str], Guess | None]
    measure_style: Callable[[str], Style]
    post_check: Callable[
        [Sequence[str], Callable[[], str], int, Screen], tuple[Unposted | None, Match | None]
    ]
    link_check: Callable[[str, Screen], LinkVerdict | None]
    pauses_on_outage: bool  # or a round that every model failed is simply over
    fits_profile: Callable[[str, Model], bool] | None  # None if its seats have no identity

    def check_post(
        self, fields: Sequence[str], issue: Callable[[], str], most_characters: int
    ) -> tuple[Unposted | None, Match | None]:
        return self.post_check(fields, issue, most_characters, self.screen)

    def check_link(self, link: str) -> LinkVerdict | None:
        return self.link_check(link, self.screen)


CURRENT_EDITION = Edition(
    number=2,
    reader=AnswerReader,
    correction_reader=CorrectionReader,
    screen=screen,
    guess_language=guess_language,
    measure_style=measure_style,
    post_check=check_post,
    link_check=check_link,
    pauses_on_outage=True,
    fits_profile=fits_profile,
)
EDITIONS = {
    1: replace(
        CURRENT_EDITION,
        number=1,
        reader=answer_reader_1.AnswerReader,
        screen=screen_1.screen,
        correction_reader=correction_reader_1.CorrectionReader,
        pauses_on_outage=False,
        fits_profile=None,
    ),
    2: CURRENT_EDITION,
}

LOG_FORMAT = 2
# The edition in force applies to events outside debates, and to each debate that starts under it.
EDITION_IN_FORMAT = {1: EDITIONS[1], LOG_FORMAT: CURRENT_EDITION}


def edition_numbered(number: int) -> Edition:
    if number not in EDITIONS:
        raise Refused(f"A debate follows edition {number} of the rules. Upgrade onrecord.")
    return EDITIONS[number]
