"""Public names: which may be taken, and changing one."""

import re
from collections.abc import Iterator

from ....adapters.accounts.lookalikes import skeleton
from ....domain.community.accounts import Account, Role, checked_public_name, likeness
from ....domain.community.events import PEOPLE, AuthorRenamed, RoleSet
from ....domain.content.validation import Refused
from ....projections.read_models.models import stored_models
from ....projections.records.translation import Translator
from ....projections.site.snapshot import SiteIdentity
from ....projections.visibility.gate import Gate
from ...home import Home
from ..amending.copies import clearing
from .acting import acting, unsuspended
from .editing import supersede

_OWN_WORDS = ("Name withheld", "Withheld", "Redacted", "Deleted")
_TITLES = ("operator", "worker", "author", "member", "moderator", "admin", "administrator")
_BADGES = ("site", "staff", "support", "official", "onrecord")
# These make a name no less likely to be believed, as in "The Official Claude".
_TRIMMINGS = ("the", "official", "real", "team", "staff", "ai", "bot", "support", "site")
_SHORTEST = 3  # a roster key may be one letter


def checked_name_for(home: Home, typed: str) -> str:
    """The store checks it against other members' names."""
    name = checked_public_name(typed)
    words = [each for word in re.split(r"[\s()\[\]_.:,/-]+", name) if (each := skeleton(word))]
    runs = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
    trimmings = set(map(skeleton, _TRIMMINGS))
    core = "".join(word for word in words if word not in trimmings)
    whole = {"".join(words), *([core] if core else words)}
    # The decision log signs "Ana (moderator)", and a member with no name is "Member 7".
    whole |= set(map(skeleton, re.findall(r"[(\[]([^()\[\]]*)[)\]]", name)))
    whole.add(skeleton(re.sub(r"[\W_]*\d+\W*\Z", "", name)))
    for what, other, is_distinctive in _protected(home):
        looks = skeleton(other)
        if len(looks) >= _SHORTEST and looks in (runs | whole if is_distinctive else whole):
            raise Refused(f"The public name “{name}” could pass for {what}. Choose another.")
    return name


def _protected(home: Home) -> Iterator[tuple[str, str, bool]]:
    """What a name could pass for, its words, and whether they count within a longer name too."""
    settings, own = home.settings(), "the site's own"
    yield own, settings.site.name or SiteIdentity().name, True
    for say in map(Translator, ("en", "pt")):
        yield from ((own, say(each), " " in each) for each in _OWN_WORDS)
    yield from ((own, each, False) for each in (*_TITLES, *_BADGES))
    models = list(settings.models.items())
    if home.has_log and home.log.size:
        seated = stored_models(home.read_models.now(), Gate(home.log))
        models += ((slug, model) for slug in seated.seatings if (model := seated.latest(slug)))
    for key, model in models:
        family = re.split(r"[\s-]", model.name)[0]
        yield f"the model {model.name}", model.name, True
        others = (key, family, model.lab, model.model.rpartition("/")[2])
        yield from ((f"the model {model.name}", each, False) for each in others)


def set_public_name(home: Home, account: Account, name: str) -> Account:
    """Renames an account in public, and withholds the old name. An empty name gives a number."""
    is_numbered = likeness(name) == likeness(account.numbered_name) or not name.strip()
    if is_numbered and account.role is Role.AGENT:
        raise Refused("An agent needs a name.")
    new = None if is_numbered else checked_name_for(home, name)
    with clearing(home), acting(home) as act:
        account = unsuspended(home, account)
        shown = new or account.numbered_name
        author = act.community.author_of(account)
        old = author and act.community.authors[author].event.name
        if author and old and (shown != account.name or old in act.community.superseded):
            draft = act.drafts.new()
            act.append(author, AuthorRenamed(draft.add(shown)), draft)
            supersede(act, author, [old], "The name was changed.")
        if account.role in (Role.MODERATOR, Role.ADMIN) and shown != account.name:
            draft = act.drafts.new()
            names = {"name": draft.add(shown), "by": draft.add(account.signature)}
            act.append(PEOPLE, RoleSet(role=account.role.value, is_renamed=True, **names), draft)
        # Or the home would take the new name for an erased one that a backup had brought back.
        erasures = {each.id for each in home.memory.erasures() if account.id in each.names}
        with home.changing_account(account.id):
            home.accounts.set_name(account, new, erasures)
    return unsuspended(home, account)
