"""Type inference for template expressions, with diagnostics for the type errors found."""

import difflib
from collections.abc import Mapping
from typing import NamedTuple

from jinja2 import nodes

from report.diagnostics import Diagnostic, SourceLocation, suggest_name
from report.model.type_info import (
    ANY,
    DictType,
    ListType,
    RecordType,
    TupleType,
    TypeInfo,
    make_union,
)
from report.validation.type_inspection import describe_annotation

from . import inference, precedence
from .comparisons import COMPARISON_TESTS
from .literal_comparisons import describe_impossible_comparison
from .loading import STATIC_ENVIRONMENT
from .syntax import OPERATORS, get_braces_hint, get_function_name, unparse_expression

type Scope = dict[str, TypeInfo]


class TemplateSource(NamedTuple):
    """A template's path and its text."""

    file: str
    text: str


class ExpressionChecker:
    """A type checker that collects diagnostics and the analyses that expressions reference."""

    def __init__(self, analyses: Mapping[str, TypeInfo]) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.referenced_analyses: set[str] = set()
        self.sources: list[TemplateSource] = []  # the include stack, with the current template last
        self.guarded: set[str] = set()  # expressions guarded by `is defined` or `default`
        self._analyses = analyses

    def check_expression(self, node: nodes.Node, scope: Scope) -> TypeInfo:
        """Check the expression `node` and return its type."""
        match node:
            case nodes.Call():
                return self._check_call(node, scope)
            case nodes.Filter(name="default" | "d"):
                return self._check_default_filter(node, scope)
            case nodes.Test(name="defined" | "undefined"):
                self.guarded.add(unparse_expression(node.node))
            case nodes.Compare():
                return self._check_comparison(node, scope)
        child_types = [self.check_expression(child, scope) for child in node.iter_child_nodes()]
        match node:
            case nodes.Name():
                return self._check_name(node, scope)
            case nodes.Const():
                return describe_annotation(type(node.value))
            case nodes.Getattr():
                return self.check_attribute(
                    node, child_types[0], unparse_expression(node.node), node.attr
                )
            case nodes.Getitem(arg=nodes.Const(value=str(key))) if not isinstance(
                child_types[0], DictType
            ):
                return self.check_attribute(
                    node, child_types[0], unparse_expression(node.node), key
                )
            case nodes.Getitem(arg=nodes.Slice()):
                return child_types[0]
            case nodes.Getitem():
                return inference.infer_subscript_type(
                    child_types[0], getattr(node.arg, "value", None)
                )
            case nodes.Test():
                self._check_test(
                    node, node.name, unparse_expression(node.node), child_types[0], node.args
                )
            case nodes.Filter():
                return self._check_filter(node, child_types[0] if node.node else ANY)
            case nodes.BinExpr():
                return self._check_binary_operation(node, *child_types)
            case nodes.CondExpr():
                return (
                    make_union(*child_types[1:])
                    if node.expr2
                    else make_union(child_types[1], inference.TEXT)
                )
            case nodes.List():
                return ListType(make_union(*child_types))
            case nodes.Tuple():
                return TupleType(tuple(child_types))
        return ANY

    def check_attribute(
        self, node: nodes.Node, owner_type: TypeInfo, owner_text: str, name: str
    ) -> TypeInfo:
        """Return the type of attribute `name` of `owner_type`, or report that it does not exist.

        `owner_text` is the source text of the owner, for the error message.
        """
        if attribute_type := inference.infer_attribute_type(owner_type, name):
            return attribute_type
        if unparse_expression(node) not in self.guarded:
            noun = inference.get_attribute_noun(owner_type)
            names = inference.list_attribute_names(owner_type)
            self.report_error(
                node, f'{owner_text} has no {noun} "{name}".{suggest_name(name, names)}'
            )
        return ANY

    def get_location(self, node: nodes.Node) -> SourceLocation:
        """Return the location of `node` in the current template."""
        return SourceLocation(self.sources[-1].file, node.lineno)

    def report_error(self, node: nodes.Node, message: str | None) -> None:
        """Record a diagnostic at the line of `node`, unless `message` is None."""
        if message:
            self.diagnostics.append(Diagnostic(self.get_location(node), message))

    def _check_name(self, node: nodes.Name, scope: Scope) -> TypeInfo:
        if node.name in scope:
            if scope[node.name] is self._analyses.get(node.name):
                self.referenced_analyses.add(node.name)
            return scope[node.name]
        if node.name not in self.guarded:
            hint = get_braces_hint(self.sources[-1].text, node.lineno)
            public_names = [name for name in scope if not name.startswith("_")]
            self.report_error(
                node,
                f'"{node.name}" is not defined.{hint or suggest_name(node.name, public_names)}',
            )
        return ANY

    def _check_default_filter(self, node: nodes.Filter, scope: Scope) -> TypeInfo:
        """Check a `default` filter, which allows an undefined value but not a misspelled result."""
        outer_guards = set(self.guarded)
        subject = node.node
        if isinstance(subject, nodes.Getattr):
            if not self._is_misspelled(self.check_expression(subject.node, scope), subject.attr):
                self.guarded.add(unparse_expression(subject))
        elif subject is not None:
            self.guarded.add(unparse_expression(subject))
        for child in node.iter_child_nodes():
            self.check_expression(child, scope)
        self.guarded = outer_guards
        return ANY

    def _is_misspelled(self, owner_type: TypeInfo, name: str) -> bool:
        """Return whether the missing field `name` is a likely typo rather than an optional field.

        It is if `owner_type` is an analysis's results or parameters, or has a similar field.
        """
        if (
            not isinstance(owner_type, RecordType)
            or owner_type.is_dict
            or "nextitem" in owner_type.fields
        ):
            return False
        is_close = bool(difflib.get_close_matches(name, owner_type.fields, cutoff=0.75))
        return is_close or owner_type.noun in ("result", "parameter")

    def _check_call(self, node: nodes.Call, scope: Scope) -> TypeInfo:
        argument_types = [
            self.check_expression(argument, scope)
            for argument in node.iter_child_nodes(exclude=("node",))
        ]
        if isinstance(method := node.node, nodes.Getattr):
            owner_type = self.check_expression(method.node, scope)
            self.check_attribute(method, owner_type, unparse_expression(method.node), method.attr)
            if isinstance(owner_type, DictType) and method.attr == "get" and node.args:
                key_text = f"a key of {unparse_expression(method.node)}"
                self._check_literal(node, key_text, owner_type.key, "==", node.args[0])
            return inference.infer_method_result(owner_type, method.attr, argument_types)
        self.check_expression(node.node, scope)
        if get_function_name(node) == "_show":
            content_type = argument_types[0]
            shown_types = (
                content_type.items if isinstance(content_type, TupleType) else argument_types
            )
            for shown_type in shown_types:
                if not inference.is_showable(shown_type):
                    type_name = inference.get_type_name(shown_type)
                    self.report_error(
                        node, f"show takes a Table, a Figure or an image, not {type_name}."
                    )
        return inference.infer_function_result(get_function_name(node), argument_types)

    def _check_comparison(self, node: nodes.Compare, scope: Scope) -> TypeInfo:
        left, left_type = node.expr, self.check_expression(node.expr, scope)
        for operand in node.ops:
            right, right_type = operand.expr, self.check_expression(operand.expr, scope)
            symbol = OPERATORS[operand.op]
            self._check_literal(left, unparse_expression(left), left_type, symbol, right)
            if symbol in ("in", "not in"):
                item_type = inference.infer_item_type(right_type) or ANY
                self._check_literal(
                    left, f"an item of {unparse_expression(right)}", item_type, "==", left
                )
            else:
                self._check_literal(left, unparse_expression(right), right_type, symbol, left)
            left, left_type = right, right_type
        return ANY

    def _check_literal(
        self,
        node: nodes.Node,
        source_text: str,
        type_info: TypeInfo,
        symbol: str,
        other: nodes.Expr,
    ) -> None:
        """Report an error at `node` if `other` is a constant that `type_info` excludes."""
        self.report_error(
            node, describe_impossible_comparison(source_text, type_info, symbol, other)
        )

    def _check_binary_operation(
        self, node: nodes.BinExpr, left_type: TypeInfo, right_type: TypeInfo
    ) -> TypeInfo:
        self.report_error(node, precedence.describe_precedence_error(node))
        if isinstance(node, nodes.And | nodes.Or):
            return make_union(left_type, right_type)
        is_rounded = [precedence.is_rounded(node.left), precedence.is_rounded(node.right)]
        is_numeric = [
            inference.is_number(left_type) or is_rounded[0],
            inference.is_number(right_type) or is_rounded[1],
        ]
        takes_only_numbers = node.operator not in ("+", "*", "%")
        if not (all(is_numeric) or takes_only_numbers):
            return ANY  # it may concatenate, repeat or format text; rendering checks that
        if any(is_rounded):
            self.report_error(node, precedence.suggest_parentheses(node))
        return inference.NUMBER if all(is_numeric) else ANY

    def _check_filter(self, node: nodes.Filter, input_type: TypeInfo) -> TypeInfo:
        self._check_registered(node, "filter", node.name)
        if node.node is None:  # in a `filter` block
            return ANY
        source_text = f"an item of {unparse_expression(node.node)}"
        item_type = inference.infer_item_type(input_type) or ANY
        options = {str(keyword.key): keyword.value for keyword in node.kwargs}
        arguments = list(node.args)
        if node.name in ("selectattr", "rejectattr", "groupby") and arguments:
            options["attribute"] = arguments.pop(0)

        attribute_type: TypeInfo | None = None
        if "attribute" in options:
            attribute_type = ANY
            path = _get_string_literal(options["attribute"])
            if path and "," not in path:
                attribute_type = self._check_attribute_path(
                    node, item_type, source_text, path, has_default="default" in options
                )
                source_text = f"{path} of {source_text}"
        if arguments and (name := _get_string_literal(arguments[0])):
            if node.name.startswith(("select", "reject")):
                self._check_test(
                    node, name, source_text, attribute_type or item_type, arguments[1:]
                )
            elif node.name == "map":
                self._check_registered(node, "filter", name)
        return inference.infer_filter_result(
            node.name, input_type, ANY if "default" in options else attribute_type
        )

    def _check_attribute_path(
        self, node: nodes.Node, type_info: TypeInfo, owner_text: str, path: str, has_default: bool
    ) -> TypeInfo:
        """Return the type at an attribute `path` such as "fit.slope", starting from `type_info`."""
        for name in path.split("."):
            if name.isdigit():
                type_info = inference.infer_subscript_type(type_info, int(name))
            elif has_default and not self._is_misspelled(type_info, name):
                type_info = inference.infer_attribute_type(type_info, name) or ANY
            else:
                type_info = self.check_attribute(node, type_info, owner_text, name)
        return type_info

    def _check_test(
        self,
        node: nodes.Node,
        name: str,
        source_text: str,
        input_type: TypeInfo,
        arguments: list[nodes.Expr],
    ) -> None:
        self._check_registered(node, "test", name)
        symbol = "==" if name == "sameas" else COMPARISON_TESTS.get(name)
        if symbol and arguments:
            self._check_literal(node, source_text, input_type, symbol, arguments[0])

    def _check_registered(self, node: nodes.Node, kind: str, name: str) -> None:
        """Report an error unless `name` is a public filter or test, as `kind` specifies."""
        registry = STATIC_ENVIRONMENT.tests if kind == "test" else STATIC_ENVIRONMENT.filters
        if name not in registry or name.startswith("_"):
            public_names = [key for key in registry if not key.startswith("_")]
            hint = (
                ' Write "is missing".'
                if name in ("nan", "null", "na")
                else suggest_name(name, public_names)
            )
            self.report_error(node, f'there is no {kind} "{name}".{hint}')


def _get_string_literal(node: nodes.Node) -> str:
    """Return the value of `node` if it is a string literal, or "" otherwise."""
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else ""
