"""The TeX tokenizer. A token is a control sequence, a character, a space or a template value."""

import re
from collections.abc import Container, Iterable
from itertools import accumulate

from report.diagnostics import ContentError
from report.model.tree import TeX, TexValue

type Tokens = list[str]

MAX_FORMULA_LENGTH = 50_000
MAX_GROUP_DEPTH = 50
VALUE_PREFIX = "\ufdd0"  # marks a template value: one token that macros and comments cannot split
TEXT_COMMANDS = frozenset(
    r"\text \textrm \textit \textbf \textsf \texttt \textup \textnormal \textsl \textsc \textmd "
    r"\emph \mbox \hbox \fbox \tag \intertext".split()
)

# A whole \verb|…|, a control word, a control symbol, whitespace, or one character.
_TOKEN = re.compile(r"\\verb\*?([^A-Za-z\n]).*?\1|\\[A-Za-z]+|\\[\s\S]|\s+|.")
_CONTROL_WORD = re.compile(r"\\[A-Za-z]+")
# A standalone number, as in "p = 5". A % after it is meant as a percent sign, not a comment.
_TRAILING_NUMBER = re.compile(rf"(?:(?:^|[\s=<>(])[\d.]+|{VALUE_PREFIX}[^ ]*\d ?)\Z")


def tokenize(tex: str) -> Tokens:
    """Split `tex` into tokens. Each run of whitespace becomes one space token."""
    return [_normalize_whitespace(match[0]) for match in _TOKEN.finditer(tex)]


def tokenize_formula(source: TeX, inline: bool = False) -> Tokens:
    """Tokenize the formula `source` and strip its `%` comments.

    Raise ContentError for a `%` that is probably meant as a percent sign: one after a number, or
    one that comments out the end of an `inline` formula.
    """
    tokens: Tokens = []
    in_comment = False
    for part in source:
        if isinstance(part, TexValue):
            tokens += [] if in_comment else [VALUE_PREFIX + part.text]
            continue
        for match in _TOKEN.finditer(part):
            if in_comment:
                in_comment = "\n" not in match[0]
            elif match[0] == "%":
                in_comment = True
                if _TRAILING_NUMBER.search("".join(tokens[-30:])):
                    raise _make_comment_error()
            elif match[0] == "\\":
                raise ContentError("a backslash is not followed by a command name")
            else:
                tokens.append(_normalize_whitespace(match[0]))
    if in_comment and inline:
        raise _make_comment_error()
    return tokens


def get_depth_change(token: str, openers: Container[str], closers: Container[str]) -> int:
    """Return 1 if `token` is in `openers`, -1 if it is in `closers`, and 0 otherwise."""
    if token in openers:
        return 1
    return -1 if token in closers else 0


def check_size(tokens: Tokens) -> None:
    """Raise ContentError if `tokens` exceed MAX_FORMULA_LENGTH characters or MAX_GROUP_DEPTH."""
    if sum(map(len, tokens)) > MAX_FORMULA_LENGTH:
        raise ContentError(f"it is over {MAX_FORMULA_LENGTH:,} characters long")
    depth_changes = (get_depth_change(token, ("{", r"\left"), ("}", r"\right")) for token in tokens)
    if max(accumulate(depth_changes), default=0) > MAX_GROUP_DEPTH:
        raise ContentError(f"its groups are nested more than {MAX_GROUP_DEPTH} deep")


def join_tokens(tokens: Iterable[str]) -> str:
    """Join `tokens` into TeX, with a space between a control word and a following letter."""
    parts = []
    previous = ""
    for token in tokens:
        if token[:1].isalpha() and _CONTROL_WORD.fullmatch(previous):
            parts.append(" ")
        parts.append(token)
        previous = token
    return "".join(parts)


def trim_spaces(tokens: Tokens) -> Tokens:
    """Return `tokens` without leading and trailing spaces."""
    nonspace_indices = [index for index, token in enumerate(tokens) if token != " "]
    return tokens[nonspace_indices[0] : nonspace_indices[-1] + 1] if nonspace_indices else []


def to_name(tokens: Tokens) -> str:
    """Convert an argument that is not math, such as a label or a color, to a plain string."""
    return "".join(token.removeprefix(VALUE_PREFIX) for token in tokens).strip()


def split_top_level(separator: str, tokens: Tokens) -> list[Tokens]:
    """Split `tokens` at each `separator` that is outside all groups and environments."""
    parts: list[Tokens] = [[]]
    depth = 0
    for token in tokens:
        depth += get_depth_change(token, ("{", r"\begin"), ("}", r"\end"))
        if token == separator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def split_rows(tokens: Tokens) -> list[tuple[Tokens, str]]:
    r"""Split `tokens` into (row, space below) pairs. The space is "2pt" for `\\[2pt]`, or ""."""
    normalized = ["\\\\" if token in (r"\cr", r"\newline") else token for token in tokens]
    first_row, *other_rows = split_top_level("\\\\", normalized)
    rows, spaces = [first_row], []
    for row in other_rows:
        reader = TokenReader(row[1:] if row[:1] == ["*"] else row)
        has_space = row[:1] == ["["] or row[:2] == ["*", "["]
        spaces.append(to_name(reader.read_optional_argument("\\\\") or []) if has_space else "")
        rows.append(reader.read_remaining())
    rows_with_spaces = list(zip(rows, [*spaces, ""], strict=True))
    return rows_with_spaces[:-1] if other_rows and not trim_spaces(rows[-1]) else rows_with_spaces


class TokenReader:
    """A token stream with pushback. Its `command` parameters are only for error messages."""

    def __init__(self, tokens: Tokens) -> None:
        self._stack = tokens[::-1]

    def __len__(self) -> int:
        return len(self._stack)

    def read_token(self) -> str:
        """Consume and return the next token, even if it is a space."""
        return self._stack.pop()

    def push_front(self, tokens: Tokens) -> None:
        """Insert `tokens` at the front of the stream."""
        self._stack += reversed(tokens)

    def peek(self) -> str:
        """Return the next non-space token without consuming it, or "" at the end."""
        return next((token for token in reversed(self._stack) if token != " "), "")

    def skip_spaces(self) -> None:
        """Consume any leading spaces."""
        while self._stack and self._stack[-1] == " ":
            self._stack.pop()

    def accept(self, token: str) -> bool:
        """Consume `token` if it is the next non-space token, and return whether it was."""
        if self.peek() != token:
            return False
        self.skip_spaces()
        self.read_token()
        return True

    def read_argument(self, command: str) -> Tokens:
        """Read a required argument: the content of the next group, or else the next token."""
        if self.peek() in ("", "}"):
            raise ContentError(f"{command} is missing an argument")
        if self.accept("{"):
            return self.read_until("}", command)
        self.skip_spaces()
        return [self.read_token()]

    def read_optional_argument(self, command: str) -> Tokens | None:
        """Read an optional argument in square brackets. Return None if there is none."""
        return self.read_until("]", command) if self.accept("[") else None

    def read_until(self, end: str, command: str) -> Tokens:
        """Read the tokens before the next `end` outside any group, and consume `end` too."""
        tokens: Tokens = []
        depth = 0
        while self._stack:
            token = self.read_token()
            if token == end and depth == 0:
                return tokens
            depth += get_depth_change(token, ["{"], ["}"])
            tokens.append(token)
        raise ContentError(f"{command} is missing its closing {end}")

    def read_environment_body(self, name: str) -> Tokens:
        r"""Read the body and the `\end` of the environment whose `\begin{name}` was just read."""
        tokens: Tokens = []
        depth = 0
        while self._stack:
            token = self.read_token()
            if token == r"\end" and depth == 0:
                if (end_name := to_name(self.read_argument(token))) != name:
                    raise ContentError(rf"\begin{{{name}}} is closed by \end{{{end_name}}}")
                return tokens
            depth += get_depth_change(token, [r"\begin"], [r"\end"])
            tokens.append(token)
        raise ContentError(rf"\begin{{{name}}} has no \end{{{name}}}")

    def read_remaining(self) -> Tokens:
        """Consume and return all remaining tokens."""
        tokens, self._stack = self._stack[::-1], []
        return tokens


def _normalize_whitespace(token: str) -> str:
    if token.isspace() and token.isascii():
        return " "
    return "\\ " if token in ("\\\n", "\\\t") else token


def _make_comment_error() -> ContentError:
    return ContentError(r"% comments out the rest of the line. Write \% for a percent sign")
