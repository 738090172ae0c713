"""Convert pydantic's validation errors to one-sentence messages."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from report.system import secrets

_EXPECTATION_PREFIX = "Input should be "
_MAX_VALUE_LENGTH = 60


def format_validation_error(error: ValidationError, field_name: str = "") -> str:
    """Return a message such as "should be a valid integer, not '3'.", with secrets masked.

    The caller prefixes the subject. `field_name` determines only whether the value is secret.
    """
    # Each `loc` starts with the index in the 1-tuple that the adapter validates.
    # Among the members of a union, those that failed on an item have the most specific errors.
    item_errors = [detail for detail in error.errors() if int in map(type, detail["loc"][1:])]
    first, *_ = details = item_errors or error.errors()
    # A union adds the name of the member's validator, which is noise if it wraps a function.
    path = ".".join(str(part) for part in first["loc"][1:] if "function-" not in str(part))
    actual = _format_input(first, f"{field_name}.{path}")
    if not first["msg"].startswith(_EXPECTATION_PREFIX):
        return f"is invalid: {first['msg']}{f' at {path}' if path else ''} (got {actual})."
    expected = dict.fromkeys(detail["msg"].removeprefix(_EXPECTATION_PREFIX) for detail in details)
    message = f"should be {' or '.join(expected)}, not {actual}."
    if item_errors:
        return f"has an item that {message}"
    return f'has "{path}", which {message}' if path and len(details) == 1 else message


def _format_input(detail: ErrorDetails, dotted_name: str) -> str:
    """Return the truncated `repr` of the rejected value, with secrets masked."""
    # A value of another type where a string is expected may be an unquoted password.
    text = str(detail["input"]) if detail["type"] == "string_type" else ""
    if secrets.is_secret(dotted_name, text):
        return secrets.MASK
    masked_value = secrets.mask_secrets(detail["input"], dotted_name)
    return repr(masked_value).partition("\n")[0][:_MAX_VALUE_LENGTH]
