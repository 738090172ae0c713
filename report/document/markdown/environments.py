"""Parse the fence lines of `:::` blocks."""

import re
from collections.abc import Callable

from report.diagnostics import ContentError, suggest_name
from report.model.tree import NUMBERED_KINDS, UNNUMBERED_KINDS

from .attributes import Attributes, parse_attributes

_KINDS = (*NUMBERED_KINDS, *UNNUMBERED_KINDS)
_KIND_BY_QUARTO_PREFIX = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "alg": "algorithm",
    "sol": "solution",
    "rem": "remark",
}
_OPENING_FENCE = re.compile(r":+\s*(?P<kind>[\w-]*)\s*(?:\{(?P<attributes>.*)\})?[\s:]*")


def is_closing_fence(line: str) -> bool:
    """Return True if the fence `line` closes a block instead of opening one."""
    return not line.strip(": ")


def is_bibliography_fence(line: str) -> bool:
    """Return True if `line` opens the `{#refs}` block, which positions the bibliography."""
    return bool(re.fullmatch(r":+\s*\{\s*#refs\s*\}", line))


def parse_opening_fence(line: str, substitute: Callable[[str], str]) -> tuple[str, Attributes]:
    """Return the block kind and the attributes of the opening fence `line`.

    `substitute` replaces the placeholders in the id. The `name` attribute remains Markdown.
    """
    opening = _OPENING_FENCE.fullmatch(line)
    attribute_text = opening and (opening["attributes"] or "").strip()
    attributes = parse_attributes(attribute_text) if attribute_text else Attributes()
    if not opening or not attributes:
        raise ContentError(
            'invalid block opening. Write ::: proof or ::: {.theorem #id name="Bayes"}.'
        )
    identifier = substitute(attributes.id)
    raw_kind = opening["kind"] or next(
        (name for name in attributes.classes if name != "unnumbered"), ""
    )
    kind = raw_kind.removeprefix("callout-") or _KIND_BY_QUARTO_PREFIX.get(
        identifier.partition("-")[0], ""
    )
    if identifier.startswith(("fig-", "tbl-")) and not kind:
        raise ContentError(
            "figure and table blocks are not supported. "
            "Write {% show a, b %}The caption. {#id}{% endshow %}."
        )
    if kind not in _KINDS:
        hint = f'{suggest_name(kind, _KINDS)} For a custom class, write <div class="…">.'
        raise ContentError(f'unknown block kind "{raw_kind or attribute_text}".{hint}')
    attributes.check_allowed(
        f"a {kind}", ("name", "title", "label"), (raw_kind or kind, "unnumbered")
    )
    return kind, Attributes(identifier, attributes.classes, attributes.values)
