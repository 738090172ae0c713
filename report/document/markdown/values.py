"""Replace the placeholders in text and TeX with the template values."""

import re

from report.api.math import Math
from report.diagnostics import ContentError, SourceLocation
from report.document import placeholders
from report.document.placeholders import PlaceholderTable
from report.formatting.number_format import NumberText
from report.formatting.sentinels import BLOCK_SENTINEL, PLACEHOLDER
from report.model import tree

_NAN = re.compile(r"(?<![\w./])(?<!\w-)nan(?![\w/]|[.-]\w)")
_NAN_MESSAGE = (
    "a value here is nan, not a number. Fix the analysis, or test for that first with "
    "{% if x is missing %}."
)


def expand_text(text: str, location: SourceLocation, table: PlaceholderTable) -> list[tree.Node]:
    """Return the nodes for `text`, with each placeholder replaced by its value in `table`."""
    nodes: list[tree.Node] = []
    for index, part in enumerate(PLACEHOLDER.split(text.replace(BLOCK_SENTINEL, ""))):
        if index % 2:
            nodes += _to_nodes(table.values[int(part)], location)
        elif part:
            nodes.append(tree.Text(location, part))
    return nodes


def expand_tex(tex: str, table: PlaceholderTable) -> tree.TeX:
    """Split `tex` into TeX source and inserted values. Only a `Math` value is treated as TeX."""
    parts: list[str | tree.TexValue] = []
    for index, part in enumerate(PLACEHOLDER.split(tex)):
        value = table.values[int(part)] if index % 2 else None
        match value:
            case None:
                parts.append(part)
            case Math():
                parts.append(f"{{{value.tex}}}")
            case str() if _NAN.search(value):
                raise ContentError(_NAN_MESSAGE)
            case str():
                parts.append(tree.TexValue(str(value)))
            case placeholders.ErrorMarker():
                parts.append(tree.TexValue("?"))
            case _:
                raise ContentError(
                    r"this value is not allowed in a formula. For a reference, use \eqref."
                )
    return tuple(parts)


def _to_nodes(value: placeholders.InsertedValue, location: SourceLocation) -> list[tree.Node]:
    match value:
        case Math():
            return [tree.InlineMath(location, (value.tex,))]
        case placeholders.Reference():
            return [tree.Reference(location, value.target)]
        case placeholders.ErrorMarker():
            return [tree.ErrorNode(location, None, value.message)]
        case str() if _NAN.search(value):
            return [tree.make_error_node(location, _NAN_MESSAGE)]
        case NumberText():
            return [tree.Number(location, str(value))]
        case str():
            return [tree.Text(location, str(value))]
    return [tree.make_error_node(location, "a table, figure or listing needs a line of its own.")]
