"""Parse Pandoc attribute lists such as `{#id .class key=value}`."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from report.diagnostics import ContentError

_NEXT_ATTRIBUTE = r"\s+(?:[#.][^\W\d]|[\w-]+=|-\s*$)"
# One of #id, .class, -, key="value" and key=value. A bare value runs up to the next attribute.
_ATTRIBUTE = re.compile(
    r"\s*(?:#(?P<id>[^\s{}]+)"
    r"|\.(?P<name>[^\W\d][\w-]*)"
    r"|(?P<unnumbered>-)(?!\S)"
    r"""|(?P<key>[\w-]+)=(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'"""
    rf"|(?P<bare>.+?)(?={_NEXT_ATTRIBUTE}|\s*$)))",
    re.DOTALL,
)
ATTRIBUTE_LIST = r"""\{(?P<attributes>(?:"[^"\n]*"|[^{}]){1,500}?)\}"""
_TRAILING_ATTRIBUTE_LIST = re.compile(rf"(?<!\\){ATTRIBUTE_LIST}\s*$")

# Braces without an id, a class or one of these keys are ordinary text, such as {x=1}.
_KNOWN_KEY = re.compile(r"label|float|width|height|name|title|(?:fig|tbl|lst)-[\w-]+")


@dataclass(frozen=True)
class Attributes:
    """A parsed attribute list. `{-}` is shorthand for the class "unnumbered"."""

    id: str = ""
    classes: tuple[str, ...] = ()
    values: dict[str, str] = field(default_factory=dict)

    def substitute_placeholders(self, substitute: Callable[[str], str]) -> Attributes:
        """Return a copy in which `substitute` has replaced the placeholders with their values."""
        values = {key: substitute(value).strip() for key, value in self.values.items()}
        return Attributes(substitute(self.id), self.classes, values)

    def check_allowed(
        self, element: str, keys: Collection[str], classes: Collection[str] = ()
    ) -> None:
        """Raise ContentError for any attribute other than an id, `keys` and `classes`.

        `element` describes the element in the error message, such as "a heading".
        """
        unknown = [f".{name}" for name in self.classes if name not in classes]
        unknown += [f"{key}=" for key in self.values if key not in keys]
        if unknown:
            allowed = ["#id", *(f".{name}" for name in classes), *(f"{key}=" for key in keys)]
            raise ContentError(
                f"{element} does not accept {unknown[0]}. Allowed: {', '.join(allowed)}."
            )


def parse_attributes(text: str) -> Attributes | None:
    """Parse the `text` between a pair of braces. Return None if it is not an attribute list."""
    identifier, classes, values = "", [], {}
    text, position = text.strip(), 0
    while position < len(text):
        match = _ATTRIBUTE.match(text, position)
        if not match:
            return None
        position = match.end()
        if match["id"]:
            identifier = match["id"]
        elif match["key"]:
            values[match["key"]] = match["double"] or match["single"] or match["bare"] or ""
        else:
            classes.append(match["name"] or "unnumbered")
    if identifier or classes or any(map(_KNOWN_KEY.fullmatch, values)):
        return Attributes(identifier, tuple(classes), values)
    return None


def split_attributes(text: str) -> tuple[str, Attributes]:
    """Split the `text` of a heading or caption into its content and trailing attributes."""
    attributes = Attributes()
    while (match := _TRAILING_ATTRIBUTE_LIST.search(text)) and (
        last := parse_attributes(match["attributes"])
    ):
        text = text[: match.start()].rstrip()
        attributes = Attributes(
            attributes.id or last.id,
            last.classes + attributes.classes,
            last.values | attributes.values,
        )
    return text, attributes
