"""Rules that reject unsupported LaTeX, Pandoc and Quarto syntax and suggest the equivalent."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from .attributes import ATTRIBUTE_LIST, parse_attributes
from .tokens import get_line, make_pattern_rule, push_block

QUARTO_ID = re.compile(r"(?:fig|tbl|tab|eq|sec|lst|thm|lem|cor|prp|cnj|def|exm|exr|alg|apx)[-:].")

_TABLE_HINT = "Write a table with | between its cells, and |---|---| under its header."
# The error message for each unsupported block, by pattern.
_BLOCK_ERRORS = {
    r"---\n(?:#.*\n)*[A-Za-z][\w-]*:(?: .*)?\n(?:.*\n){0,200}?(?:---|\.\.\.)$": (
        "this is YAML front matter. Put the title and the other settings under [document] in "
        "report.toml."
    ),
    r"\+[-=:]{3,}(?:\+[-=:]{3,})*\+$": f"this is a grid table. {_TABLE_HINT}",
    r"-{2,}(?: +-{2,})+$": f"this is a table that is laid out with spaces. {_TABLE_HINT}",
    r"\| .*\n\| (?![\s|:-]+$)": (
        f"these lines start with |. {_TABLE_HINT} To break a line, end it with a backslash."
    ),
    r"> *\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]": "write a note between ::: note and :::.",
    r"(?:#\.|\(@\w*\)) ": "write a numbered list with 1. before each item.",
    r": ": "a caption that starts with : goes under a Markdown table. Write \\: for a colon.",
    r"% (?:Title|[A-Z].*\n% )": "put the title and the authors under [document] in report.toml.",
}
_BLOCK_FIRST_CHARACTERS = "-+|>#(:%"
_MAX_LOOKAHEAD_LINES = 200

_HINT_BY_COMMAND_GROUP = {
    "cite citep citet parencite textcite autocite": "Cite with [@key], or @key in a sentence.",
    "emph textit": "Write *emphasis*.",
    "textbf": "Write **bold**.",
    "texttt verb": "Write `code`.",
    "chapter section subsection subsubsection paragraph": "Start a heading with #, ## or ###.",
    "appendix": "Write {.appendix} after the first appendix's heading.",
    "label": "Write {#id} after a heading or a caption.",
    "footnote": "Write ^[the note].",
    "url href": "Write [the text](the address).",
    "includegraphics caption centering": "Write ![The caption](file.png){#id width=80%}.",
    "item": "Start each item of a list with - or 1.",
    "newpage pagebreak clearpage": r"Put \newpage on a line of its own.",
    "newline linebreak": "To break a line, end it with a backslash.",
    "begin end": "Write - before each item of a list, ::: around a theorem, and $$ around math.",
    "newcommand renewcommand DeclareMathOperator": "Define a macro inside $ signs.",
    "maketitle tableofcontents listoffigures listoftables printbibliography bibliography": (
        "Those parts are set under [document] in report.toml."
    ),
}
_HINT_BY_COMMAND = {
    name: hint for names, hint in _HINT_BY_COMMAND_GROUP.items() for name in names.split()
}
# Commands that are rejected even without braces. Any other may be a path or an escape like \n.
_BARE_COMMANDS = (
    "noindent par hfill vfill smallskip medskip bigskip quad qquad ldots dots today LaTeX TeX "
    "small large Large footnotesize bf it em hline toprule midrule bottomrule FloatBarrier "
    "alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi omega "
    "times pm le leq ge geq approx infty sum cdot"
).split()
# A command with braces, a known one without, \(…\), \[…\], or a command right after a stray $.
_COMMAND = (
    r"\\(?P<braced>[A-Za-z]+)\*?(?:\[[^\]\n]*\])*\{"
    rf"|(?<![\w:.\\])\\(?P<bare>{'|'.join([*_HINT_BY_COMMAND, *_BARE_COMMANDS])})(?![A-Za-z\\])"
    # Markdown would render these as brackets. \[1\] is a legitimate escape, so it is allowed.
    r"|(?<!\w)\\\(.+?\\\)|\\\[[^\]]*?(?:[\^=]|\\[a-z])[^\]]*?\\\]"
    r"|(?<=\$)\\[A-Za-z]+|(?<=\$ )\\[A-Za-z]+"
)
_ATTRIBUTE_LIST = re.compile(ATTRIBUTE_LIST + r"|\{=(?:html|latex|tex|typst|openxml)\}")
_INLINE_CHUNK = r"`\{(?:python|r|julia)\} [^`]*`"
CODE_CHUNK_HINT = (
    "Code runs in analyses/, and a template prints its results, as in {{ model.score }}."
)


def install_rules(md: MarkdownIt) -> None:
    """Register rules with the parser `md` that emit an error token for unsupported syntax."""
    md.block.ruler.after(
        "fence", "unsupported_block", _reject_unsupported_block, {"alt": ["paragraph"]}
    )
    md.inline.ruler.before(
        "escape", "latex", make_pattern_rule("\\", _COMMAND, _fill_command_error)
    )
    md.inline.ruler.before(
        "backticks", "chunk", make_pattern_rule("`", _INLINE_CHUNK, _fill_chunk_error)
    )
    md.inline.ruler.push("stray_attributes", _reject_stray_attributes)


def _reject_unsupported_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    first_line = get_line(state, start)
    if not first_line.startswith(tuple(_BLOCK_FIRST_CHARACTERS)) or (
        silent and not first_line.startswith("-- ")
    ):
        return False
    lines = range(start, min(end, start + _MAX_LOOKAHEAD_LINES))
    may_span_lines = first_line[0] in "-|%"
    text = "\n".join(get_line(state, line) for line in lines) if may_span_lines else first_line
    for pattern, message in _BLOCK_ERRORS.items():
        if match := re.match(pattern, text, re.MULTILINE):
            if not silent:
                last = start + match[0].count("\n") + 1
                while first_line[0] in "+|>" and last < end and not state.isEmpty(last):
                    last += 1
                push_block(state, "error", start, last, message)
            return True
    return False


def _fill_command_error(token: Token, match: re.Match[str]) -> None:
    name = match["braced"] or match["bare"]
    hint = _HINT_BY_COMMAND.get(name, "Math goes in $…$ or $$…$$, and code in `backticks`.")
    token.type, token.content = "error", f"TeX is not allowed outside a formula. {hint}"


def _fill_chunk_error(token: Token, match: re.Match[str]) -> None:
    token.type, token.content = "error", f"this code would not be run. {CODE_CHUNK_HINT}"


def _reject_stray_attributes(state: StateInline, silent: bool) -> bool:
    """Reject an attribute list after an element that accepts none. Other braces are text."""
    if state.src[state.pos] != "{":
        return False
    match = _ATTRIBUTE_LIST.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    attributes = parse_attributes(match["attributes"] or ".raw")
    if not attributes:
        return False
    before = state.src[state.pos - 1 : state.pos]
    is_attached = before in ("", "\n", "]", ")", "`", "$", "*")
    if not (is_attached or attributes.values or QUARTO_ID.match(attributes.id)):
        return False
    if not silent:
        state.push("error", "", 0).content = (
            f"{match[0]} is not allowed here. Attributes go after a heading, a caption, an "
            'image or $$. To style some words, write <span class="…">; for a brace, \\{.'
        )
    state.pos = match.end()
    return True
