"""Load the document language: words from the modules in this package, formats from Babel.

To add a language, copy `de.py` to a module named after the language code, and add that code to
`TRANSLATED_LANGUAGES`.
"""

import importlib
import re
from dataclasses import replace

from report.diagnostics import BuildError, Diagnostic, suggest_name
from report.formatting.locale import Language
from report.model.project import Memoize, Project

from . import en
lazy from .conventions import load_conventions

TRANSLATED_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")

_ENGLISH = re.compile(r"en(-[a-z0-9]{2,8})*", re.IGNORECASE)
_QUOTE_PLACEHOLDER = "…"  # separates the quotation marks in `quote` and `inner_quote`


def load_language(project: Project, memoize: Memoize) -> Language:
    """Return the language of `project`, with `[document.words]` overriding the built-in words."""
    code, project_words = project.document.language, project.document.words
    _check_words(project)
    if _ENGLISH.fullmatch(code):
        language = Language(code, {})
    else:
        try:
            language = memoize("language", code, compute=lambda: load_conventions(code))
        except ValueError as error:
            raise BuildError(
                Diagnostic(project.get_location("document", "language"), str(error))
            ) from None

    base, *subtags = code.lower().split("-")
    words = dict(language.words)
    if base in TRANSLATED_LANGUAGES:
        module = importlib.import_module(f".{base}", __name__)
        language = replace(language, plural_s_pattern=module.PLURAL_S_PATTERN)
        words |= module.WORDS
        for subtag in subtags:
            words |= module.REGIONS.get(subtag.upper(), {})
    words |= project_words
    missing_keys = [key for key in en.WORDS if key not in words]
    words = en.WORDS | words

    opening, closing = words["quote"].split(_QUOTE_PLACEHOLDER)
    inner_opening, inner_closing = words["inner_quote"].split(_QUOTE_PLACEHOLDER)
    conjunctions = {
        key: f" {project_words[key]} " if key in project_words else default
        for key, default in language.conjunctions.items()
    }
    return replace(
        language,
        words=words,
        quotes=(opening, closing, inner_opening, inner_closing),
        conjunctions=conjunctions,
        notice=_format_untranslated_notice(code, missing_keys) if missing_keys else "",
    )


def _check_words(project: Project) -> None:
    """Raise BuildError with a diagnostic for each invalid entry of `[document.words]`."""
    diagnostics = []
    for key, word in project.document.words.items():
        location = project.get_location("document", "words", key)
        if key not in en.WORDS:
            message = f'document.words has no word "{key}".{suggest_name(key, en.WORDS)}'
            diagnostics.append(Diagnostic(location, message))
        elif key in ("quote", "inner_quote") and word.count(_QUOTE_PLACEHOLDER) != 1:
            message = (
                f'{key} needs two quotation marks separated by {_QUOTE_PLACEHOLDER}, as in "«…»".'
            )
            diagnostics.append(Diagnostic(location, message))
    if diagnostics:
        raise BuildError(*diagnostics)


def _format_untranslated_notice(code: str, missing_keys: list[str]) -> str:
    return (
        f'These words print in English, because they have no translation for "{code}". '
        f"Define them under [document.words]: {', '.join(missing_keys)}."
    )
