"""The data folder: database, audio, secret, and the address that the site last had."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

DEFAULT_PORT = 8000


def data_folder() -> Path:
    folder = Path(os.environ.get("EARPANEL_DATA") or user_data_path("earpanel", appauthor=False))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret() -> str:
    """The key that signs sessions and links, made on first use."""
    path = data_folder() / "secret"
    if not path.exists():
        # Linking a finished file into place lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text()


def local_address() -> str:
    """Where the site was last served, so that other commands print links that work."""
    path = data_folder() / "address"
    return path.read_text() if path.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def remember_address(address: str) -> None:
    (data_folder() / "address").write_text(address)


def replace_secret(secret: str) -> None:
    draft = data_folder() / "secret.new"
    draft.touch(mode=0o600)
    draft.write_text(secret)
    draft.replace(data_folder() / "secret")
