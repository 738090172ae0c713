"""Validate a TOML table of parameters or settings against the fields of a dataclass."""

import dataclasses
import json
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from report.diagnostics import suggest_name
from report.model.project import CellValue

from .cell_values import resolve_cells
from .error_messages import format_validation_error
from .type_hints import get_field_hints, get_unsubscripted
from .values import UncheckableTypeError, get_adapter

_QUOTING_HINT = """ Quote the value. In a shell, nest the quotes: '"1.10"'."""
_ANNOTATION_HINT = " Add a type annotation to the class attribute."


def validate_fields(
    hint: Any, raw_values: dict[str, Any], noun: str
) -> tuple[dict[str, Any], dict[str, str]]:
    """Convert the TOML table `raw_values` to keyword arguments for the dataclass `hint`.

    Return the valid arguments, and an error message for each unknown, invalid or missing field.
    `noun` is the term for a field in the messages: "parameter" or "setting".
    """
    cls, hints = get_unsubscripted(hint), get_field_hints(hint)
    fields = {field.name: field for field in dataclasses.fields(cls) if field.init}
    values, errors = {}, {}
    for name, raw_value in raw_values.items():
        if name not in fields:
            is_unannotated = hasattr(cls, name) and noun == "parameter"
            suggestion = _ANNOTATION_HINT if is_unannotated else suggest_name(name, fields)
            errors[name] = f'has no {noun} "{name}".{suggestion}'
            continue
        try:
            values[name] = _convert_toml_value(hints[name], raw_value)
        except UncheckableTypeError as error:
            errors[name] = f"{noun} {name} {error}"
        except ValidationError as error:
            errors[name] = f"{noun} {name} {format_validation_error(error, name)}"
            if error.errors()[0]["type"] == "string_type":
                errors[name] += _QUOTING_HINT
    for name, field in fields.items():
        if name in raw_values:
            continue
        if type(field.default) in (int, str):
            # Convert the default too, so that `C: float = 10` equals `C = 10` in report.toml.
            with suppress(ValidationError, UncheckableTypeError):
                values[name] = _convert_toml_value(hints[name], field.default)
        elif field.default is field.default_factory is dataclasses.MISSING:
            errors[name] = f'needs a value for "{name}". Add the line `{name} = …`.'
    return values, errors


def _convert_toml_value(hint: Any, raw_value: Any) -> Any:
    """Convert `raw_value` to the type `hint`, or raise ValidationError.

    Validation is strict (`true` is not a number), with two exceptions: a single value is accepted
    as a list of one item, and a `CellValue` falls back to its text if its parsed value is invalid.
    """
    value = resolve_cells(raw_value, lambda cell: cell.value)
    try:
        return get_adapter(hint).validate_json(json.dumps([value], default=str), strict=True)[0]
    except ValidationError as error:
        error_types = {detail["type"] for detail in error.errors()}
        if not isinstance(value, list) and error_types & {"list_type", "tuple_type"}:
            return _convert_toml_value(hint, [raw_value])
        rejected_values = [detail["input"] for detail in error.errors()]

        def use_text_if_rejected(cell: CellValue) -> Any:
            return cell.text if cell.value in rejected_values else cell.value

        if (fallback_value := resolve_cells(raw_value, use_text_if_rejected)) != value:
            with suppress(ValidationError):
                return _convert_toml_value(hint, fallback_value)
        raise
