"""A command invocation, as passed to the command's handler."""

from collections.abc import Callable
from dataclasses import dataclass

from report.math.tokens import TokenReader, Tokens

from .fragments import Fragments, Style, make_group

type MathCorrector = Callable[[Tokens, Style], Fragments]

# These commands and their arguments can form an unbraced argument, as in x_\mathrm{a}.
_ONE_ARGUMENT_PREFIXES = (r"\math", r"\text", r"\operatorname", r"\boldsymbol", r"\bm", r"\mbox")
_TWO_ARGUMENT_COMMANDS = (r"\frac", r"\dfrac", r"\tfrac", r"\textcolor")
_ACCENTS = (r"\hat", r"\bar", r"\tilde", r"\vec", r"\dot", r"\overline", r"\sqrt")


@dataclass(frozen=True)
class CommandCall:
    """A command, the tokens after it, its style, and the corrector for its math arguments."""

    command: str
    reader: TokenReader
    style: Style
    correct_math: MathCorrector

    def read_argument(self) -> Tokens:
        """Read the next argument without correcting it."""
        return self.reader.read_argument(self.command)

    def read_math_argument(self, style: Style | None = None) -> Fragments:
        """Read the next argument and return it as a corrected group."""
        return make_group(self.correct_math(self._read_nested_argument(), style or self.style))

    def read_optional_math(self) -> Fragments:
        """Read an optional argument, if any, and return it corrected, in square brackets."""
        tokens = self.reader.read_optional_argument(self.command)
        return (
            []
            if tokens is None
            else ["[", *make_group(self.correct_math(tokens, self.style.script)), "]"]
        )

    def _read_nested_argument(self) -> Tokens:
        """Read the next argument. If it is an unbraced command, include its arguments."""
        first = self.reader.peek()
        tokens = self.read_argument()
        if first in _TWO_ARGUMENT_COMMANDS:
            tokens += ["{", *self._read_nested_argument(), "}"]
        takes_argument = first in _TWO_ARGUMENT_COMMANDS + _ACCENTS or first.startswith(
            _ONE_ARGUMENT_PREFIXES
        )
        if takes_argument and self.reader.peek() not in ("", "}"):
            tokens += ["{", *self._read_nested_argument(), "}"]
        return tokens
