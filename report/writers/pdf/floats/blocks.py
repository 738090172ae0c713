"""The blocks of the element tree: which can move, how far, and how to reorder them."""

import hashlib
from collections.abc import Iterator
from itertools import groupby, pairwise
from xml.etree.ElementTree import Element

from report.writers.pdf.page_plan import Placement

from .placement import BlockConstraints

EARLY_BREAK_CLASS = "page-turn"  # of an empty element that forces an early page break
PLACEHOLDER_CLASS = "left-out"  # of an element that replaces omitted blocks

_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LIST_TAGS = {"ul", "ol", "dl"}
_PASSABLE_TAGS = {"p", "div", "pre", "blockquote", "hr", "h3", "h4", "h5", "h6", *_LIST_TAGS}
_BLOCK_TAGS = {"figure", "section", *_HEADING_TAGS, *_PASSABLE_TAGS}
_INDEX_ATTRIBUTES = {"data-location", "src"}  # these indexes change with any earlier edit


class Blocks:
    """The children of each section and of each element that contains a float, in source order."""

    def __init__(self, root: Element) -> None:
        body = root[-1]  # the parser always makes <body> the last child
        self.elements: list[Element] = []
        self._parents = {child: parent for parent in body.iter() for child in parent}
        # Container -> children in source order.
        self._source_children: dict[Element, list[Element]] = {}
        containers = set()
        for element in self._parents:
            if element.tag == "section" or _has_class(element, "floats"):
                container = element if element.tag == "section" else self._parents[element]
                while container is not body and container not in containers:
                    containers.add(container)
                    container = self._parents[container]
        self._collect_blocks(body, containers)
        self._indexes = {element: index for index, element in enumerate(self.elements)}
        self._source_styles = {element: element.get("style") for element in self.elements}
        self._early_break_elements: list[Element] = []
        constraints = dict(
            pair
            for container in self._source_children
            for pair in self._iter_constraints(container)
        )
        self.constraints = [
            constraints.get(element, BlockConstraints()) for element in self.elements
        ]

    def compute_cache_keys(self, shared_inputs: object) -> list[str]:
        """Return a digest for each block that covers the inputs of its measurement.

        `shared_inputs` is everything else that the measurements of all blocks depend on.
        """
        digest = _compute_digest(shared_inputs)
        return [self._compute_cache_key(element, digest) for element in self.elements]

    def apply_placement(self, placement: Placement) -> None:
        """Reorder the elements according to `placement`, replacing any earlier placement."""
        moved = {self.elements[index] for index, _ in placement.moves}
        floats_after: dict[Element, list[Element]] = {}
        for index, target in placement.moves:
            floats_after.setdefault(self.elements[target], []).append(self.elements[index])
        for element in self._early_break_elements:
            element.set("style", self._source_styles[element] or "")
        self._early_break_elements = [self.elements[index] for index in placement.early_breaks]
        for container, children in self._source_children.items():
            arranged = []
            for child in children:
                if child in self._early_break_elements:
                    arranged.append(Element("div", {"class": EARLY_BREAK_CLASS}))
                    child.set("style", f"margin-break:discard;{self._source_styles[child] or ''}")
                if child not in moved:
                    arranged.append(child)
                arranged += floats_after.get(child, [])
            container[:] = arranged

    def keep_only(self, indexes: set[int]) -> None:
        """Keep the blocks at `indexes`, and replace each run of others with a placeholder."""
        kept = set()
        for index in indexes:
            element = self.elements[index]
            while element in self._parents and element not in kept:
                kept.add(element)
                element = self._parents[element]
        for container in self._source_children:
            children: list[Element] = []
            kept |= {
                child
                for child, following in pairwise(container)
                if _has_class(child, EARLY_BREAK_CLASS) and following in kept
            }
            for is_kept, run in groupby(container, kept.__contains__):
                children += run if is_kept else [Element("div", {"class": PLACEHOLDER_CLASS})]
            container[:] = children

    def get_container(self, index: int) -> Element:
        """Return the parent element of the block at `index`."""
        return self._parents[self.elements[index]]

    def can_split_before(self, index: int) -> bool:
        """Return True if a segment can start at block `index`, in the middle of its section."""
        container = self.get_container(index)
        if (
            not self.constraints[index].allows_early_break
            or self.elements[index] in self._source_children[container][:2]
        ):
            return False
        while container in self._parents and _has_blank_tail(container):
            container = self._parents[container]
        # Text after any ancestor would appear in both segments.
        return container not in self._parents

    def _collect_blocks(self, container: Element, containers: set[Element]) -> None:
        self._source_children[container] = list(container)
        for child in container:
            if child in containers:
                self._collect_blocks(child, containers)
            else:
                self.elements.append(child)

    def _iter_constraints(self, container: Element) -> Iterator[tuple[Element, BlockConstraints]]:
        """Yield each child of `container` with its constraints, from last to first."""
        children = self._source_children[container]
        last_target: int | None = None  # the last block that a float at this position can follow
        # The same, for a float that cannot pass a footnote reference.
        last_target_before_footnote: int | None = None
        following: Element | None = None  # the next child that is not a float
        for position in reversed(range(len(children))):
            child, previous = children[position], children[position - 1] if position else None
            if following is not None and _is_float(child):
                float_target = last_target_before_footnote if _has_footnote(child) else last_target
                if float_target is not None and self._can_float_move(
                    container, previous, following
                ):
                    last_target = float_target
                    yield child, BlockConstraints(last_target=float_target)
                    continue
            is_passable = child in self._indexes and _is_passable(child)
            # A proof's last block carries the end-of-proof symbol, so no float can follow it.
            ends_proof = following is None and _has_class(container, "proof")
            allows_float_after = is_passable and not ends_proof and _can_separate(child, following)
            if not is_passable:
                last_target = last_target_before_footnote = None
            elif allows_float_after:
                if last_target is None:
                    last_target = self._indexes[child]
                if last_target_before_footnote is None:
                    last_target_before_footnote = self._indexes[child]
            if _has_footnote(child):
                last_target_before_footnote = None
            follows_block = previous is None or (_is_block(previous) and _has_blank_tail(previous))
            allows_early_break = container.tag == "section" and _is_block(child) and follows_block
            yield child, BlockConstraints(None, allows_float_after, allows_early_break)
            following = child

    def _can_float_move(
        self, container: Element, previous: Element | None, following: Element
    ) -> bool:
        """Return True if a float between `previous` and `following` can move."""
        if previous is None:  # a first child carries its container's padding or page break
            return container.tag == "section" and self._parents[container][0] is not container
        if previous.tag in _HEADING_TAGS and following.tag in _HEADING_TAGS:
            # Unless a subheading follows, the previous heading would be left without content.
            return following.tag > previous.tag
        return not (_has_class(previous, "equation") and _has_class(following, "equation"))

    def _compute_cache_key(self, block: Element, shared_digest: str) -> str:
        container = self._parents[block]
        siblings = self._source_children[container]
        parts: list[object] = [shared_digest, container.tag, container.get("class")]
        # The container may pad its first and last blocks.
        if container.tag != "section" or container.get("class"):
            parts += [block is siblings[0], block is siblings[-1]]
        for element in block.iter():
            attributes = [pair for pair in element.items() if pair[0] not in _INDEX_ATTRIBUTES]
            parts += [element.tag, attributes, element.text, element.tail]
        return _compute_digest(parts)


def _compute_digest(value: object) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def _has_class(element: Element, name: str) -> bool:
    return name in element.get("class", "").split()


def _is_float(element: Element) -> bool:
    return _has_class(element, "floats") and _has_blank_tail(element)


def _is_block(element: Element) -> bool:
    return element.tag in _BLOCK_TAGS or _has_class(element, "equation")


def _has_blank_tail(element: Element) -> bool:
    return not (element.tail or "").strip()


def _has_footnote(element: Element) -> bool:
    return any(_has_class(span, "footnote") for span in element.iter("span"))


def _is_passable(element: Element) -> bool:
    """Return True if a float can move past `element`. Figures and tables keep their order."""
    return (
        (element.tag in _PASSABLE_TAGS or _has_class(element, "equation"))
        and _has_blank_tail(element)
        and not (_has_class(element, "page-break") or _has_class(element, "landscape"))
        and not any(descendant.tag in ("figure", "table", "h2") for descendant in element.iter())
    )


def _can_separate(upper: Element, lower: Element | None) -> bool:
    """Return True if a float between `upper` and `lower` would not separate related content."""
    if upper.tag in _HEADING_TAGS or _has_class(upper, "label"):
        return False
    if lower is None:
        return True
    if not _is_block(lower):
        return False
    if _starts_with_equation(lower) or (upper.tag == "p" and lower.tag in {"pre", *_LIST_TAGS}):
        return False
    if lower.tag in _HEADING_TAGS:
        return True
    ends_in_equation = any(_has_class(last, "equation") for last in [upper, *upper[-1:]])
    if ends_in_equation and (lower.text or "").lstrip()[:1].islower():  # as with "where x is"
        return False
    return not "".join(upper.itertext()).rstrip().endswith(":")


def _starts_with_equation(element: Element) -> bool:
    has_text = bool((element.text or "").strip())
    return not has_text and any(_has_class(first, "equation") for first in [element, *element[:1]])
