"""The file format of every cache entry. An entry that fails verification is a cache miss."""

import hashlib
import hmac
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from report.system import codec
from report.system.files import write_atomically

_MAX_SIGNATURE_LINE_BYTES = 200
_MAX_HEADER_BYTES = 2**28


@dataclass(frozen=True)
class DiskStore:
    """A directory of entries, each of which has metadata and a payload of bytes.

    An entry's file has a line with the HMAC signature and the payload's checksum, a header line
    with the build's ID and the metadata, and then the payload. The signature covers the entry's
    name, the checksum and the header, so a stale entry is rejected without reading its payload.

    With the default `signing_key`, the signature detects only corruption, and an entry is valid
    on any machine. A store of pickles must have a secret key.
    """

    directory: Path
    build_id: str
    force: bool = False  # ignore earlier builds' entries; this build's are still reused
    signing_key: bytes = field(default=b"", repr=False)

    def find(self, key: str, is_current: Callable[[Any], bool]) -> Iterator[tuple[Any, bytes]]:
        """Yield what `read` returns for each valid entry named `key/...`."""
        try:
            file_names = os.listdir(self.directory / key)
        except OSError:
            return
        for file_name in file_names:
            is_partial = file_name.startswith(".")
            if not is_partial and (entry := self.read(f"{key}/{file_name}", is_current)):
                yield entry

    def read(self, name: str, is_current: Callable[[Any], bool]) -> tuple[Any, bytes] | None:
        """Return the metadata and payload of entry `name`, if `is_current` accepts the metadata."""
        path = self.directory / name
        with suppress(OSError, ValueError), path.open("rb") as file:
            signature, _, checksum = (
                file.readline(_MAX_SIGNATURE_LINE_BYTES).strip().partition(b" ")
            )
            header = file.readline(_MAX_HEADER_BYTES)
            if not hmac.compare_digest(signature, self._sign(name, checksum, header)):
                return None
            match codec.decode(header):
                case [build_id, metadata] if build_id == self.build_id or not self.force:
                    if not is_current(metadata):
                        return None
                case _:
                    return None
            payload = file.read(os.fstat(file.fileno()).st_size - file.tell())
            if _compute_checksum(payload) == checksum:
                with suppress(OSError):
                    os.utime(path)  # pruning evicts the entries with the oldest times first
                return metadata, payload
        return None

    def write(self, name: str, metadata: object, payload: bytes) -> None:
        """Write entry `name` atomically, or raise WriteError. `metadata` must be serializable."""
        header = codec.encode([self.build_id, metadata]) + b"\n"
        checksum = _compute_checksum(payload)
        signature_line = b"%s %s\n" % (self._sign(name, checksum, header), checksum)
        write_atomically({self.directory / name: [signature_line, header, payload]})

    def _sign(self, name: str, checksum: bytes, header: bytes) -> bytes:
        message = b"\n".join([name.encode(), checksum, header])
        return hmac.new(self.signing_key, message, "sha256").hexdigest().encode()


def _compute_checksum(payload: bytes) -> bytes:
    return hashlib.sha256(payload).hexdigest().encode()
