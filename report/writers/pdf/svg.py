"""Support for inline `<svg>` elements, such as a logo in a layout."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

import tinycss2

from report.diagnostics import Diagnostic, SourceLocation

from .fonts import FontFamilies
from .messages import RenderJob

_NAMESPACE = "{http://www.w3.org/2000/svg}"
TAG = f"{_NAMESPACE}svg"


def add_titles(root: Element) -> None:
    """Add a title to each SVG that has none, since PDF/UA requires alternative text."""
    for drawing in root.iter(TAG):
        title = drawing.find(f"{_NAMESPACE}title")
        if title is None:
            title = SubElement(drawing, f"{_NAMESPACE}title")
        label_text = " ".join(
            "".join(text.itertext()) for text in drawing.iter(f"{_NAMESPACE}text")
        )
        title.text = title.text or drawing.get("aria-label") or label_text.strip() or "Logo"


def iter_font_families(drawing: Element) -> Iterator[FontFamilies]:
    """Yield each font family list in the attributes and inline styles of `drawing`."""
    for element in drawing.iter():
        font_family = element.get("font-family", "")
        for rule in tinycss2.parse_blocks_contents(element.get("style", "")):
            if rule.type == "declaration" and rule.lower_name == "font-family":
                font_family = tinycss2.serialize(rule.value)
        if font_family.strip() not in ("", "inherit"):
            yield tuple(name.strip().strip("\"'") for name in font_family.split(","))


def check_foreign_objects(
    drawing: Element, location: SourceLocation, job: RenderJob
) -> Iterator[Diagnostic]:
    """Yield a diagnostic if `drawing` has a `<foreignObject>`, which WeasyPrint silently omits."""
    if drawing.find(f".//{_NAMESPACE}foreignObject") is not None:
        message = "this SVG has its labels in HTML, which a PDF cannot show. Use <text>."
        yield Diagnostic(job.find_line("<foreignObject") or location, message)
