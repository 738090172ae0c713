"""Validate the built-in tables of `report.toml`."""

from dataclasses import replace
from typing import Any

from report.diagnostics import BuildError
from report.formatting.colors import parse_opaque_color
from report.formatting.math_delimiters import has_formula
from report.model.project import Configuration, Memoize
from report.model.settings import (
    LENGTH_PATTERN,
    POINTS_PER_UNIT,
    Author,
    DocumentSettings,
    Style,
    is_font_file,
)
from report.validation.cell_values import resolve_cells
lazy from report.validation.toml_tables import validate_fields

type ErrorsByTable = dict[str, dict[str, str]]  # messages by dotted table name, then by key

_FONT_SIZE_RANGE = 6, 24  # in points
_SPACING_RANGE = 0.8, 3
_MIN_MARGIN = 0.25 * POINTS_PER_UNIT["in"]
_MIN_TEXT_WIDTH = 150  # in points


def load_settings[T](configuration: Configuration, name: str, cls: type[T], memoize: Memoize) -> T:
    """Return the table `name` as an instance of `cls`. Raise BuildError if it is invalid.

    The validation is memoized because it needs libraries that are slow to import.
    """
    raw_table = configuration.tables.get(name, {})

    def validate() -> tuple[Any, ErrorsByTable]:
        errors: ErrorsByTable = {}
        if cls is DocumentSettings:
            return _validate_document(raw_table, errors), errors
        return _validate_table(cls, name, raw_table, errors), errors

    settings: T
    settings, errors = memoize("settings", name, raw_table, compute=validate)
    diagnostics = [
        diagnostic
        for table in errors
        for diagnostic in configuration.make_diagnostics(table, errors[table])
    ]
    if diagnostics:
        raise BuildError(*diagnostics)
    return settings


def _validate_table[T](
    cls: type[T], name: str, raw_table: dict[str, Any], errors: ErrorsByTable
) -> T | None:
    """Return `raw_table` as an instance of `cls`, or add to `errors[name]` and return None."""
    values, errors[name] = validate_fields(cls, raw_table, "setting")
    return None if errors[name] else cls(**values)


def _validate_document(raw_table: dict[str, Any], errors: ErrorsByTable) -> DocumentSettings | None:
    nested_keys = ("authors", "style")  # validated separately, so that errors name their keys
    top_level_values = {key: value for key, value in raw_table.items() if key not in nested_keys}
    document = _validate_table(DocumentSettings, "document", top_level_values, errors)
    authors = _validate_authors(raw_table.get("authors", []), errors)
    style = _validate_style(raw_table.get("style", {}), errors)
    if not document or not style:
        return None
    document = replace(document, authors=authors, style=style)
    for key in ("title", "subtitle"):
        if isinstance(raw_table.get(key), str) and has_formula(raw_table[key]):
            hint = "Use Unicode characters, such as ℓ₁ or χ²."
            errors["document"][key] = f"setting {key} cannot contain TeX. {hint}"
    if len(set(document.lists)) < len(document.lists):
        errors["document"]["lists"] = "setting lists should not contain duplicates."
    if not document.cache_gb > 0:
        errors["document"]["cache_gb"] = "setting cache_gb should be greater than 0."
    if document.geometry.text_width < _MIN_TEXT_WIDTH:
        max_mm = int((document.geometry.width - _MIN_TEXT_WIDTH) / 2 / POINTS_PER_UNIT["mm"])
        message = f"setting margin makes the text too narrow. Use at most {max_mm}mm."
        errors["document.style"]["margin"] = message
    return document


def _validate_authors(raw_value: Any, errors: ErrorsByTable) -> list[str | Author]:
    authors: list[str | Author] = []
    # A cell is a name, unless it contains a TOML array or inline table.
    value = resolve_cells(
        raw_value, lambda cell: cell.value if cell.text[:1] in "[{" else cell.text
    )
    for number, raw_author in enumerate(value if isinstance(value, list) else [value], 1):
        table = f"document.authors.{number}"
        if isinstance(raw_author, str):
            authors.append(raw_author)
        elif not isinstance(raw_author, dict):
            example = '{ name = "…", affiliation = "…", email = "…" }'
            errors[table] = {"": f"should be a name in quotes or {example}, not {raw_author!r}."}
        elif author := _validate_table(Author, table, raw_author, errors):
            authors.append(author)
            if not author.name.strip():
                errors[table]["name"] = "has an empty name."
            if author.email and "@" not in author.email:
                errors[table]["email"] = f'has the email "{author.email}", which has no @.'
    return authors


def _validate_style(raw_table: Any, errors: ErrorsByTable) -> Style | None:
    if not isinstance(raw_table, dict):
        hint = 'Add [document.style], followed by lines such as `margin = "25mm"`.'
        errors["document"]["style"] = f"setting style should be a table. {hint}"
        return None
    if isinstance(raw_table.get("margin"), int | float):
        # Convert it, so that the error reports the missing unit rather than the wrong type.
        raw_table = {**raw_table, "margin": str(raw_table["margin"])}
    if not (style := _validate_table(Style, "document.style", raw_table, errors)):
        return None
    accent = parse_opaque_color(style.accent) if style.accent else ""
    expected_by_key = {}
    if not _FONT_SIZE_RANGE[0] <= style.size <= _FONT_SIZE_RANGE[1]:
        expected_by_key["size"] = "a number of points from {} to {}".format(*_FONT_SIZE_RANGE)
    if not _SPACING_RANGE[0] <= style.spacing <= _SPACING_RANGE[1]:
        expected_by_key["spacing"] = "from {} to {} times the default line spacing".format(
            *_SPACING_RANGE
        )
    if style.margin and not LENGTH_PATTERN.fullmatch(style.margin):
        expected_by_key["margin"] = 'one length in mm, cm, in or pt, such as "25mm" or "1in"'
    elif style.margin and style.margin_points < _MIN_MARGIN:
        expected_by_key["margin"] = '"0.25in" or more, to fit the page numbers'
    if accent is None:
        expected_by_key["accent"] = 'an opaque color, such as "#0b4f8a" or "navy"'
    if (
        isinstance(style.font, list)
        and len(style.font) > 1
        and not all(map(is_font_file, style.font))
    ):
        expected_by_key["font"] = (
            "one font family name, or a list of its .ttf, .otf or .woff2 files"
        )
    for key, expected in expected_by_key.items():
        value = getattr(style, key)
        actual = f"{value:g}" if isinstance(value, float) else repr(value)
        errors["document.style"][key] = f"setting {key} should be {expected}, not {actual}."
    return None if expected_by_key else replace(style, accent=accent or "")
