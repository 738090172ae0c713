"""Redaction of secret parameter values from an analysis's output and results."""

import copy
import dataclasses
import io
import sys
from collections.abc import Collection
from typing import Any, TextIO

from report.model.results import Record
from report.system.secrets import redact_text

# A shorter secret may be an ordinary word, so a result is masked only if it equals the secret.
MIN_SUBSTRING_LENGTH = 8


def redact_output(secrets: Collection[str]) -> None:
    """Mask `secrets` in all subsequent writes to `sys.stdout` and `sys.stderr`."""
    if secrets:
        sys.stdout, sys.stderr = (
            _RedactingStream(sys.stdout, secrets),
            _RedactingStream(sys.stderr, secrets),
        )


def redact_results(results: Any, secrets: Collection[str]) -> Any:
    """Return the converted `results` with `secrets` masked in every string."""
    long_secrets = [secret for secret in secrets if len(secret) >= MIN_SUBSTRING_LENGTH]

    def redact_value(value: Any) -> Any:
        match value:
            case str():
                return redact_text(value, [value] if value in secrets else long_secrets)
            case Record():
                values = {field: redact_value(item) for field, item in value._values.items()}
                return dataclasses.replace(value, _values=values)
            case dict():
                return {redact_value(key): redact_value(item) for key, item in value.items()}
            case tuple() if hasattr(value, "_fields"):
                return type(value)(*map(redact_value, value))
            case list() | tuple():
                return type(value)(map(redact_value, value))
            case _ if dataclasses.is_dataclass(type(value)):  # such as a Table
                redacted_copy = copy.copy(value)
                vars(redacted_copy).update(
                    {key: redact_value(item) for key, item in vars(value).items()}
                )
                return redacted_copy
        return value

    return redact_value(results) if secrets else results


class _RedactingStream(io.TextIOWrapper):
    def __init__(self, stream: TextIO, secrets: Collection[str]) -> None:
        raw = io.FileIO(stream.fileno(), "w", closefd=False)
        super().__init__(raw, stream.encoding, stream.errors, write_through=True)
        self._secrets = secrets

    def write(self, text: str) -> int:
        super().write(redact_text(text, self._secrets))
        return len(text)
