"""Converts a field's TeX to a markup string, with pylatexenc's parser, accents and symbols."""

import html
import re
import unicodedata
from functools import cache
from typing import Any, Literal

from pylatexenc import latex2text, latexwalker, macrospec

from report.diagnostics import ContentError, SourceLocation
from report.formatting.math_delimiters import split_formulas
from report.model.tree import InlineMath, Text, make_error_node

from . import commands
from .bibtex import Field
from .macros import UserMacros
from .markup import (
    KEEP_CASE,
    NODE_SENTINEL,
    MarkupCodec,
    TextStyle,
    encode_quotation,
    encode_style,
    is_linkable,
)

# In "title" and "sentence" mode, braces protect a word's case. "sentence" lowercases other words.
type CaseMode = Literal["plain", "title", "sentence"]

# A bare URL, or one in a command such as \url{…} that has not been replaced by a sentinel yet.
_VERBATIM = re.compile(
    r"\\(?P<command>url|href|path|nolinkurl|doi)\s*\{"
    rf"(?!{NODE_SENTINEL.pattern})"
    r"(?P<url>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|(?P<bare>\b(?:https?|ftp)://(?:[^\s{}$\\]|\\[_&%#]|\{\\[_&%#]\})*[\w/=])"
)
# As in \_, {\%} and \textasciitilde{}.
_URL_ESCAPE = re.compile(
    r"\{?\\(?:([_&%#$~])|(textunderscore|textasciitilde|textless|textgreater) ?)(?:\{\})?\}?"
)
_HTML_TAG = re.compile(rf"<{KEEP_CASE}?(i|em|b|sub|inf|sup|scp)>(.*?)</\1>", re.IGNORECASE)
_HTML_STYLES: dict[str, TextStyle] = {
    "i": "em",
    "em": "em",
    "b": "strong",
    "sub": "sub",
    "inf": "sub",
    "sup": "sup",
    "scp": "smallcaps",
}
_BRACED_LETTER = re.compile(r"\{\\[^{}]*(\{[^{}]*\})?\}")  # as in {\ss} and {\v{S}}
_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+(?![\w])")
_SYMBOLS = latex2text.get_default_latex_context_db().filter_context(
    keep_categories=["latex-base", "advanced-symbols"]
)


def _create_parser_context() -> Any:
    """Create the pylatexenc context that specifies each command's argument count."""
    unary_commands = [
        *commands.STYLES,
        *commands.QUOTES,
        *commands.HIDDEN,
        *commands.ACCENTS,
        "ensuremath",
    ]
    binary_commands = [*commands.SECOND_ARGUMENT_ONLY, "href", "texorpdfstring"]
    context = macrospec.LatexContextDb()
    context.add_context_category(
        "bibliography",
        macros=[macrospec.MacroSpec(name, "{") for name in unary_commands]
        + [macrospec.MacroSpec(name, "{{") for name in binary_commands],
    )
    context.set_unknown_macro_spec(macrospec.MacroSpec(""))
    context.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    return context


_PARSER_CONTEXT = _create_parser_context()


def unescape_url(tex: str) -> str:
    """Remove the TeX escapes and braces that exporters add to a URL or identifier."""

    def unescape_character(match: re.Match[str]) -> str:
        return match[1] or _get_symbol(match[2]) or ""

    url = re.sub(r"\A\\(?:url|doi)\s*", "", tex.strip())
    return re.sub(r"[{}]|\s*\n\s*", "", _URL_ESCAPE.sub(unescape_character, url)).strip()


def convert_field(
    field: Field, codec: MarkupCodec, macros: UserMacros, case_mode: CaseMode = "plain"
) -> str:
    """Convert `field` to a markup string. An error becomes an error node in that string."""
    if field.error_message:
        return codec.encode_node(make_error_node(field.location, field.error_message))
    try:
        return _FieldConverter(field, codec, macros, case_mode).convert()
    except ContentError as error:
        return codec.encode_node(make_error_node(field.location, str(error)))
    except latexwalker.LatexWalkerError, RecursionError:
        message = "cannot parse the TeX in this field. Check its braces and command arguments."
        return codec.encode_node(make_error_node(field.location, message))


class _FieldConverter:
    """Converts the TeX of one field to a markup string."""

    def __init__(
        self, field: Field, codec: MarkupCodec, macros: UserMacros, case_mode: CaseMode
    ) -> None:
        self._field, self._codec, self._macros, self._case_mode = field, codec, macros, case_mode
        self._location = field.location
        self._last_character = ":"  # the first word keeps its capital, as after a colon

    def convert(self) -> str:
        tex = self._codec.escape(" ".join(self._field.tex.split()), self._location)
        tex = self._encode_formulas_and_urls(tex)
        tex = self._encode_formulas_and_urls(self._macros.in_text.expand(tex))
        tex = re.sub(r"(\\.)|[%$]", lambda match: match[1] or f"\\{match[0]}", tex)
        if re.search(r"[\\{}]", tex):
            walker = latexwalker.LatexWalker(tex, _PARSER_CONTEXT, tolerant_parsing=False)
            text = self._convert_nodes(walker.get_latex_nodes()[0], is_case_protected=False)
        else:
            text = self._convert_characters(tex, is_case_protected=False)
        text = _HTML_TAG.sub(lambda tag: encode_style(_HTML_STYLES[tag[1].lower()], tag[2]), text)
        text = re.sub(
            r"&(?:amp|lt|gt|quot|apos|#\d{2,4});", lambda entity: html.unescape(entity[0]), text
        )
        text = re.sub("“([^“”]*)”", lambda quotation: encode_quotation(quotation[1]), text)
        if self._case_mode != "plain":  # capitalizing µm or α would change its meaning
            text = re.sub(r"(?<!\S)(?=[µα-ω])", KEEP_CASE, text)
        return unicodedata.normalize("NFC", text).strip()

    def _encode_formulas_and_urls(self, tex: str) -> str:
        tex = re.sub(r"\$\$([^$]+)\$\$", r"$\1$", tex)  # as Springer writes them
        parts = split_formulas(_VERBATIM.sub(self._encode_url, tex))
        parts[1::2] = [self._encode_formula(formula) for formula in parts[1::2]]
        return "".join(parts)

    def _encode_url(self, match: re.Match[str]) -> str:
        """Replace the matched URL with a sentinel, so that `~`, `%` and `--` are not parsed."""
        url = unescape_url(match["bare"] or match["url"])
        if match["command"] == "href":
            return rf"\href{{{self._codec.encode_node(Text(self._location, url))}}}"
        target = f"https://doi.org/{url}" if match["command"] == "doi" else url
        return self._codec.encode_url(target, url, self._location)

    def _encode_formula(self, tex: str) -> str:
        tex = NODE_SENTINEL.sub(lambda sentinel: self._codec.to_plain_text(sentinel[0]), tex)
        return self._codec.encode_node(
            InlineMath(self._location, (self._macros.in_formulas.expand(tex),))
        )

    def _convert_nodes(self, nodes: list[Any], is_case_protected: bool) -> str:
        text = ""
        for index, node in enumerate(nodes):
            match node:
                case latexwalker.LatexCharsNode():
                    text += self._convert_characters(node.chars, is_case_protected)
                case latexwalker.LatexGroupNode():
                    is_letter = bool(_BRACED_LETTER.fullmatch(node.latex_verbatim()))
                    text += self._convert_nodes(node.nodelist, is_case_protected or not is_letter)
                case latexwalker.LatexMacroNode() if node.macroname in commands.SWITCHES:
                    style = commands.SWITCHES[node.macroname]
                    rest = self._convert_nodes(nodes[index + 1 :], is_case_protected=True)
                    return text + (encode_style(style, rest) if style else rest)
                case latexwalker.LatexMacroNode():
                    text += self._convert_command(node)
                case latexwalker.LatexMathNode():
                    text += self._encode_formula(node.latex_verbatim()[2:-2])
                case _:
                    raise ContentError(
                        f"{node.latex_verbatim()} is not supported in a BibTeX field."
                    )
        return text

    def _convert_characters(self, text: str, is_case_protected: bool) -> str:
        for ligature, replacement in (
            ("---", "—"),
            ("--", "–"),
            ("``", "“"),
            ("''", "”"),
            ("`", "‘"),
        ):
            text = text.replace(ligature, replacement)
        text = text.replace("~", "\N{NO-BREAK SPACE}").replace("'", "’")
        preceding_character, self._last_character = self._last_character, text.rstrip()[-1:] or "x"
        if self._case_mode == "plain":
            return text
        if is_case_protected:
            return re.sub(r"(?<!\S)(?=[a-z])", KEEP_CASE, text)
        text = re.sub(
            r"(?<=\. )(?=[a-z])", KEEP_CASE, text
        )  # "Proc. of" is not a sentence boundary
        return (
            _to_sentence_case(text, preceding_character) if self._case_mode == "sentence" else text
        )

    def _convert_command(self, node: Any) -> str:
        name = node.macroname
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        if len(arguments) < len(_PARSER_CONTEXT.get_macro_spec(name).args_parser.argspec):
            raise ContentError(rf"\{name} is missing an argument.")
        if name in commands.HIDDEN:
            return ""
        if name == "ensuremath":
            return self._encode_formula(
                re.sub(r"\A\{(.*)\}\Z", r"\1", arguments[0].latex_verbatim())
            )
        texts = [self._convert_nodes([argument], is_case_protected=True) for argument in arguments]
        self._last_character = "x"
        if name in commands.ACCENTS:
            return _apply_accent(name, texts[0].replace(KEEP_CASE, ""))
        if name in commands.STYLES:
            style = commands.STYLES[name]
            return encode_style(style, texts[0]) if style else texts[0]
        if name in commands.QUOTES:
            return encode_quotation(texts[0])
        if name in commands.SECOND_ARGUMENT_ONLY:
            return texts[1]
        if name == "texorpdfstring":
            return texts[0]
        if name == "href":
            url = self._codec.to_plain_text(texts[0])
            if is_linkable(url):
                return self._codec.encode_link(url, texts[1], self._location)
            return f"{texts[1]} ({texts[0]})"
        if (symbol := _get_symbol(name)) is not None:
            is_word = name in commands.JOURNALS or name.endswith("TeX")
            return symbol + (node.macro_post_space if is_word else "")
        return self._report_unknown_command(name)

    def _report_unknown_command(self, name: str) -> str:
        line_offset = self._field.tex[: max(self._field.tex.find(f"\\{name}"), 0)].count("\n")
        location = SourceLocation(self._location.file, self._location.line + line_offset)
        definition = rf'@preamble{{"\newcommand{{\{name}}}{{…}}"}}'
        message = rf"unknown command \{name}. Define it: {definition}"
        return self._codec.encode_node(make_error_node(location, message))


def _get_symbol(name: str) -> str | None:
    """Return the text of the argument-free command `name`, or None if it is unknown."""
    if name in commands.SYMBOLS:
        return commands.SYMBOLS[name]
    if name in commands.JOURNALS:
        return commands.JOURNALS[name]
    if name == "%":
        return "%"
    symbol_spec = _SYMBOLS.get_macro_spec(name)
    if symbol_spec and isinstance(symbol_spec.simplify_repl, str) and name != "today":
        return None if "%" in symbol_spec.simplify_repl else symbol_spec.simplify_repl
    greek_spec = _SYMBOLS.get_macro_spec(name.removeprefix("text"))  # as in \textalpha
    if (
        greek_spec
        and isinstance(greek_spec.simplify_repl, str)
        and re.fullmatch("[Α-ϵ]", greek_spec.simplify_repl)
    ):
        return greek_spec.simplify_repl
    return None


def _apply_accent(accent: str, letters: str) -> str:
    if not letters:
        return accent if accent in "~^`'\"" else ""
    return (
        letters[0].replace("ı", "i").replace("ȷ", "j")
        + _get_combining_character(accent)
        + letters[1:]
    )


@cache
def _get_combining_character(accent: str) -> str:
    """Return the Unicode combining character for the TeX command `accent`."""
    sample = latex2text.LatexNodes2Text().latex_to_text(rf"\{accent}{{x}}")
    return unicodedata.normalize("NFD", sample)[1:]


def _to_sentence_case(text: str, preceding_character: str) -> str:
    """Lowercase the capitalized words of `text`, except at the start of a sentence or subtitle.

    `preceding_character` is the last non-space character before `text`.
    """

    def lowercase_word(word: re.Match[str]) -> str:
        previous = text[: word.start()].rstrip(' “‘"(')[-1:] or preceding_character
        is_letter = len(word[0]) == 1 and word[0] != "A"  # as in "Part I" and "vitamin D"
        if previous in ":.?!—" or is_letter or not word[0].istitle():
            return word[0]
        return word[0].lower()

    return _WORD.sub(lowercase_word, text)
