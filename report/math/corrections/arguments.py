"""Parsing of arguments that are not math: lengths, scale factors and colors."""

import re

from report.diagnostics import ContentError
from report.formatting.colors import from_hex, to_hex
from report.math.engine import MAX_DIMENSION, MU, parse_css_color
from report.math.tokens import TokenReader, to_name

FONT_SIZE_SCALES = {
    r"\tiny": 0.5,
    r"\scriptsize": 0.7,
    r"\footnotesize": 0.8,
    r"\small": 0.9,
    r"\normalsize": 1,
    r"\large": 1.2,
    r"\Large": 1.44,
    r"\LARGE": 1.728,
    r"\huge": 2.074,
    r"\Huge": 2.488,
}

_UNIT_LENGTHS = {"em": 1000, "ex": 431, "mu": MU, "pt": 100, "bp": 100.4, "px": 100.4, "pc": 1200}
_UNIT_LENGTHS |= {"mm": 284.5, "cm": 2845, "in": 7227}
_LENGTH = re.compile(rf"([-+]?(?:\d+\.?\d*|\.\d+))({'|'.join(_UNIT_LENGTHS)})")
_CHANNEL_MAXIMUMS = {"rgb": 1, "RGB": 255, "gray": 1}


def parse_length(text: str) -> float:
    """Convert a length such as "2pt" to thousandths of an em."""
    if not (match := _LENGTH.fullmatch(text.replace(" ", ""))):
        raise ContentError(f'expected a length such as 2pt or 0.5em, got "{text}"')
    if abs(thousandths := float(match[1]) * _UNIT_LENGTHS[match[2]]) > MAX_DIMENSION:
        raise ContentError(f"length {text} exceeds the maximum of {MAX_DIMENSION // 1000}em")
    return thousandths


def parse_scale_factor(command: str, text: str) -> float:
    r"""Parse `text`, the scale factor of `\scalebox` or `\arraystretch`."""
    if not re.fullmatch(r"\d{1,2}\.?\d*|\.\d+", text) or not float(text):
        raise ContentError(f'{command}: expected a number between 0 and 100, got "{text}"')
    return float(text)


def read_dimension(command: str, reader: TokenReader) -> str:
    r"""Read the length after a command such as `\kern`. Braces around it are optional."""
    if reader.peek() == "{":
        return to_name(reader.read_argument(command))
    text = ""
    while reader.peek() and not re.search(r"[a-z]{2}$|\\", text):
        text += to_name(reader.read_argument(command))
    return text


def read_color(command: str, reader: TokenReader) -> str:
    """Read an xcolor argument, such as `{red!50}` or `[rgb]{1,0,0}`, as a hexadecimal color."""
    model = to_name(reader.read_optional_argument(command) or [])
    return _parse_color(model, to_name(reader.read_argument(command)))


def _parse_color(model: str, specification: str) -> str:
    """Convert a color in `model`, such as "rgb", "HTML" or "" for names, to hexadecimal."""
    try:
        if model == "HTML":
            return parse_css_color(f"#{specification}")
        if model:
            numbers = [
                255 * float(component) / _CHANNEL_MAXIMUMS[model]
                for component in specification.split(",")
            ]
            red, green, blue = numbers * 3 if model == "gray" else numbers
            return to_hex([red, green, blue])
        base_color, *mixture = specification.split("!")
        channels = _parse_channels(base_color)
        for percent, other_color in zip(mixture[::2], [*mixture[1::2], "white"], strict=False):
            weight = float(percent) / 100
            pairs = zip(channels, _parse_channels(other_color), strict=True)
            channels = [
                weight * channel + (1 - weight) * other_channel for channel, other_channel in pairs
            ]
        return to_hex(channels)
    except KeyError, ValueError, OverflowError:
        raise ContentError(f'unsupported color specification "{specification}"') from None


def _parse_channels(name: str) -> list[float]:
    return from_hex(parse_css_color(name.strip()))
