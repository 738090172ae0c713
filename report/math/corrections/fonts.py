"""Font corrections. mathra leaves digits plain and some Greek upright, and has few text fonts."""

import functools
import re
import unicodedata
from dataclasses import replace

from report.diagnostics import ContentError
from report.math.boxes import Glyph, Shape
from report.math.engine import get_atom_class, typeset_tex

from .fragments import Fragments, Style, Substitute, make_group, strip_speech

_FONT_ALPHABETS = {
    "": "ITALIC",
    "rm": "",
    "it": "ITALIC",
    "bf": "BOLD",
    "sf": "SANS-SERIF",
    "sfit": "SANS-SERIF ITALIC",
    "tt": "MONOSPACE",
    "bb": "DOUBLE-STRUCK",
    "cal": "SCRIPT",
    "scr": "SCRIPT",
    "frak": "FRAKTUR",
}
_BOLD_ALPHABETS = {
    "SANS-SERIF": "SANS-SERIF BOLD",
    "SANS-SERIF ITALIC": "SANS-SERIF BOLD ITALIC",
    "BOLD": "BOLD",
}
_OMITTED_NAME_WORDS = re.compile(r"LATIN |GREEK |LETTER |LUNATE ")
_LARGE_OPERATOR = re.compile(r"int$|sum$|prod$|^\\big")  # \textcolor would alter their layout
_INCORRECTLY_UPRIGHT = frozenset(
    [*r"\epsilon \vartheta \varkappa \phi \varpi \varrho \partial".split(), *"ϵϑϰϕϖϱ∂"]
)
_BOLD_SHIFT, _SLANT = 30, 0.21


def style_letters(text: str, style: Style) -> Fragments:
    """Apply the font of `style` to `text`, a run of Latin letters in math mode."""
    plain_tex = rf"\math{style.font}{{{text}}}" if style.font not in ("", "sfit") else text
    if not style.is_bold and style.font != "sfit":
        return make_group([plain_tex])
    if not style.font:
        return make_group([rf"\boldsymbol{{{text}}}"])
    alphabet = _FONT_ALPHABETS[style.font]
    glyph_fragments = [_map_to_alphabet(letter, alphabet, style, in_text=False) for letter in text]
    return make_group([*strip_speech([*glyph_fragments]), Substitute("", plain_tex)])


def style_symbol(token: str, style: Style) -> Fragments | None:
    """Apply `style` to a digit, Greek letter or symbol. Return None if nothing changes."""
    if not (style.font or style.is_bold or token in _INCORRECTLY_UPRIGHT):
        return None
    character = get_rendered_character(token)
    if not character or _LARGE_OPERATOR.search(token):
        return None
    alphabet = _FONT_ALPHABETS[style.font]
    if character.isdigit():
        alphabet = alphabet if style.font else ""
    elif not character.isalpha() and character not in "∇∂":
        alphabet = ""
    elif style.font in ("rm", "bf") and not style.is_bold and token.isascii():
        if _find_variant(character, "BOLD"):
            return make_group([rf"\math{style.font}{{{token}}}"])
    elif not style.font:
        alphabet = "" if character.isupper() or character == "∇" else alphabet
    elif style.font != "it" and not _find_variant(character, alphabet):
        alphabet = "ITALIC" if character.islower() else ""
    if not alphabet and not style.is_bold:
        return None
    fragment = _map_to_alphabet(character, alphabet, style, in_text=False)
    if fragment.visual_tex == character:  # emit the command, which keeps its spacing
        fragment = replace(fragment, visual_tex=f"{token} ")
    atom_class = get_atom_class(token) if fragment.postprocess else ""
    fragment = replace(fragment, spoken_tex=f"{token} ")
    if not atom_class:
        return [fragment]
    return [Substitute(f"{atom_class}{{", ""), fragment, Substitute("}", "")]


def style_text_character(character: str, style: Style) -> Substitute:
    r"""Apply the font of `style` to one character of a `\text{…}`."""
    alphabet = {"sf": "SANS-SERIF", "tt": "MONOSPACE"}.get(style.font, "")
    if style.is_italic:
        alphabet = f"{alphabet} ITALIC".strip()
    return _map_to_alphabet(character, alphabet, style, in_text=True)


def _map_to_alphabet(
    character: str, requested_alphabet: str, style: Style, in_text: bool
) -> Substitute:
    """Map `character` to one of Unicode's mathematical alphabets.

    If the alphabet lacks it, slant or embolden the glyph of the closest alphabet that has it.
    """
    is_bold = style.is_bold or requested_alphabet == "BOLD"
    is_italic = requested_alphabet.endswith("ITALIC")
    upright_alphabet = requested_alphabet.removesuffix("ITALIC").strip()
    for alphabet, slant in (
        (requested_alphabet, False),
        (upright_alphabet, is_italic),
        ("", is_italic),
    ):
        bold_alphabet = _BOLD_ALPHABETS.get(alphabet, f"BOLD {alphabet}".strip())
        if is_bold and (variant := _find_variant(character, bold_alphabet)):
            return _synthesize_style(variant, character, False, slant, style)
        if variant := _find_variant(character, alphabet):
            is_slanted = slant and (in_text or character.isalnum())
            return _synthesize_style(variant, character, is_bold, is_slanted, style)
    raise AssertionError("the plain alphabet has every character")


def _synthesize_style(
    visual_tex: str, spoken_tex: str, embolden: bool, slant: bool, style: Style
) -> Substitute:
    """Return a fragment for `visual_tex` with synthetic bold or slant applied to its glyphs."""
    if visual_tex.isspace() or not (embolden or slant):
        return Substitute(visual_tex, spoken_tex)

    def postprocess(shape: Shape) -> list[Shape]:
        if isinstance(shape, Glyph):
            name = shape.name + ("b" if embolden else "") + ("i" if slant else "")
            shape = replace(
                shape, name=name, outline=_transform_outline(shape.outline, embolden, slant)
            )
        return [replace(shape, color=style.color)]

    return Substitute(visual_tex, spoken_tex, postprocess)


@functools.cache
def _transform_outline(outline: str, embolden: bool, slant: bool) -> str:
    """Return a glyph's `outline` slanted, emboldened by overprinting, or both."""

    def shift_outline(dx: float, dy: float) -> str:
        def transform_point(match: re.Match[str]) -> str:
            x, y = float(match[1]), float(match[2])
            return f"{x + dx + (_SLANT * (y - 250) if slant else 0):.0f} {y + dy:.0f}"

        return re.sub(r"(-?[\d.]+) (-?[\d.]+)", transform_point, outline)

    half = _BOLD_SHIFT / 2
    shifts = [(-half, -half / 2), (half, -half / 2), (0, half)] if embolden else [(0, 0)]
    return "".join(shift_outline(*shift) for shift in shifts)


@functools.cache
def _find_variant(character: str, alphabet: str) -> str:
    """Return the variant of `character` in an `alphabet` such as "BOLD ITALIC", or "" if none."""
    if not alphabet:
        return character
    if (character, alphabet) == ("h", "ITALIC"):
        return "ℎ"
    name = _OMITTED_NAME_WORDS.sub("", unicodedata.name(character, ""))
    # A few letters predate Unicode's mathematical alphabets and have shorter names.
    legacy_alphabet = alphabet.replace("FRAKTUR", "BLACK-LETTER")
    for full_name in (f"MATHEMATICAL {alphabet} {name}", f"{legacy_alphabet} {name}"):
        try:
            variant = unicodedata.lookup(full_name)
        except KeyError:
            continue
        if unicodedata.normalize("NFKC", variant) == unicodedata.normalize("NFKC", character):
            return variant
    return ""


@functools.cache
def get_rendered_character(token: str) -> str:
    """Return the character that `token` renders, or "" unless it renders exactly one glyph."""
    if token in "{}^_&'~ ":
        return ""
    try:
        result = typeset_tex(token, False)
    except ContentError:
        return ""
    text = result.text.strip()
    return text if len(text) == 1 and len(result.box.shapes) == 1 else ""
