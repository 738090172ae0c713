"""The HTML writer for the PDF renderer. Each element records its source location."""

from collections.abc import Mapping
from html import escape

from report.diagnostics import SourceLocation
from report.formatting.locale import Language
from report.model import tree
from report.model.figures import Drawing
from report.model.formula import Formula
from report.model.settings import DocumentSettings

from .writer import HtmlWriter, format_attributes


class PrintWriter(HtmlWriter):
    """Renders footnotes for the page footer, and plots and formulas as XObject references."""

    def __init__(
        self,
        settings: DocumentSettings,
        language: Language,
        error_locations: set[SourceLocation],
        document_location: SourceLocation,
    ) -> None:
        super().__init__(settings, language, error_locations)
        self.xobject_indexes: dict[Drawing | Formula, int] = {}
        self.location_indexes: dict[SourceLocation, int] = {document_location: 0}
        self.character_locations: dict[str, SourceLocation] = {}
        self._is_in_footnote = False

    def format_location_attributes(self, node: tree.Node) -> str:
        index = self.location_indexes.setdefault(node.location, len(self.location_indexes))
        return f' data-location="{index}"{super().format_location_attributes(node)}'

    def render_text(self, text: str, location: SourceLocation) -> str:
        if not (text.isascii() and text.isprintable()):
            for character in set(text):
                self.character_locations.setdefault(character, location)
        return super().render_text(text, location)

    def render_formula(self, formula: Formula, style: str) -> str:
        attributes = {
            "class": "math",
            "src": self._register_xobject(formula),
            "style": style or None,
        }
        return f'<img{format_attributes(attributes)} alt="{escape(formula.speech)}">'

    def get_plot_url(self, plot: tree.Plot) -> str:
        return self._register_xobject(plot.drawing)

    def get_image_url(self, image: tree.Image) -> str:
        if not image.file or not image.file.pdf:
            return super().get_image_url(image)
        picture, (width, height) = image.picture, image.file.size
        return self._register_xobject(
            Drawing.from_pdf(image.file.pdf, width, height, picture.path, picture.alt)
        )

    def render_footnote(self, footnote: tree.Footnote) -> str:
        if footnote.is_repeated:
            return f'<a href="#{footnote.anchor}"><sup>{footnote.number}</sup></a>'
        self._is_in_footnote = True
        html = self.render_nodes(footnote.children).strip()
        self._is_in_footnote = False
        location_attributes = self.format_location_attributes(footnote)
        return f'<span class="footnote" id="{footnote.anchor}"{location_attributes}>{html}</span>'

    def render_block(
        self, tag: str, node: tree.Node, html: str, attributes: Mapping[str, object] = {}
    ) -> str:
        """Use a `span` inside a footnote, since a block element would close the enclosing `p`."""
        if self._is_in_footnote:
            tag, attributes = "span", {**attributes, "class": f"{tag}-in-note"}
        return super().render_block(tag, node, html, attributes)

    def _register_xobject(self, xobject: Drawing | Formula) -> str:
        return f"xobject:{self.xobject_indexes.setdefault(xobject, len(self.xobject_indexes))}"
