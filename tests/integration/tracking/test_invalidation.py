"""An analysis reruns if and only if one of its inputs has changed."""

import importlib.util
import itertools
import os
import py_compile
import shutil
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.traces import read_traces


@pytest.fixture
def project(project):
    project.write_analysis("params.n", name="other")
    project.write_template("{{ a.value }} and {{ other.value }}")
    project.write_file("data/x.txt", "1")
    return project


def test_editing_transitive_import_reruns_only_its_analysis(project):
    deep = project.write_file("analyses/lib/deep.py", "def f(): return 1")
    py_compile.compile(
        deep
    )  # Python would accept the .pyc, since the edit keeps the size and mtime
    project.write_file("analyses/middle.py", "from .lib.deep import f")
    project.write_analysis("f()", preamble="from analyses.middle import f")
    project.build_html()
    project.edit_file("analyses/lib/deep.py", "1", "2")
    assert project.build_html().run_reasons == {"a": "analyses/lib/deep.py changed"}
    assert project.read_value() == 2


def test_file_read_on_import_of_shared_module_is_an_input_of_both_analyses(project):
    project.write_file("common.py", "X = open('data/x.txt').read()")
    for name in ("a", "other"):
        project.write_analysis("common.X", name=name, preamble="import common")
    project.build_html("--jobs", 1)
    project.edit_file("data/x.txt", "1", "2")
    project.build_html("--jobs", 1)
    assert project.read_prose() == "2 and 2"


JOBLIB = "from joblib import Parallel, delayed"
READERS = {
    "open": ("", "open('data/x.txt').read()"),
    "numpy": ("import numpy as np", "str(int(np.loadtxt('data/x.txt')))"),
    "thread": (JOBLIB, "Parallel(2, 'threading')([delayed(Path('data/x.txt').read_text)()])[0]"),
    "loky": (JOBLIB, "Parallel(2)([delayed(Path('data/x.txt').read_text)()])[0]"),
    "spawn": (
        "import multiprocessing as mp",
        "mp.get_context('spawn').Pool(1).apply(Path('data/x.txt').read_text)",
    ),
}
NATIVE_READERS = {
    "program": ("import subprocess", "subprocess.check_output(['cat', 'data/x.txt'], text=True)"),
    "ctypes": (
        "import ctypes\nc = ctypes.CDLL(None); b = ctypes.create_string_buffer(2)",
        "c.read(c.open(b'data/x.txt', 0), b, 1) and b.value.decode()",
    ),
    "lxml": (
        "from lxml import etree",
        "''.join(etree.parse('data/x.txt', etree.HTMLParser()).getroot().itertext())",
    ),
}


def write_analyses(project, cases):
    """Write an analysis for each item of `cases`, which maps names to (imports, expression)."""
    for name, (preamble, expression) in cases.items():
        project.write_analysis(expression, name, preamble=preamble)
    project.write_template(" ".join(f"{{{{ {name}.value }}}}" for name in cases))


def read_values(project):
    return {name: results["value"] for name, results in project.read_results().items()}


def test_editing_data_reruns_analysis_for_every_way_of_reading(project):
    readers = READERS | NATIVE_READERS
    write_analyses(project, {f"by_{name}": case for name, case in readers.items()})
    assert project.run_command("build", "--format", "html").exit_code == 0
    project.write_file("templates/unused.md.j2", "")
    project.env["OLDPWD"] = "/somewhere/else"
    assert project.build_html().run_reasons == {}
    project.write_file("data/unrelated.txt", "")
    assert set(project.build_html().run_reasons) == {f"by_{name}" for name in NATIVE_READERS}
    project.edit_file("data/x.txt", "1", "2")
    assert project.run_command("build", "--format", "html").exit_code == 0
    assert read_values(project) == {f"by_{name}": "2" for name in readers}


def test_sqlite_database_is_an_input(project):
    project.write_analysis(
        "sqlite3.connect('x.db').execute('pragma user_version').fetchone()[0]",
        preamble="import sqlite3",
    )
    for version in (1, 2):
        with closing(sqlite3.connect(project.root / "x.db")) as database:
            database.execute(f"pragma user_version = {version}")
        project.build_html()
        assert project.read_value() == version


def test_module_imported_only_in_joblib_worker_is_an_input(project):
    project.write_file("analyses/worker_only.py", "X = 1")
    project.write_analysis(
        "Parallel(2)([delayed(load)()])[0]",
        preamble=f"{JOBLIB}\ndef load():\n    from analyses.worker_only import X\n    return X",
    )
    project.build_html()
    project.edit_file("analyses/worker_only.py", "1", "2")
    project.build_html()
    assert project.read_value() == 2


def test_numba_cache_does_not_hide_edit_of_called_function(project):
    project.write_file("analyses/inner.py", "import numba\n@numba.njit\ndef g(): return 1")
    preamble = "import numba\nfrom .inner import g\n@numba.njit(cache=True)\ndef f(): return g()"
    project.write_analysis("f()", preamble=preamble)
    project.build_html()
    project.edit_file("analyses/inner.py", "return 1", "return 2")
    project.build_html()
    assert project.read_value() == 2


def test_restoring_a_parameter_value_does_not_rerun(project):
    project.write_analysis("params.C", params="C: float = 10")
    project.build()
    initial_outputs = project.read_outputs()
    run = project.build("--set", "a.C=1")
    assert run.run_reasons == {"a": "C 10 → 1"}
    assert "a.value: 10 → 1" in run.stdout
    assert project.build().run_reasons == {}
    assert project.read_outputs() == initial_outputs


def test_overriding_parameter_with_its_default_does_not_rerun(project):
    project.write_analysis("params.C", params="C: float = 10")
    project.build()
    initial_outputs = project.read_outputs()
    assert project.build("--set", "a.C=10").run_reasons == {}
    assert project.read_outputs() == initial_outputs


def test_upgrading_a_library_reruns(project, tmp_path):
    project.write_analysis("1")
    project.env["PYTHONPATH"] = str(tmp_path / "site-packages")
    (old := tmp_path / "site-packages/lib-1.0.dist-info").mkdir(parents=True)
    project.build_html()
    old.rename(old.with_name("lib-1.1.dist-info"))
    assert project.build_html().run_reasons["a"] == "an installed library changed"


PLOT = "import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\n"


def test_editing_figure_style_redraws_figures(project):
    project.write_analysis(f"{PLOT}ax.plot([1, 2])\nreturn Results(Figure(fig, alt='x'))")
    project.write_template("{% show a.value %}x{% endshow %}")
    project.build_html()
    before = project.read_html()
    project.write_file("templates/figures.mplstyle", "lines.linewidth: 4")
    assert project.build_html().run_reasons == {"a": "templates/figures.mplstyle changed"}
    assert project.read_html() != before


@pytest.mark.parametrize(
    "drawing",
    [
        "ax.plot([1, 2 + N])",
        "ax.xaxis.set_major_formatter(label)",
        "plt.rcParams['path.sketch'] = (N, 9, 9)",
    ],
)
def test_cached_figure_equals_forced_figure_after_edit(project, drawing):
    body = f"{PLOT}{drawing}\nreturn Results(Figure(fig, alt='x'))"
    project.write_analysis(body, preamble="N = 1\ndef label(x, _): return str(N)")
    project.write_template("{% show a.value %}x{% endshow %}")
    project.build_html()
    project.edit_file("analyses/a.py", "N = 1", "N = 2")
    project.build_html()
    cached = project.read_html()
    project.build_html("--force")
    assert project.read_html() == cached


# Each case is an expression, and a file that changes its value when written.
FILE_QUERIES = {
    "listdir": ("len(os.listdir('one'))", "one/y.txt"),
    "rglob": ("len(list(Path('two').rglob('*.csv')))", "two/deep/y.csv"),
    "glob_name": ("len(list(Path('three').glob('*/a.csv')))", "three/old/a.csv"),
    "glob_module": ("len(__import__('glob').glob('four/*/a.csv'))", "four/old/a.csv"),
    "exists": ("Path('data/y.txt').exists()", "data/y.txt"),
    "isfile": ("os.path.isfile('y.txt')", "y.txt"),
    "module": ("__import__('importlib.util').util.find_spec('extra') is None", "extra.py"),
    "size": ("os.path.getsize('data/x.txt')", "data/x.txt"),
    "sizes": ("sum([entry.stat().st_size for entry in os.scandir('five')])", "five/f"),
}


def test_listings_globs_and_existence_tests_are_inputs(project):
    for path in ("one/f", "two/f", "three/old/f", "four/old/f", "five/f"):
        project.write_file(path, "")
    write_analyses(
        project, {f"by_{name}": ("", query) for name, (query, _) in FILE_QUERIES.items()}
    )
    project.build_html()
    before = read_values(project)
    for _, path in FILE_QUERIES.values():
        project.write_file(path, "# new")
    project.build_html()
    assert [name for name, value in read_values(project).items() if value == before[name]] == []


def test_symlink_target_is_an_input(project):
    project.write_file("runs/1/x", "1"), project.write_file("runs/2/x", "2")
    project.write_analysis("(Path('latest').resolve() / 'x').read_text()")
    for run in "12":
        (project.root / "latest").unlink(missing_ok=True)
        (project.root / "latest").symlink_to(f"runs/{run}")
        project.build_html()
        assert project.read_value() == run


def test_environment_variable_is_an_input_but_its_value_is_not_stored(project):
    project.write_analysis("len(os.getenv('TOKEN', ''))")
    project.build_html()
    project.env.update(TOKEN="hunter2", UNREAD="1")
    assert project.build_html().run_reasons == {"a": "$TOKEN changed"}
    assert project.read_value() == 7
    entries = [
        file.read_bytes() for file in project.root.glob("build/cache/**/*") if file.is_file()
    ]
    assert any(b"TOKEN" in entry for entry in entries)
    assert not any(b"hunter2" in entry for entry in entries)


def test_path_parameter_is_an_input_even_if_unread(project):
    project.write_analysis("1", params="file: Path = Path('data/x.txt')")
    project.build_html()
    project.edit_file("data/x.txt", "1", "2")
    assert project.build_html().run_reasons == {"a": "data/x.txt changed"}


def test_files_that_analysis_creates_are_not_inputs(project):
    body = """
        with tempfile.TemporaryDirectory() as directory, open("runs.log", "a") as log:
            log.write("ran")
            Path(directory, "t").write_text("5")
            return Results([Path(directory, name).read_text() for name in os.listdir(directory)])
    """
    project.write_analysis(body, preamble="import tempfile")
    project.build_html()
    assert project.build_html().run_reasons == {}
    assert (project.root / "runs.log").read_text() == "ran"


def test_input_change_during_run_is_retried_once(project):
    project.write_analysis(
        "x = open('data/x.txt').read()\nopen('data/x.txt', 'w').write('2')\nreturn Results(x)"
    )
    assert project.build_html().run_reasons["a"] == "data/x.txt changed during the build"
    assert project.read_value() == "2"
    project.edit_file("analyses/a.py", "write('2')", "write(x + '2')")
    assert "data/x.txt changed twice while a ran" in project.expect_failure()


def test_force_reruns_every_analysis(project):
    project.write_analysis("1")
    project.build()
    assert "Nothing changed" in project.build().stdout
    assert project.build("--force").run_reasons == {"a": "forced", "other": "forced"}


@pytest.mark.parametrize("file_name", ["writeup.pdf", "writeup.html", "results.json"])
def test_modified_output_is_rewritten(project, file_name):
    project.write_analysis("1")
    project.build()
    initial_outputs = project.read_outputs()
    project.write_file(f"build/{file_name}", "?")
    project.build()
    assert project.read_outputs() == initial_outputs


def test_moved_project_keeps_its_cache(project, tmp_path):
    project.write_analysis("open('data/x.txt').read()")
    project.build_html()
    project.root = shutil.move(project.root, tmp_path / "moved")
    assert project.build_html().run_reasons == {}


def test_cached_build_imports_no_heavy_library(project):
    project.write_analysis("Table(pd.DataFrame({'x': [1]}))", preamble="import pandas as pd")
    project.write_template("{{ a.value.cell(0, 'x') }}")
    project.build_html()
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {
        line.split("|")[-1].strip() for line in project.run_command("build").stderr.splitlines()
    }
    assert "jinja2" in imported
    assert not imported & {"pandas", "matplotlib", "analyses.a"}
    imported = {
        line.split("|")[-1].strip() for line in project.run_command("build").stderr.splitlines()
    }
    assert not imported & {"numpy", "jinja2"}


CLOCK_CASES = {
    "today": ("from datetime import date", "str(date.today())"),
    "now": ("import datetime as dt", "f'{dt.datetime.now():%F}'"),
    "strftime": ("from time import strftime", "strftime('%F')"),
    "text": ("import numpy as np", "str(np.datetime64('today'))"),
    "in_step": (
        "import datetime, report\n@report.step\ndef get_date(): return str(datetime.date.today())",
        "get_date()",
    ),
    "zone": ("from datetime import datetime", "str(datetime.fromtimestamp(0))"),
}
DATE_INDEPENDENT_CASES = {
    "duration": ("import time\nstart = time.time()", "time.time() - start >= 0"),
    "logs": ("import logging", "logging.makeLogRecord({}).name is None"),
    "fixed": ("from datetime import date", "f'today is {date(2020, 1, 1)}'"),
}


def test_clock_reads_and_downloads_rerun_when_date_changes(project):
    class CountingHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(str(next(requests)).encode())

        def log_message(self, *_):
            pass

    requests = itertools.count(1)
    with HTTPServer(("127.0.0.1", 0), CountingHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        fetch = f"int(urlopen('http://127.0.0.1:{server.server_port}').read())"
        download = {"download": ("from urllib.request import urlopen", fetch)}
        write_analyses(project, CLOCK_CASES | DATE_INDEPENDENT_CASES | download)
        project.env.update(TZ="WEST12", no_proxy="127.0.0.1")
        project.build_html()
        before = read_values(project)
        assert project.build_html().run_reasons == {}
        project.env["TZ"] = "EAST-14"  # 26 hours ahead, so the date always differs
        run_reasons = project.build_html().run_reasons
        server.shutdown()
    assert run_reasons.pop("zone") == "the time zone changed"
    assert run_reasons == dict.fromkeys({*CLOCK_CASES, "download"} - {"zone"}, "the date changed")
    assert {name for name, value in read_values(project).items() if value != before[name]} == {
        *CLOCK_CASES,
        "download",
    }


def test_joblib_memory_does_not_hide_edits(project):
    preamble = """
        from joblib import Memory
        def scale(): return 1
        @Memory("memory", verbose=0).cache
        def total(): return scale() * int(open("data/x.txt").read())
    """
    project.write_analysis("[total(), total.call_and_shelve().get()]", preamble=preamble)
    project.build_html()
    project.edit_file("data/x.txt", "1", "2")
    project.build_html()
    assert project.read_value() == [2, 2]
    project.edit_file("analyses/a.py", "return 1", "return 10")
    project.build_html()
    assert project.read_value() == [20, 20]


def test_large_input_is_hashed_once_per_build(project, tmp_path):
    """An audit hook counts how often any process of the build opens the file."""
    opens = tmp_path / "opens"
    hook = f"""
        import os, sys
        log = os.open({str(opens)!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        def count_opens(event, arguments):
            if event == "open" and str(arguments[0]).endswith("big.bin"):
                os.write(log, b".")
        sys.addaudithook(count_opens)
    """
    project.env["PYTHONPATH"] = str(
        project.write_file("../hook/sitecustomize.py", hook).parent.resolve()
    )
    big = project.write_file("data/big.bin", "1" * 2**21)
    for name in ("a", "other"):
        project.write_analysis(
            "params.file.stat().st_size", name, params="file: Path = Path('data/big.bin')"
        )
    project.build()
    opens.write_text("")
    project.write_template("Now {{ a.value }} and {{ other.value }}")
    project.build()
    assert opens.read_text() == "."
    project.edit_file(big, "1", "2")  # preserves the size and mtime
    assert set(project.build_html().run_reasons) == {"a", "other"}


def test_standard_library_is_recognized_in_nonstandard_locations(project, tmp_path):
    """Homebrew's `sysconfig` reports another directory; Windows has one for extension modules."""
    hook = """
        import sysconfig
        original = sysconfig.get_path
        def get_path(name, *args, **kwargs):
            return "/opt/x" if "stdlib" in name else original(name, *args, **kwargs)
        sysconfig.get_path = get_path
    """
    hook = project.write_file("../hook/sitecustomize.py", hook).parent.resolve()
    compiled = importlib.util.find_spec("cmath")
    (tmp_path / "DLLs").mkdir()
    if compiled.has_location:
        shutil.copy(compiled.origin, tmp_path / "DLLs")
    project.env["PYTHONPATH"] = os.pathsep.join([str(hook), str(tmp_path / "DLLs")])
    project.env["PYTHONPYCACHEPREFIX"] = str(tmp_path / "bytecode")  # as in Apple's Python
    project.env["PYTHONDONTWRITEBYTECODE"] = ""
    project.write_analysis("colorsys.ONE_THIRD + cmath.pi", preamble="import cmath, colorsys")
    assert project.build_html().run_reasons["a"] == "first run"
    trace = read_traces(project)["a"]
    assert (trace.code, trace.data) == (["analyses/a.py"], [])
