"""The policy that a home's settings name, and its record in the log."""

from os import PathLike
from pathlib import Path

from ...adapters.imports.paths import given_path
from ...adapters.imports.text import read_text
from ...adapters.web.posting import is_address
from ...domain.content.validation import Refused
from ...domain.events.base import SITE
from ...domain.events.witnesses import Quorum, WitnessesSet, name_of
from ...log.signer import quorum_in_force
from ...log.transparency.policy import POLICY_BYTES, Policy, parse_policy
from ..home import Home


def read_policy(file: str | PathLike[str]) -> Policy:
    path = given_path(file, "policy").expanduser()
    if not path.exists():
        raise Refused(f"There is no witness policy at {path}.")
    return parse_policy(read_text(path, POLICY_BYTES), path)


def own_policy(home: Home) -> Policy | None:
    if (named := home.settings_or_defaults().witnesses.policy) is None:
        return None
    policy = read_policy(path := home.path / Path(named).expanduser())
    for key, url in policy.urls.items():
        if not is_address(url):
            raise Refused(f"{path}: the URL of {name_of(key)} must be an http or https address.")
    if not policy.quorum.is_met_by(policy.urls):
        raise Refused(f"{path}: too few witnesses have a URL to make its quorum. Add theirs.")
    return policy if policy.urls else None


def log_policy(home: Home, policy: Policy | None) -> None:
    """A change is public, and so is an end to the witnessing."""
    wanted = policy.quorum if policy else Quorum()
    if wanted != (quorum_in_force(home.log) if home.has_log else Quorum()):
        with home.signing() as log, log.transaction() as transaction:
            if wanted != quorum_in_force(log):
                transaction.append(SITE, WitnessesSet(wanted))
