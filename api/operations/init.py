"""Makes a home with the default roster and a signing key."""

from importlib.resources import files

from msgspec import Struct

from ...log.key_file import make_key
from ...log.sealer import key_in_force
from ..home import Home


class Initialised(Struct, frozen=True):
    settings_file: str
    wrote_settings: bool  # a file that was there already is left alone
    key: str  # the public verifier key


def init(home: Home) -> Initialised:
    home.path.mkdir(parents=True, exist_ok=True)
    is_new = not home.settings_file.exists()
    if is_new:
        default = files("onrecord.adapters") / "default_settings.toml"
        home.settings_file.write_bytes(default.read_bytes())
    key = (home.has_log and key_in_force(home.log)) or make_key(home.key_file).verifier
    return Initialised(str(home.settings_file), is_new, str(key))
