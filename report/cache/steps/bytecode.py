"""Bytecode analysis: a digest that ignores comments and formatting, and the names used."""

import dis
import inspect
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from report.system.paths import compute_digest
from report.tracking.import_scanner import Import

_GLOBAL_OPNAMES = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS", "STORE_GLOBAL"}
_IGNORED_NAMES = ("__doc__", "__firstlineno__")  # set by a class body


@dataclass(frozen=True)
class BytecodeInfo:
    """The result of analyzing a code object, including the code objects nested in it."""

    digest: str
    globals: tuple[tuple[str, ...], ...]  # attribute chains, such as ("np", "pi")
    imports: tuple[Import, ...]
    names: frozenset[str]  # of all globals and attributes used
    strings: tuple[str, ...]
    line_numbers: frozenset[int]


@lru_cache(maxsize=4096)
def analyze_bytecode(code: CodeType) -> BytecodeInfo:
    """Return the digest of `code`, and its globals, imports, strings and line numbers."""
    instructions = [i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG"]
    for index, instruction in reversed(list(enumerate(instructions))):
        if instruction.opname == "STORE_NAME" and instruction.argval in _IGNORED_NAMES:
            del instructions[index - 1 : index + 1]
    nested = [analyze_bytecode(value) for value in code.co_consts if isinstance(value, CodeType)]
    argument_counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    flags = code.co_flags & ~inspect.CO_HAS_DOCSTRING
    operations = [(i.opname, _format_operand(i)) for i in instructions]
    strings = [i.argval for i in instructions if i.opname == "LOAD_CONST" and type(i.argval) is str]
    return BytecodeInfo(
        digest=compute_digest(
            argument_counts, flags, code.co_varnames, operations, code.co_exceptiontable
        ),
        globals=(
            *_find_globals(instructions),
            *(chain for info in nested for chain in info.globals),
        ),
        imports=(*_find_imports(instructions), *(item for info in nested for item in info.imports)),
        names=frozenset(code.co_names).union(*(info.names for info in nested)),
        strings=(*strings, *(string for info in nested for string in info.strings)),
        line_numbers=frozenset(line for _, _, line in code.co_lines() if line).union(
            *(info.line_numbers for info in nested)
        ),
    )


def _format_operand(instruction: dis.Instruction) -> str:
    """Return the operand as text. Constants are by value, as a docstring shifts their indices."""
    if instruction.opcode in dis.hasconst:
        return _format_constant(instruction.argval)
    return f"{instruction.arg} {instruction.argrepr}"


def _format_constant(value: object) -> str:
    match value:
        case CodeType():
            return analyze_bytecode(value).digest
        case frozenset():
            return f"set {sorted(map(_format_constant, value))}"
        case tuple():
            return f"tuple {list(map(_format_constant, value))}"
    return ascii(value)


def _find_globals(instructions: list[dis.Instruction]) -> list[tuple[str, ...]]:
    """Return each global that `instructions` use, with the chain of attributes read from it."""
    chains: list[tuple[str, ...]] = []
    is_in_chain = False
    for instruction in instructions:
        if instruction.opname in _GLOBAL_OPNAMES or instruction.opname == "DELETE_GLOBAL":
            chains.append((instruction.argval,))
            is_in_chain = True
        elif is_in_chain and instruction.opname == "LOAD_ATTR":
            chains[-1] += (instruction.argval,)
        else:
            is_in_chain = False
    return list(dict.fromkeys(chains))


def _find_imports(instructions: list[dis.Instruction]) -> list[Import]:
    """Return the import statements in `instructions`."""
    imports = []
    for index, instruction in enumerate(instructions):
        if instruction.opname == "IMPORT_NAME":
            # The two preceding instructions load the import's level and its `fromlist`.
            level, names = (earlier.argval for earlier in instructions[index - 2 : index])
            imports.append(Import(instruction.argval, level, names if type(names) is tuple else ()))
    return imports
