"""The HTML writer for browsers."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from xml.etree import ElementTree

from report.diagnostics import SourceLocation
from report.formatting.locale import Language
from report.model import tree
from report.model.formula import Formula
from report.model.images import to_data_url
from report.model.settings import DocumentSettings
from report.system.paths import compute_digest

from .writer import HtmlWriter, format_attributes

type UrlProvider = Callable[[bytes, str], str]  # (content, media type) -> URL

_NUMBER = re.compile(r"−?\d(?:[\d.,'’\s]*\d)?\s?%?")


class ScreenWriter(HtmlWriter):
    """Renders footnotes at the end of their section, and formulas as SVG over hidden TeX."""

    def __init__(
        self,
        settings: DocumentSettings,
        language: Language,
        error_locations: set[SourceLocation],
        get_url: UrlProvider = to_data_url,
    ) -> None:
        super().__init__(settings, language, error_locations)
        self._get_url = get_url
        self._footnotes: list[str] = []
        self._outlines: dict[str, str] = {}  # by id

    def render_section(self, section: tree.Section) -> str:
        html = super().render_section(section)
        footnotes, self._footnotes = "".join(self._footnotes), []
        return f'{html}<aside class="notes">{footnotes}</aside>' if footnotes else html

    def render_footnote(self, footnote: tree.Footnote) -> str:
        number = footnote.number
        if footnote.is_repeated:
            return f'<a href="#{footnote.anchor}"><sup>{number}</sup></a>'
        backlink = f'<a href="#_call-{number}"><sup>{number}</sup></a>'
        self._footnotes.append(
            f'<div id="{footnote.anchor}">{backlink} {self.render_nodes(footnote.children)}</div>'
        )
        return f'<a id="_call-{number}" href="#{footnote.anchor}"><sup>{number}</sup></a>'

    def get_plot_url(self, plot: tree.Plot) -> str:
        return self._get_url(plot.drawing.svg, "image/svg+xml")

    def get_image_url(self, image: tree.Image) -> str:
        assert image.file
        return self._get_url(image.file.content, image.file.media_type)

    def render_formula(self, formula: Formula, style: str) -> str:
        """Return the SVG with invisible TeX, which is what gets copied and searched."""
        parsed = _parse_formula_svg(formula.svg)
        self._outlines.update(parsed.outlines)
        hidden_text = f'<span class="tex">${escape(formula.tex)}$</span>'
        # Some numbers differ between TeX and displayed text, as in 1{,}234 and 96.2\%.
        if any(number.strip() not in formula.tex for number in _NUMBER.findall(formula.text)):
            hidden_text += f'<span class="tex as-read">{escape(formula.text)}</span>'
        span_attributes = {"class": "math", "role": "img", "aria-label": formula.speech}
        svg_attributes = {
            "viewBox": parsed.view_box,
            "style": f"width:{formula.width:.3f}em;{style}",
        }
        svg = f"<svg{format_attributes(svg_attributes)}>{parsed.shapes}</svg>"
        return f"<span{format_attributes(span_attributes)}>{hidden_text}{svg}</span>"

    def render_glyph_definitions(self) -> str:
        """Return a hidden SVG that defines the glyph outlines shared by all formulas."""
        paths = "".join(
            f'<path id="{outline_id}" d="{outline}"/>'
            for outline_id, outline in self._outlines.items()
        )
        return f'<svg class="glyphs" aria-hidden="true"><defs>{paths}</defs></svg>' if paths else ""


@dataclass(frozen=True)
class _FormulaSvg:
    """A formula's SVG with its glyph outlines extracted, so that a page defines each once."""

    view_box: str
    shapes: str
    outlines: dict[str, str]  # by id


@functools.lru_cache(maxsize=4096)
def _parse_formula_svg(source: str) -> _FormulaSvg:
    """Parse `source`. Outline ids are content hashes, so one formula never affects another."""
    svg = ElementTree.fromstring(source)
    defined_outlines = {
        f"#{path.get('id')}": path.get("d", "") for path in svg.iterfind(".//{*}path")
    }
    used_outlines: dict[str, str] = {}

    def render_shape(shape: ElementTree.Element) -> str:
        tag, attributes = shape.tag.rpartition("}")[2], dict(shape.attrib)
        if tag == "defs":
            return ""
        if tag == "use":
            outline = defined_outlines[attributes["href"]]
            outline_id = _compute_outline_id(outline)
            used_outlines[outline_id], attributes["href"] = outline, f"#{outline_id}"
        content = escape(shape.text or "") + "".join(map(render_shape, shape))
        return f"<{tag}{format_attributes(attributes)}>{content}</{tag}>"

    return _FormulaSvg(svg.get("viewBox", ""), "".join(map(render_shape, svg)), used_outlines)


@functools.cache
def _compute_outline_id(outline: str) -> str:
    return f"_g{compute_digest(outline.encode())[:10]}"
