"""Preprocessing that distinguishes Jinja2 delimiters from the braces of TeX and of `{#id}`.

Lines that contain only tags are also removed from the output. Line numbers are preserved.
"""

import re

from jinja2 import TemplateSyntaxError

LITERAL_BRACE = "\ufdd5"  # placeholder for a literal { while Jinja2 tokenizes the template
DOUBLE_BRACES_HINT = (
    "Double braces are Jinja syntax. For TeX, use single braces; for a value, write {{ x }}."
)

_MAX_GROUP_LENGTH = 10_000  # characters searched for the end of a {#…}

_RAW_TAG = r"\{%[-+]?\s*(?:end)?raw\s*[-+]?%\}"
_RAW_BLOCK = re.compile(rf"{_RAW_TAG}.*?{_RAW_TAG}", re.DOTALL)
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_EXPRESSION = re.compile(rf"\{{\{{(?P<body>(?:{_STRING}|[^}}]|\}}(?!\}}))*+)\}}\}}", re.DOTALL)
_STATEMENT = re.compile(rf"\{{%(?:{_STRING}|[^%]|%(?!\}}))*+%\}}", re.DOTALL)
_OPENING_BRACE = re.compile(r"\{(?=[{%#])")
_NON_JINJA_OPENING = re.compile(r"\{\{[{%#\\]")  # as in 10^{{{ n }}} and {{\rm e}^x}
_COMMENT_START = re.compile(r"\{#[-+]?\s")
_GROUP_TOKEN = re.compile(r"\\.|\{#[-+]?\s|#\}|[{}]", re.DOTALL)
_STATEMENT_START = re.compile(
    r"\{%[-+]?\s*(?:[^\n{]*%\}|(?:end)?(?:if|elif|else|for|set|with|macro|call|filter|block|"
    r"include|import|from|extends|print|show|claim|summary|abstract)\b(?:(?!\{%).)*?%\})",
    re.DOTALL,
)
_TEX_GROUP_PREFIX = re.compile(r"(?:[\^_{\]\\]|(?<![%#])\}|\\[A-Za-z]+)\Z")
# Text that TeX typesets verbatim but Jinja2 evaluates: 1/2, 1.50 and (i), but not 12 or n.
_TEX_LIKE_EXPRESSION = re.compile(r"(?![1-9]\d*\Z|0\Z)[-+*/.,\d()\[\]]+|\(\w+\)|\[\w+\]")

_COMMENT = r"\{#(?:(?!#\}).)*#\}"
_TAG = rf"(?:\{{%(?:(?!%\}}).)*%\}}|(?=\{{#[\s-]){_COMMENT})"
_TAG_ONLY_LINE = re.compile(
    rf"(?P<open>^[ \t]*{_RAW_TAG}[ \t]*\n|{_RAW_TAG})"
    rf"(?P<raw>.*?)"
    rf"(?P<close>^[ \t]*{_RAW_TAG}[ \t]*\n|{_RAW_TAG})"
    rf"|(?P<line>^[ \t]*(?:(?!{_RAW_TAG}){_TAG}[ \t]*)+\n)"
    rf"|{_COMMENT}",
    re.MULTILINE | re.DOTALL,
)
_HIDDEN_NEWLINE = "{#\n#}"  # omitted from the output, but counted in line numbers


def preprocess_source(source: str) -> str:
    """Return `source` prepared for Jinja2. Raise TemplateSyntaxError on ambiguous braces."""
    return _TAG_ONLY_LINE.sub(_strip_tag_line, _escape_literal_braces(source))


def _escape_literal_braces(source: str) -> str:
    fragments = []
    copied_until = position = 0
    while opening := _OPENING_BRACE.search(source, position):
        end = _find_tag_end(source, opening.start())
        if end is None:
            fragments += [source[copied_until : opening.start()], LITERAL_BRACE]
            copied_until = end = opening.end()
        position = end
    return "".join([*fragments, source[copied_until:]])


def _find_tag_end(source: str, start: int) -> int | None:
    """Return the end offset of the Jinja2 tag at `start`, or None if the brace is literal text."""
    if _NON_JINJA_OPENING.match(source, start):
        return None
    if source.startswith("{#", start):
        return _find_comment_end(source, start) if _is_comment(source, start) else None
    if source.startswith("{{", start):
        if tag := _EXPRESSION.match(source, start):
            _check_expression(source, start, tag["body"])
    elif _follows_tex(source, start) and not _STATEMENT_START.match(source, start):
        return None  # a comment in TeX, as in \newcommand{\f}{%
    else:
        tag = _RAW_BLOCK.match(source, start) or _STATEMENT.match(source, start)
    return tag.end() if tag else len(source)  # Jinja2 reports the unclosed tag


def _is_comment(source: str, start: int) -> bool:
    """Return whether the `{#` at `start` opens a comment, not `{#id}` or TeX's `{#1 + #2}`."""
    if _COMMENT_START.match(source, start):
        return True
    depth = 1
    for match in _GROUP_TOKEN.finditer(source, start + 2, start + _MAX_GROUP_LENGTH):
        if match[0] == "#}":
            return True
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth == 0 or match[0].startswith("{#"):
            return False
    return True


def _find_comment_end(source: str, start: int) -> int:
    end = source.find("#}", start + 2)
    if end < 0 or _COMMENT_START.search(source, start + 2, end):
        message = "this comment is never closed with #}. An id has no space, as in {#id}."
        raise _make_syntax_error(source, start, message)
    return end + 2


def _check_expression(source: str, start: int, body: str) -> None:
    """Raise TemplateSyntaxError if Jinja2 would drop a sign from `body` or evaluate TeX in it."""
    follows_tex = _follows_tex(source, start)
    is_trimmed_at_both_ends = body.startswith("-") and body.endswith("-")
    if body.startswith(("-", "+")) and not is_trimmed_at_both_ends:
        sign, rest = body[0], body[1:].strip()
        if not body[1:2].isspace() or source[start - 1 : start] in ("^", "_", "{"):
            message = (
                f"Jinja reads {{{{{sign} as whitespace control, so the sign would be lost. "
                f"Write {{{{ {sign}{rest} }}}} for a value, or {{{sign}{rest}}} for TeX."
            )
            raise _make_syntax_error(source, start, message)
    if follows_tex and _TEX_LIKE_EXPRESSION.fullmatch(body):
        message = (
            f"double braces are Jinja syntax, so {body} would be evaluated, not printed. "
            f"Write {{{body}}} for TeX, or {{{{ {body} }}}} for its value."
        )
        raise _make_syntax_error(source, start, message)


def _follows_tex(source: str, start: int) -> bool:
    """Return whether a brace at `start` could open a TeX subscript, superscript or argument."""
    return bool(_TEX_GROUP_PREFIX.search(source, max(start - 40, 0), start))


def _make_syntax_error(source: str, position: int, message: str) -> TemplateSyntaxError:
    return TemplateSyntaxError(message, source.count("\n", 0, position) + 1)


def _strip_tag_line(match: re.Match[str]) -> str:
    """Return the matched tags without their line's indentation and newline."""
    if match["line"]:
        return match["line"].strip() + _HIDDEN_NEWLINE
    if not match["open"]:
        return match[0]  # a comment, whose lines are left unchanged
    opening, closing = match["open"], match["close"]
    if opening.endswith("\n"):
        opening = _HIDDEN_NEWLINE + opening.strip()
    if closing.endswith("\n"):
        closing = closing.strip() + _HIDDEN_NEWLINE
    return opening + match["raw"] + closing
