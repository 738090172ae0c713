"""Split a long document into two segments that render in parallel, and merge their PDFs."""

from collections.abc import Iterator
from itertools import takewhile
from xml.etree.ElementTree import Element, SubElement

import pikepdf
from weasyprint import Document

from .floats.blocks import EARLY_BREAK_CLASS, PLACEHOLDER_CLASS, Blocks
from .messages import RenderedSegment
from .outline import add_outline
from .page_plan import Placement, Split
from .xobjects import copy_layers

_SUBSET_TAG = slice(1, 7)  # in a font's name, such as /ABCDEF+Serif


def keep_first_segment(root: Element, blocks: Blocks, placement: Placement, split: Split) -> None:
    """Remove all but the first segment from the tree."""
    order = placement.get_block_order(len(blocks.elements))
    _keep_blocks(root, blocks, order[: order.index(split.block_index)], split)


def keep_second_segment(root: Element, blocks: Blocks, placement: Placement, split: Split) -> None:
    """Remove all but the second segment from the tree, and prepend a page to be discarded.

    That page sets the running headers and the counters to their values after the first segment.
    """
    start, section = blocks.elements[split.block_index], blocks.get_container(split.block_index)
    title, section_title, footnote_count = "", "", 0
    for element in takewhile(lambda element: element is not start, root.iter()):
        if element.tag == "h1":
            title = "".join(element.itertext())
        elif element.tag == "h2":
            section_title = element.get("data-text", section_title)
        elif element.get("class") == "footnote":
            footnote_count += 1

    order = placement.get_block_order(len(blocks.elements))
    _keep_blocks(root, blocks, order[order.index(split.block_index) :], split)
    string_set = "string-set: title attr(data-left), section attr(data-right)"
    header_attributes = {
        "class": PLACEHOLDER_CLASS,
        "style": string_set,
        "data-left": title,
        "data-right": section_title,
    }
    lead_in = [Element("div", header_attributes), Element("div", {"class": EARLY_BREAK_CLASS})]
    section[: list(section).index(start)] = lead_in
    start.set("style", f"margin-break:discard;{start.get('style', '')}")
    SubElement(root[0], "style").text = (
        f"@page :first {{ counter-reset: page {split.page_number - 1} }}"
        f"body {{ counter-reset: footnote {footnote_count} }}"
    )


def _keep_blocks(root: Element, blocks: Blocks, indexes: list[int], split: Split) -> None:
    """Keep the blocks at `indexes`, with placeholders only in the section that is split."""
    blocks.keep_only(set(indexes))
    for container in root.findall(f".//div[@class='{PLACEHOLDER_CLASS}']/.."):
        if container is not blocks.get_container(split.block_index):
            container[:] = [child for child in container if child.get("class") != PLACEHOLDER_CLASS]


def add_placeholder_anchors(document: Document, anchors: set[str]) -> None:
    """Define each of `anchors` that `document` lacks, so that links to the other segment remain."""
    defined = {name for page in document.pages for name in page.anchors}
    document.pages[0].anchors |= dict.fromkeys(sorted(anchors - defined), (0, 0, 0, 0))


def merge_segments(
    pdf: pikepdf.Pdf, first: RenderedSegment, second_pdf: pikepdf.Pdf, second: RenderedSegment
) -> None:
    """Append `second_pdf` to `pdf` with its tags and anchors, and write the combined outline."""
    page_offset = len(pdf.pages)
    for font in _iter_font_dictionaries(second_pdf):
        key = "/BaseFont" if "/BaseFont" in font else "/FontName"
        name = str(font[key])  # two subsets of a font must have different names
        font[key] = pikepdf.Name(f"/{name[_SUBSET_TAG][::-1]}{name[_SUBSET_TAG.stop :]}")
    for page in second_pdf.pages:
        pdf.pages.append(page)
    copy_layers(second_pdf, pdf)
    _merge_tags(pdf, second_pdf, page_offset)
    if second.layout_result.anchor_pages:
        anchors, second_anchors = (
            pikepdf.NameTree(segment.Root.Names.Dests) for segment in (pdf, second_pdf)
        )
        for name in second.layout_result.anchor_pages:
            anchors[name] = pdf.copy_foreign(second_pdf.make_indirect(second_anchors[name]))
    second_bookmarks = [
        bookmark._replace(page_index=page_offset + bookmark.page_index)
        for bookmark in second.bookmarks
    ]
    add_outline(pdf, [*first.bookmarks, *second_bookmarks])


def _iter_font_dictionaries(pdf: pikepdf.Pdf) -> Iterator[pikepdf.Object]:
    for font in pdf.pages[0].Resources.Font.as_dict().values():
        for descendant in font.get("/DescendantFonts", []):
            yield from (font, descendant, descendant.FontDescriptor)


def _merge_tags(pdf: pikepdf.Pdf, second_pdf: pikepdf.Pdf, page_offset: int) -> None:
    """Append the tags of `second_pdf`, whose pages start at `page_offset`, and renumber them."""
    tags, second_tags = pdf.Root.StructTreeRoot, pdf.copy_foreign(second_pdf.Root.StructTreeRoot)
    for element in second_tags.K[0].K:
        element.P = tags.K[0]
        tags.K[0].K.append(element)
    parents = pikepdf.NumberTree(tags.ParentTree)
    key_offset = max(parents) + 1
    for key, parent in pikepdf.NumberTree(second_tags.ParentTree).items():
        parents[key_offset + key] = parent
    for page in pdf.pages[page_offset:]:
        page.StructParents = key_offset + int(page.StructParents)
        for link in page.get("/Annots", []):
            link.StructParent = key_offset + int(link.StructParent)
    for group in _iter_tagged_groups(pdf.pages[page_offset].Resources):
        group.StructParents = key_offset + int(group.StructParents)


def _iter_tagged_groups(resources: pikepdf.Object) -> Iterator[pikepdf.Object]:
    """Yield each transparency group in `resources` that has tagged content, recursively."""
    for form in resources.XObject.as_dict().values():
        if "/Group" in form:
            if "/StructParents" in form:
                yield form
            yield from _iter_tagged_groups(form.Resources)
