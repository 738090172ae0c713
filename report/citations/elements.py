"""Subclasses of the citeproc-py elements that implement CSL incorrectly or incompletely.

Each class docstring states the fix, so that the class can be removed once citeproc-py has it.
citeproc-py calls the overriding methods by name.
"""

import re
from typing import Any, override

from citeproc import model
from citeproc.source import DateRange, LiteralDate
from citeproc.string import String

from .item import Item, render_group, render_variable
from .markup import encode_quotation

_FALLBACK_FORMS = {"verb-short": "verb", "symbol": "short", "verb": None, "short": None}


class TermAndCaseMixin:
    """Adds fallback forms for terms, and applies `text-case` to any string.

    Both methods override those of the citeproc-py class that follows this one in a subclass's
    bases.
    """

    def get_term(self: Any, name: str, form: str | None = None, **options: Any) -> Any:
        while True:
            term = model.CitationStylesElement.get_term(self, name, form, **options)
            if term is not None or form is None:
                return term
            form = _FALLBACK_FORMS.get(form)

    def case(self: Any, text: Any, language: str | None = None) -> str:
        if self.get("text-case") == "sentence":  # citeproc-py would lowercase proper nouns too
            return str(text)[:1].upper() + str(text)[1:]
        return str(model.TextCased.case(self, String(str(text)), language)) if text else ""


class Text(TermAndCaseMixin, model.Text):  # type: ignore[misc]
    """Nests quotation marks, and applies `page-range-format` only to two different integers."""

    @override
    def render(self, item: Item, **options: Any) -> str | None:
        render = super().render
        if name := self.get("variable"):
            return render_variable(item, name, lambda: render(item, **options))
        return str(render(item, **options) or "") or None

    @override
    def process(self, item: Item, **options: Any) -> tuple[Any, str]:
        language = "other" if "language" in item.reference else "en"
        name = self.get("variable", "")
        if name.startswith("page"):
            page_range = re.fullmatch(r"(\d+)–(\d+)", item.reference[name])
            # In the "minimal" format, citeproc-py shortens S1–S10 to S1–0, and 5–5 to "5–".
            if not page_range or page_range[1].endswith(page_range[2]):
                delimiter = self.get_single_term("page-range-delimiter") or "–"
                return item.reference[name].replace("–", str(delimiter)), language
        if name == "locator":
            return item.reference[name], language
        return super().process(item, **options)[0], language

    @override
    def quote(self, text: Any) -> Any:
        return encode_quotation(text) if self.get("quotes") == "true" else text


class Number(TermAndCaseMixin, model.Number):  # type: ignore[misc]
    """Renders a value that is not a plain integer, such as "TR-7" or "007", verbatim."""

    @override
    def render(self, item: Item, **options: Any) -> str | None:
        name = self.get("variable")

        def render() -> Any:
            value = item.reference[name]
            if re.fullmatch(r"[1-9]\d{0,5}", value):
                return self.markup(self.format_number(value))
            return self.markup(value)

        return render_variable(item, name, render)


class Label(TermAndCaseMixin, model.Label):  # type: ignore[misc]
    """Omits labels from sort keys, and uses the plural for counts, as in "9 pages"."""

    @override
    def process(self, item: Item, role: str | None = None, plural: Any = None, **_: Any) -> Any:
        if item.sort_options is not None:
            return None
        if role is None:
            name = self.get("variable")
            value = item.reference.get(name, "")
            multiple_values = re.search(r"\w\s*[–,&]\s*\w|\d-\d", value)
            plural = value != "1" if name.startswith("number-of") else bool(multiple_values)
        return super().process(item, role, plural)


class Date(model.Date):  # type: ignore[misc]
    """Sorts by value, applies formatting attributes, and adds the year suffix, as in 2020a."""

    @override
    def render(self, item: Item, **options: Any) -> str | None:
        name = self.get("variable")

        def render() -> Any:
            if item.sort_options is not None:
                return self._make_sort_key(item.reference[name])
            text = str(self.process(item) or "")
            # citeproc-py appends the suffix after the year's affixes, as in "[2020]a".
            if name == "issued" and item.year_suffix and (year := re.search(r"\d{4}", text)):
                text = text[: year.end()] + item.year_suffix + text[year.end() :]
                item.year_suffix = ""
            return self.format(text) if text else None

        return render_variable(item, name, render)

    @override
    def process(self, item: Item) -> Any:
        """Render the date without a year suffix, which the base method would insert."""
        date = item.reference[self.get("variable")]
        if isinstance(date, LiteralDate):
            # "in press" replaces the year, so an element with only a month does not repeat it.
            has_year = any(part.get("name") == "year" for part in self)
            return self.wrap(date.text) if has_year else None
        if isinstance(date, DateRange):
            return self.wrap(self.render_date_range(date))
        return self.wrap(self.render_single_date(date, ["year", "month", "day"], self))

    @override
    def render_date_range(self, dates: DateRange) -> Any:
        """Render `dates` with the parts common to both ends only once, as in "May 3–7, 2020"."""
        differing_names = ["year", "month", "day"]
        while differing_names and dates.begin.get(differing_names[0]) == dates.end.get(
            differing_names[0]
        ):
            differing_names.pop(0)
        parts = [part for part in self if part.render(dates.begin) or part.render(dates.end)]
        differing_indexes = [
            index for index, part in enumerate(parts) if part.get("name") in differing_names
        ]
        if not differing_indexes:
            return self.join(part.render(dates.begin) for part in parts)
        first, last = differing_indexes[0], differing_indexes[-1]
        begin = str(self.join(part.render(dates.begin) for part in parts[: last + 1]))
        end = str(self.join(part.render(dates.end) for part in parts[first:]))
        begin = begin.removesuffix(parts[last].get("suffix", ""))
        return f"{begin}–{end.removeprefix(parts[first].get('prefix', ''))}"

    def _make_sort_key(self, date: Any) -> str:
        date = date.get("begin", date)
        if "year" not in date:
            year = re.search(r"\d{4}", date.text)
            return f"1{year[0]}0000" if year else "9" * 9  # "in press" sorts last
        part_names = {part.get("name") for part in self}
        month, day = (date.get(part, 0) if part in part_names else 0 for part in ("month", "day"))
        return f"{date.year + 10000:05}{month:02}{day:02}"


class DatePart(model.Date_Part):  # type: ignore[misc]
    """Renders an unrecognized month verbatim, and a season as a term instead of a number."""

    @override
    def process(self, date: Any, context: Any = None) -> Any:
        if self.get("name") == "day" and "day" not in date:
            return None
        if self.get("name") == "month" and "month" not in date:
            if "season" not in date:
                return None
            if isinstance(date.season, str):
                return String(date.season)
            return self.get_single_term(f"season-{date.season:02}")
        text = super().process(date, context)
        return String(str(text)) if text else None


class Group(model.Group):  # type: ignore[misc]
    """Suppresses a group if all variables that its evaluated branches requested are empty."""

    @override
    def render(self, item: Item, context: Any = None, **_: Any) -> str | None:
        def render() -> Any:
            return self.markup(
                self.render_children(item, self.get("delimiter", ""), context=context)
            )

        return render_group(item, render)


class Macro(model.Macro):  # type: ignore[misc]
    """Suppresses a macro by the same rule as `Group`."""

    @override
    def render(self, item: Item, context: Any = None, **_: Any) -> str | None:
        return render_group(item, lambda: self.render_children(item, context=context))
