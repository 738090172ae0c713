"""Detection of expressions with misleading Jinja2 precedence, and hints on adding parentheses."""

from typing import Literal

from jinja2 import nodes

from .syntax import is_parenthesized, unparse_expression, unparse_filter

ROUNDING_FILTERS = frozenset(
    "round fixed sig percent number money words plural filesizeformat".split()
)

_PASS_THROUGH_FILTERS = frozenset("abs int float string trim default d".split())


def describe_precedence_error(node: nodes.BinExpr) -> str | None:
    """Return an error message if the grouping of `node` misleads for any operands, or None."""
    match node:
        case nodes.Pow(left=nodes.Neg() as left) if not is_parenthesized(left):
            base, exponent = unparse_expression(left.node), unparse_expression(node.right)
            return _describe_groupings(f"(-{base}) ** {exponent}", f"-({base} ** {exponent})")
        case nodes.Pow(left=nodes.Pow() as left) if not is_parenthesized(left):
            base, inner, outer = (
                unparse_expression(left.left),
                unparse_expression(left.right),
                unparse_expression(node.right),
            )
            return _describe_groupings(
                f"({base} ** {inner}) ** {outer}", f"{base} ** ({inner} ** {outer})"
            )
        case nodes.Or(
            left=nodes.Compare(
                expr=subject, ops=[nodes.Operand(op="eq", expr=nodes.Const() as constant)]
            ),
            right=nodes.Const() as other,
        ) if other.value and type(other.value) is type(constant.value):
            choices = f"[{unparse_expression(constant)}, {unparse_expression(other)}]"
            membership_test = f"{unparse_expression(subject)} in {choices}"
            return f"{unparse_expression(other)} alone is always true. Write {membership_test}."
        case nodes.And() | nodes.Or():
            return None
        case nodes.BinExpr(
            right=(nodes.Test(node=tested) | nodes.Not(node=nodes.Test(node=tested))) as right
        ) if not is_parenthesized(right):
            tested_text = unparse_expression(tested)
            operation = f"({unparse_expression(node.left)} {node.operator} {tested_text})"
            return f"`is` would test {tested_text} alone. Add parentheses: {operation} is …"
    return None


def is_rounded(operand: nodes.Expr) -> bool:
    """Return whether `operand` ends in a rounding or formatting filter outside parentheses."""
    return any(
        filter_node.name in ROUNDING_FILTERS for filter_node in _get_trailing_filters(operand)
    )


def classify_ambiguity(node: nodes.BinExpr) -> Literal["rounded", "int", "abs", ""]:
    """Return the kind of operand filter that may be meant for the whole operation, or ""."""
    if is_rounded(node.left) or is_rounded(node.right):
        return "rounded"
    left, right = (
        {filter_node.name for filter_node in _get_trailing_filters(side)}
        for side in (node.left, node.right)
    )
    if "int" in right - left:  # if both operands have the filter, it is intentional
        return "int"
    is_sum = isinstance(node, nodes.Add | nodes.Sub)
    return "abs" if is_sum and "abs" in right - left else ""


def suggest_parentheses(node: nodes.BinExpr) -> str:
    """Return the error message for an operation that `classify_ambiguity` finds ambiguous."""
    is_right_operand = is_rounded(node.right) or not is_rounded(node.left)
    operand = node.right if is_right_operand else node.left
    filters = _get_trailing_filters(operand)
    left, right = _unparse_without_rounding(node.left), _unparse_without_rounding(node.right)
    if is_right_operand:
        right = _unparse_filter_input(filters)
    chain = " | ".join(map(unparse_filter, filters))
    message = (
        f"{chain} applies to {_unparse_filter_input(filters)} alone, before the {node.operator}. "
        f"Write ({left} {node.operator} {right}) | {chain}"
    )
    if all(filter_node.name in ("round", "int", "float", "abs") for filter_node in filters):
        return (
            f"{message}, or put parentheses around {unparse_expression(operand)} if that is meant."
        )
    return f"{message}, or join strings with ~." if node.operator == "+" else f"{message}."


def _get_trailing_filters(operand: nodes.Expr | None) -> list[nodes.Filter]:
    """Return the scalar filters at the end of `operand` that are outside any parentheses."""
    filters: list[nodes.Filter] = []
    while isinstance(operand, nodes.Filter) and not is_parenthesized(operand):
        if operand.name not in ROUNDING_FILTERS | _PASS_THROUGH_FILTERS:
            break
        filters.insert(0, operand)
        operand = operand.node
    return filters


def _unparse_filter_input(filters: list[nodes.Filter]) -> str:
    assert filters[0].node is not None  # only a `filter` block has none
    return unparse_expression(filters[0].node)


def _unparse_without_rounding(operand: nodes.Expr) -> str:
    return (
        _unparse_filter_input(_get_trailing_filters(operand))
        if is_rounded(operand)
        else unparse_expression(operand)
    )


def _describe_groupings(jinja_grouping: str, math_grouping: str) -> str:
    return f"Jinja reads this as {jinja_grouping}. Write that, or {math_grouping}."
