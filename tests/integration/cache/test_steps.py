"""A step is computed once and is never stale, and a cache hit is equivalent to running it."""

import re

import pytest

from tests.support.steps import STEP_MODULE_HEADER, run_build, write_step_project

MODEL_STEPS = """
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

@step
def clean(data):
    ran("clean")
    return np.loadtxt(data, delimiter=",")

@step
def train(rows, C, seed):
    ran("train")
    rows = np.random.default_rng(seed).permutation(rows)[:30]
    return make_pipeline(StandardScaler(), LogisticRegression(alpha=1 / C)).fit(rows[:, :2], rows[:, 2])

def model(seed=0):
    return train(clean(Path("data/points.csv")), C=1.0, seed=seed)
"""


def test_model_shared_by_three_analyses_is_trained_once(project):
    project.write_file(
        "data/points.csv", "\n".join(f"{i % 7},{i % 5},{i % 7 // 4}" for i in range(40))
    )
    project.write_file("analyses/work.py", STEP_MODULE_HEADER + MODEL_STEPS)
    preamble = "from .work import model"
    project.write_analysis("float(model().predict([[6, 0]])[0])", "fit", preamble=preamble)
    seeds = "[float(model(seed)[-1].intercept_[0]) for seed in range(params.n)]"
    project.write_analysis(seeds, "seeds", preamble=preamble)
    plot = "fig, ax = plt.subplots()\nax.plot(model()[-1].coef_[0], color='red')\n"
    preamble += "\nimport matplotlib.pyplot as plt"
    project.write_analysis(f"{plot}return Results(Figure(fig, alt='x'))", "plot", preamble=preamble)
    project.write_template(
        "{{ fit.value }} {{ seeds.value }}\n\n{% show plot.value %}x{% endshow %}"
    )

    assert run_build(project, "--jobs", 3).run_counts == {"clean": 1, "train": 1}
    project.edit_file("analyses/plot.py", "red", "blue")
    after_color_edit = run_build(project)
    assert after_color_edit.run_counts == {}
    assert after_color_edit.step_outcomes == {"clean": "reused", "train": "reused"}
    project.edit_file(
        "analyses/work.py", '    ran("train")', '    """Fit."""\n\n    ran("train")  # slow'
    )
    after_comment_edit = run_build(project)
    assert after_comment_edit.run_counts == {}
    assert set(after_comment_edit.run_reasons) == {"fit", "seeds", "plot"}
    with_two_seeds = run_build(project, "--set", "seeds.n=2")
    assert with_two_seeds.run_counts == {"train": 1}
    assert with_two_seeds.step_outcomes["train"] == "1 reused, 1 ran (new seed)"
    assert project.read_value("fit") == 1


def test_step_stays_cached_after_later_error_and_reruns_with_force(project):
    steps = "@step\ndef slow(n):\n    ran('slow')\n    return [n]"
    write_step_project(project, steps, "values = slow(1)\nreturn Results(vaules)")
    failed = project.run_command("build", "--format", "html")
    assert "vaules" in failed.stderr and "ran slow" in failed.stderr
    project.edit_file("analyses/a.py", "vaules", "values + slow(n=1)")
    assert run_build(project).run_counts == {}
    forced = run_build(project, "--force")
    assert forced.run_counts == {"slow": 1}
    assert forced.step_outcomes == {"slow": "1 reused, 1 ran (forced)"}
    assert project.read_value() == [1, 1]


# Each step returns 1 until its placeholder `K_<name>` or its file `data/<name>` is set to 2.
DEPENDENCY_STEPS = """
import enum, importlib, pickle, subprocess, threading, typing
from concurrent.futures import ThreadPoolExecutor
import numpy as np, pandas as pd, pydantic
from joblib import Memory, Parallel, delayed
from . import helpers

def read_number(name): return int(Path("data", name).read_text())

CONSTANT = {"k": [K_constant]}
def helper(): return K_helper
def with_default(k=K_default): return k
def make(k): return lambda: k
closure = make(K_closure)
class Base:
    def get(self): return K_method
class Child(Base): pass
@dataclass
class Settings:
    k: int = K_field
    @property
    def size(self): return self.k
class Color(enum.Enum):
    RED = K_enum
class Pair(typing.NamedTuple):
    k: int = K_tuple
class Checked(pydantic.BaseModel):
    k: int = K_pydantic
def add(a, b): return a + b + K_partial
partial = functools.partial(add, 0)
@functools.singledispatch
def dispatch(x): return 0
@dispatch.register
def _(x: int): return K_dispatch
def plus(f):
    @functools.wraps(f)
    def wrapper(): return f() + K_decorator
    return wrapper
@plus
def zero(): return 0
@functools.cache
def read_memoized(): return read_number("memoize")
LIMIT = K_query
ARRAY = np.arange(8).reshape(2, 4)[:, ::2] * K_array
FRAME = pd.DataFrame({"s": ["a", None], "k": [K_frame, 0], "c": pd.Categorical(["x", "y"])})
LOADED = read_number("at_import")
STATE = {}
@step
def inner(): return read_number("nested")
pool = ThreadPoolExecutor(1)
def call_in_thread(f): return ThreadPoolExecutor(1).submit(f).result()

def make_step(name, function):
    @step
    def run_case(*arguments):
        ran(name)
        return int(function(*arguments))
    return run_case

def import_inside():
    from .late import VALUE
    return VALUE

CASES = {
    "constant": lambda: CONSTANT["k"][0],
    "helper": lambda: [helper() for _ in "x"][0],
    "default": with_default,
    "closure": closure,
    "field": lambda: Settings().size,
    "enum": lambda: Color.RED.value,
    "tuple": lambda: Pair().k,
    "pydantic": lambda: Checked().k,
    "partial": lambda: partial(0),
    "dispatch": lambda: dispatch(0),
    "decorator": zero,
    "module": lambda: helpers.f(),
    "inside": import_inside,
    "by_string": lambda: importlib.import_module("analyses.by_string").VALUE,
    "query": lambda: len(pd.DataFrame({"x": [1, 2]}).query("x <= @LIMIT")),
    "array": lambda: ARRAY[0, 1] // 2,
    "frame": lambda: FRAME.k.sum(),
    "at_import": lambda: LOADED,
    "state": lambda: STATE["k"],
    "file": lambda: read_number("file"),
    "memoize": read_memoized,
    "nested": inner,
    "thread": lambda: call_in_thread(lambda: read_number("thread")),
    "loky": lambda: Parallel(2)([delayed(read_number)("loky")])[0],
    "loky_again": lambda: Parallel(2)([delayed(read_number)("loky")])[0],
    "variable": lambda: os.environ["SETTING"],
}

@Memory("build/memory", verbose=0).cache
def memory():
    ran("memory")
    return read_number("memory")

def call_steps():
    STATE["k"] = K_state
    read_memoized(), read_number("file"), read_number("unrelated")
    values = {name: make_step(name, function)() for name, function in CASES.items()}
    return values | {"method": make_step("method", lambda x: x.get())(Child()), "memory": memory()}
"""
OTHER_MODULES = {
    "helpers": "def f(): return K_module\ndef other(): return K_unrelated",
    "late": "VALUE = K_inside",
    "by_string": "VALUE = K_by_string",
}
DATA_FILES = ["at_import", "file", "memoize", "nested", "thread", "loky", "memory", "unrelated"]


def test_step_reruns_only_when_reachable_code_or_input_changes(project):
    def build_with_edits(edited):
        def fill_placeholders(text):
            return re.sub(r"K_(\w+)", lambda match: "2" if match[1] in edited else "1", text)

        write_step_project(project, fill_placeholders(DEPENDENCY_STEPS), "call_steps()")
        for name, text in OTHER_MODULES.items():
            project.write_file(f"analyses/{name}.py", fill_placeholders(text))
        for name in DATA_FILES:
            project.write_file(f"data/{name}", fill_placeholders(f"K_{name}"))
        project.env["SETTING"] = fill_placeholders("K_variable")
        run = run_build(project)
        assert "every time" not in run.stdout
        return set(run.run_counts)

    names = sorted(build_with_edits(set()) - {"loky_again"})
    assert len(names) == 27
    edited = set()
    for batch in (["unrelated"], names[::2], names[1::2]):
        edited.update(batch)
        # A step with a dynamic import depends on every module.
        expected = {*batch, "by_string", *["loky_again"] * ("loky" in batch)} - {"unrelated"}
        assert build_with_edits(edited) == expected
        values = project.read_value()
        assert values.pop("loky_again") == values["loky"]
        assert values == {name: 2 if name in edited else 1 for name in names}


def test_build_explains_cache_misses_and_step_input_invalidates_caller(project):
    steps = """
SCALE = 1
def helper(): return 10
@step
def by_constant(): return SCALE
@step
def by_helper(): return helper()
@step
def by_file(): return Path("data/x.txt").read_text()
@step
def by_argument(key, n): return n
"""
    project.write_file("data/x.txt", "1")
    body = "[by_constant(), by_helper(), by_file(), by_argument('hunter2', params.n)]"
    write_step_project(project, steps, body)
    assert set(run_build(project).step_outcomes.values()) == {"ran (first run)"}
    project.edit_file("analyses/work.py", "SCALE = 1", "SCALE = 2")
    project.edit_file("analyses/work.py", "return 10", "return 20")
    assert run_build(project, "--set", "a.n=5").step_outcomes == {
        "by_constant": "ran (SCALE changed)",
        "by_helper": "ran (helper changed)",
        "by_file": "reused",
        "by_argument": "ran (new n)",
    }
    project.edit_file("data/x.txt", "1", "2")
    run = run_build(project, "--set", "a.n=5")
    assert (run.run_reasons, run.step_outcomes["by_file"]) == (
        {"a": "data/x.txt changed"},
        "ran (data/x.txt changed)",
    )
    assert project.read_value() == [2, 20, "2", 5]


SIDE_EFFECT_STEPS = """
import tempfile
LOG, COUNT = [], 0
@step
def argument(items): items.append(1)
@step
def mutates(): LOG.append(1)
@step
def rebinds():
    global COUNT
    COUNT += 1
@step
def writes(): Path("build/out.txt").write_text("x")
@step
def variable(): os.environ["SET_BY_STEP"] = "1"
@step
def unpicklable(): return lambda: 7
@step
def generator(items): return sum(items)
@step
def large(): return bytes(2_000_000)
@step
def temporary_file():
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "t").write_text("5")
        return Path(directory, "t").read_text()
@step
def shared(): return [0]

def call_steps():
    items = []
    argument(items), mutates(), rebinds(), writes(), variable(), large()
    shared().append(1)
    values = [items, LOG, COUNT, os.environ["SET_BY_STEP"], unpicklable()(), temporary_file(), shared()]
    return [*values, generator(n for n in (1, 2)), Path("build/out.txt").exists()]
"""


def test_uncacheable_step_runs_every_time_and_build_prints_reason(project):
    write_step_project(project, SIDE_EFFECT_STEPS, "call_steps()")
    for n in (1, 2):
        (project.root / "build/out.txt").unlink(missing_ok=True)
        outcomes = run_build(
            project, "--set", f"a.n={n}", "--set", "document.cache_gb=0.001"
        ).step_outcomes
        assert project.read_value() == [[1], [1], 1, "1", 7, "5", [0], 3, True]
    assert (outcomes.pop("temporary_file"), outcomes.pop("shared")) == ("reused", "2 reused")
    assert {
        name: re.fullmatch(r"ran and will run every time \(([^:]*).*\)", text)[1]
        for name, text in outcomes.items()
    } == {
        "argument": "it changes its argument items",
        "mutates": "it changes LOG",
        "rebinds": "it changes COUNT",
        "writes": "it writes build/out.txt",
        "variable": "it changes an environment variable",
        "unpicklable": "its return value cannot be pickled",
        "generator": "its argument items cannot be hashed",
        "large": "its return value is larger than document.cache_gb",
    }


RANDOM_STEPS = """
import numpy as np
@step
def draws():
    ran("draws")
    return [random.random(), np.random.rand()]
def set_seed(seed):
    np.random.seed(seed)
@step
def seeds(seed):
    ran("seeds")
    set_seed(seed)
    return np.random.rand()
@step
def draws_then_seeds():
    ran("draws_then_seeds")
    first = np.random.rand()
    np.random.seed(0)
    return first
def call_steps():
    return [draws(), draws(), draws_then_seeds(), random.random(), seeds(3), np.random.rand()]
"""


def test_cache_hit_restores_global_random_state(project):
    write_step_project(project, RANDOM_STEPS, "call_steps()")
    project.write_config("[b]\nanalysis = 'a'")
    project.write_template("{{ a.value | length }} {{ b.value | length }}")
    assert run_build(project).run_counts == {"draws": 4, "draws_then_seeds": 2, "seeds": 1}
    first = project.read_results()
    a, b = project.read_value("a"), project.read_value("b")
    assert a[0] != a[1] != b[1] and a[2] != b[2] and a[4:] == b[4:]
    project.edit_file("analyses/a.py", "call_steps()", "call_steps()[:]")
    assert (run_build(project).run_counts, project.read_results()) == ({}, first)
    project.edit_file("analyses/work.py", "@step\n", "")
    run_build(project)
    assert project.read_results() == first


def test_numba_step_compiles_nothing_on_hit_and_reruns_after_edit(project):
    steps = """
import numba
@numba.njit(cache=True)
def inner(x): return x + 1
@numba.njit
def outer(x): return 2 * inner(x)
@step
def trial(x):
    ran("trial")
    return outer(x)
"""
    trials = "Parallel(2, prefer='threads')(delayed(trial)(x) for x in range(params.n))"
    body = f"[{trials}, len(outer.signatures)]"
    write_step_project(project, steps, body, params="n: int = 4", preamble="from joblib import *")
    assert run_build(project).run_counts == {"trial": 4}
    assert run_build(project, "--set", "a.n=3").run_counts == {}
    assert project.read_value() == [[2, 4, 6], 0]
    project.edit_file("analyses/work.py", "x + 1", "x + 2")
    assert run_build(project).step_outcomes == {"trial": "4 ran (inner changed)"}
    assert project.read_value() == [[4, 6, 8, 10], 1]


def test_plotting_step_reruns_when_plot_style_changes(project):
    steps = """
import matplotlib.pyplot as plt
@step
def curve():
    ran("curve")
    fig, ax = plt.subplots()
    ax.plot([1, 2])
    return fig
@step
def on_current(): plt.title("Kept")
@step
def leaves(): plt.figure()
"""
    body = "fig = curve()\non_current()\nleaves()\nreturn Results(Figure(fig, alt='x'))"
    write_step_project(project, steps, body)
    project.write_template("{% show a.value %}x{% endshow %}")
    outcomes = run_build(project).step_outcomes
    assert "changes a figure" in outcomes["on_current"]
    assert "leaves a figure open" in outcomes["leaves"]
    first = project.read_html()
    project.edit_file("analyses/a.py", "leaves()", "leaves()  # again")
    assert (run_build(project).run_counts, project.read_html()) == ({}, first)
    project.write_file("templates/figures.mplstyle", "lines.linewidth: 4")
    assert run_build(project).step_outcomes["curve"] == "ran (the plot style changed)"


def test_figure_returned_by_step_is_rendered_once(project):
    steps = """
from report import Figure
@step
def curve():
    import matplotlib.figure
    ran("curve")
    plot = matplotlib.figure.Figure()
    plot.subplots().plot([1, 2])
    return Figure(plot, alt="A line")
"""
    body = "figure = curve()\nif 'matplotlib' in sys.modules: ran('matplotlib')\nreturn Results(figure)"
    write_step_project(project, steps, body)
    project.write_template("{% show a.value %}x{% endshow %}")

    def build_and_verify():
        """Return the steps that ran and the HTML, after comparing it with a forced build's."""
        counts, page = run_build(project).run_counts, project.read_html()
        run_build(project, "--force")
        assert page == project.read_html()
        return set(counts), page

    executed, plain = build_and_verify()
    assert executed == {"curve", "matplotlib"}
    project.edit_file("analyses/a.py", "figure = curve()", "figure = curve()  # again")
    assert build_and_verify() == (set(), plain)

    project.write_file("templates/figures.mplstyle", "lines.linewidth: 4")
    executed, thick = build_and_verify()
    assert "curve" in executed and thick != plain
    project.edit_file("analyses/a.py", "# again", "; figure.figure.axes[0].set_title('Added')")
    executed, titled = build_and_verify()
    assert executed == {"matplotlib"} and titled != thick
    project.edit_file(
        "analyses/a.py", "figure = ", "import matplotlib; matplotlib.rc('grid', c='r'); figure = "
    )
    assert "curve" in build_and_verify()[0]


@pytest.mark.parametrize(
    "read_expression",
    [
        "subprocess.check_output(['sh', 'show.sh'], text=True)",
        "''.join(etree.parse('data/' + 'x' * 1 + chr(46) + 't', etree.HTMLParser()).getroot().itertext())",
    ],
)
def test_step_reruns_when_file_read_by_native_code_changes(project, read_expression):
    imports = "import subprocess" if "subprocess" in read_expression else "from lxml import etree"
    write_step_project(
        project, f"{imports}\n@step\ndef f():\n    ran('f')\n    return {read_expression}", "f()"
    )
    project.write_file("show.sh", "cat data/x.t")
    project.write_file("data/x.t", "1")
    run_build(project)
    project.edit_file("analyses/a.py", "f()", "f() + '!'")
    assert run_build(project).run_counts == {}
    project.edit_file("data/x.t", "1", "2")
    run_build(project)
    assert project.read_value() == "2!"


def test_cache_hit_skips_imports_inside_step(project):
    heavy = """
        from .options import OPTIONS
        FACTOR = OPTIONS["factor"] * int(open("data/x.txt").read())
        def scale(x): return x * FACTOR
    """
    project.write_file("analyses/heavy.py", heavy)
    project.write_file("analyses/options.py", "OPTIONS = {}")
    project.write_file("data/x.txt", "1")
    steps = "@step\ndef f():\n    ran('f')\n    from .heavy import scale\n    return scale(3)"
    steps += "\n@step\ndef g():\n    from .heavy import FACTOR\n    return FACTOR"
    body = """
        OPTIONS["factor"] = params.n
        if params.mutate:
            __import__("analyses.heavy").heavy.FACTOR = 100
        assert f() == 3 * g()
        return Results([f(), "analyses.heavy" in sys.modules])
    """
    params = "n: int = 1\n    mutate: bool = False\n    label: int = 0"
    write_step_project(project, steps, body, params=params, preamble="from .options import OPTIONS")

    def build_with_override(setting):
        """Return the run count of `f`, its value, and whether `heavy` was imported."""
        return run_build(project, "--set", f"a.{setting}").run_counts["f"], *project.read_value()

    assert build_with_override("label=0") == (1, 3, True)
    assert build_with_override("label=1") == (0, 3, False)
    assert build_with_override("mutate=true") == (1, 300, True)
    assert build_with_override("n=2") == (1, 6, True)
    project.edit_file("data/x.txt", "1", "5")
    assert build_with_override("label=1") == (1, 15, True)
    project.edit_file("analyses/heavy.py", "x * FACTOR", "x * FACTOR  # the same")
    assert build_with_override("label=1") == (0, 15, True)


def test_step_returning_cached_figure_reruns_when_plot_style_changes(project):
    steps = """
from report import Figure
@step
def curve():
    import matplotlib.figure
    plot = matplotlib.figure.Figure()
    plot.subplots().plot([1, 2])
    return Figure(plot, alt="A line")
@step
def outer(n): return curve()
"""
    write_step_project(project, steps, "outer(params.n)")
    project.write_template("{% show a.value %}x{% endshow %}")
    run_build(project)
    run_build(project, "--set", "a.n=2")  # reuses the curve, so matplotlib is not loaded
    restyled = "--set", "a.n=2", "--set", "document.style.accent=red"
    run_build(project, *restyled)
    cached = project.read_html()
    run_build(project, *restyled, "--force")
    assert cached == project.read_html()
