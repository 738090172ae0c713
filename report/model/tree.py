"""The document tree, which the Markdown parser produces and every writer consumes.

Nodes are frozen, so a pass returns a new tree. A field commented "set by" is empty until that pass
has run. Each node type must be a direct subclass of `Node` in this module, because `_CHILD_FIELDS`,
which the traversal functions use, is built from those subclasses.
"""

import dataclasses
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAliasType

from report.diagnostics import Diagnostic, SourceLocation
from report.system.codec import serializable

from .figures import Drawing, Picture
from .font_metrics import ESTIMATED_METRICS, FontMetrics
from .formula import Formula
from .images import ImageFile
from .tables import CellStyle, TableData

NUMBERED_KINDS = (
    "theorem lemma corollary proposition conjecture assumption definition example exercise "
    "algorithm".split()
)
ITALIC_KINDS = "theorem lemma corollary proposition conjecture".split()  # must match style.css
CALLOUT_KINDS = "note tip warning important caution".split()
UNNUMBERED_KINDS = ["proof", "solution", "remark", *CALLOUT_KINDS, "landscape"]


@serializable
@dataclass(frozen=True)
class Node:
    """The base class of all nodes. `location` is the template line that produced the node."""

    location: SourceLocation


type Nodes = tuple[Node, ...]

type TextStyle = Literal["em", "strong", "s", "sub", "sup", "smallcaps", "upright"]
type ReferenceForm = Literal["named", "number", "bracketed"]
type ContainerTag = Literal["blockquote", "dl", "dt", "dd"]
type CaptionedKind = Literal["figure", "table"]

# Text


@dataclass(frozen=True)
class Text(Node):
    """Literal text, without markup."""

    text: str


@dataclass(frozen=True)
class Number(Node):
    """A formatted number, to be typeset with a Unicode minus sign and a power of ten."""

    text: str


@dataclass(frozen=True)
class Code(Node):
    """Inline code."""

    text: str


@dataclass(frozen=True)
class Styled(Node):
    """Inline content with a text style, such as emphasis or superscript."""

    style: TextStyle
    children: Nodes


@dataclass(frozen=True)
class LineBreak(Node):
    """A hard line break within a paragraph."""


@dataclass(frozen=True)
class Link(Node):
    """A link to a URL, or to an anchor in the document if `url` starts with `#`."""

    url: str
    children: Nodes
    is_reference: bool = False  # a cross-reference such as "Table 1", which must not wrap


@dataclass(frozen=True)
class Tag(Node):
    """A raw HTML tag from a template. As in Markdown, tags need not be balanced."""

    name: str
    attributes: tuple[tuple[str, str], ...] = ()
    is_closing: bool = False


@dataclass(frozen=True)
class StyleSheet(Node):
    """The content of a `<style>` element."""

    css: str


@dataclass(frozen=True)
class ErrorNode(Node):
    """An error that fails the build. A draft displays `text` at its position."""

    diagnostic: Diagnostic | None  # None if the template stage has already reported it
    text: str


def make_error_node(location: SourceLocation, message: str) -> ErrorNode:
    """Return an `ErrorNode` that reports and displays `message`."""
    return ErrorNode(location, Diagnostic(location, message), message)


# References, citations and footnotes


@dataclass(frozen=True)
class Reference(Node):
    """A `ref`, which the references pass replaces. The forms are "Equation 1", "1" and "(1)"."""

    target: str | TableData | Drawing | Picture
    form: ReferenceForm = "named"


@dataclass(frozen=True)
class CitedWork(Node):
    """One key of a citation with its prefix and suffix, as in `see @roe2006, p. 3`."""

    key: str
    prefix: Nodes = ()
    suffix: Nodes = ()  # includes any comma after the key
    suppress_author: bool = False  # written -@key


@dataclass(frozen=True)
class Citation(Node):
    """A `[@key]`, which the citations pass replaces.

    A bare `@word` is a citation with `is_narrative` set. The references pass replaces it if `word`
    is an id, and the citations pass converts it back to text if `word` is not a bibliography key.
    """

    works: tuple[CitedWork, ...]
    is_narrative: bool = False


@dataclass(frozen=True)
class BibliographyEntry(Node):
    """One work in the list of references."""

    anchor: str
    label: str  # such as "[1]", or empty in a style that has none
    children: Nodes


@dataclass(frozen=True)
class Bibliography(Node):
    """The list of cited works."""

    entries: tuple[BibliographyEntry, ...] = ()  # set by citations


@dataclass(frozen=True)
class FootnoteReference(Node):
    """A `[^label]`, which the footnotes pass replaces."""

    label: str


@dataclass(frozen=True)
class FootnoteDefinition(Node):
    """A `[^label]: …`, which the footnotes pass removes."""

    label: str
    children: Nodes
    source: str  # the Markdown source; footnotes with equal sources are merged


@dataclass(frozen=True)
class Footnote(Node):
    """A footnote at its reference. A later reference has `is_repeated` set and no children."""

    children: Nodes
    number: int = 0  # set by footnotes
    is_repeated: bool = False
    source: str = ""

    @property
    def anchor(self) -> str:
        """The link target for later references to the footnote."""
        return f"_note-{self.number}"


# Math


@serializable
@dataclass(frozen=True)
class TexValue:
    """A value that a template inserted into a formula. It is text or a number, never TeX."""

    text: str


type TeX = tuple[str | TexValue, ...]


@dataclass(frozen=True)
class InlineMath(Node):
    """An inline formula."""

    source: TeX
    formula: Formula | None = None  # set by math


@dataclass(frozen=True)
class EquationLine(Node):
    """A part of an `Equation` that has at most one equation number."""

    tex: str
    is_numbered: bool = False
    ids: tuple[str, ...] = ()
    number: str = ""  # from \tag, or set by numbering
    anchor: str = ""  # set by numbering
    formula: Formula | None = None  # set by math


@dataclass(frozen=True)
class Equation(Node):
    """Display math: the TeX between `$$`, or an environment from `\\begin` to `\\end`."""

    source: TeX
    id: str = ""
    lines: tuple[EquationLine, ...] = ()  # set by math


# Blocks


@dataclass(frozen=True)
class Paragraph(Node):
    """A paragraph, which may contain display math."""

    children: Nodes


@dataclass(frozen=True)
class Heading(Node):
    """The title of a chapter or a section."""

    level: int  # from 1; the numbering pass removes gaps between levels
    children: Nodes
    id: str = ""
    is_numbered: bool = True
    starts_appendix: bool = False
    number: str = ""  # an explicit label, or set by numbering
    anchor: str = ""  # set by numbering
    prefix: str = ""  # the word before the number, as in "Chapter 2"; set by numbering

    @property
    def label(self) -> str:
        """The text before the title, such as "Chapter 2" or "2.1". May be empty."""
        return f"{self.prefix} {self.number}".strip()


@dataclass(frozen=True)
class ListItem(Node):
    """One item of a list."""

    children: Nodes
    is_checked: bool | None = None  # None unless it is a task list item


@dataclass(frozen=True)
class ItemList(Node):
    """An ordered or unordered list."""

    items: tuple[ListItem, ...]
    start: int | None = None  # the first number, or None for bullets


@dataclass(frozen=True)
class Container(Node):
    """A block that groups other blocks and corresponds to the HTML element `tag`."""

    tag: ContainerTag
    children: Nodes


@dataclass(frozen=True)
class HorizontalRule(Node):
    """A horizontal line across the text width."""


@dataclass(frozen=True)
class PageBreak(Node):
    """A forced page break."""


@dataclass(frozen=True)
class CodeBlock(Node):
    """A code block, as runs of text that each have a token type, such as "keyword", or none."""

    runs: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Environment(Node):
    """A fenced block such as `::: theorem`, `::: proof` or `::: note`."""

    kind: str
    name: Nodes
    children: Nodes
    id: str = ""
    is_numbered: bool = False
    number: str = ""  # an explicit label, or set by numbering
    label: str = ""  # such as "Theorem 2" or "Proof"; set by numbering
    anchor: str = ""  # set by numbering

    @property
    def name_replaces_label(self) -> bool:
        """True if `name` is rendered without `label`, as in a callout or "Proof of Lemma 1"."""
        if self.kind in CALLOUT_KINDS:
            return bool(self.name)
        if self.number or self.kind == "algorithm":
            return False
        return to_plain_text(self.name).startswith(self.label)


# Figures and tables


@dataclass(frozen=True)
class Plot(Node):
    """A figure that an analysis rendered."""

    drawing: Drawing
    width: float = 0  # in points; set by figures


@dataclass(frozen=True)
class Image(Node):
    """An image from a file."""

    picture: Picture
    attributes: tuple[tuple[str, str], ...] = ()  # the remaining attributes of an <img>
    file: ImageFile | None = None  # set by figures
    max_height: float = 0  # in points, if it is a panel; set by figures


@dataclass(frozen=True)
class Cell(Node):
    """A table cell. It displays `children` if it has any, otherwise `text`."""

    text: str
    children: Nodes = ()
    is_numeric: bool = False
    decimal_index: int | None = None  # the index in `text` of the actual or implied decimal point
    is_best: bool = False
    style: CellStyle | None = None


@dataclass(frozen=True)
class Row(Node):
    """One row of a grid."""

    cells: tuple[Cell, ...]  # one for each column; a header that spans columns is repeated


@dataclass(frozen=True)
class Grid(Node):
    """The cells of a table, with its title and notes."""

    header: tuple[Row, ...]
    body: tuple[Row, ...]
    alignments: tuple[str, ...]  # "left", "center" or "right" for each column
    label_column_count: int  # the number of leading columns that hold row labels
    title: str = ""
    subtables: Nodes = ()  # additional grids, as in a statistical model's summary
    notes: Nodes = ()  # paragraphs
    table: TableData | None = None  # the source table, if it is an analysis result
    font: FontMetrics = ESTIMATED_METRICS  # set by measure_tables


@dataclass(frozen=True)
class Captioned(Node):
    """A numbered figure of one or more panels, or a numbered table."""

    kind: CaptionedKind
    panels: Nodes
    caption: Nodes
    id: str = ""
    can_float: bool = True
    column_count: int = 0  # panels per row; set by figures
    number: str = ""  # an explicit label, or set by numbering
    label: str = ""  # such as "Table 2"; set by numbering
    anchor: str = ""  # set by numbering


# Sections and the root


@dataclass(frozen=True)
class Section(Node):
    """The blocks of one template, or a generated section such as the references."""

    kind: Literal["abstract", "summary", "body", "references", "provenance"]
    children: Nodes


@dataclass(frozen=True)
class Document(Node):
    """The root of the tree."""

    sections: tuple[Section, ...]
    logo: Nodes = ()


def iter_children(node: Node) -> Iterator[Node]:
    """Yield the direct children of `node`, in field order."""
    for name in _CHILD_FIELDS[type(node)]:
        yield from getattr(node, name)


def find_nodes[N: Node](node: Node, node_type: type[N]) -> list[N]:
    """Return every node of type `node_type` in the subtree of `node`, in document order."""
    matches: list[N] = []

    def visit(node: Node) -> None:
        if isinstance(node, node_type):
            matches.append(node)
        for child in iter_children(node):
            visit(child)

    visit(node)
    return matches


def transform_tree[N: Node](root: N, transform: Callable[[Node], Node | Nodes]) -> N:
    """Return a tree in which each descendant of `root` is replaced by `transform(descendant)`.

    The traversal is pre-order. `transform` may return the same node, another node, or a tuple of
    zero or more nodes. The children of the returned nodes are transformed next.
    """
    changed_fields: dict[str, Any] = {}
    for name in _CHILD_FIELDS[type(root)]:
        old_children = getattr(root, name)
        new_children: list[Node] = []
        for child in old_children:
            replacement = transform(child)
            if isinstance(replacement, tuple):
                new_children += [transform_tree(node, transform) for node in replacement]
            elif _CHILD_FIELDS[type(replacement)]:
                new_children.append(transform_tree(replacement, transform))
            else:
                new_children.append(replacement)
        if len(new_children) != len(old_children) or any(
            map(operator.is_not, new_children, old_children, strict=True)
        ):
            changed_fields[name] = tuple(new_children)
    return dataclasses.replace(root, **changed_fields) if changed_fields else root


def transform_nodes(nodes: Nodes, transform: Callable[[Node], Node | Nodes]) -> Nodes:
    """Apply `transform_tree` to a sequence of `nodes` that has no root."""
    return transform_tree(Paragraph(SourceLocation(""), nodes), transform).children


def to_plain_text(nodes: Nodes) -> str:
    """Return the text of `nodes`, without markup or footnotes."""
    parts = []
    for node in nodes:
        match node:
            case Text() | Number() | Code():
                parts.append(node.text)
            case InlineMath(formula=Formula() as formula):
                parts.append(formula.text)
            case InlineMath():
                parts += [part if isinstance(part, str) else part.text for part in node.source]
            case LineBreak():
                parts.append(" ")
            case CitedWork():
                parts += [to_plain_text(node.prefix), f"@{node.key}", to_plain_text(node.suffix)]
            case Footnote() | FootnoteDefinition():
                pass
            case _:
                parts.append(to_plain_text(tuple(iter_children(node))))
    return "".join(parts)


def _find_child_fields(node_type: type) -> tuple[str, ...]:
    """Return the names of the fields of `node_type` that are tuples of nodes."""

    def is_node_tuple(annotation: Any) -> bool:
        if isinstance(annotation, TypeAliasType):
            annotation = annotation.__value__
        item, *_ = getattr(annotation, "__args__", [None])
        is_tuple = getattr(annotation, "__origin__", None) is tuple
        return is_tuple and isinstance(item, type) and issubclass(item, Node)

    fields = dataclasses.fields(node_type)
    return tuple(field.name for field in fields if is_node_tuple(field.type))


_CHILD_FIELDS = {cls: _find_child_fields(cls) for cls in Node.__subclasses__()}
