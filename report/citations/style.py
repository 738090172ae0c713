"""Loads a CSL style into citeproc-py, and renders one item at a time."""

import copy
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import citeproc
from citeproc import model
from citeproc.string import join
from lxml import etree

from report.diagnostics import BuildError, Diagnostic, SourceLocation

from . import elements, name_elements
from .item import Item
from .markup import MarkupCodec, Quotes, encode_style
from .requests import SourceFile

_NAMESPACE = "http://purl.org/net/xbiblio/csl"
_FORMATTER = SimpleNamespace(
    preformat=str,
    Italic=partial(encode_style, "em"),
    Oblique=partial(encode_style, "em"),
    Bold=partial(encode_style, "strong"),
    Light=str,
    Underline=partial(encode_style, "em"),
    Superscript=partial(encode_style, "sup"),
    Subscript=partial(encode_style, "sub"),
    SmallCaps=partial(encode_style, "smallcaps"),
)
_ELEMENT_OVERRIDES = {
    "date": elements.Date,
    "date-part": elements.DatePart,
    "group": elements.Group,
    "label": elements.Label,
    "macro": elements.Macro,
    "number": elements.Number,
    "text": elements.Text,
    "name": name_elements.Name,
    "name-part": name_elements.NamePart,
    "names": name_elements.Names,
    "substitute": name_elements.Substitute,
}
_ASCII_EQUIVALENTS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Conditions that citeproc-py evaluates incorrectly. Each is rewritten as a `variable` condition on
# a synthetic variable, such as "position:ibid".
_REWRITTEN_CONDITIONS = ("position", "locator", "disambiguate", "is-numeric")
_SHORT_AUTHOR_MACRO_NAME = "author in a sentence"
_SHORT_AUTHOR_MACRO = f"""
<macro xmlns="{_NAMESPACE}" name="{_SHORT_AUTHOR_MACRO_NAME}">
  <names variable="author">
    <name form="short" and="text" et-al-min="3" et-al-use-first="1" delimiter=", "
          delimiter-precedes-last="never" delimiter-precedes-et-al="never"/>
    <substitute>
      <names variable="editor"/>
      <text variable="title" form="short" font-style="italic"/>
    </substitute>
  </names>
</macro>"""


class Style:
    """A CSL style in one locale.

    `citation` and `bibliography` are its elements of those names. A `section` parameter is one of
    the two.
    """

    def __init__(self, file: SourceFile, language: str) -> None:
        self.root = root = _parse_style(file)
        self.locale = _resolve_locale(language, root.get("default-locale", "en-US"))
        root.formatter = _FORMATTER
        root.set_locale_list(self.locale, validate=False)
        self.citation, self.bibliography = root.citation, root.bibliography
        self.is_note_style = root.get("class") == "note"
        self.is_superscript = self.citation.layout.get("vertical-align") == "sup"
        self.has_year_suffix_element = any(
            text.get("variable") == "year-suffix" for text in self._iter_elements("text")
        )
        self.is_numeric_variables = {
            name
            for condition in self._iter_elements("if", "else-if")
            for name in condition.get("is-numeric", "").split()
        }
        self.has_disambiguate_condition = root.find(".//*[@disambiguate]") is not None
        self.quotes = Quotes(
            (self.get_term("open-quote"), self.get_term("close-quote")),
            (self.get_term("open-inner-quote"), self.get_term("close-inner-quote")),
            root.get_locale_option("punctuation-in-quote") == "true",
        )
        self._rewrite_conditions()
        self._add_default_name_elements()
        self._inline_localized_dates()
        for block in root.iterfind(".//*[@display]"):
            block.set("prefix", " " + block.get("prefix", ""))
            block.set("suffix", block.get("suffix", "") + " ")

    def get_term(self, name: str) -> str:
        """Return the CSL term `name`, such as "open-quote", in the style's locale."""
        return str(self.root.get_single_term(name))

    def render(self, section: Any, item: Item) -> list[str]:
        """Render `item` with each child element of the layout of `section`."""
        layout = section.layout
        layout.repressed = {}  # citeproc-py reads the substituted variables from this attribute
        return [str(child.render(item, context=layout) or "") for child in layout]

    def render_short_author(self, item: Item) -> str:
        """Render the author of a narrative citation, for a style whose cites have no names."""
        layout = self.citation.layout
        layout.repressed = {}
        return str(self.root.get_macro(_SHORT_AUTHOR_MACRO_NAME).render(item, context=layout) or "")

    def join(self, texts: list[str]) -> str:
        """Concatenate `texts` without duplicating a space or punctuation at a boundary."""
        return str(join(text for text in texts if text))

    def apply_layout(self, section: Any, text: str) -> str:
        """Apply the affixes and the formatting of the layout of `section` to `text`."""
        return str(section.layout.format(section.layout.wrap(text)))

    def sort_by_keys[T](
        self, section: Any, values: list[T], create_item: Callable[[T], Item], codec: MarkupCodec
    ) -> list[T]:
        """Return `values` sorted by the `<sort>` keys of `section`, with empty keys last."""
        layout = section.layout
        layout.repressed = {}
        for key in reversed(section.findall("{*}sort/{*}key")):
            texts = (_render_sort_key(key, create_item(value), layout) for value in values)
            collation_keys = (_to_collation_key(codec.to_plain_text(text)) for text in texts)
            pairs = list(zip(collation_keys, values, strict=True))
            present = [pair for pair in pairs if pair[0]]
            missing = [pair for pair in pairs if not pair[0]]
            present.sort(key=lambda pair: pair[0], reverse=key.get("sort") == "descending")
            values = [value for _, value in present + missing]
        return values

    def _iter_elements(self, *tags: str) -> Iterator[Any]:
        yield from list(self.root.iter(*(f"{{{_NAMESPACE}}}{tag}" for tag in tags)))

    def _rewrite_conditions(self) -> None:
        for branch in self._iter_elements("if", "else-if"):
            names = branch.get("variable", "").split()
            for condition in _REWRITTEN_CONDITIONS:
                names += [
                    f"{condition}:{value}" for value in branch.attrib.pop(condition, "").split()
                ]
            branch.set("variable", " ".join(names))

    def _add_default_name_elements(self) -> None:
        """Add a `<name>` to each `<names>` that has none.

        An empty `<names>` in a `<substitute>` inherits the children of the enclosing `<names>`.
        """
        for names in self._iter_elements("names"):
            substitute = next(names.iterancestors("{*}substitute"), None)
            if len(names) == 0 and substitute is not None:
                inherited = [child for child in substitute.getparent() if child is not substitute]
                names.extend(map(copy.deepcopy, inherited))
            if names.name is None:
                names.insert(0, names.makeelement(f"{{{_NAMESPACE}}}name"))

    def _inline_localized_dates(self) -> None:
        """Copy the locale's date parts into each localized `<date>`.

        citeproc-py would otherwise share one set of `<date-part>` elements between them.
        """
        for date in self._iter_elements("date"):
            if date.get("variable") and (form := date.attrib.pop("form", None)):
                locale_date = self.root.get_date(form)
                part_names = date.get("date-parts", "year-month-day").split("-")
                overrides = {part.get("name"): dict(part.attrib) for part in date}
                date[:] = [
                    date.makeelement(
                        part.tag, dict(part.attrib) | overrides.get(part.get("name"), {})
                    )
                    for part in locale_date
                    if part.get("name") in part_names
                ]
                date.set("delimiter", locale_date.get("delimiter", ""))
                if len(date) and date[-1].get("name") != locale_date[-1].get("name"):
                    date[-1].attrib.pop("suffix", None)


def _parse_style(file: SourceFile) -> Any:
    """Parse `file` into citeproc-py elements. Raise BuildError if it is not a CSL style."""
    lookup = etree.ElementNamespaceClassLookup()
    classes = lookup.get_namespace(_NAMESPACE)
    classes[None] = model.CitationStylesElement
    # citeproc-py names each class after its element: `Date_Part` implements `<date-part>`.
    for element_class in model.CitationStylesElement.__subclasses__():
        classes[element_class.__name__.replace("_", "-").lower()] = element_class
    classes.update(_ELEMENT_OVERRIDES)
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False)
    parser.set_element_class_lookup(lookup)
    try:
        root = etree.fromstring(file.text.encode(), parser)
    except etree.XMLSyntaxError as error:
        location = SourceLocation(file.path, error.lineno or 0)
        raise BuildError(Diagnostic(location, f"invalid CSL style: {error.msg}.")) from None
    if not isinstance(root, model.Style) or root.find("{*}citation/{*}layout") is None:
        message = "invalid CSL style: expected a <citation> element with a <layout>."
        raise BuildError(Diagnostic(SourceLocation(file.path), message))
    macro_names = {macro.get("name") for macro in root.iterfind("{*}macro")}
    for call in root.iterfind(".//*[@macro]"):
        if call.get("macro") not in macro_names:
            message = f'invalid CSL style: the macro "{call.get("macro")}" is not defined.'
            raise BuildError(Diagnostic(SourceLocation(file.path, call.sourceline), message))
    root.append(etree.fromstring(_SHORT_AUTHOR_MACRO, parser))
    return root


def _resolve_locale(language: str, style_locale: str) -> str:
    """Return the CSL locale for `language`, or `style_locale` if that is a dialect of it."""
    if not language or language == style_locale.split("-")[0]:
        language = style_locale
    primary, *subtags = language.replace("_", "-").split("-")
    locale = "-".join([primary.lower(), *(subtag.upper() for subtag in subtags)])
    if locale in citeproc.LANGUAGE_NAMES:
        return locale
    return str(citeproc.PRIMARY_DIALECTS.get(primary.lower(), "en-US"))


def _render_sort_key(key: Any, item: Item, layout: Any) -> str:
    """Render the `<key>` element `key` for `item`."""
    if macro := key.get("macro"):
        limits = {f"et-al-{name}": key.get(f"names-{name}") for name in ("min", "use-first")}
        item.sort_options = {name: value for name, value in limits.items() if value}
        item.sort_options |= {"name-as-sort-order": "all", "and": None}
        return str(key.get_macro(macro).render(item, context=layout) or "")
    [value] = key.sort_keys([item], layout)
    return str(value or "")


def _to_collation_key(text: str) -> list[str]:
    """Return a sort key that ignores case, accents and punctuation, and orders numbers by value."""
    normalized = unicodedata.normalize("NFKD", text.casefold()).translate(_ASCII_EQUIVALENTS)
    words = re.findall(r"\d+|[^\W\d_]+|,", re.sub("[\u0300-\u036f’']", "", normalized))
    return [word.zfill(20) if word.isdigit() else word for word in words]
