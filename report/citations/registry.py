"""Sorts, numbers and disambiguates the cited works.

citeproc-py's `Disambiguation` is not used, because it changes citations that are correct without
it: it treats `disambiguate-add-names="false"` as true, and it adds initials to an author whom one
entry spells "Ann Roe" and another "A. Roe" if the style sets `initialize-with` on an ancestor of
`name`. It also has no limit on the number of names that it adds.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from citeproc.disambig import index_to_suffix

from .item import Item, Variables, is_numeric
from .markup import MarkupCodec
from .style import Style
from .works import Work

_MAX_ADDED_NAMES = 20  # works that share more leading authors get a year suffix instead


@dataclass(frozen=True)
class Disambiguation:
    """The changes that make a work's cite differ from an otherwise identical cite."""

    min_name_count: int = 0
    given_name_level: int = 0  # see `Item.given_name_level`
    disambiguate_condition: bool = False  # the value of CSL's `disambiguate` condition
    year_suffix: str = ""


class ItemRegistry:
    """The cited works, with their bibliography order, citation numbers and disambiguation.

    `works` is in order of first citation. `sorted_keys` is in bibliography order.
    """

    def __init__(self, works: dict[str, Work], style: Style, codec: MarkupCodec) -> None:
        self.works, self._style, self._codec = works, style, codec
        self.sorted_keys = list(works)
        self.citation_numbers = {key: number for number, key in enumerate(works, 1)}
        self._disambiguations = dict.fromkeys(works, Disambiguation())
        if style.bibliography is not None:
            self.sorted_keys = style.sort_by_keys(
                style.bibliography, self.sorted_keys, self.create_item, codec
            )
            if style.bibliography.find("{*}sort/{*}key[@variable='citation-number']") is None:
                self.citation_numbers = {
                    key: number for number, key in enumerate(self.sorted_keys, 1)
                }
        if style.citation.get("disambiguate-add-givenname") == "true":
            self._disambiguate_first_authors()
        has_disambiguation_options = any(
            name.startswith("disambiguate") for name in style.citation.attrib
        )
        if has_disambiguation_options or style.has_disambiguate_condition:
            for ambiguous_keys in self._find_ambiguous_groups(self.sorted_keys):
                self._disambiguate(
                    ambiguous_keys, list(self._iter_disambiguation_methods(ambiguous_keys))
                )

    def create_item(self, key: str, **variables: Any) -> Item:
        """Create a single-use `Item` for `key` in the bibliography, with extra `variables`."""
        disambiguation, number = self._disambiguations[key], self.citation_numbers[key]
        values = self.works[key].variables | variables | {"citation-number": str(number)}
        values["citation-label"] = _make_citation_label(values)
        if disambiguation.disambiguate_condition:
            values["disambiguate:true"] = True
        year_suffix = disambiguation.year_suffix
        if year_suffix and self._style.has_year_suffix_element:
            values["year-suffix"], year_suffix = year_suffix, ""
        values["citation-label"] += year_suffix
        for name in self._style.is_numeric_variables:
            if is_numeric(values.get(name)):
                values[f"is-numeric:{name}"] = True
        return Item(
            Variables(values),
            number,
            year_suffix=year_suffix,
            min_name_count=disambiguation.min_name_count,
        )

    def create_cite_item(self, key: str, **variables: Any) -> Item:
        """Create a single-use `Item` for `key` in a citation, with given-name disambiguation."""
        item = self.create_item(key, **variables)
        item.given_name_level = self._disambiguations[key].given_name_level
        return item

    def _find_ambiguous_groups(self, keys: list[str]) -> list[list[str]]:
        """Return the groups of `keys` whose cites are identical in the subsequent position."""
        groups = defaultdict(list)
        for key in keys:
            item = self.create_cite_item(key, **{"position:subsequent": True})
            item.is_subsequent = True
            texts = self._style.render(self._style.citation, item)
            groups[self._codec.to_plain_text("".join(texts))].append(key)
        return [group for group in groups.values() if len(group) > 1]

    def _iter_disambiguation_methods(self, keys: list[str]) -> Iterator[dict[str, Any]]:
        """Yield the changes to `Disambiguation` that the style allows, smallest first."""
        get_option = self._style.citation.get
        author_lists = [self.works[key].variables.get("author", []) for key in keys]
        if any(names != author_lists[0] for names in author_lists):
            if get_option("disambiguate-add-names") == "true":
                max_name_count = min(max(map(len, author_lists)), _MAX_ADDED_NAMES)
                yield from ({"min_name_count": count} for count in range(2, max_name_count + 1))
            if get_option("disambiguate-add-givenname") == "true":
                yield {"given_name_level": 1}
                if not get_option("givenname-disambiguation-rule", "").endswith("with-initials"):
                    yield {"given_name_level": 2}
        if self._style.has_disambiguate_condition:
            yield {"disambiguate_condition": True}

    def _disambiguate(self, keys: list[str], methods: list[dict[str, Any]]) -> None:
        """Apply the first of `methods` that splits `keys`, then recurse on ambiguous groups.

        If no method splits them, add year suffixes if the style allows that.
        """
        original = {key: self._disambiguations[key] for key in keys}
        for index, method in enumerate(methods):
            self._disambiguations |= {key: replace(original[key], **method) for key in keys}
            if (ambiguous_groups := self._find_ambiguous_groups(keys)) != [keys]:
                for group in ambiguous_groups:
                    self._disambiguate(group, methods[index + 1 :])
                return
        self._disambiguations |= original
        if self._style.citation.get("disambiguate-add-year-suffix") == "true":
            for index, key in enumerate(keys):
                self._disambiguations[key] = replace(
                    original[key], year_suffix=index_to_suffix(index)
                )

    def _disambiguate_first_authors(self) -> None:
        """Add initials to first authors who share a family name, if the style's rule says so."""
        if self._style.citation.get("givenname-disambiguation-rule", "by-cite") == "by-cite":
            return
        initials_by_family: dict[str, dict[str, str]] = defaultdict(dict)
        for key, work in self.works.items():
            if (first_author := work.variables.get("author", [{}])[0]).get("given"):
                capitals = "".join(filter(str.isupper, first_author["given"]))
                initials_by_family[first_author.get("family", "")][key] = capitals
        for initials_by_key in initials_by_family.values():
            if len(set(initials_by_key.values())) > 1:
                for key in initials_by_key:
                    self._disambiguations[key] = Disambiguation(given_name_level=1)


def _make_citation_label(variables: dict[str, Any]) -> str:
    """Return the `citation-label` variable, such as "Knut84" or "RoPo20"."""
    contributors = variables.get("author") or variables.get("editor") or []
    names = [name.get("family") or name.get("literal", "") for name in contributors[:4]]
    names = [re.sub(r"\W", "", name) for name in names or [variables.get("title", "")]]
    lengths = {1: [4], 2: [2, 2], 3: [2, 1, 1], 4: [1, 1, 1, 1]}[len(names)]
    year = str(variables.get("issued", {}).get("year", ""))
    return "".join(name[:length] for name, length in zip(names, lengths, strict=True)) + year[-2:]
