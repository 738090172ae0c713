"""Detect and mask secrets.

A whole string is secret if its name, or the name of an enclosing value, contains `password`,
`passphrase`, `secret` or `api_key`. So is a string with 16 consecutive token characters, if it
starts with "Bearer " or its name contains `token`, `access_key` or `private_key`. In any other
string, only a password inside a URL or a connection string is secret.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any
lazy import tomllib

MASK = "********"
MIN_SEARCH_LENGTH = 4  # `redact_text` does not search for shorter secrets

_SECRET_NAME = re.compile(r"(?i)passw(?:or)?d|passphrase|secret(?!ar[iy]|ion)|api[_-]?key")
# Names such as `tokenizer` and `token_column` refer to text processing, not to credentials.
_TOKEN_NAME = re.compile(
    r"(?i)token(?!i[sz]|s?_(?:col|column|field|file|path|dir|pattern|model|method)s?$)"
    r"|(?:access|private)[_-]?key"
)
_LONG_TOKEN = re.compile(r"[\w.~+/=-]{16}")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:(?!\d+[/?#])(?P<value>[^\s\"']+)@")
_KEY_VALUE_PAIR = re.compile(r"(?<![\w-])(?P<name>[\w-]+)=(?P<value>[^\s&;\"']+)")
# TOML or Python: a name, an optional annotation, and a string, list or dict that may be unclosed.
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]+)["']?\s*(?::[\w\s|\[\]]+=|[=:])\s*"""
    r"""(?=(?P<value>"{3}.*|'{3}.*|"(?:\\.|[^"\\])*"?|'[^']*'?|\[.*|\{.*))"""
)


def is_secret(name: str, text: str) -> bool:
    """Return True if all of `text` is secret. A nested value's `name` is dotted: `db.password`."""
    is_token = (_TOKEN_NAME.search(name) or text.startswith("Bearer ")) and _LONG_TOKEN.search(text)
    return bool(text and (_SECRET_NAME.search(name) or is_token))


def find_secrets(value: Any, name: str = "") -> Iterator[str]:
    """Yield the secrets in `value`, searching nested mappings, lists and tuples."""
    match value:
        case str() if is_secret(name, value):
            yield value
        case str():
            yield from (match["value"] for match in _find_passwords(value))
        case Mapping():
            for key, item in value.items():
                yield from find_secrets(item, f"{name}.{key}")
        case list() | tuple():
            for item in value:
                yield from find_secrets(item, name)


def mask_secrets(value: Any, name: str = "") -> Any:
    """Return a copy of `value` with each secret, at any depth, replaced by `MASK`."""
    match value:
        case str():
            return MASK if is_secret(name, value) else _mask_passwords(value)
        case Mapping():
            return {key: mask_secrets(item, f"{name}.{key}") for key, item in value.items()}
        case list():
            return [mask_secrets(item, name) for item in value]
        case tuple():
            return tuple(mask_secrets(item, name) for item in value)
    return value


def redact_text(text: str, secrets: Collection[str]) -> str:
    """Return `text` with each of `secrets` masked, both verbatim and as `repr` escapes it."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= MIN_SEARCH_LENGTH:
            text = text.replace(secret, MASK).replace(repr(secret)[1:-1], MASK)
    return text


def mask_override(override: str) -> str:
    """Return the `--set` argument `override` with its secrets masked."""
    key, equals, value = override.partition("=")
    if not equals:
        return _mask_passwords(override)
    name = key.partition(".")[2] or key  # an analysis's name does not make a value secret
    return f"{key}={MASK if is_secret(name, value) else _mask_secrets_in_code(value)}"


def mask_source_line(line: str, file: str, source: str) -> str:
    """Return `line` with its secrets masked. `source` is the full text of `file`.

    Only TOML and Python files are masked. A line of any other file is returned unchanged.
    """
    if not file.endswith(".toml"):
        return _mask_secrets_in_code(line) if file.endswith(".py") else line
    with suppress(tomllib.TOMLDecodeError):
        for table in tomllib.loads(source).values():
            line = redact_text(line, list(find_secrets(table)))
    key, _, value = line.partition("=")
    if is_secret(key, value.strip()):  # also if the value is unquoted
        return f"{key}= {MASK}"
    return _mask_secrets_in_code(line)


def _mask_secrets_in_code(line: str) -> str:
    for match in reversed(list(_ASSIGNMENT.finditer(line))):
        if is_secret(match["name"], match["value"]):
            line = line.replace(match["value"], MASK)
            if match["value"][0] in "[{":  # `replace` misses it if an item is already masked
                line = line[: match.start("value")] + MASK
    return _mask_passwords(line, is_source_code=True)


def _mask_passwords(text: str, is_source_code: bool = False) -> str:
    """Mask the passwords in URLs and `name=value` pairs.

    If `is_source_code`, keep a pair outside a string, such as `password=params.password`.
    """
    for match in reversed(_find_passwords(text)):
        is_argument = is_source_code and not re.search(r"""["'?&;]""", text[: match.start("value")])
        if match.re is _URL_PASSWORD or not is_argument:
            text = text[: match.start("value")] + MASK + text[match.end("value") :]
    return text


def _find_passwords(text: str) -> list[re.Match[str]]:
    """Return the matches of `://user:password@` and `password=…` in `text`, in order."""
    url_matches = list(_URL_PASSWORD.finditer(text))
    pair_matches = [
        match
        for match in _KEY_VALUE_PAIR.finditer(text)
        if (is_secret(match["name"], match["value"]) or match["name"].lower() == "pwd")
        and not any(url.start() < match.end() and match.start() < url.end() for url in url_matches)
    ]
    return sorted(url_matches + pair_matches, key=lambda match: match.start("value"))
