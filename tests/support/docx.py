"""Helpers for inspecting a Word file."""

import zipfile

from lxml import etree

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
}


def select_xpath(element, path):
    return element.xpath(path, namespaces=NAMESPACES)


def get_text(element):
    """Return the text of `element`, with equations in ‹› and line breaks as newlines."""
    fragments = []
    for child in select_xpath(element, ".//w:t | .//w:br | .//w:r/w:tab | .//m:oMath"):
        match etree.QName(child).localname:
            case "oMath":
                fragments.append(f"‹{''.join(select_xpath(child, './/m:t/text()'))}›")
            case "t":
                fragments.append(child.text or "")
            case name:
                fragments.append("\n" if name == "br" else " ")
    return "".join(fragments).replace("\u2002", " ").replace("\u200b", "")


def read_parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_parts(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


class WordFile:
    def __init__(self, path):
        self.parts = read_parts(path)
        self.body, self.styles = self.parse_part("document")[0], self.parse_part("styles")

    def parse_part(self, name):
        return etree.fromstring(self.parts[f"word/{name}.xml"])

    def select_in_body(self, path):
        return select_xpath(self.body, path)

    def get_texts(self, path):
        return [get_text(element) for element in self.select_in_body(path)]

    def get_texts_with_style(self, style_id):
        """Return the text of each paragraph whose style ID is `style_id`."""
        return self.get_texts(f".//w:p[w:pPr/w:pStyle/@w:val='{style_id}']")

    def find_table(self, cell_text):
        """Return the only table that has a cell whose text equals `cell_text`."""
        [table] = self.select_in_body(f"w:tbl[.//w:tc[normalize-space()='{cell_text}']]")
        return table


def get_cell_texts(table):
    return [
        [get_text(cell) for cell in select_xpath(row, "w:tc")]
        for row in select_xpath(table, "w:tr")
    ]
