"""The `Math` result type."""

from dataclasses import dataclass

lazy import sympy

from report.system.codec import serializable
from report.system.type_names import get_class_names, get_type_name


@serializable
@dataclass(frozen=True, order=True, init=False)
class Math:
    """A value that is typeset as a formula: TeX, such as `Math("R^2")`, or a SymPy expression."""

    tex: str

    def __init__(self, tex: object) -> None:
        if "sympy.Printable" in get_class_names(tex):
            tex = sympy.latex(tex)
        if not isinstance(tex, str):
            raise TypeError(f"Math takes TeX or a SymPy expression, not {get_type_name(tex)}.")
        object.__setattr__(self, "tex", str(tex))

    def __str__(self) -> str:
        return self.tex

    def _repr_latex_(self) -> str:
        """Return the formula for display in a notebook."""
        return rf"$\displaystyle {self.tex}$"
