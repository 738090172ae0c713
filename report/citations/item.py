"""The item that citeproc-py elements render, and the tracking of rendered variables."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from citeproc.source import Locator, VariableError

_NUMERIC = re.compile(r"[A-Za-z]*\d+[A-Za-z]*(\s*[-–,&]\s*[A-Za-z]*\d+[A-Za-z]*)*")


def is_numeric(value: object) -> bool:
    """Return True if `value` is numeric by CSL's definition, such as "2", "2nd" or "2–4"."""
    return isinstance(value, str) and bool(_NUMERIC.fullmatch(value))


class Variables(dict[str, Any]):
    """An item's CSL variables, under both spellings that citeproc-py uses.

    For example, `page-first` is also stored as `page_first`.
    """

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values | {name.replace("-", "_"): value for name, value in values.items()})

    def __missing__(self, name: str) -> Any:
        raise VariableError

    def __getattr__(self, name: str) -> Any:
        return self[name]

    def remove(self, name: str) -> None:
        """Remove both spellings of the variable `name`."""
        self.pop(name, None)
        self.pop(name.replace("-", "_"), None)


@dataclass
class Item:
    """A work in one cite or bibliography entry, with the state that rendering accumulates.

    citeproc-py accesses `reference`, `number`, `locator`, `has_locator` and `get_field` by name.
    """

    reference: Variables
    number: int
    locator: Locator | None = None
    suppress_author: bool = False
    is_subsequent: bool = False
    year_suffix: str = ""  # appended to the first year if the style has no `year-suffix` element
    min_name_count: int = 0  # the number of names that disambiguation requires
    given_name_level: int = 0  # disambiguates the first author: 1 for initials, 2 for full names
    previous_name_list: str = ""  # `first_name_list` of the previous bibliography entry
    author_substitute: str | None = None  # replaces names equal to `previous_name_list`
    sort_options: dict[str, str | None] | None = None  # set while rendering a sort key
    requested_variable_count: int = 0
    rendered_variables: list[str] = field(default_factory=list)
    first_name_list: str = ""  # the output of the first `<name>` element
    author: str | None = None  # that list with its label, or its substitute
    is_in_names: bool = False  # true while a `<names>` element is being rendered

    @property
    def has_locator(self) -> bool:
        """Whether the cite has a locator, such as a page."""
        return self.locator is not None

    def __contains__(self, name: str) -> bool:
        return name in self.reference

    def get_field(self, name: str) -> Any:
        """Return the variable `name`, or None if the item does not have it."""
        return self.reference.get(name)


def render_variable(item: Item, name: str, render: Callable[[], Any]) -> str | None:
    """Return the result of `render` for the variable `name`, or None if it is empty.

    The request and the result are recorded on `item`, for group suppression and substitution.
    """
    if name != "year-suffix":
        item.requested_variable_count += 1
    try:
        text = str(render() or "")
    except VariableError:
        return None
    if text:
        item.rendered_variables += name.split()
    return text or None


def render_group(item: Item, render: Callable[[], Any]) -> str | None:
    """Return the result of `render`, or None if all variables that it requests are empty."""
    requested_count, rendered_count = item.requested_variable_count, len(item.rendered_variables)
    text = str(render() or "")
    if not text or (
        item.requested_variable_count > requested_count
        and len(item.rendered_variables) == rendered_count
    ):
        return None
    item.rendered_variables.append("")  # an enclosing group counts this as a rendered variable
    return text
