"""Parses a BibTeX name list into CSL names."""

import re
from collections.abc import Callable

from bibtexparser.middlewares.names import (
    InvalidNameError,
    parse_single_name_into_parts,
    split_multiple_persons_names,
)
from citeproc.source import Name

from report.diagnostics import ContentError

OTHERS = Name(literal="others")  # the last name of a truncated list

_ET_AL = re.compile(r",?\s+(?:and\s+)?\{?et\.?[ ~]al\.?\}?\s*\Z")
_SUFFIX = re.compile(r"\{?(?:[JS]r\.?|II|III|IV)\}?")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_COMMAND_OR_BRACE = re.compile(
    rf"\\(?:[`'^\"~=.]|[cHkbdruv]\b) ?(?:{_GROUP}|\\[ij]\b ?|\w)"  # an accent
    rf"|\\[A-Za-z]+(?:(?:{_GROUP})+| (?!and ))?|\\.|[{{}}]"
)
_BRACED_CAPITAL = re.compile(r"(?<!\S)\{([A-Z])\}(?=[a-z])")  # {M}ary would parse as a particle
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]+")  # family name first, without a space
_NAMED_PART = re.compile(r"(?:\A|,)\s*(family|given|prefix|suffix|useprefix|\w+-i)\s*=")


def parse_names(tex: str, convert_tex: Callable[[str], str]) -> list[Name]:
    """Parse the personal and corporate names in `tex`. `convert_tex` converts each name part."""
    tex = _wrap_commands_in_braces(_ET_AL.sub(" and others", " ".join(tex.split())))
    raw_names = split_multiple_persons_names(_BRACED_CAPITAL.sub(r"\1", tex))
    # EndNote exports a corporate name with a trailing comma.
    if all(name.endswith(",") and name.count(",") == 1 for name in raw_names):
        return [Name(literal=convert_tex(name[:-1])) for name in raw_names]
    return [_parse_name(name.strip(", "), convert_tex) for name in raw_names if name.strip(", ")]


def _wrap_commands_in_braces(tex: str) -> str:
    r"""Rewrite `\v S` as `{\v S}`. bibtexparser would drop the command or split the name at it."""
    depth = 0

    def wrap_command(match: re.Match[str]) -> str:
        nonlocal depth
        if match[0] in "{}":
            depth += 1 if match[0] == "{" else -1
        elif depth == 0:
            return " " if match[0] == "\\ " else f"{{{match[0]}}}"
        return match[0]

    return _COMMAND_OR_BRACE.sub(wrap_command, tex)


def _parse_name(tex: str, convert_tex: Callable[[str], str]) -> Name:
    if tex == "others":
        return OTHERS
    if _NAMED_PART.match(tex):  # biblatex's `family=Berg, given=Ann, prefix=van`
        _, *keys_and_values = _NAMED_PART.split(tex)
        named_parts = dict(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))
        given, particle, family, suffix = (
            named_parts.get(part, "") for part in ("given", "prefix", "family", "suffix")
        )
    else:
        given, particle, family, suffix = _split_name(tex)
    if not (given or particle or suffix):
        return Name(literal=convert_tex(family))
    given, particle, family, suffix = map(convert_tex, (given, particle, family, suffix))
    if _EAST_ASIAN.fullmatch(family + given):
        return Name(literal=family + given if "," in tex else given + family)
    if particle.endswith(("'", "’", "-")):  # "d'" and "al-" take no space
        particle, family = "", particle + family
    particle_key = (
        "dropping-particle" if re.search(r"useprefix\s*=\s*false", tex) else "non-dropping-particle"
    )
    parts = {"given": given, particle_key: particle, "family": family, "suffix": suffix}
    return Name(**{part: text for part, text in parts.items() if text})


def _split_name(tex: str) -> tuple[str, str, str, str]:
    """Split the name `tex` into given names, particle, family name and suffix."""
    try:
        parts = parse_single_name_into_parts(tex)
    except InvalidNameError as error:
        hint = 'Put "and" between names, and braces around a corporate name.'
        raise ContentError(f'cannot parse the name "{tex}". {hint}') from error
    given, particle, family, suffix = (
        " ".join(words) for words in (parts.first, parts.von, parts.last, parts.jr)
    )
    if suffix and _SUFFIX.fullmatch(given):  # "King, Martin, Jr."
        given, suffix = suffix, given
    elif given and not suffix and _SUFFIX.fullmatch(family):  # "Martin King Jr."
        suffix = family
        given, _, family = given.rpartition(" ")
    return given, particle, family, suffix
