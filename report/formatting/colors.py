"""Convert colors to and from #rrggbb, the form in which they are stored."""

from collections.abc import Iterable

lazy from tinycss2.color3 import RGBA, parse_color


def to_hex(channels: Iterable[float]) -> str:
    """Convert RGB `channels` to #rrggbb. Raise ValueError unless each is from 0 to 255."""
    return "#" + bytes(map(round, channels)).hex()


def parse_opaque_color(text: str) -> str | None:
    """Convert the CSS color `text` to #rrggbb. Return None if it is invalid or not opaque."""
    color = parse_color(text)
    if not isinstance(color, RGBA) or color.alpha < 1:
        return None
    return to_hex(255 * min(max(channel, 0), 1) for channel in color[:3])


def from_hex(color: str) -> list[float]:
    """Return the red, green and blue channels of the #rrggbb `color`, each from 0 to 255."""
    return list(bytes.fromhex(color[1:7]))
