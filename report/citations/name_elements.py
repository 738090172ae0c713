"""Subclasses that fix citeproc-py's name elements. See `elements` for the conventions."""

import re
from typing import Any, override

from citeproc import model
from citeproc.disambig import AmbigConfig

from .elements import TermAndCaseMixin
from .item import Item, render_variable
from .markup import strip_spans
from .names import OTHERS


class Substitute(model.Substitute):  # type: ignore[misc]
    """Suppresses a substituted variable in the rest of the output."""

    @override
    def render(self, item: Item, context: Any = None, **_: Any) -> str | None:
        for child in self:
            start_index = len(item.rendered_variables)
            if text := child.render(item, context=context):
                for name in item.rendered_variables[start_index:]:
                    item.reference.remove(name)
                return str(text)
        return None


class Names(model.Names):  # type: ignore[misc]
    """Records the rendered author, and omits it if `item.suppress_author` is set."""

    @override
    def render(self, item: Item, context: Any = None, **_: Any) -> str | None:
        is_author = item.author is None and not item.is_in_names
        was_in_names, item.is_in_names = item.is_in_names, True
        present_roles = " ".join(role for role in self.get("variable").split() if role in item)
        text = render_variable(item, present_roles, lambda: self.process(item, context=context))
        if text and not present_roles:
            item.rendered_variables.append("")
        item.is_in_names = was_in_names
        if is_author and text:
            item.author = text
            if item.suppress_author:
                return None
        return str(self.markup(text)) if text else None


class Name(TermAndCaseMixin, model.Name):  # type: ignore[misc]
    """Supports "and others", disambiguation by added names, and initials of any given name."""

    @override
    def process(self, item: Item, role: str, context: Any = None, **_: Any) -> Any:
        def get_option(name: str) -> str | None:
            return self._get_inherited_option(name, context)

        names = item.reference[role]
        limit_options = ["et-al-min", "et-al-use-first"]
        if item.is_subsequent and get_option("et-al-subsequent-min"):
            limit_options = ["et-al-subsequent-min", "et-al-subsequent-use-first"]
        overrides = dict(item.sort_options or {})
        et_al_min, et_al_use_first = (
            int(overrides.get(base_name) or get_option(name) or get_option(base_name) or 0)
            for base_name, name in zip(("et-al-min", "et-al-use-first"), limit_options, strict=True)
        )
        name_count = (
            max(et_al_use_first, item.min_name_count, 1)
            if 0 < et_al_min <= len(names)
            else len(names)
        )
        if names[-1] == OTHERS and len(names) > 1:
            name_count = min(name_count, len(names) - 1)
        if names[-1] == OTHERS:
            overrides["et-al-use-last"] = "false"
        if (self.get("form") or get_option("name-form")) == "count":
            return min(name_count, len(names))
        overrides["et-al-min"] = str(len(names))
        overrides["et-al-use-first"] = str(name_count)
        # `name_count` includes the subsequent limits. citeproc-py would override it, and detects a
        # subsequent citation from a history that only its own `render_citation` records.
        overrides["et-al-subsequent-min"] = "0"
        self.keeps_full_given_names = get_option("initialize") == "false"
        # citeproc-py reads the given-name level of each name from `_disambig`.
        given_name_levels = [] if item.first_name_list else [item.given_name_level]
        item.reference["_disambig"] = AmbigConfig(names=[], givens=[given_name_levels], maxvals=[])
        self.is_sort_key = item.sort_options is not None
        self.inherited_delimiter = get_option("name-delimiter") or ", "
        text = str(super().process(item, role, context, overrides))
        if item.first_name_list:
            return text
        item.first_name_list = text
        return (
            item.author_substitute
            if item.author_substitute is not None and text == item.previous_name_list
            else text
        )

    def _get_inherited_option(self, name: str, context: Any) -> str | None:
        for element in (self, context.getparent(), self.get_root()):
            if (value := element.get(name)) is not None:
                return str(value)
        return None

    @override
    def join(self, texts: Any, default_delimiter: str = "") -> Any:
        return super().join(texts, self.inherited_delimiter)

    @override
    def et_al(self) -> Any:
        return " " if self.is_sort_key else super().et_al()

    @override
    def initialize(self, given: str, initialize_with: str, context: Any) -> str:
        hyphen = "-" if self.get_option("initialize-with-hyphen", context) else ""
        text = ""
        for leading_hyphen, word, period in re.findall(
            r"([-‐]?)([^\s.‐-]+)(\.?)", strip_spans(given)
        ):
            initials = _extract_initials(word, allow_lowercase=bool(leading_hyphen or period))
            if leading_hyphen and initials and hyphen:
                text = text.rstrip() + hyphen
            if initials and not (self.keeps_full_given_names and len(word) > 1):
                text += "".join(initial + initialize_with for initial in initials)
            else:
                text += f"{word} " if text.endswith(("-", " ")) or not text else f" {word} "
        return text.strip()


def _extract_initials(word: str, allow_lowercase: bool) -> str:
    """Return the initials of one `word` of a given name, or "" for a particle such as "de"."""
    if word in ("II", "III", "Jr"):
        return ""
    if word.isalpha() and word.isupper() and len(word) <= 3:  # "JRR", as PubMed writes them
        return word
    letter = next(filter(str.isalpha, word), "")
    return letter if letter.isupper() or (letter.islower() and allow_lowercase) else ""


class NamePart(TermAndCaseMixin, model.Name_Part):  # type: ignore[misc]
    """Accepts a corporate name, which has no given name."""

    @override
    def format_part(self, given: str | None, family: str) -> tuple[str | None, str]:
        new_given, new_family = super().format_part(given or "", family)
        return str(new_given) if given else None, str(new_family)
