"""Parses the locator of a cite, such as "p. 3", so that the style can format it."""

import re
from collections.abc import Iterable
from typing import Any

from citeproc.source import Locator

_LOCATOR_TYPES = (
    "page chapter section figure table equation appendix volume issue part paragraph line note "
    "book column folio opus verse sub-verbo"
).split()
# As in 3, S3, 2.1, 12a, 12ff., xiv and B.
_NUMBER = r"(?:[A-Za-z]?\d+(?:[.:]\d+)*[a-z]{0,2}|[ivxlc]+|[IVXLC]+|[A-Z])\b(?:(?<=f)\.)?"
_NUMBERS = rf"{_NUMBER}(?:\s*(?:-+|[–,&])\s*{_NUMBER})*"


class LocatorParser:
    """Recognizes locator labels (page, chapter, …) in the style's locale and in English."""

    def __init__(self, locales: Iterable[Any]) -> None:
        terms = [term for locale in locales for term in locale.iterfind("{*}terms/{*}term")]
        self._type_by_label = {"ch.": "chapter", "sect.": "section", "p": "page", "pp": "page"}
        for locator_type in reversed(_LOCATOR_TYPES):
            for term in terms:
                if term.get("name") == locator_type:
                    words = [word.strip().lower() for word in term.itertext()]
                    self._type_by_label |= {word: locator_type for word in words if word}
        labels = "|".join(map(re.escape, sorted(self._type_by_label, key=len, reverse=True)))
        self._pattern = re.compile(rf",?\s*(?:((?i:{labels}))\s*({_NUMBERS})|(?=\d)({_NUMBERS}))")

    def split_locator(self, suffix: str) -> tuple[Locator | None, str]:
        """Split `suffix` into a leading locator and the rest. A bare number is a page."""
        match = self._pattern.match(suffix)
        rest = suffix[match.end() :] if match else suffix
        if not match or (match[3] and rest.strip()[:1] not in ("", ",", ".")):
            return None, suffix
        if match[1] and match[1][-1].isalpha() and match.end(1) == match.start(2):
            return None, suffix  # a word such as "pl" or "parti"
        locator_type = self._type_by_label[match[1].lower()] if match[1] else "page"
        return Locator(locator_type, re.sub(r"\s*(?:-+|–)\s*", "–", match[2] or match[3])), rest
