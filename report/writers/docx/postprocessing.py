"""Postprocessing of the Word file that pandoc writes."""

import copy
from collections.abc import Sequence

from lxml import etree

from report.model.settings import DocumentSettings

from .elements import RUN_PROPERTIES_TAG
from .libreoffice import apply_libreoffice_workarounds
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
from .properties import make_xml

# The properties that pandoc or this package writes, in schema order. Word rejects any other order.
_PARAGRAPH_PROPERTY_ORDER = (
    "pStyle keepNext keepLines numPr pBdr shd bidi spacing ind jc outlineLvl rPr sectPr".split()
)
_RUN_PROPERTY_ORDER = (
    "rStyle rFonts b bCs i iCs smallCaps strike color position sz szCs highlight u shd vertAlign "
    "rtl lang"
).split()
_FOOTNOTES_PART = "word/footnotes.xml"
_DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
_CORE_PROPERTIES = "{http://schemas.openxmlformats.org/package/2006/metadata/core-properties}"


def postprocess_docx(docx: bytes, settings: DocumentSettings) -> bytes:
    """Return `docx` with valid properties and sections, and with the metadata of `settings`."""
    package = Package(docx)
    for part in (DOCUMENT_PART, _FOOTNOTES_PART):
        _merge_paragraph_properties(package.get_root(part))
        _distribute_run_properties(package.get_root(part))
        _add_paragraphs_after_tables(package.get_root(part))
        apply_libreoffice_workarounds(package.get_root(part))
    _add_footnote_image_relationships(package)
    _complete_sections(package.get_root(DOCUMENT_PART).find(to_qname("body")))
    _set_language(package.get_root(STYLES_PART), settings.language)
    _set_core_properties(package.get_root("docProps/core.xml"), settings)
    return package.to_bytes()


def _merge_paragraph_properties(root: Element) -> None:
    """Merge the `w:pPr` that `make_paragraph` appends to a paragraph with pandoc's `w:pPr`."""
    for paragraph in list(root.iter(to_qname("p"))):
        if containers := paragraph.findall(to_qname("pPr")):
            paragraph.insert(0, _merge_properties(containers, _PARAGRAPH_PROPERTY_ORDER))


def _distribute_run_properties(root: Element) -> None:
    """Copy the properties of each `RUN_PROPERTIES_TAG` wrapper to its runs, and unwrap them.

    If nested wrappers set the same property, the innermost takes precedence.
    """
    for wrapper in reversed(list(root.iter(RUN_PROPERTIES_TAG))):
        properties = wrapper[0]
        wrapper.remove(properties)
        for run in list(wrapper.iter(to_qname("r"))):
            run.insert(0, copy.deepcopy(properties))
            _merge_properties(run.findall(to_qname("rPr")), _RUN_PROPERTY_ORDER)
    etree.strip_tags(root, RUN_PROPERTIES_TAG)


def _merge_properties(containers: list[Element], order: Sequence[str]) -> Element:
    """Merge all `containers` into the first, in the property `order`, and return the first.

    Of two properties with the same name, the later takes precedence.
    """
    first, *others = containers
    if others:
        by_name = {
            etree.QName(child).localname: child for container in containers for child in container
        }
        first[:] = [by_name.pop(name) for name in order if name in by_name] + [*by_name.values()]
        for other in others:
            other.getparent().remove(other)
    return first


def _add_paragraphs_after_tables(root: Element) -> None:
    """Insert a thin, empty paragraph after each table that no paragraph follows.

    Word merges adjacent tables, and rejects a file in which a cell ends with a table.
    """
    thin_paragraph = make_xml(
        "p", make_xml("pPr", make_xml("spacing", before=0, after=0, line=20, lineRule="exact"))
    )
    for table in root.findall(f".//{to_qname('tbl')}"):
        following = next(table.itersiblings(to_qname("p"), to_qname("tbl")), None)
        if following is None or following.tag != to_qname("p"):
            table.addnext(parse_xml(thin_paragraph))


def _add_footnote_image_relationships(package: Package) -> None:
    """Copy the relationships of images in footnotes from the document part to the footnotes part.

    Pandoc 2 declares them only for the document part, which Word reports as corruption.
    """
    relationships = package.get_root(FOOTNOTE_RELATIONSHIPS_PART)
    used_ids = package.get_root(_FOOTNOTES_PART).xpath("//@*[local-name()='embed']")
    missing_ids = set(used_ids) - {relationship.get("Id") for relationship in relationships}
    relationships.extend(
        copy.deepcopy(relationship)
        for relationship in package.get_root(DOCUMENT_RELATIONSHIPS_PART)
        if relationship.get("Id") in missing_ids
    )


def _complete_sections(body: Element) -> None:
    """Copy the margins, header and footer of the final section to each section break in `body`.

    Remove the page breaks and empty sections that would produce blank pages.
    """
    final_section = body.find(to_qname("sectPr"))
    for placeholder in body.findall(f"{to_qname('p')}/{to_qname('pPr')}/{to_qname('sectPr')}"):
        section, paragraph = copy.deepcopy(final_section), placeholder.getparent().getparent()
        if placeholder[0].get(to_qname("orient")) == "landscape":
            size = section.find(to_qname("pgSz"))
            landscape_size = make_xml(
                "pgSz", w=size.get(to_qname("h")), h=size.get(to_qname("w")), orient="landscape"
            )
            section.replace(size, parse_xml(landscape_size))
        placeholder.getparent().replace(placeholder, section)
        for sibling in (paragraph.getprevious(), paragraph.getnext()):
            if _is_page_break(sibling):
                body.remove(sibling)
        previous = paragraph.getprevious()
        if previous is None or previous.find(f"{to_qname('pPr')}/{to_qname('sectPr')}") is not None:
            body.remove(paragraph)
        elif paragraph.getnext() is final_section:
            body.remove(paragraph)
            body.replace(final_section, section)
    for section in list(body.iter(to_qname("sectPr")))[1:]:
        etree.strip_elements(section, to_qname("titlePg"))


def _is_page_break(block: Element | None) -> bool:
    path = f"{to_qname('r')}/{to_qname('br')}[@{to_qname('type')}='page']"
    return block is not None and block.find(path) is not None


def _set_language(styles: Element, language_code: str) -> None:
    """Set `language_code` for spell checking and hyphenation, overriding that of any style."""
    defaults = styles
    for name in ("docDefaults", "rPrDefault", "rPr"):
        if defaults.find(to_qname(name)) is None:
            defaults.insert(0, parse_xml(make_xml(name)))
        defaults = defaults.find(to_qname(name))
    if defaults.find(to_qname("lang")) is None:
        defaults.append(parse_xml(make_xml("lang")))
    for language in styles.iter(to_qname("lang")):
        language.set(to_qname("val"), language_code)


def _set_core_properties(root: Element, settings: DocumentSettings) -> None:
    """Replace the core properties under `root` with the title, authors, language and keywords.

    The dates are omitted, because pandoc runs with SOURCE_DATE_EPOCH=0 and writes 1970.
    """
    root[:] = []
    properties = {
        f"{_DUBLIN_CORE}title": settings.title,
        f"{_DUBLIN_CORE}creator": "; ".join(map(str, settings.authors)),
        f"{_DUBLIN_CORE}language": settings.language,
        f"{_CORE_PROPERTIES}keywords": ", ".join(settings.keywords),
    }
    for name, value in properties.items():
        etree.SubElement(root, name).text = value
