"""The Jinja2 environment, with every filter, test and function available to templates."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, NoReturn

from jinja2 import BaseLoader, Environment, StrictUndefined, pass_context

from report.diagnostics import suggest_name
from report.model.results import Record

from . import limits
from .arithmetic import apply_operator
from .comparisons import Comparisons
from .list_filters import BUILTIN_FILTER_ALIASES, ListFilters
from .methods import MethodOverrides
from .number_filters import NumberFilters
from .public_names import set_public_names
from .syntax import TAG_FUNCTIONS, ReportExtension
from .text_filters import TextFilters
from .value_conversion import ValueConverter

# These filters would turn a value into markup or make the output nondeterministic.
_REMOVED_FILTERS = ("safe", "urlize", "xmlattr", "tojson", "forceescape", "random")


class ReportUndefined(StrictUndefined):
    """An undefined value that the static check cannot detect, such as a missing dict key."""

    __slots__ = ()

    @property
    def _undefined_message(self) -> str:
        owner, name = self._undefined_obj, self._undefined_name
        if isinstance(owner, Record):
            return f'{owner._name} has no field "{name}".{suggest_name(name, owner._values)}'
        if isinstance(owner, Mapping):
            return f'there is no key "{name}".{suggest_name(name, owner.keys())}'
        return super()._undefined_message


class ReportEnvironment(Environment):
    """A Jinja2 environment with strict filters, tests, operators and methods."""

    def __init__(self, converter: ValueConverter, loader: BaseLoader | None = None) -> None:
        super().__init__(
            extensions=[ReportExtension],
            undefined=ReportUndefined,
            autoescape=True,  # makes a macro's output Markup
            keep_trailing_newline=True,
            optimized=False,
            loader=loader,
        )
        comparisons, text_filters = Comparisons(converter), TextFilters(converter)
        list_filters = ListFilters(converter, comparisons)
        self._converter = converter
        self._methods = MethodOverrides(converter, comparisons, text_filters)
        for name in _REMOVED_FILTERS:
            del self.filters[name]
        tests, functions = comparisons.get_tests(), list_filters.get_functions()
        set_public_names(tests | functions)
        self.filters |= BUILTIN_FILTER_ALIASES
        for group in (NumberFilters(converter), text_filters, list_filters, comparisons):
            filters = group.get_filters()
            set_public_names(filters)
            self.filters |= filters
        self.filters |= {
            "_calculate": partial(apply_operator, converter),
            "_output": converter.to_output,
            "_called": partial(converter.usage.add_usage, limits.CALLS),
            "_written": converter.usage.add_output,
            **dict.fromkeys(("_evidence", *TAG_FUNCTIONS), _raise_renderer_required),
            # pass_context prevents Jinja2 from evaluating the filter on constants at compile time.
            "_print": pass_context(partial(_raise_renderer_required)),
        }
        self.tests |= tests
        del self.globals["lipsum"]
        self.globals.update(functions, abs=abs, sqrt=math.sqrt)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self._methods.get_override(obj, attribute) or super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, str):
            obj = self._converter.unwrap_for_editing(obj)
        return super().getitem(obj, self._converter.unwrap_value(argument))


def _raise_renderer_required(*args: object) -> NoReturn:
    """Raise an error. Registered in place of `Renderer`'s filters, so that templates compile."""
    raise NotImplementedError
