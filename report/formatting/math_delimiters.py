"""Decide whether a dollar sign opens a formula, in prose, plots, BibTeX and HTML.

A pair of dollar signs delimits a formula unless it looks like money. If there is a space inside
either delimiter, or a digit after the second, it is text unless its content looks like TeX.
"""

import re

from .sentinels import PLACEHOLDER, PLACEHOLDER_END, PLACEHOLDER_START

MAX_NESTED_FORMULAS = 20  # as in $a \text{ if $b$}$; a bound keeps the search linear

_ESCAPE_OR_DOLLARS = re.compile(r"\\.|\$+", re.DOTALL)
_UP_TO_A_DOLLAR = re.compile(r"(?:\\.|[^$\\])*+\$", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_TEXT_COMMAND = re.compile(r"\\(?:text[a-z]*|[mhf]box)\s*\{")
_EMPTY_LINE = re.compile(r"\n[ \t]*\n")

# A command such as \alpha or \%, empty braces, or \$ at the start.
_COMMAND = re.compile(r"\\[A-Za-z,;!%]|\{\}|^ *\\\$")
# A superscript or subscript, but not a footnote marker, emphasis, or the underscore in file_name.
_SCRIPT = re.compile(r"(?<!\[)\^(?!\[)|(?<![A-Za-z]{2})_(?=[\w{])|_(?=\d|\{|\w\b)")
# An operator such as = or ≤, a call such as f(, or single letters as in a - b and x, y.
_OPERATOR = re.compile(r"[=<>+*|≤≥≠≈×]|\w\(|\b[A-Za-z]\s*[-/,]\s*\w\b")
# Two words in a row, of which one has at least two letters, as in "5 and" or "or 6".
_PROSE = re.compile(r"[^\W\d_]{2}[.,;:]?\s+\w|[\w%\]][.,;:]?\s+\(?[^\W\d_]{2}")
# The start of an amount: 5, -5 or .5
_PRICE = re.compile(r"\s*[-−+]?\.?\d")
# As in "5 each" or "5k, and", but not "2 sin(x)".
_PRICE_THEN_WORD = re.compile(r"\s*[-−+]?\d[\d.,]*+\w*+[.,;:)]?\s+\(?[^\W\d_]{2,}+(?![_^(])")
# The text between the dollar signs in "$5–$6" or "$5k/$6k".
_START_OF_A_RANGE = re.compile(r"[-−+]?[\d.,]++[kKMB]?[-–—/]")
# Content that follows a dollar sign used as a unit, as between the signs in "($/kg) or ($/h)".
_AFTER_CURRENCY_UNIT = re.compile(r"/.|\).|\][\s,;:]|[^()]*+\)[^()]*+\(", re.DOTALL)
_BETWEEN_TWO_RATES = re.compile(r"/[^\\]*[\s(\[]")  # as in "$/m^2 and $/h"
# A suffix after which the second dollar sign is a unit, as in "cost ($" or "euros/$".
_BEFORE_CURRENCY_UNIT = re.compile(r"(?:\s[(\[]|.[(/–—])\Z", re.DOTALL)
_CURRENCY = re.compile(r"(?<![A-Za-z])(?:[A-Z]{1,3}|k)\Z")  # as in HK$
_BEFORE_A_NUMBER = re.compile(r"(?:[A-Za-z][^\s=<>]*+\s*+)?[=<>≤≥≈]+|[-+±×A-Za-z]")  # $n=$5


def find_formula_end(text: str, start: int) -> int | None:
    """Return the index after the formula that the `$` at `start` opens, or None if it is text."""
    end = _find_index_after_closing_dollar(text, start)
    if end is None:
        return None
    content = PLACEHOLDER.sub("0", text[start + 1 : end - 1])
    if not content.strip() or _EMPTY_LINE.search(content):
        return None
    before = text[max(start - 4, 0) : start].replace(PLACEHOLDER_END, "0")
    after = text[end : end + 2]
    if _BETWEEN_TWO_RATES.fullmatch(content):
        is_formula = False
    elif after[:1].isdigit():
        is_formula = _is_formula_before_a_digit(content)
    elif content != content.strip():
        is_formula = _is_spaced_formula(before, content, after)
    else:
        is_formula = not _is_money(before, content, after)
    return end if is_formula else None


def split_formulas(text: str) -> list[str]:
    r"""Split `text` into alternating text and TeX parts, starting and ending with text.

    `\$` and `$$` remain in the text parts.
    """
    parts = []
    text_start = position = 0
    while match := _ESCAPE_OR_DOLLARS.search(text, position):
        position = match.end()
        if match[0] == "$" and (end := find_formula_end(text, match.start())):
            parts += [text[text_start : match.start()], text[match.end() : end - 1]]
            text_start = position = end
    return [*parts, text[text_start:]]


def has_formula(text: str) -> bool:
    """Return True if `text` contains a formula. `$5 to $6` does not."""
    return len(split_formulas(text)) > 1


def _find_index_after_closing_dollar(text: str, start: int) -> int | None:
    r"""Return the index after the closing `$`, skipping pairs nested in `\text{…}`."""
    first_match = match = _UP_TO_A_DOLLAR.match(text, start + 1)
    if first_match is None:
        return None
    if _TEXT_COMMAND.search(first_match[0]):
        depth = 0
        for _ in range(2 * MAX_NESTED_FORMULAS + 1):
            if match is None:
                break
            unescaped = _ESCAPE.sub("", match[0])
            depth += unescaped.count("{") - unescaped.count("}")
            if depth <= 0:
                return match.end()
            match = _UP_TO_A_DOLLAR.match(text, match.end())
    return first_match.end()


def _is_likely_tex(content: str) -> bool:
    """Return True if `content` has a command, superscript or subscript, and is not prose."""
    if _COMMAND.search(content):
        return not _PRICE_THEN_WORD.match(content)
    return bool(_SCRIPT.search(content)) and not _PROSE.search(content)


def _is_formula_before_a_digit(content: str) -> bool:
    r"""Return True for `$\pm$3` and `$n=$5`, and False for `$5-$6`."""
    if _PRICE.match(content) and (content[-1].isspace() or not _COMMAND.search(content)):
        return False
    return _is_likely_tex(content) or bool(_BEFORE_A_NUMBER.fullmatch(content))


def _is_spaced_formula(before: str, content: str, after: str) -> bool:
    """Return True for `$ y = a*x $`, and False for `5 $ here and 4 $ there`."""
    if _is_likely_tex(content):
        return True
    body = content.strip()
    follows_a_number = before.rstrip()[-1:].isdigit()
    if follows_a_number and body[-1].isdigit():  # as in "10 $ x 3 = 30 $"
        return False
    if _PRICE.match(content) and _CURRENCY.search(before):  # as in "R$ 10 + R$ 20"
        return False
    if after[:1].isalpha() or _PROSE.search(body):
        return False
    if len(body) == 1:
        return body.isalpha() and not follows_a_number
    if body[0].isalpha() and not follows_a_number and _BEFORE_A_NUMBER.fullmatch(body):
        return True
    is_complete_expression = body[0] not in "=<>+*/|)],.;:" and body[-1] not in "=<>+-*/([,:;"
    return is_complete_expression and bool(_OPERATOR.search(body))


def _is_money(before: str, content: str, after: str) -> bool:
    """Return True if both dollar signs around unpadded `content` are currency, as in `US$/HK$`."""
    if _is_likely_tex(content):
        return False
    if _AFTER_CURRENCY_UNIT.match(content) or _BEFORE_CURRENCY_UNIT.search(content):
        return True
    if _START_OF_A_RANGE.fullmatch(content):  # but $1-$specificity is a formula
        return after.startswith(PLACEHOLDER_START) or bool(_PRICE.match(after))
    if _CURRENCY.search(before) and _CURRENCY.search(content) and not content[0].isalpha():
        return True
    if before[-1:].isdigit() and content[-1].isdigit() and content[0] in "-–—,;":  # "5$-6$"
        return True
    opens_next_formula = after[:1].isalpha() or (after[:1] in ("^", "_", "\\") and after != "^[")
    if _PRICE.match(content):  # as in "$9, or 10$^2$"
        ends_in_money = content[-1].isdigit() or _CURRENCY.search(content)
        is_sentence = _PRICE_THEN_WORD.match(content) and not _OPERATOR.search(content)
        return bool(is_sentence and (ends_in_money or opens_next_formula))
    # As in "frame$age or frame$sex".
    return before[-1:].isalpha() and opens_next_formula and bool(_PROSE.search(content))
