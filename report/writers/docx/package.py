"""Reading and writing of an OOXML package: a zip archive of XML parts and media files."""

import io
import zipfile

from lxml import etree

type Element = etree.Element

_WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
DOCUMENT_PART, STYLES_PART = "word/document.xml", "word/styles.xml"
DOCUMENT_RELATIONSHIPS_PART, FOOTNOTE_RELATIONSHIPS_PART = (
    "word/_rels/document.xml.rels",
    "word/_rels/footnotes.xml.rels",
)

_NAMESPACE_DECLARATIONS = f'xmlns:w="{_WORD_NAMESPACE}" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def to_qname(name: str) -> str:
    """Return the element or attribute `name`, qualified with the WordprocessingML namespace."""
    return f"{{{_WORD_NAMESPACE}}}{name}"


def parse_xml(xml: str) -> Element:
    """Parse the element in `xml`, which may use the prefixes `w` and `r` without declaring them."""
    return etree.fromstring(f"<outer {_NAMESPACE_DECLARATIONS}>{xml}</outer>", _PARSER)[0]


class Package:
    """The parts of a Word file, keyed by part name."""

    def __init__(self, content: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self._parsed_roots: dict[str, Element] = {}

    def get_root(self, name: str) -> Element:
        """Return the root element of the part `name`. `to_bytes` includes any changes to it."""
        if name not in self._parsed_roots:
            self._parsed_roots[name] = etree.fromstring(self.parts[name], _PARSER)
        return self._parsed_roots[name]

    def set_root(self, name: str, root: Element) -> None:
        """Add or replace the part `name`, with `root` as its root element."""
        self.parts[name], self._parsed_roots[name] = b"", root

    def to_bytes(self) -> bytes:
        """Return the zip archive. Its timestamps are constant, so the output is reproducible."""
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for name, content in self.parts.items():
                if name in self._parsed_roots:
                    root = self._parsed_roots[name]
                    content = etree.tostring(root, encoding="UTF-8", standalone=True)
                is_picture = name.endswith((".png", ".jpg"))  # already compressed
                compression = zipfile.ZIP_STORED if is_picture else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), content, compression)
        return output.getvalue()
