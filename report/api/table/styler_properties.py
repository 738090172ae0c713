"""Conversion of a Styler's CSS to a `CellStyle`. An unsupported declaration is an error."""

from collections.abc import Callable
from typing import Any

import tinycss2
from tinycss2.color4 import parse_color

from report.formatting.colors import to_hex
from report.model.settings import POINTS_PER_PIXEL
from report.model.tables import Bar, Border, CellStyle

type Properties = dict[str, Any]  # keyed by CellStyle field, or like "border-top-width"
type Tokens = list[Any]  # tinycss2 nodes

# These are ignored, because the document's layout positions and sizes the cells.
_LAYOUT_PROPERTIES = (
    *("width", "min-width", "max-width", "height", "min-height", "max-height", "line-height"),
    *("padding", "margin", "white-space", "vertical-align", "border-collapse", "border-spacing"),
    *("table-layout", "caption-side", "position", "top", "left", "z-index", "cursor", "box-sizing"),
    "background-size",  # the height of a bar
)
_SIDES = ("top", "right", "bottom", "left")
_LINE_STYLES = ("solid", "dashed", "dotted", "double", "none", "hidden")
_LINE_WIDTHS = {"thin": 0.75, "medium": 2.25, "thick": 3.75}  # in points
_NOTEBOOK_FONT_SIZE = 9.75  # points; the font size of a table in a notebook
_POINTS_PER_UNIT = {
    "pt": 1,
    "px": POINTS_PER_PIXEL,
    "em": _NOTEBOOK_FONT_SIZE,
    "rem": _NOTEBOOK_FONT_SIZE,
}
_FONT_SIZES = {
    "x-small": 0.7,
    "small": 0.85,
    "smaller": 0.85,
    "medium": 1,
    "large": 1.2,
    "larger": 1.2,
}
_IS_BOLD_BY_WEIGHT = {"bold": True, "bolder": True, "normal": False, "lighter": False}
_ALIGNMENTS = {
    "left": "left",
    "start": "left",
    "center": "center",
    "right": "right",
    "end": "right",
}
_NO_COLOR_KEYWORDS = ("none", "transparent", "inherit", "initial", "unset", "currentcolor")


def parse_properties(css: str) -> Properties:
    """Parse the declarations in `css`. Raise `ValueError` for an unsupported one."""
    properties: Properties = {}
    for rule in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
        if rule.type != "declaration":
            raise ValueError(f"Table cannot parse the Styler's CSS {css[:80]!r}.")
        name, tokens = rule.lower_name, _strip_whitespace(rule.value)
        # pandas writes "color: None" or "color: " when a style function returns no color.
        if name.startswith(_LAYOUT_PROPERTIES) or not tokens:
            continue
        try:
            properties.update(_parse_declaration(name, tokens))
        except LookupError, ValueError:
            value = tinycss2.serialize(rule.value).strip()[:80]
            raise ValueError(
                f'Table does not support the Styler\'s "{name}: {value}". It supports colors, '
                "bars, borders, opacity, text-align, text-decoration, and font weight, style "
                "and size."
            ) from None
    return properties


def to_cell_style(properties: Properties) -> CellStyle:
    """Convert `properties` to a `CellStyle`, resolving opacity and borders."""
    fields = {name: value for name, value in properties.items() if not name.startswith("border")}
    if (opacity := fields.pop("opacity", 1)) < 1:
        fields["color"] = _parse_color(_tokenize_css(fields.get("color") or "black"), opacity)
        if fields.get("background"):
            fields["background"] = _parse_color(_tokenize_css(fields["background"]), opacity)
    borders = []
    for side in _SIDES:
        style = properties.get(f"border-{side}-style", "none")
        width = properties.get(f"border-{side}-width", _LINE_WIDTHS["medium"])
        color = properties.get(f"border-{side}-color") or fields.get("color") or "#000000"
        if width and style not in ("none", "hidden"):
            borders.append(Border(side, width, style, color))
    return CellStyle(**fields, borders=tuple(borders))


def _parse_declaration(name: str, tokens: Tokens) -> Properties:
    """Parse one declaration. Raise `ValueError` or `LookupError` if it is unsupported."""
    match name:
        case "color":
            return {"color": _parse_color(tokens)}
        case "background" | "background-image" if _is_function(tokens[0], "linear-gradient"):
            return {"bar": _parse_bar(tokens)}
        case "background" | "background-color":
            return {"background": _parse_color(tokens)}
        case "font-weight" if tokens[0].type == "number":
            return {"bold": tokens[0].value >= 600}
        case "font-weight":
            return {"bold": _IS_BOLD_BY_WEIGHT[_parse_keyword(tokens)]}
        case "font-style":
            return {
                "italic": {"italic": True, "oblique": True, "normal": False}[_parse_keyword(tokens)]
            }
        case "font-size":
            return {"size": _parse_font_size(tokens)}
        case "text-align":
            return {"align": _ALIGNMENTS[_parse_keyword(tokens)]}
        case "text-decoration" | "text-decoration-line":
            lines = {_parse_keyword([token]) for token in tokens}
            if lines <= {"underline", "line-through", "none"}:
                return {"underline": "underline" in lines, "strike": "line-through" in lines}
        case "opacity":
            return {"opacity": _parse_fraction(tokens)}
        case _ if name.startswith("border"):
            return _parse_border(name.split("-")[1:], tokens)
    raise ValueError(name)


def _parse_border(name_parts: list[str], tokens: Tokens) -> Properties:
    """Parse a `border*` declaration. `name_parts` is ["top", "color"] for `border-top-color`."""
    sides = [part for part in name_parts if part in _SIDES] or _SIDES
    parsers: dict[str, Callable[[Tokens], Any]] = {
        "width": _parse_line_width,
        "style": _parse_line_style,
        "color": _parse_color,
    }
    components = [part for part in name_parts if part not in _SIDES]
    if components:
        [component] = components
        border = {component: parsers[component](tokens)}
    else:
        border = {"width": _LINE_WIDTHS["medium"], "style": "none", "color": ""}
        for token in tokens:
            keyword = token.lower_value if token.type == "ident" else ""
            is_width = token.type in ("dimension", "number") or keyword in _LINE_WIDTHS
            if is_width:
                component = "width"
            elif keyword in _LINE_STYLES:
                component = "style"
            else:
                component = "color"
            border[component] = parsers[component]([token])
    return {
        f"border-{side}-{component}": border[component] for side in sides for component in border
    }


def _parse_bar(tokens: Tokens) -> Bar | None:
    """Parse the gradient that `Styler.bar` emits: one color between two stops, else transparent."""
    gradient, *rest = tokens  # with `height`, the other tokens position the bar in the cell
    if any(token.type != "ident" for token in rest):
        raise ValueError("unexpected tokens after the gradient")
    arguments: list[Tokens] = [[]]
    for token in _strip_whitespace(gradient.arguments):
        if token == ",":
            arguments.append([])
        else:
            arguments[-1].append(token)
    if tinycss2.serialize(arguments[0]) != "90deg":
        raise ValueError("expected a 90deg gradient")
    stops = [(_parse_color(stop[:-1]), _parse_fraction(stop[-1:])) for stop in arguments[1:]]
    [color] = {color for color, _ in stops if color}
    start = stops[0][1] if not stops[0][0] else 0
    end = max(position for stop_color, position in stops if stop_color)
    return Bar(start, end, color) if end > start else None


def _parse_color(tokens: Tokens, opacity: float = 1) -> str:
    """Return the hex color composited over white at `opacity`, or "" for no color."""
    [token] = tokens
    if token.type == "ident" and token.lower_value in _NO_COLOR_KEYWORDS:
        return ""
    color = parse_color(token)
    if color is None:
        raise ValueError("expected a color")
    try:
        *channels, alpha = color.to("srgb")
    except NotImplementedError:
        raise ValueError("expected a color convertible to sRGB") from None
    alpha *= opacity
    composited = (alpha * min(max(channel or 0, 0), 1) + 1 - alpha for channel in channels)
    return to_hex(255 * channel for channel in composited) if alpha else ""


def _parse_font_size(tokens: Tokens) -> float:
    """Return a font size as a multiple of the default size."""
    if tokens[0].type == "ident":
        return _FONT_SIZES[_parse_keyword(tokens)]
    size = tokens[0].value / 100 if tokens[0].type == "percentage" else None
    return _check_range(size or _parse_length(tokens) / _NOTEBOOK_FONT_SIZE, 0.5, 3)


def _parse_line_width(tokens: Tokens) -> float:
    if tokens[0].type == "ident":
        return _LINE_WIDTHS[_parse_keyword(tokens)]
    return _check_range(_parse_length(tokens), 0, 10)


def _parse_line_style(tokens: Tokens) -> str:
    if (keyword := _parse_keyword(tokens)) not in _LINE_STYLES:
        raise ValueError("expected a line style")
    return keyword


def _parse_length(tokens: Tokens) -> float:
    [token] = tokens
    if token.type == "number" and token.value == 0:
        return 0
    if token.type != "dimension":
        raise ValueError("expected a length")
    return float(token.value * _POINTS_PER_UNIT[token.lower_unit])


def _parse_fraction(tokens: Tokens) -> float:
    [token] = tokens
    scale = {"number": 1, "percentage": 100}[token.type]
    return _check_range(token.value / scale, 0, 1)


def _parse_keyword(tokens: Tokens) -> str:
    [token] = tokens
    if token.type != "ident":
        raise ValueError("expected a keyword")
    return str(token.lower_value)


def _check_range(value: float, minimum: float, maximum: float) -> float:
    if not minimum <= value <= maximum:
        raise ValueError("out of range")
    return value


def _is_function(token: Any, name: str) -> bool:
    return bool(token.type == "function" and token.lower_name == name)


def _tokenize_css(css: str) -> Tokens:
    return list(tinycss2.parse_component_value_list(css))


def _strip_whitespace(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]
