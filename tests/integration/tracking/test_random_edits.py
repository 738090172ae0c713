"""After any edits, a cached build equals a clean build, and reruns only affected analyses."""

import random
import shutil

from tests.support.harness import Project

# The variables that each analysis depends on.
DEPENDENCIES = {
    "a": ("a code", "shared", "a data", "a parameter"),
    "b": ("b code", "shared", "listing"),
}
VARIABLES = sorted({"prose", *DEPENDENCIES["a"], *DEPENDENCIES["b"]})


def write_project(project, state):
    project.write_file("analyses/shared.py", f"K = {state['shared']}")
    project.write_file("data/a.txt", str(state["a data"]))
    shutil.rmtree(project.root / "data/many", ignore_errors=True)
    for index in range(state["listing"] + 1):
        project.write_file(f"data/many/{index}", "")
    preamble = "from .shared import K"
    project.write_analysis(
        f"[K, {state['a code']}, open('data/a.txt').read(), params.n]", "a", preamble=preamble
    )
    project.write_analysis(
        f"[K, {state['b code']}, len(os.listdir('data/many'))]", "b", preamble=preamble
    )
    project.write_config(f"[a]\nn = {state['a parameter']}")
    project.write_template(
        "# A\n\n{{ a.value }} and $x = {{ b.value[0] }}$, {{ b.value }}. "
        + "More words. " * 9 * state["prose"]
    )


def test_cached_build_equals_clean_build_byte_for_byte(project, tmp_path):
    rng = random.Random(0)
    history, built_versions = [dict.fromkeys(VARIABLES, 0)], set()
    variables = rng.sample(VARIABLES, len(VARIABLES))
    for iteration in range(10):
        state = history[-1]
        write_project(project, state)
        versions = {
            (name, *(state[variable] for variable in dependencies))
            for name, dependencies in DEPENDENCIES.items()
        }
        assert set(project.build("--jobs", rng.choice([1, 2])).run_reasons) == {
            version[0] for version in versions - built_versions
        }
        built_versions |= versions

        clean_project = Project(tmp_path / f"clean{iteration}")
        write_project(clean_project, state)
        clean_project.build()
        assert project.read_outputs() == clean_project.read_outputs()

        variable = variables[iteration % len(variables)]
        should_revert = iteration % 4 == 3
        history.append(
            rng.choice(history[:-1]) if should_revert else {**state, variable: state[variable] + 1}
        )
