"""The secret key that signs the stored values of steps.

The values are pickles, and loading a pickle can execute code. The key stays in the user's
configuration directory, so an entry that was written elsewhere is never loaded.
"""

import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

lazy import platformdirs

from report.system.files import WriteError, write_atomically

KEY_SIZE = 32
_OWNER_ONLY = 0o600


def get_key_path() -> Path | None:
    """Return the path of the user's key file, or None if the user has no home directory."""
    try:
        directory = platformdirs.user_config_path("typed-report", appauthor=False, roaming=True)
    except RuntimeError:
        return None
    return directory / "steps.key"


@cache
def load_signing_key() -> bytes | None:
    """Return the user's key, creating it on first use. Return None if it cannot be saved."""
    if path := get_key_path():
        with suppress(OSError, WriteError):
            new_key = {path: secrets.token_bytes(KEY_SIZE)}
            if not path.exists():  # if two processes create it at once, the first one wins
                write_atomically(new_key, mode=_OWNER_ONLY, overwrite=False)
            if path.stat().st_size != KEY_SIZE:
                write_atomically(new_key, mode=_OWNER_ONLY)
            return path.read_bytes()
    return None
