"""Render tree nodes as HTML. Subclasses implement what differs between screen and print."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from html import escape

from report.diagnostics import SourceLocation
from report.formatting import captions, table_layout
from report.formatting.locale import Language
from report.model import tree
from report.model.formula import Formula
from report.model.settings import POINTS_PER_PIXEL, DocumentSettings
from report.model.tree import Node, Nodes

from . import tables
from .numbers import render_number

SHORT_CODE_LINE_LIMIT = 12  # a code block with fewer lines is not split across pages
MAX_CODE_WORD_LENGTH = 70
_STYLE_CLASSES = ("smallcaps", "upright")  # the other styles are elements


def format_attributes(attributes: Mapping[str, object] | Iterable[tuple[str, object]]) -> str:
    """Format `attributes` for a start tag, omitting those whose value is None."""
    pairs = dict(attributes).items()
    return "".join(f' {name}="{escape(str(value))}"' for name, value in pairs if value is not None)


class HtmlWriter(ABC):
    """Renders one document. Elements at `error_locations` are outlined, as in a draft."""

    def __init__(
        self, settings: DocumentSettings, language: Language, error_locations: set[SourceLocation]
    ) -> None:
        self.settings, self.language = settings, language
        self.geometry = settings.geometry
        self._error_locations = error_locations

    @abstractmethod
    def render_formula(self, formula: Formula, style: str) -> str:
        """Return the HTML for `formula`, with the CSS declarations in `style`."""

    @abstractmethod
    def get_plot_url(self, plot: tree.Plot) -> str:
        """Return the `src` attribute for `plot`."""

    @abstractmethod
    def render_footnote(self, footnote: tree.Footnote) -> str:
        """Return the HTML at the point where `footnote` is referenced."""

    def get_image_url(self, image: tree.Image) -> str:
        """Return the `src` attribute for `image`."""
        assert image.file
        return image.file.url

    def format_location_attributes(self, node: Node) -> str:
        """Return the attributes that depend on the source location of `node`."""
        return " data-fault" if node.location in self._error_locations else ""

    def render_text(self, text: str, location: SourceLocation) -> str:
        """Return `text`, which comes from a template or a value at `location`, as HTML."""
        return escape(text, quote=False)

    def render_section(self, section: tree.Section) -> str:
        """Return the HTML for the children of `section`."""
        return self.render_nodes(section.children)

    def render_nodes(self, nodes: Nodes) -> str:
        """Return the concatenated HTML for `nodes`."""
        return "".join(map(self._render_node, nodes))

    def render_block(
        self, tag: str, node: Node, html: str, attributes: Mapping[str, object] = {}
    ) -> str:
        """Return the block element `tag` for `node`, with `html` as its content."""
        return f"{self._render_start_tag(tag, node, attributes)}{html}</{tag}>\n"

    def _render_start_tag(self, tag: str, node: Node, attributes: Mapping[str, object]) -> str:
        return f"<{tag}{format_attributes(attributes)}{self.format_location_attributes(node)}>"

    def _render_node(self, node: Node) -> str:
        match node:
            case tree.Text():
                return self.render_text(node.text, node.location)
            case tree.Number():
                return render_number(node.text)
            case tree.Paragraph():
                return self.render_block("p", node, self.render_nodes(node.children))
            case tree.InlineMath(formula=Formula() as formula):
                return self._render_fitted_formula(formula)
            case tree.Code():
                return f"<code>{self.render_text(node.text, node.location)}</code>"
            case tree.Styled() if node.style in _STYLE_CLASSES:
                return f'<span class="{node.style}">{self.render_nodes(node.children)}</span>'
            case tree.Styled():
                return f"<{node.style}>{self.render_nodes(node.children)}</{node.style}>"
            case tree.LineBreak():
                return "<br>"
            case tree.Link():
                attributes = {"class": "ref" if node.is_reference else None, "href": node.url}
                return f"<a{format_attributes(attributes)}>{self.render_nodes(node.children)}</a>"
            case tree.Tag(is_closing=True):
                return f"</{node.name}>"
            case tree.Tag():
                return self._render_start_tag(node.name, node, dict(node.attributes))
            case tree.StyleSheet():
                return render_style_element(node.css)
            case tree.ErrorNode():
                return f'<mark class="fault">{escape(node.text)}</mark>'
            case tree.Footnote():
                return self.render_footnote(node)
            case tree.Equation():
                return self._render_equation(node)
            case tree.Heading():
                return self._render_heading(node)
            case tree.ItemList():
                return self._render_list(node)
            case tree.Container():
                return self.render_block(node.tag, node, self.render_nodes(node.children))
            case tree.HorizontalRule():
                return "<hr>\n"
            case tree.PageBreak():
                return '<div class="page-break"></div>\n'
            case tree.CodeBlock():
                return self._render_code_block(node)
            case tree.Environment(kind="landscape"):
                return self._render_landscape(node)
            case tree.Environment():
                return self._render_environment(node)
            case tree.Plot():
                return self._render_plot(node)
            case tree.Image():
                return self._render_image(node)
            case tree.Grid():
                blocks = self._render_table_blocks(node, self.language.words["table"])
                return self.render_block("div", node, "".join(blocks), {"class": "table"})
            case tree.Captioned():
                return self._render_captioned(node)
            case tree.Bibliography():
                return self._render_bibliography(node)
        raise AssertionError(f"unexpected {type(node).__name__} node in the final tree")

    def _render_list(self, items: tree.ItemList) -> str:
        """Return the HTML for a bulleted, numbered or task list."""
        html = ""
        for item in items.items:
            css_class = {None: None, False: "task", True: "task done"}[item.is_checked]
            html += self.render_block(
                "li", item, self.render_nodes(item.children), {"class": css_class}
            )
        if items.start is None:
            return self.render_block("ul", items, html)
        start_attributes = {
            "start": items.start,
            "style": f"counter-reset:list-item {items.start - 1}",
        }
        return self.render_block("ol", items, html, {} if items.start == 1 else start_attributes)

    def _render_fitted_formula(self, formula: Formula, width_fraction: float = 1) -> str:
        """Render `formula`, shrunk if slightly too wide. The page check reports a wider one."""
        available_width = self.geometry.text_width / self.settings.style.size
        max_width_rule = (
            "max-width:100%;"
            if 0.99 * width_fraction * available_width < formula.width < 1.2 * available_width
            else ""
        )
        return self.render_formula(
            formula, f"vertical-align:{-formula.depth:z.2f}em;{max_width_rule}"
        )

    def _render_equation(self, equation: tree.Equation) -> str:
        """Render `equation`. If any line is numbered, all reserve the space, to stay aligned."""
        has_numbers = any(line.is_numbered for line in equation.lines)
        html = ""
        for line in equation.lines:
            assert line.formula
            content = self._render_fitted_formula(
                line.formula, width_fraction=0.86 if has_numbers else 1
            )
            if has_numbers:
                number = f"({escape(line.number)})" if line.is_numbered else ""
                content = (
                    f'<span class="formula">{content}</span><span class="number">{number}</span>'
                )
            attributes = {"class": "equation", "id": line.anchor or None}
            html += f"{self._render_start_tag('span', line, attributes)}{content}</span>"
        return html

    def _render_heading(self, heading: tree.Heading) -> str:
        number = heading.label
        html, text = self.render_nodes(heading.children), tree.to_plain_text(heading.children)
        if number:
            html = f'<span class="number">{escape(number)}</span> {html}'
        attributes = {
            "id": heading.anchor,
            "data-title": f"{number} {text}".strip(),
            "data-text": text,
        }
        return self.render_block(f"h{min(heading.level + 1, 6)}", heading, html, attributes)

    def _render_code_block(self, code: tree.CodeBlock) -> str:
        html = ""
        for kind, text in code.runs:
            run = self.render_text(text, code.location)
            html += f'<span class="{kind}">{run}</span>' if kind else run
        source = "".join(text for _, text in code.runs)
        classes = ["short"] if source.count("\n") < SHORT_CODE_LINE_LIMIT else []
        if max(map(len, source.split()), default=0) > MAX_CODE_WORD_LENGTH:
            classes.append("unbroken-code")  # otherwise lines cannot break between highlighted runs
        return self.render_block("pre", code, html, {"class": " ".join(classes) or None})

    def _render_landscape(self, block: tree.Environment) -> str:
        outer_geometry, self.geometry = self.geometry, self.settings.geometry.landscape
        html = self.render_nodes(block.children)
        self.geometry = outer_geometry
        return self.render_block("div", block, html, {"class": "landscape"})

    def _render_environment(self, block: tree.Environment) -> str:
        """Render `block`. A theorem's label is inline; a callout's or algorithm's is above it."""
        label, name = f"<b>{escape(block.label)}</b>", self.render_nodes(block.name)
        if block.name_replaces_label:
            label, name = f"<b>{name}</b>", ""
        first, rest = block.children[:1], block.children[1:]
        if block.kind in tree.CALLOUT_KINDS:
            html = f'<p class="label">{label}</p>{self.render_nodes(first)}'
        elif block.kind == "algorithm":
            html = f'<p class="label">{label} {name}</p>{self.render_nodes(first)}'
        else:
            full_label = f'{label} <span class="name">({name})</span>' if name else label
            if first and isinstance(first[0], tree.Paragraph):
                paragraph_html = self.render_nodes(first[0].children)
                opening = f'<span class="label">{full_label}.</span> {paragraph_html}'
                html = self.render_block("p", first[0], opening)
            else:
                html = f'<p class="label">{full_label}.</p>{self.render_nodes(first)}'
        html += self.render_nodes(rest)
        if block.kind == "proof" and not _ends_with_text(block.children):
            html += '<p class="end-of-proof"></p>'
        classes = f"environment {block.kind}"
        if block.kind in tree.CALLOUT_KINDS:
            classes += " callout"
        return self.render_block("div", block, html, {"class": classes, "id": block.anchor})

    def _render_plot(self, plot: tree.Plot) -> str:
        attributes = {
            "class": "plot",
            "src": self.get_plot_url(plot),
            "style": f"width:{self._to_rem(plot.width)}",
            "width": round(plot.drawing.width / POINTS_PER_PIXEL),
            "height": round(plot.drawing.height / POINTS_PER_PIXEL),
            "alt": plot.drawing.alt,
        }
        return f"<img{format_attributes(attributes)}>"

    def _render_image(self, image: tree.Image) -> str:
        assert image.file
        author_attributes = dict(image.attributes)
        rules = []
        if image.picture.width:
            rules.append(f"width:{image.picture.width:.1%}")
        elif image.file.pdf and "width" not in author_attributes:
            rules.append(f"width:{self._to_rem(image.file.size[0])}")
        if 0 < image.max_height < self.settings.geometry.max_figure_height:
            rules.append(f"max-height:{self._to_rem(image.max_height)}")
        style = ";".join(filter(None, [*rules, author_attributes.get("style")])) or None
        attributes = {
            "class": None if author_attributes else "picture",
            **author_attributes,
            "style": style,
        }
        attributes.update(src=self.get_image_url(image), alt=image.picture.alt)
        return f"<img{format_attributes(attributes)}{self.format_location_attributes(image)}>"

    def _to_rem(self, points: float) -> str:
        """Convert `points` to a CSS length in rem, so that it scales with the font on screen."""
        return f"{points / self.settings.style.size:.4f}rem"

    def _render_table_blocks(self, grid: tree.Grid, name: str) -> list[str]:
        width = self.geometry.text_width / (
            table_layout.TABLE_FONT_SCALE * self.settings.style.size
        )
        return tables.render_table_blocks(
            grid, name, tables.TableContext(width, self.language, self.render_nodes)
        )

    def _render_captioned(self, block: tree.Captioned) -> str:
        is_long = captions.is_multiline_caption(
            block, self.geometry.text_width, self.settings.style.size
        )
        class_attribute = ' class="long"' if is_long else ""
        caption_html = f"<b>{escape(block.label)}.</b> {self.render_nodes(block.caption)}"
        caption = f"<figcaption{class_attribute}>{caption_html}</figcaption>"
        is_float = block.can_float and self.settings.floats
        if isinstance(grid := block.panels[0], tree.Grid):
            parts = self._render_table_blocks(grid, block.label)
            is_float = is_float and table_layout.is_short_table(grid) and len(parts) == 1
            html = caption + "".join(parts)
        else:
            html = f"<div>{self._render_panels(block)}</div>{caption}"
        attributes = {
            "class": f"{block.kind} floats" if is_float else block.kind,
            "id": block.anchor,
        }
        return self.render_block("figure", block, html, attributes)

    def _render_panels(self, figure: tree.Captioned) -> str:
        if len(figure.panels) == 1:
            return self.render_nodes(figure.panels)
        return "".join(
            f'<div class="panel of-{figure.column_count}">'
            f"{self._render_node(panel)}({letter})</div>"
            for panel, letter in captions.label_panels(figure)
        )

    def _render_bibliography(self, bibliography: tree.Bibliography) -> str:
        max_label_length = max(len(entry.label) for entry in bibliography.entries)
        indent = max(2.2, 0.55 * max_label_length + 0.3)
        html = ""
        for entry in bibliography.entries:
            label = (
                f'<span class="number" style="width:{indent:.1f}em">{escape(entry.label)}</span>'
            )
            hanging_indent = f"margin-left:{indent:.1f}em;text-indent:-{indent:.1f}em"
            text = (label if entry.label else "") + self.render_nodes(entry.children)
            html += self.render_block(
                "p", entry, text, {"id": entry.anchor or None, "style": hanging_indent}
            )
        return f'<div class="references">{html}</div>\n'


def _ends_with_text(blocks: Nodes) -> bool:
    """Return True if `blocks` ends with a line of text, which can hold the end-of-proof symbol."""
    match blocks:
        case [*_, tree.Paragraph(children=[*_, last])]:
            return not isinstance(last, tree.Equation)
    return False


def render_style_element(css: str) -> str:
    """Return a `<style>` element, with `css` escaped so that it cannot close the element."""
    return "<style>" + css.replace("</", "<\\/") + "</style>"
