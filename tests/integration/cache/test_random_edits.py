"""After random edits, cached steps match a clean build, and rerun only if an edit affects them."""

import random

from tests.support.harness import Project
from tests.support.steps import STEP_MODULE_HEADER, run_build

STEPS = """
from joblib import Parallel, delayed
from . import helpers
{comment}
CONSTANTS = {{"k": [{constant}]}}

class Model:
    {docstring}
    def __init__(self, rows): self.rows = rows
    def predict(self): return [row + {method} for row in self.rows]

def scaler(k): return lambda x: x * k
scale = scaler({closure} + 1)

def unused(): return {unused}

@step
def clean():
    ran("clean")
    return [int(Path("data/rows.txt").read_text()), helpers.offset()]

@step
def train(n):
    ran("train")
    return Model([*clean(), n])

@step
def score(model):
    ran("score")
    return sum(model.predict())

def read_weight(): return int(Path("data/weight.txt").read_text())

@step
def in_worker():
    ran("in_worker")
    return scale(7)

@step
def with_workers():
    ran("with_workers")
    return Parallel(2)([delayed(read_weight)()]) + CONSTANTS["k"]
"""

# The variables that each step depends on.
STEP_DEPENDENCIES = {
    "clean": ("rows", "helper"),
    "train": ("rows", "helper", "method", "parameter"),
    "score": ("rows", "helper", "method", "parameter"),
    "in_worker": ("closure",),
    "with_workers": ("weight", "constant"),
}
VARIABLES = sorted({"comment", "docstring", "unused", "label"}.union(*STEP_DEPENDENCIES.values()))


def write_project(project, state):
    """Write the project's files, using the value that `state` has for each of `VARIABLES`."""
    source_fragments = {
        "comment": "# A remark.\n" * state["comment"],
        "docstring": f'"""Version {state["docstring"]}."""' if state["docstring"] else "",
    }
    project.write_file(
        "analyses/work.py", STEP_MODULE_HEADER + STEPS.format(**state | source_fragments)
    )
    project.write_file("analyses/helpers.py", f"def offset(): return {state['helper']}")
    project.write_file("data/rows.txt", str(state["rows"]))
    project.write_file("data/weight.txt", str(state["weight"]))
    preamble = "from .work import *"
    project.write_analysis(
        f"[score(train(params.n)), 'label {state['label']}']", "a", preamble=preamble
    )
    project.write_analysis(
        "clean() + with_workers() + Parallel(2)([delayed(in_worker)()])", "b", preamble=preamble
    )
    project.write_config(f"[a]\nn = {state['parameter']}")
    project.write_template("{{ a.value }} and {{ b.value }}")


def test_cached_build_matches_clean_build_byte_for_byte(project, tmp_path):
    rng = random.Random(13)
    history, computed = [dict.fromkeys(VARIABLES, 0)], set()
    unedited_variables = rng.sample(VARIABLES, len(VARIABLES))
    for iteration in range(8):
        state = history[-1]
        write_project(project, state)
        calls = {
            (name, *(state[variable] for variable in dependencies))
            for name, dependencies in STEP_DEPENDENCIES.items()
        }
        counts = run_build(project, "--jobs", rng.choice([1, 2])).run_counts
        assert counts == {call[0]: 1 for call in calls - computed}
        computed |= calls

        clean_project = Project(tmp_path / f"clean{iteration}")
        write_project(clean_project, state)
        run_build(clean_project)
        assert (
            project.read_outputs("build/draft") == clean_project.read_outputs("build/draft") != {}
        )

        if iteration == 3:
            # Revert to an earlier state, with a new comment so that both analyses run.
            history.append({**rng.choice(history[:-1]), "comment": 9})
        else:
            history.append(
                state | {variable: state[variable] + 1 for variable in unedited_variables[:2]}
            )
            del unedited_variables[:2]
    assert not unedited_variables
