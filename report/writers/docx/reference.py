"""The reference document, from which pandoc takes styles, page setup, header and footer."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import PurePosixPath

from lxml import etree

from report.diagnostics import BuildError, ContentError, Diagnostic, SourceLocation
from report.model.project import Project
from report.model.settings import DocumentSettings, PageGeometry

from .package import (
    DOCUMENT_PART,
    DOCUMENT_RELATIONSHIPS_PART,
    FOOTNOTE_RELATIONSHIPS_PART,
    STYLES_PART,
    Element,
    Package,
    parse_xml,
    to_qname,
)
from .pandoc import Pandoc
from .properties import RunProperties, make_xml, to_twips
from .styles import TEXT_FONT, build_styles, make_table_style

REFERENCE_DOCUMENT_PATH = "templates/reference.docx"

_FOOTER_RELATIONSHIP_TYPE = (
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footer"
)
_TAGS_BEFORE_PAGE_SIZE = ("headerReference", "footerReference", "footnotePr", "endnotePr", "type")


@dataclass(frozen=True)
class ReferenceDocument:
    """A reference document that defines every required style, and its page geometry."""

    content: bytes
    page: PageGeometry
    table_style_id: str  # the ID of the style named "Table"


def load_reference_document(project: Project, pandoc: Pandoc) -> ReferenceDocument:
    """Return the project's reference document, or the default one if `project` has none."""
    settings = project.document
    if not project.files.exists(REFERENCE_DOCUMENT_PATH):
        return _complete_reference_document(_build_default_package(pandoc, settings), settings)
    try:
        return _complete_reference_document(
            Package(project.files.read_bytes(REFERENCE_DOCUMENT_PATH)), settings
        )
    except ContentError as error:
        raise BuildError(Diagnostic(SourceLocation(REFERENCE_DOCUMENT_PATH), str(error))) from None
    except zipfile.BadZipFile, zlib.error, KeyError, ValueError, etree.XMLSyntaxError:
        message = "this file is corrupt or is not a Word file. Save it from Word as a .docx."
        raise BuildError(Diagnostic(SourceLocation(REFERENCE_DOCUMENT_PATH), message)) from None


def _build_default_package(pandoc: Pandoc, settings: DocumentSettings) -> Package:
    """Return pandoc's reference document with the configured font, page numbers and no styles."""
    package = Package(pandoc.read_default_reference_document())
    run_properties = RunProperties(settings.style.font_name or TEXT_FONT, size=settings.style.size)
    paragraph_defaults = make_xml("pPrDefault", make_xml("pPr", make_xml("widowControl")))
    defaults = make_xml(
        "docDefaults", make_xml("rPrDefault", run_properties.to_xml()) + paragraph_defaults
    )
    package.set_root(STYLES_PART, parse_xml(make_xml("styles", defaults)))

    page_number = make_xml("fldSimple", make_xml("r", make_xml("t", "1")), instr="PAGE")
    footer = make_xml("p", make_xml("pPr", make_xml("pStyle", val="Footer")) + page_number)
    package.set_root("word/footer1.xml", parse_xml(make_xml("ftr", footer)))
    relationships = package.get_root(DOCUMENT_RELATIONSHIPS_PART)
    etree.SubElement(
        relationships,
        relationships[0].tag,
        Id="rId900",
        Type=_FOOTER_RELATIONSHIP_TYPE,
        Target="footer1.xml",
    )
    section = '<w:footerReference w:type="default" r:id="rId900"/>'
    section += make_xml("titlePg") if settings.cover else ""
    package.set_root(
        DOCUMENT_PART,
        parse_xml(make_xml("document", make_xml("body", make_xml("sectPr", section)))),
    )

    # Without this, Word opens the file in its compatibility mode.
    compatibility_mode = make_xml(
        "compatSetting",
        name="compatibilityMode",
        uri="http://schemas.microsoft.com/office/word",
        val=15,
    )
    package.get_root("word/settings.xml").append(parse_xml(make_xml("compat", compatibility_mode)))
    return package


def _complete_reference_document(package: Package, settings: DocumentSettings) -> ReferenceDocument:
    """Add the missing styles to `package`, remove its content and set the PDF's paper size."""
    style_ids = _add_styles(package.get_root(STYLES_PART), settings)
    body = package.get_root(DOCUMENT_PART).find(to_qname("body"))
    if body is None:
        raise ValueError("the document part has no w:body element")
    section = body.find(to_qname("sectPr"))
    section = parse_xml(make_xml("sectPr")) if section is None else section
    body[:] = [section]  # pandoc uses the first w:sectPr in the body
    _remove_images_and_hyperlinks(package)
    page = _set_page_geometry(section, settings.geometry)
    return ReferenceDocument(package.to_bytes(), page, style_ids["table"])


def _remove_images_and_hyperlinks(package: Package) -> None:
    """Remove the body's and footnotes' image and hyperlink relationships, and unused media.

    Pandoc would copy them to the output as hidden data, and they may belong to another report.
    """
    for part in {DOCUMENT_RELATIONSHIPS_PART, FOOTNOTE_RELATIONSHIPS_PART} & package.parts.keys():
        relationships = package.get_root(part)
        relationships[:] = [
            relationship
            for relationship in relationships
            if not relationship.get("Type", "").endswith(("/image", "/hyperlink"))
        ]
    relationship_roots = [
        package.get_root(name) for name in package.parts if name.endswith(".rels")
    ]
    used_filenames = {
        PurePosixPath(relationship.get("Target", "")).name
        for relationships in relationship_roots
        for relationship in relationships
    }
    for name in list(package.parts):
        if name.startswith("word/media/") and PurePosixPath(name).name not in used_filenames:
            del package.parts[name]
    content_types = package.get_root("[Content_Types].xml")
    content_types[:] = [
        entry
        for entry in content_types
        if "PartName" not in entry.attrib or entry.get("PartName")[1:] in package.parts
    ]


def _add_styles(root: Element, settings: DocumentSettings) -> dict[str, str]:
    """Add the missing styles to `root`, and return all style IDs, keyed by lowercase name.

    Styles are matched by name, because Word localizes their IDs but stores their names in English.
    """
    existing_ids = {
        name.get(to_qname("val"), "").lower(): name.getparent().get(to_qname("styleId"))
        for name in root.iterfind(f"{to_qname('style')}/{to_qname('name')}")
    }
    missing_styles = [
        style for style in build_styles(settings.style) if style.name.lower() not in existing_ids
    ]
    style_ids = {
        style.name.lower(): "".join(map(_capitalize_first_letter, style.name.split()))
        for style in missing_styles
    }
    style_ids = {"table": "Table", **style_ids, **existing_ids}
    root.extend(parse_xml(style.to_xml(style_ids)) for style in missing_styles)
    if "table" not in existing_ids:
        root.append(parse_xml(make_table_style(settings.style, style_ids["table"])))
    return style_ids


def _capitalize_first_letter(word: str) -> str:
    return word[0].upper() + word[1:]


def _set_page_geometry(section: Element, page: PageGeometry) -> PageGeometry:
    """Set the page size of `section` from `page`, and its margins too if it defines none.

    Return the resulting geometry.
    """
    for size in section.findall(to_qname("pgSz")):
        section.remove(size)
    index = sum(child.tag in map(to_qname, _TAGS_BEFORE_PAGE_SIZE) for child in section)
    section.insert(
        index, parse_xml(make_xml("pgSz", w=to_twips(page.width), h=to_twips(page.height)))
    )
    margins = section.find(to_qname("pgMar"))
    if margins is None:
        side, top, bottom = (
            to_twips(page.side_margin),
            to_twips(page.top_margin),
            to_twips(page.bottom_margin),
        )
        sides = {"top": top, "right": side, "bottom": bottom, "left": side}
        default_margins = make_xml("pgMar", **sides, header=top // 2, footer=bottom // 2, gutter=0)
        section.insert(index + 1, parse_xml(default_margins))
        return page

    def get_margin_points(name: str) -> float:
        return abs(float(margins.get(to_qname(name), 0))) / 20

    side_margin = (
        get_margin_points("left") + get_margin_points("right") + get_margin_points("gutter")
    ) / 2
    return PageGeometry(
        page.width, page.height, side_margin, get_margin_points("top"), get_margin_points("bottom")
    )
