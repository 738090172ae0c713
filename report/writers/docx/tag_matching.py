"""Matching of raw HTML start and end tags, following the rules of an HTML parser."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeGuard

import lxml.html

from report.model.tree import Node, Nodes, Tag


@dataclass(frozen=True)
class HtmlElement(Node):
    """A raw HTML element: a start tag and the nodes up to its end tag."""

    name: str
    attributes: dict[str, str]
    children: Nodes

    def get_integer_attribute(self, attribute: str) -> int:
        """Return the value of `attribute`, such as `colspan`, or 1 if it is missing or invalid."""
        text = self.attributes.get(attribute, "").strip()
        return int(text) if text.isdecimal() else 1


def is_element_named(node: Node, *names: str) -> TypeGuard[HtmlElement]:
    """Return True if `node` is an `HtmlElement` whose tag name is in `names`."""
    return isinstance(node, HtmlElement) and node.name in names


def pair_tags(nodes: Nodes) -> Nodes:
    """Return the siblings `nodes`, with an `HtmlElement` for each tag pair and its content."""
    if not any(isinstance(node, Tag) for node in nodes):
        return nodes

    def to_markup(index: int, node: Node) -> str:
        if not isinstance(node, Tag):
            return f"<!--{index}-->"
        return f"</{node.name}>" if node.is_closing else f'<{node.name} position="{index}">'

    def iter_child_nodes(parent: lxml.html.HtmlElement) -> Iterator[Node]:
        for child in parent:
            if isinstance(child, lxml.html.HtmlComment):
                yield nodes[int(child.text)]
            elif index := child.get("position"):
                tag = nodes[int(index)]
                assert isinstance(tag, Tag)
                yield HtmlElement(
                    tag.location, tag.name, dict(tag.attributes), tuple(iter_child_nodes(child))
                )
            else:  # an implied element that the parser inserted
                yield from iter_child_nodes(child)

    html = "".join(to_markup(index, node) for index, node in enumerate(nodes))
    parser = lxml.html.HTMLParser(huge_tree=True)
    return tuple(iter_child_nodes(lxml.html.document_fromstring(f"<body>{html}</body>", parser)))
