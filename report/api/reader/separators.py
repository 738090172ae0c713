"""Delimiter detection for text files."""

import re
from collections import Counter

from .cells import COMMENT_PREFIX, is_majority, is_value

# On a tie the earlier delimiter is chosen, because it is less likely to occur inside a cell.
_SEPARATORS = "\t;|,"
_QUOTED_CELL = re.compile(r'"(?<![^\s,;|]")(?:[^"]++|"")*+"')
_QUOTED_PLACEHOLDER = "q"  # replaces a quoted cell, whose content is irrelevant
_TOP_LINE_COUNT, _BOTTOM_LINE_COUNT = 1000, 200


def detect_separator(text: str) -> str:
    """Return the delimiter of `text`. A space means any run of spaces and tabs."""
    text = _QUOTED_CELL.sub(_QUOTED_PLACEHOLDER, text).strip("\n")
    top_lines = _filter_table_lines(text.split("\n", _TOP_LINE_COUNT)[:_TOP_LINE_COUNT])
    # The last lines are the best sample of data rows, because titles and notes are at the top.
    bottom_lines = (
        _filter_table_lines(text.rsplit("\n", _BOTTOM_LINE_COUNT)[-_BOTTOM_LINE_COUNT:])
        or top_lines
    )
    if is_majority(map(_has_spaced_numbers, bottom_lines)):
        return " "
    candidates = [
        separator
        for separator in _SEPARATORS
        if is_majority(separator in line for line in bottom_lines)
    ]
    if not candidates:
        return (
            " "
            if bottom_lines and _is_space_delimited([line.split() for line in bottom_lines])
            else ","
        )
    if len(candidates) == 1:
        return candidates[0]
    return max(
        candidates, key=lambda separator: _score_separator(separator, top_lines, bottom_lines)
    )


def _filter_table_lines(lines: list[str]) -> list[str]:
    """Return the `lines` that are neither empty nor comments."""
    return [
        line for line in lines if line.strip(" " + _SEPARATORS) and not COMMENT_PREFIX.match(line)
    ]


def _score_separator(
    separator: str, top_lines: list[str], bottom_lines: list[str]
) -> tuple[float, ...]:
    """Return a sort key for `separator`. A greater key means a more likely delimiter."""
    modal_count, matching_line_count = Counter(
        line.count(separator) for line in bottom_lines
    ).most_common(1)[0]
    cells = [cell.strip() for line in bottom_lines[-20:] for cell in line.split(separator)]
    value_fraction = sum(map(is_value, cells)) / len(cells)
    # The real delimiter also matches the header, so its run of equal counts starts earlier.
    has_modal_count = [line.count(separator) == modal_count for line in top_lines]
    start = next(
        (i for i in range(len(top_lines)) if all(has_modal_count[i : i + 3])), len(top_lines)
    )
    return value_fraction == 1, -start, matching_line_count, value_fraction


def _has_spaced_numbers(line: str) -> bool:
    """Return whether `line` contains only values and quoted cells, separated by spaces."""
    adjacent_words = re.findall(r"(?<!\S)(?=(\S*\d) +(\S+))", line[:200])
    # "1 234" is one number, so it is not evidence that the delimiter is a space.
    has_two_values = any(
        is_value(a) and is_value(b) and not is_value(f"{a} {b}") for a, b in adjacent_words
    )
    return has_two_values and all(
        word == _QUOTED_PLACEHOLDER or is_value(word) for word in line.split()
    )


def _is_space_delimited(lines: list[list[str]]) -> bool:
    """Return whether the words in `lines` are cells, not one column of "New York" or "Tube 1"."""
    first, *rest = lines
    word_counts = {len(words) for words in rest}
    if (word_counts == {2} and len(first) == 1) or is_value(" ".join(lines[-1])):
        return False
    if is_majority(len(words) > 1 and any(map(is_value, words)) for words in lines):
        return True
    return len(rest) > 1 and len(first) > 1 and len(word_counts) == 1 and min(word_counts) > 2
