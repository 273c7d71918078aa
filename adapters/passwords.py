"""Passwords, as Argon2id hashes, and tokens, as SHA-256 digests."""

import hashlib
import secrets
import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

_HASHER = PasswordHasher()
_AT_ONCE = threading.BoundedSemaphore(2)  # each takes 64 MiB


def hash_password(password: str) -> str:
    with _AT_ONCE:
        return _HASHER.hash(_as_bytes(password))


def is_password(password: str, hashed: str | None) -> bool:
    if hashed is None:
        hash_password(password)  # so that the time taken does not tell which names exist
        return False
    try:
        with _AT_ONCE:
            return _HASHER.verify(hashed, _as_bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def new_token() -> str:
    return secrets.token_hex(32)


def digest_of(token: str) -> str:
    """A token is random and long, so a fast hash is enough."""
    return hashlib.sha256(_as_bytes(token)).hexdigest()


def _as_bytes(secret: str) -> bytes:
    """Keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFKC", secret).encode(errors="surrogatepass")
