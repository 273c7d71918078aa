"""Writes the whole site into a folder for any static host, having logged the settings it shows."""

import re
from os import PathLike

from msgspec.structs import replace

from ...adapters.imports.paths import given_path
from ...adapters.web.site_folder import locked
from ...domain.content.texts import CONTACT_DETAILS, TextId
from ...domain.content.validation import Refused, checked
from ...domain.events.base import SITE
from ...domain.events.site import SiteDescribed
from ...log.store import Log
from ...projections.site.snapshot import SiteIdentity
from ..home import Home
from ..witnessing.policy import log_policy
from ..witnessing.stamping import stamp
from .amending.embargoes import expire_embargoes
from .community.acting import set_rules
from .site.branding import log_brand
from .site.files import Published, publishing, refuse_other_content, write_site
from .site.withheld_settings import WithheldSettings

_FIELDS = "name", "url", "contact"
_MOST_CHARACTERS = 300
_ADDRESS = re.compile(r"https?://[^\s/?#@<>\"]+(/[^\s?#<>\"]*)?", re.IGNORECASE)


def publish(home: Home, folder: str | PathLike[str]) -> Published:
    """Writes the static site into a folder.

    The home remembers the folder, and updates it whenever words are withheld.
    """
    root, log = given_path(folder, "folder").expanduser(), home.log
    with publishing(home), locked(root):
        home.keep_erased(root)
        refuse_other_content(root, log, home.path)
        describe_site(home)
        expire_embargoes(home)
        unstamped = stamp(home)
        home.signer.sign()
        home.memory.add_site(root)  # first, since a run that dies may leave words there
        done = write_site(home, root)
        return replace(done, warnings=[*done.warnings, unstamped]) if unstamped else done


def describe_site(home: Home) -> None:
    """A home with no settings file, such as the demo's, keeps what its log says."""
    if home.is_clone:  # any settings there are the auditor's roster
        return
    set_rules(home)
    if not home.settings_file.exists():
        return
    if home.settings().witnesses.policy is None:  # any other is logged when it is used
        log_policy(home, None)
    wanted = _wanted(home)
    log_brand(home)
    if wanted == _logged(home.log):
        return
    draft, withheld = home.drafts().new(), WithheldSettings(home)
    before, kept = _last_described(home.log), dict[str, TextId]()
    for name in _FIELDS:
        words, old = getattr(wanted, name), before and getattr(before, name)
        if words and (text := withheld.kept(f"[site] {name}", words, old, home.settings_file)):
            kept[name] = text
    wanted = replace(wanted, **{name: home.log.words(text) for name, text in kept.items()})
    if wanted == _logged(home.log):
        return
    event = SiteDescribed(
        name=kept.get("name") or draft.add(wanted.name),
        url=kept.get("url") or (wanted.url and draft.add(wanted.url)),
        contact=kept.get("contact")
        or (wanted.contact and draft.add(wanted.contact, allowed=CONTACT_DETAILS)),
    )
    if match := next((new.text.screened for new in draft.texts if new.text.screened), None):
        raise Refused(f"[site] must be public, but the privacy screen finds this in it: {match}.")
    with home.signing() as log, log.transaction() as transaction:
        if wanted != _logged(log):
            transaction.append(SITE, event, draft)


def _wanted(home: Home) -> SiteIdentity:
    site = home.settings().site
    name = checked("[site] name", site.name, _MOST_CHARACTERS, required=True)
    url = checked("[site] url", site.url or "", _MOST_CHARACTERS)
    contact = checked("[site] contact", site.contact or "", _MOST_CHARACTERS)
    if url and not _ADDRESS.fullmatch(url):
        raise Refused("[site] url must be an address such as https://debates.example.org/path.")
    return SiteIdentity(name, f"{url.rstrip('/')}/" if url else None, contact or None)


def _last_described(log: Log) -> SiteDescribed | None:
    entry = log.last(SiteDescribed)
    return entry.event if entry and isinstance(entry.event, SiteDescribed) else None


def _logged(log: Log) -> SiteIdentity:
    if (event := _last_described(log)) is None:
        return SiteIdentity()
    url, contact = (text and log.words(text) for text in (event.url, event.contact))
    return SiteIdentity(log.words(event.name), url, contact)
