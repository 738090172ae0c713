r"""The pass that converts each `ref`, `@id` and `\ref` to a link, and validates `#` links."""

from collections import defaultdict
from dataclasses import dataclass, replace
from urllib.parse import unquote

from report.diagnostics import ContentError, SourceLocation, suggest_name
from report.formatting.captions import label_panels
from report.formatting.locale import Language
from report.model import tree
from report.model.figures import Drawing, Picture
from report.model.tables import TableData
from report.model.tree import Citation, Document, Link, Node, Nodes, Reference, Tag, Text

from .markdown.unsupported_syntax import QUARTO_ID
from .numbering import to_slug


@dataclass(frozen=True)
class Target:
    """The target of a cross-reference."""

    location: SourceLocation
    anchor: str
    label: str  # such as "Table 2"
    number: str

    @property
    def url(self) -> str:
        """The fragment URL of the target."""
        return f"#{self.anchor}"


class TargetIndex:
    """An index of the cross-reference targets in a numbered document."""

    def __init__(self, document: Document, language: Language) -> None:
        self.by_id: dict[str, Target] = {}
        self.errors: list[tree.ErrorNode] = []
        self._by_slug: dict[str, Target] = {}  # explicit ids take precedence
        self._by_content: dict[object, list[Target]] = defaultdict(list)
        self._language = language
        for node in tree.find_nodes(document, Node):
            self._add_node(node)

    @property
    def numbers(self) -> dict[str, str]:
        """The number of each id, for references inside formulas."""
        return {name: target.number or target.label for name, target in self.by_id.items()}

    def find_target(self, key: TableData | Drawing | Picture | str) -> Target:
        """Return the target for `key`, which is an id, a slug, or a displayed table or figure.

        Raise ContentError unless there is exactly one.
        """
        if isinstance(key, str):
            if target := self.by_id.get(key) or self._by_slug.get(key):
                return target
            hint = suggest_name(key, [*self.by_id, *self._by_slug])
            raise ContentError(f'undefined id "{key}".{hint}')
        name = key.path if isinstance(key, Picture) else key.name
        match self._by_content[key.path if isinstance(key, Picture) else key]:
            case []:
                raise ContentError(f"{name} is referred to but never shown. Add a {{% show %}}.")
            case [target]:
                return target
            case duplicates:
                locations = " and ".join(str(target.location) for target in duplicates)
                raise ContentError(
                    f"{name} is shown at {locations}, so the reference is ambiguous."
                )

    def _add_node(self, node: Node) -> None:
        words, (open_quote, close_quote, *_) = self._language.words, self._language.quotes
        match node:
            case tree.Heading():
                title = tree.to_plain_text(node.children)
                numbered_label = f"{node.prefix or words['section']} {node.number}"
                label = numbered_label if node.number else f"{open_quote}{title}{close_quote}"
                self._register_target(
                    node.id, Target(node.location, node.anchor, label, node.number), title
                )
            case tree.EquationLine():
                label = f"{words['equation']} {node.number}"
                for name in node.ids:
                    self._register_target(
                        name, Target(node.location, node.anchor, label, node.number)
                    )
            case tree.Environment() if node.anchor:
                self._register_target(
                    node.id, Target(node.location, node.anchor, node.label, node.number)
                )
            case tree.Captioned():
                target = Target(node.location, node.anchor, node.label, node.number)
                self._register_target(node.id, target, node.label)
                for panel, letter in label_panels(node):
                    panel_target = replace(target, label=node.label + letter)
                    self._by_content[_get_panel_content(panel)].append(panel_target)
            case Tag() if name := dict(node.attributes).get("id", ""):
                self._register_target(name, Target(node.location, name, name, ""))

    def _register_target(self, explicit_id: str, target: Target, text: str = "") -> None:
        """Register `target` under `explicit_id`, or under the slug of `text` if it has no id."""
        if explicit_id in self.by_id:
            message = (
                f'the id "{explicit_id}" is already used at {self.by_id[explicit_id].location}.'
            )
            self.errors.append(tree.make_error_node(target.location, message))
        elif explicit_id:
            self.by_id[explicit_id] = target
        elif text:
            self._by_slug.setdefault(to_slug(text), target)


def resolve_references(
    document: Document, targets: TargetIndex, language: Language, is_partial: bool
) -> Document:
    """Return `document` with each reference replaced by a link.

    If `is_partial` is true, an unresolved reference is not an error, because its target may be in
    an omitted section.
    """

    def resolve_node(node: Node) -> Node | Nodes:
        match node:
            case Reference():
                return _build_link(node, targets.find_target(node.target))
            case Citation() if all(_is_cross_reference(node, work, targets) for work in node.works):
                return _to_reference_links(node, targets)
            case Link() if node.url.startswith("#") and not node.is_reference:
                return replace(node, url=targets.find_target(unquote(node.url[1:])).url)
            case Tag() if (url := dict(node.attributes).get("href", "")).startswith("#"):
                attributes = dict(node.attributes, href=targets.find_target(unquote(url[1:])).url)
                return replace(node, attributes=tuple(attributes.items()))
        return node

    def try_resolve_node(node: Node) -> Node | Nodes:
        try:
            return resolve_node(node)
        except ContentError as error:
            content = _strip_url(node)
            if not is_partial:
                return (tree.make_error_node(node.location, str(error)), *content)
            return content or Text(node.location, f"[{language.words['in_another_section']}]")

    return tree.transform_tree(document, try_resolve_node)


def _build_link(reference: Reference, target: Target) -> Link:
    number = target.number or target.label
    text = {"named": target.label, "number": number, "bracketed": f"({number})"}[reference.form]
    return Link(
        reference.location, target.url, (Text(reference.location, text),), is_reference=True
    )


def _is_cross_reference(citation: Citation, work: tree.CitedWork, targets: TargetIndex) -> bool:
    """Return True if the key of `work` is a cross-reference id, not a bibliography key.

    In a bracketed citation only Quarto-style ids qualify, because a bibliography key may equal the
    id of a heading.
    """
    return bool(QUARTO_ID.match(work.key.lower())) or (
        citation.is_narrative and work.key in targets.by_id
    )


def _to_reference_links(citation: Citation, targets: TargetIndex) -> Nodes:
    nodes: list[Node] = []
    for work in citation.works:
        name = work.key
        if name not in targets.by_id:  # Quarto writes @Fig-plot at the start of a sentence
            name = name[0].lower() + name[1:]
        reference = Reference(work.location, name, "number" if work.suppress_author else "named")
        separator = [Text(work.location, ", ")] if nodes else []
        nodes += [
            *separator,
            *work.prefix,
            _build_link(reference, targets.find_target(name)),
            *work.suffix,
        ]
    return tuple(nodes)


def _strip_url(node: Node) -> Nodes:
    """Return the content of the unresolved link `node`, without its URL."""
    if isinstance(node, Tag):
        return (Tag(node.location, node.name),)
    return node.children if isinstance(node, Link) else ()


def _get_panel_content(panel: Node) -> object:
    """Return the object that a template passes to `ref` to refer to `panel`."""
    match panel:
        case tree.Plot():
            return panel.drawing
        case tree.Image():
            return panel.picture.path
        case tree.Grid():
            return panel.table
    return None
