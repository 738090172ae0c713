"""Writing and building projects that use steps, and observing which steps ran."""

import re
from collections import Counter
from dataclasses import dataclass

from tests.support.harness import CommandResult

# The start of a module of steps. `ran(name)` reports that a step's body was executed.
STEP_MODULE_HEADER = """
import functools, os, random, sys
from dataclasses import dataclass
from pathlib import Path
from report import step
def ran(name): os.write(2, f"ran {name}\\n".encode())
"""


@dataclass
class StepBuildResult(CommandResult):
    """The output of a successful build of a project that uses steps."""

    @property
    def run_counts(self):
        """The number of `ran(name)` calls for each name."""
        return Counter(re.findall(r"^ran (\S+)$", self.stderr, re.MULTILINE))

    @property
    def step_outcomes(self):
        """The outcome that the build printed for each step, such as "reused"."""
        return dict(re.findall(r"^  step (\S+) in \w+: (.*)", self.stdout, re.MULTILINE))


def run_build(project, *arguments):
    """Build `project` as HTML, assert that the build succeeds, and return its output."""
    result = project.run_command("build", "--format", "html", *arguments)
    assert result.exit_code == 0, result.stderr
    return StepBuildResult(result.exit_code, result.stdout, result.stderr)


def write_step_project(project, steps, body, **options):
    """Write the source `steps` to `analyses/work.py`, and an analysis that runs `body`."""
    project.write_file("analyses/work.py", STEP_MODULE_HEADER + steps)
    project.write_analysis(
        body, preamble="from .work import *\n" + options.pop("preamble", ""), **options
    )
    project.write_template("{{ a.value | length }}")
