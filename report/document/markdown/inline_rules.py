"""The markdown-it rules for the inline syntax that extends CommonMark."""

import re

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from report.formatting.math_delimiters import find_formula_end
from report.formatting.sentinels import PLACEHOLDER_END, PLACEHOLDER_START

from .attributes import ATTRIBUTE_LIST, parse_attributes
from .tokens import make_pattern_rule

_ENVIRONMENTS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|subequations"
_BEGIN = rf"\\begin\{{(?P<environment>(?:{_ENVIRONMENTS})\*?)\}}"
DISPLAY_MATH_START = re.compile(rf"\$\$|{_BEGIN}")
# $$…$$ or a complete environment, optionally followed by {#id}.
DISPLAY_MATH = re.compile(
    r"(?:\$\$(?P<dollars>(?:(?!\$\$).)++)\$\$"
    rf"|(?P<bare>{_BEGIN}.*?\\end\{{(?P=environment)\}}))"
    rf"(?:[ \t]*\n?(?=\{{#){ATTRIBUTE_LIST})?",
    re.DOTALL,
)

# One key in a bracketed citation: @roe2006, or -@roe2006 to suppress the author.
CITATION_KEY = re.compile(r"(?<![^\s,;\[(])(?P<minus>-?)@(?P<key>[^\s,;()\[\]]*[^\s,;.()\[\]])")
# Brackets that contain a key, as in [see @roe2006, p. 3], unless they are the text of a link.
_CITATION = rf"\[[^\[\]]*?{CITATION_KEY.pattern}[^\[\]]*\](?![(\[](?!\^|@))"
_WORD_CHARACTERS = (
    rf"\w{PLACEHOLDER_START}-{PLACEHOLDER_END}"  # includes the placeholder delimiters
)
_WORD_CHARACTER = f"[{_WORD_CHARACTERS}]"
_LOCATOR_WORDS = "pp?|chap|ch|secs?|fig|vol|S|Kap|Abs|cap|pág|blz"
_LOCATOR = rf"[ \n]?\[(?P<locator>(?:{_LOCATOR_WORDS})\.[^\[\]@]*)\](?![(\[])"
# A narrative citation, @roe2006 or @roe2006 [p. 3], but not the @ in an email address or URL.
_MENTION_KEY = rf"{_WORD_CHARACTER}+(?:[-:.+/]{_WORD_CHARACTER}+)*"
_MENTION = rf"(?<!{_WORD_CHARACTER})(?<![/@=])@(?P<key>{_MENTION_KEY})(?:{_LOCATOR})?"

# As in \eqref{loss}, or Figure~\ref{plot} including the non-breaking space (tie).
_REFERENCE = r"(?P<tie>~?)\\(?P<command>ref|eqref|autoref|[cC]ref)\{(?P<id>[^{}]+)\}"
# The text between the delimiters in 10^-3^, ^14^C or H~2~O.
_SCRIPT_CONTENT = rf"(?!_)[-+−]?[{_WORD_CHARACTERS}.,]*[-+−]?(?<![\^~])"
_SUPERSCRIPT = rf"(?<![^\s(])\^{_SCRIPT_CONTENT}\^(?=[^\W\d])|(?<!\^)\^{_SCRIPT_CONTENT}\^(?![\w^])"
_SUBSCRIPT = rf"(?<=[^\W\d]|\))~{_SCRIPT_CONTENT}~(?!~)"
_SCRIPT = re.compile(f"{_SUPERSCRIPT}|{_SUBSCRIPT}")
_NUMBER_PREFIXES = "Fig. Eq. Sec. Tab. p. Figure Table Section Equation Theorem Chapter".split()
# LaTeX non-breaking spaces, as in e.g.\ this, 5\,kg, shown~[@roe] and Fig.~2.
_NONBREAKING_SPACE = "|".join(
    [
        r"(?<=\w\.)\\ |\\,|(?<=[\w.])~(?=\[?@)",
        *(rf"(?<={re.escape(word)})~(?={_WORD_CHARACTER})" for word in _NUMBER_PREFIXES),
    ]
)
_QUOTATION = (
    rf"(?<![^\s(\[])``(?P<words>\w[^`]*?[\w.,?!)${PLACEHOLDER_END}])''(?![\w`'])"  # as in LaTeX
)
_HYPHENS = re.compile(r"-+")
_ATTRIBUTE_LIST = re.compile(ATTRIBUTE_LIST)


def install_rules(md: MarkdownIt) -> None:
    """Register the inline rules with the parser `md`."""
    ruler = md.inline.ruler
    ruler.before("escape", "math", _parse_math)
    ruler.before("escape", "reference", make_pattern_rule("\\~", _REFERENCE, _fill_reference))
    ruler.before(
        "escape",
        "nonbreaking_space",
        make_pattern_rule("\\~", _NONBREAKING_SPACE, _fill_nonbreaking_space),
    )
    ruler.before("backticks", "quotation", make_pattern_rule("`", _QUOTATION, _fill_quotation))
    ruler.at("backticks", _parse_code_span)
    ruler.before("link", "citation", make_pattern_rule("[", _CITATION, _fill_citation))
    ruler.before("link", "mention", make_pattern_rule("@", _MENTION, _fill_mention))
    ruler.before("link", "note", _parse_inline_footnote)
    ruler.before("link", "script", _parse_script)
    ruler.before("link", "dash", _parse_dash)
    ruler.at("image", _parse_image)


def _parse_math(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    if source[start] not in "$\\":
        return False
    attributes = ""
    if match := DISPLAY_MATH.match(source, start, state.posMax):
        token_type, content, end = "equation", match["dollars"] or match["bare"], match.end()
        attributes = match["attributes"] or ""
    elif opening := DISPLAY_MATH_START.match(source, start):
        token_type, end = "error", opening.end()
        hint = r" Write \$ for a dollar sign." if opening[0] == "$$" else ""
        content = f"this {opening[0]} is never closed.{hint}"
    elif (
        source[start] == "$"
        and (end := find_formula_end(source, start) or 0)
        and end <= state.posMax
    ):
        token_type, content = "math", source[start + 1 : end - 1]
    else:
        return False
    if not silent:
        token = state.push(token_type, "", 0)
        token.content, token.info = content, attributes
    state.pos = end
    return True


def _parse_code_span(state: StateInline, silent: bool) -> bool:
    """Parse a CommonMark code span, and record how many line breaks it converted to spaces."""
    start, token_count = state.pos, len(state.tokens)
    if not rules_inline.backtick(state, silent):
        return False
    if len(state.tokens) > token_count:
        state.tokens[-1].meta["line_breaks"] = state.src.count("\n", start, state.pos)
    return True


def _parse_image(state: StateInline, silent: bool) -> bool:
    """Parse a CommonMark image and the optional attribute list after it."""
    if not rules_inline.image(state, silent):
        return False
    match = _ATTRIBUTE_LIST.match(state.src, state.pos, state.posMax)
    if match and (attributes := parse_attributes(match["attributes"])):
        state.pos = match.end()
        if not silent:
            state.tokens[-1].meta["attributes"] = attributes
    return True


def _parse_inline_footnote(state: StateInline, silent: bool) -> bool:
    """Parse an inline footnote: `^[Text]`."""
    if not state.src.startswith("^[", state.pos):
        return False
    end = parseLinkLabel(state, state.pos + 1)
    if end < 0:
        return False
    if not silent:
        state.push("note", "", 0).content = state.src[state.pos + 2 : end]
    state.pos = end + 1
    return True


def _parse_script(state: StateInline, silent: bool) -> bool:
    """Parse a subscript or superscript (`H~2~O`, `10^3^`), except in a URL."""
    if state.src[state.pos] not in "^~" or "://" in _get_word_prefix(state):
        return False
    match = _SCRIPT.match(state.src, state.pos, state.posMax)
    if match and not silent:
        state.push("script", "sup" if match[0][0] == "^" else "sub", 0).content = match[0]
    state.pos = match.end() if match else state.pos
    return bool(match)


def _get_word_prefix(state: StateInline) -> str:
    """Return the text between the preceding space or newline and the current position."""
    return state.src[max(state.pos - 200, 0) : state.pos].rsplit(" ", 1)[-1].rsplit("\n", 1)[-1]


def _parse_dash(state: StateInline, silent: bool) -> bool:
    """Convert `--` and `---` to dashes, except in `--force`, `i--`, `-->` or a URL."""
    if not state.src.startswith("--", state.pos):
        return False
    hyphens = _HYPHENS.findall(state.src[state.pos : min(state.pos + 200, state.posMax)])[0]
    before = _get_word_prefix(state)
    state.pos += len(hyphens)
    after = state.src[state.pos : state.pos + 1]
    starts_word = after.isalpha() or after == PLACEHOLDER_START
    is_option = starts_word and not before.strip("([\"'*_")
    is_operator = before[-1:].isalpha() and after in ("", " ", "\n", *".,;)")
    is_arrow = before.endswith(("<", "<!")) or after == ">"
    is_literal = is_arrow or "/" in before or (hyphens == "--" and (is_option or is_operator))
    if not silent:
        state.pending += hyphens if is_literal else {"--": "–", "---": "—"}.get(hyphens, hyphens)
    return True


def _fill_reference(token: Token, match: re.Match[str]) -> None:
    token.type, token.meta = "reference", match.groupdict()


def _fill_nonbreaking_space(token: Token, match: re.Match[str]) -> None:
    token.type, token.content = "text_special", "\u202f" if match[0] == "\\," else "\xa0"


def _fill_quotation(token: Token, match: re.Match[str]) -> None:
    token.type, token.content = "quotation", f'"{match["words"]}"'


def _fill_citation(token: Token, match: re.Match[str]) -> None:
    token.type = "citation"


def _fill_mention(token: Token, match: re.Match[str]) -> None:
    token.type, token.meta = "mention", match.groupdict()
