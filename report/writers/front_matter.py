"""Front matter shared by all output formats: authors, table of contents and caption lists."""

import re
from dataclasses import dataclass

from report.formatting.locale import Language
from report.model import tree
from report.model.settings import Author, DocumentSettings
from report.model.tree import Document, Node, Nodes

MIN_CONTENTS_HEADINGS = 6  # with fewer, the table of contents is omitted by default
MAX_CONTENTS_LEVEL = 2
MAX_LISTED_CAPTION_LENGTH = 160  # characters

_SENTENCE_END = re.compile(r"(?:[^\W\d]{4}|[)\d])\.(?=\s+[A-ZÀ-Þ])")  # not "Fig. A"


@dataclass(frozen=True)
class Byline:
    """An author. `marks` are 1-based affiliation indexes, empty if all authors share one."""

    name: str
    email: str
    marks: list[int]


@dataclass(frozen=True)
class ContentsEntry:
    """An entry in the table of contents, or in a list of figures or tables."""

    anchor: str
    number: str
    title: Nodes
    level: int = 0  # of a heading


def build_bylines(settings: DocumentSettings) -> tuple[list[Byline], list[str]]:
    """Return the bylines, and the distinct affiliations in order of first mention."""
    authors = [entry if isinstance(entry, Author) else Author(entry) for entry in settings.authors]
    affiliations_by_author = [_get_affiliations(author) for author in authors]
    affiliations = list(dict.fromkeys(name for names in affiliations_by_author for name in names))
    needs_indexes = len(affiliations) > 1 or not all(affiliations_by_author)
    bylines = [
        Byline(
            author.name,
            author.email,
            [affiliations.index(name) + 1 for name in names if needs_indexes],
        )
        for author, names in zip(authors, affiliations_by_author, strict=True)
    ]
    return bylines, affiliations


def build_course_notes(settings: DocumentSettings, language: Language) -> list[str]:
    """Return a line for each of `collaborators`, `sources` and `slip_days` that is set."""
    words, notes = language.words, []
    if settings.collaborators is not None:
        names = ", ".join(settings.collaborators) or words["none"]
        notes.append(f"{words['collaborators']}: {names}")
    if settings.sources is not None:
        notes.append(f"{words['sources']}: {'; '.join(settings.sources) or words['none']}")
    if settings.slip_days is not None:
        notes.append(f"{words['slip_days']}: {settings.slip_days}")
    return notes


def build_table_of_contents(document: Document, settings: DocumentSettings) -> list[ContentsEntry]:
    """Return an entry for each heading, or [] if the document has no table of contents."""
    headings = [
        heading
        for heading in tree.find_nodes(document, tree.Heading)
        if heading.level <= MAX_CONTENTS_LEVEL
    ]
    is_enabled = (
        len(headings) >= MIN_CONTENTS_HEADINGS if settings.contents is None else settings.contents
    )
    if not is_enabled:
        return []
    return [
        ContentsEntry(heading.anchor, heading.number, _strip_links(heading.children), heading.level)
        for heading in headings
    ]


def build_caption_list(document: Document, name: str) -> list[ContentsEntry]:
    """Return the entries of the list `name`, which is "figures" or "tables"."""
    blocks = [
        block for block in tree.find_nodes(document, tree.Captioned) if f"{block.kind}s" == name
    ]
    return [
        ContentsEntry(block.anchor, block.number, _strip_links(_shorten_caption(block.caption)))
        for block in blocks
    ]


def _get_affiliations(author: Author) -> list[str]:
    affiliation = author.affiliation
    return [
        name for name in ([affiliation] if isinstance(affiliation, str) else affiliation) if name
    ]


def _shorten_caption(caption: Nodes) -> Nodes:
    """Return the first sentence of a long `caption`, or all of a short one."""
    if len(tree.to_plain_text(caption)) > MAX_LISTED_CAPTION_LENGTH:
        for index, node in enumerate(caption):
            if isinstance(node, tree.Text) and (end := _SENTENCE_END.search(node.text)):
                return (*caption[:index], tree.Text(node.location, node.text[: end.end()]))
    return caption


def _strip_links(nodes: Nodes) -> Nodes:
    """Return `nodes` without links, ids and footnotes, so they can be repeated inside a link."""

    def strip_node(node: Node) -> Node | Nodes:
        if isinstance(node, tree.Footnote):
            return ()
        if isinstance(node, tree.Tag):
            kept = tuple(pair for pair in node.attributes if pair[0] not in ("id", "href"))
            return (
                ()
                if node.name == "a"
                else tree.Tag(node.location, node.name, kept, node.is_closing)
            )
        return node.children if isinstance(node, tree.Link) else node

    return tree.transform_nodes(nodes, strip_node)
