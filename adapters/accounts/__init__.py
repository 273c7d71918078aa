"""The accounts store: all that must stay out of the log."""

from .database import AccountsFailed
from .store import Accounts

__all__ = ["Accounts", "AccountsFailed"]
