r"""User-defined macros: `\newcommand` and related definitions, and macro expansion."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from report.diagnostics import ContentError

from .render import is_standard_command
from .tokens import TokenReader, Tokens, join_tokens, to_name, tokenize, trim_spaces

MAX_EXPANSION_TOKENS = 100_000  # per formula

DEFINITION_COMMANDS = frozenset(
    r"\newcommand \renewcommand \providecommand \DeclareRobustCommand \def \gdef \let "
    r"\DeclareMathOperator \DeclarePairedDelimiter \newenvironment \renewenvironment".split()
)
_BUILTIN_PREFIX = "\ufdd1"  # marks a built-in that `\let` saved before its redefinition
_ARRAY_STRETCH = r"\arraystretch"  # tables read it, so it is defined again before each one
_IMPLICIT_BRACES = {r"\bgroup": "{", r"\egroup": "}"}
_ARGUMENT_COUNTS = dict.fromkeys(
    r"\frac \dfrac \tfrac \cfrac \nicefrac \binom \dbinom \tbinom \overset \underset \stackrel "
    r"\textcolor".split(),
    2,
) | dict.fromkeys(
    r"^ _ \sqrt \hat \widehat \tilde \widetilde \bar \overline \underline \vec \dot \ddot \check "
    r"\overrightarrow \overbrace \underbrace \boxed \cancel \phantom \pmod \boldsymbol \bm \mathrm "
    r"\mathbf \mathit \mathsf \mathtt \mathbb \mathcal \mathscr \mathfrak \operatorname \mathop "
    r"\text \textrm \textbf \textit".split(),
    1,
)
_DELIMITER_SIZES = (r"\big", r"\Big", r"\bigg", r"\Bigg")


@dataclass(frozen=True)
class Macro:
    """A macro definition. In `body`, the replacement text, `#1` is the first parameter."""

    body: Tokens
    delimiters: tuple[str, ...] = ()  # for each argument, the token that ends it, or ""
    default: Tokens | None = None  # of the first argument, if that is optional
    prefix: tuple[str, ...] = ()  # tokens required after the name, such as ( in \def\f(#1){…}

    def expand(self, name: str, reader: TokenReader) -> Tokens:
        """Read the arguments of the macro `name` from `reader` and return its expansion."""
        if not all(reader.accept(token) for token in self.prefix):
            raise ContentError(f"{name} must be followed by {join_tokens(self.prefix)}")
        arguments: list[Tokens] = []
        for delimiter in self.delimiters:
            if self.default is not None and not arguments:
                optional_argument = reader.read_optional_argument(name)
                arguments.append(self.default if optional_argument is None else optional_argument)
            else:
                arguments.append(
                    reader.read_until(delimiter, name) if delimiter else reader.read_argument(name)
                )
        tokens: Tokens = []
        body = iter(self.body)
        for token in body:
            parameter = next(body, "") if token == "#" else ""
            if token != "#" or parameter == "#":
                tokens.append(token)
            elif parameter.isdecimal() and 1 <= int(parameter) <= len(arguments):
                tokens += arguments[int(parameter) - 1]
            else:
                raise ContentError(f"{name} uses #{parameter}, but has no such argument")
        return tokens


@dataclass(frozen=True)
class PairedDelimiter:
    r"""A `\DeclarePairedDelimiter` command. Its starred form uses `\left` and `\right`."""

    left: Tokens
    right: Tokens

    def expand(self, name: str, reader: TokenReader) -> Tokens:
        """Read the argument of `name` from `reader` and return it between the delimiters."""
        opening, closing = [], []
        if reader.accept("*"):
            opening, closing = [r"\left"], [r"\right"]
        elif size := to_name(reader.read_optional_argument(name) or []):
            if size not in _DELIMITER_SIZES:
                raise ContentError(
                    f"{name} takes one of {', '.join(_DELIMITER_SIZES)} as its size, got {size}"
                )
            opening, closing = [f"{size}l"], [f"{size}r"]
        return [*opening, *self.left, *reader.read_argument(name), *closing, *self.right]


@dataclass(frozen=True)
class Macros:
    """The macros that are defined at a point in a document."""

    definitions: Mapping[str, Macro | PairedDelimiter] = field(default_factory=dict)

    def expand(self, tex: str) -> str:
        """Expand these macros in `tex`, math or text. Raise ContentError if expansion fails."""
        return join_tokens(MacroExpander(self).expand(tokenize(tex))) if self.definitions else tex


class MacroExpander:
    """Expands the macros of successive formulas, and accumulates their definitions."""

    def __init__(self, macros: Macros) -> None:
        self._definitions = dict(macros.definitions)
        self._expansion_token_count = 0  # in the current formula

    @property
    def macros(self) -> Macros:
        """The macros defined so far."""
        return Macros(dict(self._definitions))

    def expand(self, tokens: Tokens) -> Tokens:
        """Return `tokens` with macros expanded. Record and remove any definitions."""
        reader = TokenReader(tokens)
        expanded: Tokens = []
        initial_stretch = self._definitions.get(_ARRAY_STRETCH)
        self._expansion_token_count = 0
        while reader:
            token = name = reader.read_token()
            if token in (r"\begin", r"\end"):
                name = f"{token}{{{to_name(reader.read_argument(token))}}}"
            if name in self._definitions:
                reader.push_front(self._expand_macro(name, reader))
            elif token in DEFINITION_COMMANDS:
                self.read_definition(token, reader)
            elif name != token:
                current_stretch = self._definitions.get(_ARRAY_STRETCH)
                if token == r"\begin" and isinstance(current_stretch, Macro):
                    expanded += [r"\def", _ARRAY_STRETCH, "{", *current_stretch.body, "}"]
                expanded += tokenize(name)
            elif token != r"\global":
                expanded.append(_IMPLICIT_BRACES.get(token) or token.removeprefix(_BUILTIN_PREFIX))
                self._group_macro_arguments(expanded[-1], reader)
        if trim_spaces(expanded):  # an \arraystretch defined in a nonempty formula is local to it
            self._definitions.pop(_ARRAY_STRETCH, None)
            if initial_stretch:
                self._definitions[_ARRAY_STRETCH] = initial_stretch
        return expanded

    def _expand_macro(self, name: str, reader: TokenReader) -> Tokens:
        if name[-1].isalpha():
            reader.skip_spaces()
        replacement = self._definitions[name].expand(name, reader)
        self._expansion_token_count += len(replacement) + 1
        if self._expansion_token_count > MAX_EXPANSION_TOKENS:
            raise ContentError(
                f"the expansion of {name} is infinite or exceeds {MAX_EXPANSION_TOKENS:,} tokens"
            )
        return replacement

    def _group_macro_arguments(self, command: str, reader: TokenReader) -> None:
        r"""Expand each macro that is a whole argument into a group, as in `\frac\top\bottom`."""
        argument_count = _ARGUMENT_COUNTS.get(command, 0) if self._definitions else 0
        arguments: Tokens = []
        if (
            command == r"\sqrt"
            and argument_count
            and (index := reader.read_optional_argument(command)) is not None
        ):
            arguments = ["[", *index, "]"]
        for remaining in reversed(range(argument_count)):
            if (name := reader.peek()) in self._definitions:
                reader.accept(name)
                replacement = self._expand_macro(name, reader)
                arguments += ["{", *replacement, "}"]
            elif remaining and name not in ("", "}"):
                argument = reader.read_argument(command)
                arguments += ["{", *argument, "}"] if name == "{" else argument
        reader.push_front(arguments)

    def read_definition(self, command: str, reader: TokenReader) -> None:
        """Read and record the definition after `command`, one of DEFINITION_COMMANDS."""
        is_starred = reader.accept("*")
        name = to_name(reader.read_argument(command))
        if command.endswith("environment"):
            self._definitions[rf"\begin{{{name}}}"] = _read_latex_macro(command, reader)
            self._definitions[rf"\end{{{name}}}"] = Macro(reader.read_argument(command))
            return
        if not name.startswith("\\") or len(tokenize(name)) != 1:
            raise ContentError(rf'{command}: expected a command name such as \R, got "{name}"')
        macro: Macro | PairedDelimiter
        if command in (r"\def", r"\gdef"):
            macro = _read_tex_macro(command, reader)
        elif command == r"\let":
            reader.accept("=")
            meaning = to_name(reader.read_argument(command))
            macro = self._definitions.get(meaning, Macro([_BUILTIN_PREFIX + meaning]))
        elif command == r"\DeclareMathOperator":
            star = ["*"] if is_starred else []
            macro = Macro([r"\operatorname", *star, "{", *reader.read_argument(command), "}"])
        elif command == r"\DeclarePairedDelimiter":
            macro = PairedDelimiter(reader.read_argument(command), reader.read_argument(command))
        else:
            macro = _read_latex_macro(command, reader)
        if command != r"\providecommand" or not (
            name in self._definitions or is_standard_command(name)
        ):
            self._definitions[name] = macro


def _read_latex_macro(command: str, reader: TokenReader) -> Macro:
    r"""Read the part of `\newcommand{\name}[2][default]{body}` after the name."""
    argument_count = to_name(reader.read_optional_argument(command) or ["0"])
    if argument_count not in list("0123456789"):
        raise ContentError(
            f'{command}: expected an argument count from 0 to 9, got "{argument_count}"'
        )
    default = reader.read_optional_argument(command)
    return Macro(reader.read_argument(command), ("",) * int(argument_count), default)


def _read_tex_macro(command: str, reader: TokenReader) -> Macro:
    r"""Read the part of `\def\name(#1,#2){body}` after the name."""
    prefix, *parameters = join_tokens(reader.read_until("{", command)).split("#")
    delimiters = [parameter[1:].strip() for parameter in parameters]
    if any(len(tokenize(delimiter)) > 1 for delimiter in delimiters):
        raise ContentError(f"{command}: a parameter delimiter must be a single token")
    body = reader.read_until("}", command)
    return Macro(body, tuple(delimiters), prefix=tuple(tokenize(prefix.strip())))
