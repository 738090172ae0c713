"""Corrections to the accessibility tags that WeasyPrint writes."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import pikepdf
from pikepdf import Dictionary, Name

_FORMULA_SENTINEL = "\0"  # prefixes a formula's alt text; cannot occur in parsed HTML


def mark_formulas(root: Element) -> None:
    """Prefix each formula's `alt` with a sentinel that `tag_formulas` recognizes."""
    for image in root.iterfind(".//img[@class='math']"):
        image.set("alt", _FORMULA_SENTINEL + (image.get("alt") or " "))


def tag_formulas(pydyf_pdf: Any) -> None:
    """Change the tag of each image with the sentinel from /Figure to /Formula."""
    for element in pydyf_pdf.objects:
        if isinstance(element, dict) and "Alt" in element:
            alt = element["Alt"]
            if alt.string.startswith(_FORMULA_SENTINEL):
                element["S"], alt.string = "/Formula", alt.string.removeprefix(_FORMULA_SENTINEL)


def make_identifiers_unique(pydyf_pdf: Any, prefix: str) -> None:
    """Add `prefix`, which differs between segments, to each header cell's /ID. Remove other IDs.

    WeasyPrint copies an HTML `id` to every box of its element, and nothing refers to the copies.
    """
    for element in pydyf_pdf.objects:
        if isinstance(element, dict) and "ID" in element:
            if element["S"] == b"/TH":
                element["ID"].string = prefix + element["ID"].string  # the cells share this object
            else:
                del element["ID"]


def tag_groups(pdf: pikepdf.Pdf) -> None:
    """Link the content of transparency groups to its tags.

    WeasyPrint draws content with an opacity in a group, but tags it as if it were on the page.
    """
    shared_resources = pdf.pages[0].Resources
    if not any("/Group" in form for _, form in shared_resources.XObject.items()):
        return
    parents = pikepdf.NumberTree(pdf.Root.StructTreeRoot.ParentTree)
    key = max(parents)
    for page in pdf.pages:
        elements = parents[int(page.StructParents)]
        for group in _iter_groups(page.obj):
            instructions = pikepdf.parse_content_stream(group, "BDC")
            for content_id in (int(instruction.operands[1].MCID) for instruction in instructions):
                kids = elements[content_id].K
                reference = Dictionary(Type=Name.MCR, Pg=page.obj, Stm=group, MCID=content_id)
                kids[[kid == content_id for kid in kids].index(True)] = reference
            if instructions:
                key += 1
                group.StructParents, parents[key] = key, elements


def _iter_groups(drawing: pikepdf.Object) -> Iterator[pikepdf.Object]:
    """Yield each transparency group that `drawing`, a page or a group, draws, recursively."""
    for instruction in pikepdf.parse_content_stream(drawing, "Do"):
        form = drawing.Resources.XObject[str(instruction.operands[0])]
        if "/Group" in form:
            yield form
            yield from _iter_groups(form)
