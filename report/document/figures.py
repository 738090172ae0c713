"""The pass that loads image files and scales each figure to fit the page."""

import math
from dataclasses import replace

from report.config.assets import load_image
from report.diagnostics import ContentError, describe_missing_glyph
from report.formatting.captions import PANEL_WIDTH_FRACTION
from report.model import tree
from report.model.figures import MIN_FONT_SIZE, SMALL_FONT_SIZE, Drawing, Picture
from report.model.project import Memoize, Project
from report.model.settings import PageGeometry
from report.model.tree import Captioned, Document, Environment, Image, Node, Plot, Tag


def fit_figures(document: Document, project: Project, memoize: Memoize) -> Document:
    """Return `document` with its image files loaded and the size of each plot set."""

    def fit_node(node: Node, page: PageGeometry) -> Node:
        match node:
            case Environment(kind="landscape"):
                return tree.transform_tree(node, lambda child: try_fit_node(child, page.landscape))
            case Captioned(kind="figure") if not node.column_count:
                return _arrange_panels(node, page)
            case Image(file=None):
                path = node.picture.path
                if not node.picture.alt.strip():
                    load_image(project.files, path, memoize)  # report a missing file first
                    raise ContentError(
                        f'"{path}" needs a description (alt text) for screen readers.'
                    )
                return replace(node, file=load_image(project.files, path, memoize))
            case Tag(name="img"):
                attributes = dict(node.attributes)
                picture = Picture(attributes.pop("src", ""), attributes.pop("alt", ""))
                return fit_node(
                    Image(node.location, picture, attributes=tuple(attributes.items())), page
                )
        return node

    def try_fit_node(node: Node, page: PageGeometry = project.document.geometry) -> Node:
        try:
            return fit_node(node, page)
        except ContentError as error:
            return tree.make_error_node(node.location, str(error))

    return tree.transform_tree(document, try_fit_node)


def _arrange_panels(figure: Captioned, page: PageGeometry) -> Captioned:
    """Return `figure` with its column count set and each panel scaled to fit `page`."""
    column_count = _choose_column_count(figure, page)
    width, height = _compute_panel_size(len(figure.panels), column_count, page)
    panels = (_scale_panel(panel, width, height) for panel in figure.panels)
    return replace(figure, column_count=column_count, panels=tuple(panels))


def _choose_column_count(figure: Captioned, page: PageGeometry) -> int:
    """Return the number of panels per row: 3, unless 2 form a square or are more legible."""
    panel_count = len(figure.panels)
    if panel_count in (1, 2, 4):
        return min(panel_count, 2)
    three_column_font_size = _compute_min_font_size(figure, 3, page)
    two_column_font_size = _compute_min_font_size(figure, 2, page)
    return 2 if three_column_font_size < min(SMALL_FONT_SIZE, two_column_font_size) else 3


def _compute_panel_size(
    panel_count: int, column_count: int, page: PageGeometry
) -> tuple[float, float]:
    """Return the width and height available to each panel, in points."""
    width = page.text_width * (1 if panel_count == 1 else PANEL_WIDTH_FRACTION / column_count)
    return width, page.max_figure_height / math.ceil(panel_count / column_count)


def _compute_min_font_size(figure: Captioned, column_count: int, page: PageGeometry) -> float:
    """Return the smallest font size in the plots of `figure` after they are scaled to fit."""
    width, height = _compute_panel_size(len(figure.panels), column_count, page)
    drawings = [plot.drawing.select_layout(width) for plot in tree.find_nodes(figure, Plot)]
    return min(
        (drawing.font_size * _compute_scale(drawing, width, height) for drawing in drawings),
        default=math.inf,
    )


def _compute_scale(drawing: Drawing, width: float, height: float) -> float:
    return min(1, width / drawing.width, height / drawing.height)


def _scale_panel(panel: Node, width: float, height: float) -> Node:
    """Return `panel` scaled to fit `width` and `height`, or an error node if it is illegible."""
    if isinstance(panel, Image):
        return replace(panel, max_height=height)
    assert isinstance(panel, Plot)
    drawing = panel.drawing.select_layout(width)
    scale = _compute_scale(drawing, width, height)
    if scale < 0.9 and scale * drawing.font_size < MIN_FONT_SIZE:
        inches = f"{drawing.width / 72:.1f} by {drawing.height / 72:.1f} inches"
        return tree.make_error_node(
            panel.location,
            f"{panel.drawing.name} is {inches}, so its labels would shrink too far to read. Make "
            f"it {width / 72:.0f} inches wide, with no text far outside its axes.",
        )
    if drawing.missing_characters:
        return tree.make_error_node(
            panel.location,
            describe_missing_glyph(drawing.missing_characters[0], f" in {panel.drawing.name}"),
        )
    return Plot(panel.location, drawing, scale * drawing.width)
