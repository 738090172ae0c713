"""Detection of comparisons between a `Literal` or an enum and a value that it cannot have."""

from jinja2 import nodes

from report.diagnostics import suggest_name
from report.model.type_info import TypeInfo

from .inference import get_possible_values


def describe_impossible_comparison(
    source_text: str, type_info: TypeInfo, symbol: str, other: nodes.Expr
) -> str | None:
    """Return an error message if `other` contains a constant that `type_info` excludes, or None.

    The comparison is `source_text symbol other`, and `type_info` is the type of its left side.
    """
    allowed_values = get_possible_values(type_info)
    if allowed_values is None:
        return None
    for candidate in _get_equality_operands(symbol, other):
        for value in _get_constant_values(candidate):
            if value not in allowed_values:
                displayed = f'"{value}"' if isinstance(value, str) else value
                return f"{source_text} is never {displayed}.{_suggest_value(value, allowed_values)}"
    return None


def _get_equality_operands(symbol: str, other: nodes.Expr) -> list[nodes.Expr]:
    """Return the expressions in `other` that the operator `symbol` tests for equality."""
    if symbol in ("==", "!="):
        return [other]
    if symbol in ("in", "not in") and isinstance(other, nodes.List | nodes.Tuple):
        return other.items
    if symbol in ("in", "not in") and isinstance(other, nodes.Dict):
        return [pair.key for pair in other.items]
    return []


def _get_constant_values(node: nodes.Expr) -> list[object]:
    """Return a list with the value of the constant `node`, or an empty list for other nodes."""
    match node:
        case nodes.Const(value=value):
            return [value]
        case nodes.Neg(node=nodes.Const(value=int(number) | float(number))):
            return [-number]
    return []


def _suggest_value(value: object, allowed_values: list[object]) -> str:
    if all(isinstance(item, str) for item in (value, *allowed_values)):
        return suggest_name(value, allowed_values)
    return f" Choose from: {', '.join(map(repr, allowed_values))}."
