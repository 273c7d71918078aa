"""One commit of a repository on the Hugging Face hub, through the hub's own cache."""

# pyright: reportUnknownVariableType=false, reportUnknownMemberType=false

from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from ....domain.errors import Refused
from .source import OnHub

_TIMEOUT_S = 30


class Snapshot:
    def __init__(self, source: OnHub, revision: str) -> None:
        self._repo = source.repo
        self._unreached: Refused | None = None
        try:
            with _refusing(source.repo):
                info = huggingface_hub.model_info(
                    source.repo, revision=revision, timeout=_TIMEOUT_S
                )
            self.commit = str(info.sha)
            self.files = {file.rfilename for file in info.siblings or ()}
        except Refused as error:
            # Another program may have downloaded it.
            first = source.file or "config.json"
            found = cached(source.repo, revision, first)
            if found is None:
                raise
            self._unreached = error
            folder = found.parents[first.count("/")]
            self.commit = folder.name
            self.files = {file.relative_to(folder).as_posix() for file in folder.rglob("*")}

    def require(self, names: list[str]) -> list[str]:
        for name in names:
            if name not in self.files:
                raise self._unreached or Refused(f"{self._repo} has no {name}; check the name")
        return names

    def pending(self, names: list[str]) -> int:
        """The bytes of these files that are not in the cache."""
        urls = [
            huggingface_hub.hf_hub_url(self._repo, name, revision=self.commit)
            for name in names
            if cached(self._repo, self.commit, name) is None
        ]
        with _refusing(self._repo):
            return sum(
                huggingface_hub.get_hf_file_metadata(url, timeout=_TIMEOUT_S).size or 0
                for url in urls
            )

    def download(self, name: str, arrived: Callable[[int], None] = lambda _: None) -> Path:
        """`arrived` gets the size of each piece."""
        if found := cached(self._repo, self.commit, name):
            return found
        with _refusing(self._repo):
            return Path(
                huggingface_hub.hf_hub_download(
                    self._repo, name, revision=self.commit, tqdm_class=_bar(arrived)
                )
            )


def cached(repo: str, revision: str, name: str) -> Path | None:
    try:
        found = huggingface_hub.try_to_load_from_cache(repo, name, revision=revision)
    except HFValidationError as error:
        raise Refused(f"{repo} is neither a path nor a hub name; check its spelling") from error
    return Path(found) if isinstance(found, str) else None


def _bar(arrived: Callable[[int], None]) -> Any:
    """A class with as much of tqdm's interface as the hub client uses."""

    class Bar:
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: object) -> None:
            self.total, self.n = total, 0
            self.update(initial)

        def __enter__(self) -> Self:
            return self

        def __exit__(self, *_: object) -> None:
            pass

        def update(self, size: float = 1) -> None:
            self.n += size
            arrived(int(size))

        def _ignore(self, *_: object, **__: object) -> None:
            pass

        # Without `update_transfer`, a Xet download opens a second bar and counts bytes twice.
        update_transfer = set_transfer_postfix_str = set_postfix_str = refresh = close = _ignore

    return Bar


@contextmanager
def _refusing(repo: str) -> Generator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise Refused(
                f"it is not a path here, and the hub answered {status} for {repo}; check the name "
                "and revision, and set HF_TOKEN if the repository is gated or private"
            ) from error
        raise Refused(f"the hub answered {status} for {repo}; try again later") from error
    except Exception as error:  # each of the client's transports has its own errors
        if isinstance(error, OSError) and error.errno is not None:
            raise  # the disk's
        raise Refused(
            f"it is not cached and the hub could not be reached ({error}); "
            "check the network, or name a .gguf file on this machine"
        ) from error
