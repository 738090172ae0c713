"""Transformation of a template's syntax tree to add run-time checks and source locations.

Operators, conditions and loops become calls to the renderer's internal filters, whose names start
with `_`. The output gains markers that record the source line of each part.
"""

import copy
from functools import reduce
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from report.document.placeholders import make_location_marker
from report.formatting.sentinels import VALUE_SENTINEL

from . import precedence
from .syntax import (
    OPERATORS,
    TAG_FUNCTIONS,
    get_function_name,
    is_parenthesized,
    unparse_expression,
)


def rewrite_tree(tree: nodes.Template, file: str) -> nodes.Template:
    """Return a rewritten copy of `tree`, the syntax tree of `file`."""
    rewritten: nodes.Template = _Rewriter(file, _find_literal_list_names(tree)).visit(tree)
    return rewritten


class _Rewriter(NodeTransformer):
    def __init__(self, file: str, literal_list_names: set[str]) -> None:
        self._file = file
        self._literal_list_names = literal_list_names
        # True in a macro or a captured block, whose output gets the line that prints it.
        self._is_captured = False

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        was_captured = self._is_captured
        self._is_captured |= isinstance(node, nodes.Macro | nodes.AssignBlock | nodes.FilterBlock)
        node = super().generic_visit(_copy_node(node))
        self._is_captured = was_captured
        match node:
            case nodes.If() | nodes.CondExpr():
                node.test = _make_filter_node("_truth", node.test)
            case nodes.And() | nodes.Or():
                node.left = _make_filter_node("_truth", node.left)
            case nodes.Not():
                node.node = _make_filter_node("_truth", node.node)
            case nodes.For():
                node.iter = _make_filter_node("_loop", node.iter)
                node.test = node.test and _make_filter_node("_truth", node.test)
            case nodes.Template() | nodes.Macro():
                node.body.insert(0, _make_usage_statement("_called", 1).set_lineno(node.lineno))
            case nodes.FilterBlock() | nodes.AssignBlock() if node.filter:
                node.filter = _make_filter_node("_output", node.filter)
            case nodes.Getitem(arg=nodes.Slice()):
                node.node = _make_filter_node("_characters", node.node)
            case nodes.Concat():
                return _make_filter_node("join", nodes.List(node.nodes, lineno=node.lineno))
            case nodes.ScopedEvalContextModifier():  # ignore `autoescape`: values are always text
                return node.body
        return node

    def _rewrite_arithmetic(self, node: nodes.BinExpr) -> nodes.Node:
        ambiguity = precedence.classify_ambiguity(node)
        hint = precedence.suggest_parentheses(node) if ambiguity else ""
        constants = map(nodes.Const, (node.operator, ambiguity, hint))
        return _make_filter_node(
            "_calculate", self.visit(node.left), self.visit(node.right), *constants
        )

    visit_Add = visit_Sub = visit_Mul = visit_Div = _rewrite_arithmetic
    visit_FloorDiv = visit_Mod = visit_Pow = _rewrite_arithmetic

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        match node.ops:
            case [nodes.Operand(op="eq" | "ne", expr=other)] if other == node.expr:
                return self.generic_visit(node)  # type: ignore[no-any-return]  # a test for nan
            case [nodes.Operand(op="eq" | "ne" as op, expr=nodes.Const(value="nan"))] if (
                isinstance(node.expr, nodes.Filter) and node.expr.name == "string"
            ):
                is_nan = _make_filter_node("_spells_nan", self.visit(node.expr))
                return is_nan if op == "eq" else nodes.Not(is_nan, lineno=node.lineno)
        sides = [node.expr, *(operand.expr for operand in node.ops)]
        comparisons: list[nodes.Expr] = [
            _make_filter_node(
                "_compare", self.visit(left), self.visit(right), nodes.Const(OPERATORS[operand.op])
            )
            for left, right, operand in zip(sides, sides[1:], node.ops, strict=False)
        ]
        return reduce(
            lambda first, second: nodes.And(first, second, lineno=node.lineno), comparisons
        )

    def visit_Call(self, node: nodes.Call) -> Any:
        if (
            get_function_name(node) == "zip"
            and not node.kwargs
            and any(map(self._has_explicit_length, node.args))
        ):
            node = _copy_node(node)
            node.kwargs = [nodes.Keyword("strict", nodes.Const(False))]
        return self.generic_visit(node)

    def _has_explicit_length(self, node: nodes.Node) -> bool:
        """Return whether `node` is a slice or a literal list, as in `xs[1:]` or `["a", "b"]`."""
        match node:
            case nodes.Getitem(arg=nodes.Slice()) | nodes.List() | nodes.Tuple():
                return True
        return isinstance(node, nodes.Name) and node.name in self._literal_list_names

    def visit_CallBlock(self, node: nodes.CallBlock) -> list[nodes.Node]:
        line, name = node.lineno, get_function_name(node.call)
        marker = nodes.Output([nodes.TemplateData(self._make_marker(line))], lineno=line)
        if name not in TAG_FUNCTIONS:
            return [marker, self.generic_visit(node)]
        # A filter block compiles much faster than a call block.
        arguments = node.call.args
        if name == "_claim":
            arguments = [_make_filter_node("_truth", _add_evidence_recording(arguments[0]))]
        arguments = [self._make_location_node(line), *map(self.visit, arguments)]
        tag_filter = nodes.Filter(None, name, arguments, [], None, None, lineno=line)
        body = self.generic_visit(nodes.Scope(node.body)).body
        return [marker, nodes.FilterBlock(body, tag_filter, lineno=line)]

    def visit_Output(self, node: nodes.Output) -> list[nodes.Node]:
        # Emit one statement per value, so that an error reports its line, not the paragraph's.
        statements: list[nodes.Node] = []
        marked_text = literal_text = ""
        for part in node.nodes:
            if isinstance(part, nodes.TemplateData):
                lines = enumerate(part.data.split("\n"), part.lineno)
                marked_text += "\n".join(self._make_marker(line) + text for line, text in lines)
                literal_text += part.data
            else:
                prefix = nodes.TemplateData(
                    marked_text + self._make_marker(part.lineno, VALUE_SENTINEL)
                )
                value = _make_filter_node(
                    "_print", self.visit(part), self._make_location_node(part.lineno)
                )
                statements.append(nodes.Output([prefix, value]).set_lineno(part.lineno))
                marked_text = ""
        usage_statement = _make_usage_statement(
            "_written", len(literal_text), literal_text.count("\n")
        ).set_lineno(node.lineno)
        suffix = nodes.Output([nodes.TemplateData(marked_text)]).set_lineno(node.nodes[-1].lineno)
        return [usage_statement, *statements, suffix]

    def _make_location_node(self, line: int) -> nodes.Const:
        return nodes.Const((self._file, line))

    def _make_marker(self, line: int, suffix: str = "") -> str:
        return "" if self._is_captured else make_location_marker(self._file, line) + suffix


def _add_evidence_recording(test: nodes.Expr) -> nodes.Expr:
    """Return a copy of the claim condition `test` that records each value that it compares."""
    test = _copy_node(test)
    match test:
        case nodes.And() | nodes.Or():
            test.left = _add_evidence_recording(test.left)
            test.right = _add_evidence_recording(test.right)
        case nodes.Not():
            test.node = _add_evidence_recording(test.node)
        case nodes.Compare():
            test.expr = _add_evidence_recording(test.expr)
            test.ops = [
                nodes.Operand(operand.op, _add_evidence_recording(operand.expr))
                for operand in test.ops
            ]
        case nodes.Const():
            pass
        case nodes.BinExpr() if not is_parenthesized(test):
            return _make_filter_node(
                "_evidence", test, nodes.Const(f"({unparse_expression(test)})")
            )
        case _:
            return _make_filter_node("_evidence", test, nodes.Const(unparse_expression(test)))
    return test


def _make_filter_node(name: str, value: nodes.Node, *args: nodes.Expr) -> nodes.Filter:
    """Return the node for `value | name(args)`."""
    return nodes.Filter(value, name, list(args), [], None, None, lineno=value.lineno)


def _make_usage_statement(name: str, *amounts: int) -> nodes.Node:
    """Return a statement that passes `amounts` to the usage-counting filter `name`."""
    return nodes.ExprStmt(_make_filter_node(name, *map(nodes.Const, amounts)))


def _find_literal_list_names(tree: nodes.Template) -> set[str]:
    """Return the variables that `tree` assigns a non-empty list or tuple literal."""
    return {
        assignment.target.name
        for assignment in tree.find_all(nodes.Assign)
        if isinstance(assignment.target, nodes.Name)
        and isinstance(assignment.node, nodes.List | nodes.Tuple)
        and assignment.node.items
    }


def _copy_node(node: Any) -> Any:
    """Return a shallow copy of `node` and its list fields, so the cached tree is not mutated."""
    node = copy.copy(node)
    for field, value in node.iter_fields():
        if isinstance(value, list):
            setattr(node, field, list(value))
    return node
