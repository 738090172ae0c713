"""Template parsing (custom tags and explicit parentheses) and unparsing for error messages."""

import re
from collections.abc import Iterator

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

from . import braces

OPERATORS = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "lteq": "<=",
    "gt": ">",
    "gteq": ">=",
    "in": "in",
    "notin": "not in",
}

TAGS = ("show", "claim", "summary", "abstract")
TAG_FUNCTIONS = tuple(f"_{tag}" for tag in TAGS)

_TEX_IN_DOUBLE_BRACES = re.compile(r"(?:[\^_]|\\[A-Za-z]+)\{\{+[^\s{]")


class ReportExtension(Extension):
    """The Jinja2 extension that parses each custom tag into a call block for the renderer."""

    tags = set(TAGS)  # noqa: RUF012

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return braces.preprocess_source(source)

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for line, kind, value in stream:
            if isinstance(value, str):
                value = value.replace(braces.LITERAL_BRACE, "{")
            yield Token(line, kind, value)

    def parse(self, parser: Parser) -> nodes.Node:
        line, _, tag = next(parser.stream)
        arguments: list[nodes.Expr] = []
        if tag == "show":
            arguments = [parser.parse_tuple()]
        elif tag == "claim":
            test = parser.parse_expression()
            if isinstance(test, nodes.Const) and isinstance(test.value, str):
                parser.fail("a condition in quotes is always true. Remove the quotes.", line)
            arguments = [test]
        body = parser.parse_statements((f"name:end{tag}",), drop_needle=True)
        call = nodes.Call(nodes.Name(f"_{tag}", "load"), arguments, [], None, None)
        return nodes.CallBlock(call, [], [], body).set_lineno(line)


class _ParenthesisParser(Parser):
    """A Jinja2 parser that records which expressions are in parentheses."""

    def parse_primary(self, with_namespace: bool = False) -> nodes.Expr:
        starts_with_parenthesis = self.stream.current.type == "lparen"
        node = super().parse_primary(with_namespace)
        vars(node)["parenthesized"] = starts_with_parenthesis
        return node


def parse_source(environment: Environment, source: str, file: str) -> nodes.Template:
    """Return the syntax tree of `source`. If invalid, raise TemplateSyntaxError with a hint."""
    try:
        return _ParenthesisParser(environment, source, file, file).parse()
    except TemplateSyntaxError as error:
        message = str(error.message)
        if "'end of print statement', got ':'" in message:
            message += ". To format a number, write {{ x | fixed(3) }}."
        elif not message.endswith("."):
            message += f".{get_braces_hint(source, error.lineno)}"
        raise TemplateSyntaxError(message, error.lineno, file, file) from None
    except RecursionError:
        raise TemplateSyntaxError("this template is nested too deeply.", 0, file, file) from None


def get_braces_hint(source: str, line: int) -> str:
    """Return a hint with a leading space if `line` seems to have TeX in double braces, or ""."""
    text = "".join(source.split("\n", line)[line - 1 : line])
    return f" {braces.DOUBLE_BRACES_HINT}" if _TEX_IN_DOUBLE_BRACES.search(text) else ""


def is_parenthesized(node: nodes.Node) -> bool:
    """Return whether `node` is enclosed in parentheses in the source."""
    return getattr(node, "parenthesized", False)


def get_function_name(node: nodes.Call) -> str:
    """Return the name of the function that `node` calls, or "" for a method call."""
    return node.node.name if isinstance(node.node, nodes.Name) else ""


def unparse_expression(node: nodes.Node) -> str:
    """Return the approximate source text of `node`, for error messages."""
    return (
        f"({_unparse_without_parentheses(node)})"
        if is_parenthesized(node)
        else _unparse_without_parentheses(node)
    )


def unparse_filter(node: nodes.Filter | nodes.Test) -> str:
    """Return the source text of a filter or a test with its arguments, without its input."""
    return f"{node.name}({_unparse_arguments(node)})" if node.args or node.kwargs else node.name


def _unparse_without_parentheses(node: nodes.Node) -> str:
    match node:
        case nodes.Name():
            return node.name
        case nodes.Const():
            return f'"{node.value}"' if isinstance(node.value, str) else str(node.value)
        case nodes.Getattr():
            return f"{unparse_expression(node.node)}.{node.attr}"
        case nodes.Getitem():
            return f"{unparse_expression(node.node)}[{unparse_expression(node.arg)}]"
        case nodes.Call():
            return f"{unparse_expression(node.node)}({_unparse_arguments(node)})"
        case nodes.Filter() if node.node:
            return f"{unparse_expression(node.node)} | {unparse_filter(node)}"
        case nodes.Test():
            return f"{unparse_expression(node.node)} is {unparse_filter(node)}"
        case nodes.BinExpr():
            return (
                f"{unparse_expression(node.left)} {node.operator} {unparse_expression(node.right)}"
            )
        case nodes.Not():
            return f"not {unparse_expression(node.node)}"
        case nodes.UnaryExpr():
            return f"{node.operator}{unparse_expression(node.node)}"
        case nodes.Compare():
            rest = (
                f"{OPERATORS[operand.op]} {unparse_expression(operand.expr)}"
                for operand in node.ops
            )
            return " ".join([unparse_expression(node.expr), *rest])
        case nodes.List():
            return f"[{', '.join(map(unparse_expression, node.items))}]"
    return "…"


def _unparse_arguments(node: nodes.Call | nodes.Filter | nodes.Test) -> str:
    keywords = (f"{keyword.key}={unparse_expression(keyword.value)}" for keyword in node.kwargs)
    return ", ".join([*map(unparse_expression, node.args), *keywords])
