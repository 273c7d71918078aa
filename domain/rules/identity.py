"""A model's identity, from its id. Its key, name and lab are only what the operator typed."""

import hashlib
import re
import unicodedata
from functools import lru_cache
from pathlib import PureWindowsPath

from ..content.models import Model

_ROUTING = re.compile(r":(?:nitro|floor|free|exacto|latest)\Z")  # these pick a host, not a model
_TOKEN = re.compile(r"[^\W\d_]+|\d+")
_MONTH, _DAY = "0[1-9]|1[0-2]", "[0-3][0-9]"
_RELEASE = re.compile(
    rf"[-_@](?:(?:20\d\d-?)?(?P<day>(?:{_MONTH})-?{_DAY})|(?:{_MONTH})-20\d\d|\d{{4}}|0\d\d|latest)"
    r"(?![^\W_])"
)
_VARIANT = re.compile(r":[a-z]+\Z|[-_.:](?:i?q\d\w*|b?fp?(?:8|16)|gguf)(?![^\W_])")
_GGUF = re.compile(r"\.gguf(?:@[^/]*)?\Z", re.IGNORECASE)
_HUB_REPOSITORY = re.compile(r"\w[\w.-]*/[^/@]+(?:@.*)?")
_USERS_HOME = re.compile(r"\A(?:~[^/]*|/home/[^/]+|(?:[A-Za-z]:)?/Users/[^/]+)(?=/)")
_FOLDER_DIGEST = re.compile(r"(?<=\A[0-9a-f]{16})-[0-9a-f]{6}")


def identity_of(model: Model) -> str:
    """Its identity by name, with a digest of any file's folder before the effort."""
    digest, dot, effort = identity_by_name(model).partition(".")
    if folder := _folder(model):
        digest += f"-{hashlib.sha256(folder.encode()).hexdigest()[:6]}"
    return digest + dot + effort


def identity_by_name(model: Model) -> str:
    """A digest of its id, then its reasoning effort. A route's prefix and punctuation are left out.

    Only a mark between two digits is kept, since a 1.5B model is not a 15B one.
    """
    spelling = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(_TOKEN.findall(_name(model.model))))
    digest = hashlib.sha256(spelling.encode()).hexdigest()[:16]
    return f"{digest}.{model.effort}" if model.effort else digest


def fits_profile(identity: str, profile: Model) -> bool:
    """A public profile may leave out the folder of a file on the operator's machine."""
    may_lack_folder = profile.route == "local"
    return identity_of(profile) in (identity, may_lack_folder and without_folder(identity))


def without_folder(identity: str) -> str:
    return _FOLDER_DIGEST.sub("", identity)


def without_effort(identity: str) -> str:
    return identity.partition(".")[0]


def is_served_as(model: Model, served: str) -> bool:
    (words, numbers, _), (its_words, _, _) = _parts(model.model), _parts(served)
    is_alias = model.is_tool or "latest" in model.model.rpartition("/")[2].partition(":")[0]
    return may_be_one(model.model, served) or (is_alias and not numbers and words <= its_words)


def may_be_one(first: str, second: str) -> bool:
    """Whether two ids may name one model.

    Providers add dates, reorder words and add a quantisation. If both have a date, the dates must
    agree.
    """
    (*name, date), (*other_name, other_date) = _parts(first), _parts(second)
    return name == other_name and (date == other_date or not (date and other_date))


def _folder(model: Model) -> str:
    """A model file's folder, which counts because many files are named `model.gguf` or `final`."""
    path = model.model.strip().replace("\\", "/")
    if _GGUF.search(path) or (model.route == "local" and not _HUB_REPOSITORY.fullmatch(path)):
        # Without the user's name, or the public digest would confirm a guess at it.
        plain = _USERS_HOME.sub("~", PureWindowsPath(path).as_posix())
        return "".join(plain.rpartition("/")[:2])
    return ""


def _name(model_id: str) -> str:
    plain = unicodedata.normalize("NFKC", model_id).casefold().strip().rstrip("/\\")
    plain = plain.replace("@preset/", "@preset-").replace("+", "-plus")
    return _ROUTING.sub("", re.split(r"[/\\]", plain)[-1])


@lru_cache(1_024)
def _parts(model_id: str) -> tuple[frozenset[str], tuple[str, ...], str]:
    name = _VARIANT.sub("", _name(model_id).partition("@preset")[0])
    tokens = _TOKEN.findall(re.sub(r"(?<=\d)[-.]0(?![^\W_])", "", _RELEASE.sub("", name)))
    date = "".join(each["day"] or "" for each in _RELEASE.finditer(name)).replace("-", "")
    return frozenset(t for t in tokens if not t.isdigit()), tuple(filter(str.isdigit, tokens)), date
