"""The CSS cascade for a Styler: which of its rules apply to each cell."""

import functools
from typing import Any
from xml.etree import ElementTree

import cssselect2  # type: ignore[import-untyped]

from report.model.tables import CellStyle

from .styler_properties import Properties, parse_properties, to_cell_style

type Element = dict[str, Any]  # a cell in the context that pandas passes to its template

_TABLE_ID = "T"


def compute_cell_styles(
    header: list[list[Element]],
    body: list[list[Element]],
    cell_rules: list[dict[str, Any]],
    table_rules: list[dict[str, Any]],
) -> dict[int, CellStyle]:
    """Return the style of each styled cell, keyed by the `id()` of its element."""
    table = ElementTree.Element("table", id=_TABLE_ID)
    elements: dict[ElementTree.Element, Element] = {}
    for tag, rows in (("thead", header), ("tbody", body)):
        section = ElementTree.SubElement(table, tag)
        for row in rows:
            tr = ElementTree.SubElement(section, "tr")
            for cell in row:
                if cell["is_visible"]:
                    attributes = {"class": cell["class"]}
                    elements[ElementTree.SubElement(tr, cell["type"], attributes)] = cell

    parse_cached = functools.cache(parse_properties)
    properties_by_cell_id = {
        name: parse_cached(_join_declarations(rule))
        for rule in cell_rules
        for name in rule["selectors"]
    }
    matcher = _build_matcher(table_rules)
    properties_by_node: dict[ElementTree.Element, Properties] = {node: {} for node in table.iter()}
    for wrapper in cssselect2.ElementWrapper.from_html_root(table).iter_subtree():
        node = wrapper.etree_element
        rules = [parse_cached(declarations) for *_, declarations in matcher.match(wrapper)]
        # In a browser a table rule overrides a cell rule, but authors expect the opposite.
        rules.append(properties_by_cell_id.get(elements.get(node, {}).get("id"), {}))
        for properties in rules:
            properties_by_node[node].update(properties)
        _inherit_properties(node, properties_by_node)

    to_style_cached = functools.cache(lambda pairs: to_cell_style(dict(pairs)))
    styled_nodes = (node for node in elements if properties_by_node[node])
    styles = {
        id(elements[node]): to_style_cached(tuple(properties_by_node[node].items()))
        for node in styled_nodes
    }
    return {key: style for key, style in styles.items() if style != CellStyle()}


def _join_declarations(rule: dict[str, Any]) -> str:
    return ";".join(f"{name}:{value}" for name, value in rule["props"])


def _build_matcher(table_rules: list[dict[str, Any]]) -> Any:
    """Compile `table_rules`. A `:hover` or caption rule matches nothing, so it is never parsed."""
    matcher: Any = cssselect2.Matcher()
    for rule in table_rules:
        try:
            selectors = cssselect2.compile_selector_list(f"#{_TABLE_ID} {rule['selector']}")
        except cssselect2.SelectorError:
            selectors = []
        if not selectors or any(selector.pseudo_element for selector in selectors):
            raise ValueError(f'Table does not support the Styler\'s selector "{rule["selector"]}".')
        for selector in selectors:
            matcher.add_selector(selector, _join_declarations(rule))
    return matcher


def _inherit_properties(
    node: ElementTree.Element, properties_by_node: dict[ElementTree.Element, Properties]
) -> None:
    """Copy the properties of `node` to its children. A border applies only at the outer edge."""
    if not properties_by_node[node]:
        return
    before, after = ("left", "right") if node.tag == "tr" else ("top", "bottom")
    children = [child for child in node if len(child) or node.tag == "tr"]
    for child in children:
        is_inner = {before: child is not children[0], after: child is not children[-1]}
        excluded_prefixes = tuple(f"border-{side}" for side in is_inner if is_inner[side])
        properties_by_node[child] = {
            name: value
            for name, value in properties_by_node[node].items()
            if not name.startswith(excluded_prefixes)
        }
