"""Makes a home with the default roster and a signing key."""

from msgspec import Struct

from ...adapters.default_roster import default_settings
from ...log.key_file import make_key
from ...log.sealer import key_in_force
from ..home import Home


class Initialised(Struct, frozen=True):
    settings_file: str
    wrote_settings: bool  # a file that was there already is left alone
    key: str  # the public verifier key


def init(home: Home, *, direct: bool = False) -> Initialised:
    """`direct` seats the first four models on their makers' own APIs."""
    home.path.mkdir(parents=True, exist_ok=True)
    is_new = not home.settings_file.exists()
    if is_new:
        home.settings_file.write_text(default_settings(direct=direct), "utf-8")
    key = (home.has_log and key_in_force(home.log)) or make_key(home.key_file).verifier
    return Initialised(str(home.settings_file), is_new, str(key))
