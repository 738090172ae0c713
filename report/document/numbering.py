"""The pass that assigns numbers and anchors to headings, figures, tables and other blocks."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from string import ascii_uppercase

from report.diagnostics import SourceLocation
from report.formatting.locale import Language
from report.model import tree
from report.model.tree import Captioned, Document, Environment, EquationLine, Heading, Node, Nodes


def number_document(document: Document, language: Language, has_chapters: bool = False) -> Document:
    """Return `document` with the numbers, labels and anchors of its nodes set."""
    return tree.transform_tree(document, _Counters(language, has_chapters).number_node)


def to_slug(text: str) -> str:
    """Return the name, such as "table-1", that `ref` accepts for a target without an id."""
    return re.sub(r"\W+", "-", text.lower()).strip("-")


@dataclass
class _OpenHeading:
    level: int  # as written in the source, before skipped levels are removed
    count: int


class _Counters:
    """The counters that are updated while the document is traversed in order."""

    def __init__(self, language: Language, has_chapters: bool) -> None:
        self._has_chapters = has_chapters
        self._words = language.words
        self._open_headings: list[_OpenHeading] = []
        self._in_appendix = False
        self._counts: Counter[tuple[str, str]] = Counter()  # by kind, and chapter or appendix
        self._slug_counts: Counter[str] = Counter()
        self._label_locations: dict[str, SourceLocation] = {}

    def number_node(self, node: Node) -> Node | Nodes:
        match node:
            case Heading():
                return self._number_heading(node)
            case EquationLine() if node.is_numbered:
                number = node.number or self._allocate_number("equation")
                anchor = self._make_anchor(node.ids[0] if node.ids else "", f"equation {number}")
                return replace(node, number=number, anchor=anchor)
            case Captioned():
                return self._label_block(node, node.number or self._allocate_number(node.kind))
            case Environment() if node.kind != "landscape":
                number = node.number or (
                    self._allocate_number(node.kind) if node.is_numbered else ""
                )
                return self._label_block(node, number)
        return node

    def _number_heading(self, heading: Heading) -> Node | Nodes:
        count = 0
        while self._open_headings and self._open_headings[-1].level >= heading.level:
            count = self._open_headings.pop().count
        errors: Nodes = ()
        if heading.starts_appendix and self._open_headings:
            errors = (
                tree.make_error_node(
                    heading.location, "only a top-level heading can start an appendix."
                ),
            )
        elif heading.starts_appendix and not self._in_appendix:
            self._in_appendix, count = True, 0
        if heading.is_numbered:
            count += 1
        self._open_headings.append(_OpenHeading(heading.level, count))
        first, *rest = (str(ancestor.count) for ancestor in self._open_headings)
        automatic_number = (
            ".".join([self._get_appendix_letter() or first, *rest]) if heading.is_numbered else ""
        )
        has_prefix = (self._in_appendix or self._has_chapters) and not rest and heading.is_numbered
        prefix = self._words["appendix" if self._in_appendix else "chapter"]
        numbered = replace(
            heading,
            level=len(self._open_headings),
            number=heading.number or automatic_number,
            anchor=self._make_anchor(heading.id, tree.to_plain_text(heading.children)),
            prefix=prefix if has_prefix else "",
        )
        return (numbered, *errors)

    def _label_block(self, block: Captioned | Environment, number: str) -> Node | Nodes:
        label = f"{self._words[block.kind]} {number}".strip()
        labeled = replace(
            block, number=number, label=label, anchor=self._make_anchor(block.id, label)
        )
        if number and label in self._label_locations:
            message = (
                f"there is already a {label}, at {self._label_locations[label]}. Change its label=."
            )
            return (labeled, tree.make_error_node(block.location, message))
        self._label_locations[label] = block.location
        return labeled

    def _allocate_number(self, kind: str) -> str:
        """Return the next number for `kind`: "3", "2.3" in a chapter, or "A.3" in an appendix."""
        chapter = self._open_headings[0].count if self._has_chapters and self._open_headings else 0
        part = self._get_appendix_letter() or str(chapter or "")
        self._counts[kind, part] += 1
        count = self._counts[kind, part]
        return f"{part}.{count}" if part else str(count)

    def _get_appendix_letter(self) -> str:
        """Return the current appendix letter (A to Z, then AA), or "" before the appendices."""
        if not self._in_appendix:
            return ""
        repeats, index = divmod(max(self._open_headings[0].count, 1) - 1, len(ascii_uppercase))
        return ascii_uppercase[index] * (repeats + 1)

    def _make_anchor(self, explicit_id: str, text: str) -> str:
        """Return `explicit_id` if it is set, or else a unique anchor derived from `text`."""
        if explicit_id:
            return explicit_id
        slug = to_slug(text)
        self._slug_counts[slug] += 1
        return f"_{slug}.{self._slug_counts[slug]}"
