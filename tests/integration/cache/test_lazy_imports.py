"""Lazy imports and deferred annotations are cached correctly, and are not resolved on a hit."""

import zipfile

import pytest

from tests.support.steps import STEP_MODULE_HEADER, run_build

HELPER_SOURCE = """
import os
os.write(2, b"ran import\\n")
def scale(x): return 2 * x
"""


def write_project(project, source, body="return Results(work.compute(5))", preamble=""):
    project.write_file("analyses/work.py", STEP_MODULE_HEADER + source)
    project.write_analysis(body, preamble=f"import sys\nfrom . import work\n{preamble}")
    project.write_template("{{ a.value }}")


def define_step(expression):
    return f"\n@step\ndef compute(x):\n    ran('compute')\n    return {expression}\n"


def rerun_analysis(project):
    """Build after an edit that reruns the analysis but leaves the step's key unchanged."""
    project.write_file("analyses/a.py", (project.root / "analyses/a.py").read_text() + "\n# edit\n")
    return run_build(project)


@pytest.mark.parametrize(
    ("statement", "expression"),
    [
        ("lazy import numpy as np", "int(np.sum([x, x]))"),
        ("lazy from numpy import add as plus", "int(plus(x, x))"),
        ("__lazy_modules__ = ['numpy']\nimport numpy", "int(numpy.add(x, x))"),
    ],
)
def test_lazy_library_is_not_imported_on_a_hit(project, statement, expression):
    body = "return Results([work.compute(5), work.compute(5), 'numpy' in sys.modules])"
    write_project(project, statement + define_step(expression), body)
    assert run_build(project).run_counts == {"compute": 1}
    assert project.read_value() == [10, 10, True]
    assert rerun_analysis(project).run_counts == {}
    assert project.read_value() == [10, 10, False]


@pytest.mark.parametrize(
    ("statement", "expression"),
    [
        ("lazy from .helper import scale as f", "f(x)"),
        ("lazy from . import helper", "helper.scale(x)"),
        ("lazy import helper", "helper.scale(x)"),
        ("__lazy_modules__ = [f'{__package__}.helper']\nfrom .helper import scale", "scale(x)"),
        ("from .api import apply", "apply(x)"),
        ("from . import api", "api.scale(x)"),
        ("lazy from .api import scale", "scale(x)"),
    ],
)
def test_lazy_helper_is_keyed_without_being_imported(project, statement, expression):
    project.write_file("analyses/helper.py", HELPER_SOURCE)
    project.write_file(
        "analyses/api.py", "lazy from .helper import scale\napply = lambda x: scale(x)"
    )
    write_project(project, statement + define_step(expression))
    assert run_build(project).run_counts == {"import": 1, "compute": 1}
    assert rerun_analysis(project).run_counts == {}

    resolve_first = f"eval({expression!r}, vars(work), dict(x=0)); return Results(w"
    project.edit_file("analyses/a.py", "return Results(w", resolve_first)
    assert run_build(project).run_counts == {"import": 1}
    project.edit_file("analyses/a.py", resolve_first, "return Results(w")
    assert project.read_value() == 10

    project.edit_file("analyses/helper.py", "2 * x", "3 * x")
    assert run_build(project).run_counts == {"import": 1, "compute": 1}
    assert project.read_value() == 15


@pytest.mark.parametrize(
    ("package_source", "statement", "expression"),
    [
        ("lazy from . import scale", "import tools", "tools.scale.scale(x)"),
        ("lazy from .scale import scale", "import tools", "tools.scale(x)"),
        ("", "lazy import tools.scale\nlazy import tools.other", "tools.scale.scale(x)"),
        (
            "",
            "if os:\n    lazy from tools.scale import scale\nelse:\n    lazy import json as scale",
            "scale(x)",
        ),
    ],
)
def test_lazy_submodule_edit_reruns_the_step(project, package_source, statement, expression):
    project.write_file("tools/__init__.py", package_source)
    project.write_file("tools/scale.py", HELPER_SOURCE)
    project.write_file("tools/other.py", "")
    write_project(project, statement + define_step(expression))
    assert run_build(project).run_counts["compute"] == 1
    assert rerun_analysis(project).run_counts["compute"] == 0
    project.edit_file("tools/scale.py", "2 * x", "3 * x")
    run_build(project)
    assert project.read_value() == 15


def test_reassigned_or_mutated_lazy_global_is_keyed_on_its_value(project):
    project.write_file("analyses/helper.py", "FACTORS = [2]")
    source = "lazy from math import pi\nlazy from .helper import FACTORS"
    body = (
        "first = work.compute(5); work.FACTORS[0] = 3; second = work.compute(5); work.pi = 4; "
        "return Results([first, second, work.compute(5)])"
    )
    write_project(project, source + define_step("x * FACTORS[0] + int(pi)"), body)
    assert run_build(project).run_counts == {"compute": 3}
    assert rerun_analysis(project).run_counts == {}
    assert project.read_value() == [13, 18, 19]


@pytest.mark.parametrize("body", ["Results(scale(5))", "Results(work.compute(5))"])
def test_lazy_helper_is_an_input_of_the_analysis_and_is_submitted(project, body):
    statement = "lazy from .helper import scale"
    project.write_file("analyses/helper.py", HELPER_SOURCE)
    write_project(project, statement + define_step("scale(x)"), f"return {body}", statement)
    run_build(project)
    assert run_build(project).run_counts == {}
    project.edit_file("analyses/helper.py", "2 * x", "3 * x")
    run_build(project)
    assert project.read_value() == 15
    rerun_analysis(project)
    project.write_file(
        "report.toml",
        (project.root / "report.toml").read_text()
        + '\n[submission]\nusernames = ["student"]\nsuffix = "hw1"\n',
    )
    submission = project.run_command("submit")
    assert submission.exit_code == 0, submission.stderr
    [path] = project.root.rglob("*.zip")
    with zipfile.ZipFile(path) as archive:
        assert any(name.endswith("/helper.py") for name in archive.namelist())


ANNOTATED_SOURCE = """
from typing import TYPE_CHECKING, NamedTuple, TypedDict
lazy from .helper import scale as Lazy
if TYPE_CHECKING:
    from decimal import Decimal

type Amount = Decimal
FACTORS = frozendict(x=2)
MISSING = sentinel("MISSING")

@dataclass
class Box[T: Decimal]:
    value: Decimal
    def get(self) -> Decimal: return self.value

class Pair(NamedTuple):
    value: Decimal

class Row(TypedDict):
    value: Decimal

@functools.cache
def double(x: Decimal) -> Amount: return FACTORS["x"] * x

@step
def compute(x: Lazy, *, unit: Decimal = MISSING) -> Decimal:
    ran("compute")
    def unwrap(row: Decimal) -> Amount: return row["value"]
    return double(unwrap(Row(value=Pair(Box(x).get()).value)))

get_value = step(Box(10).get)
"""


def test_annotations_are_not_evaluated(project):
    project.write_file("analyses/helper.py", HELPER_SOURCE)
    body = "return Results([work.compute(5), work.compute(x=5), work.get_value()])"
    write_project(project, ANNOTATED_SOURCE, body)
    assert run_build(project).run_counts == {"compute": 1}
    assert rerun_analysis(project).run_counts == {}
    assert project.read_value() == [10, 10, 10]
