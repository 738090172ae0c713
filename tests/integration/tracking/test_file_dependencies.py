"""Files that native code reads, that analyses share, and that a submission may include."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.harness import CHECKOUT
from tests.support.traces import read_traces

# The expression that reads each file. Paths are computed at run time, so no literal reveals them.
NATIVE_READS = {
    "html": "pd.read_html(path)[0].x[0]",
    "xml": "pd.read_xml(path).x[0]",
    "1.parquet": "pd.read_parquet(path).x[0]",
    "2.parquet": "pq.read_table(path)['x'][0].as_py()",
    "3.parquet": "pq.ParquetFile(Path(path)).read()['x'][0].as_py()",
    "4.parquet": "pl.read_parquet(path)['x'][0]",
    "5.parquet": "pl.scan_parquet([path]).collect()['x'][0]",
    "6.parquet": "pd.read_parquet('file://' + path).x[0]",
    "1.directory": "pd.read_parquet(path).x.sum()",
    "2.directory": "ds.dataset(path).to_table().to_pandas().x.sum()",
    "3.directory": "pl.scan_parquet(path + '/*.parquet').collect()['x'].sum()",
    "4.directory": "pl.read_parquet(path)['x'].sum()",
    "1.csv": "pl.read_csv(path)['x'][0]",
    "2.csv": "pl.scan_csv(Path(path)).collect()['x'][0]",
    "3.csv": "pyarrow.csv.read_csv(path)['x'][0].as_py()",
    "4.csv": "pd.read_csv(path, engine='pyarrow').x[0]",
    "1.arrow": "pl.read_ipc(path)['x'][0]",
    "2.arrow": "pd.read_feather(path).x[0]",
    "3.arrow": "pyarrow.feather.read_table(path)['x'][0].as_py()",
    "4.arrow": "pyarrow.ipc.open_file(path).read_all()['x'][0].as_py()",
    "1.json": "pl.read_ndjson(path)['x'][0]",
    "mtx": "scipy.io.mmread(path)[0, 0]",
    "font": "1 + ('Bold' in ImageFont.truetype(path).getname()[1])",
    "db": "sqlite3.connect(f'file:{path}?mode=ro', uri=True).execute('select x from t').fetchone()[0]",
}


def write_data_file(path, x):
    import pandas as pd

    frame, kind = pd.DataFrame({"x": [x]}), path.name.split(".")[-1]
    if kind == "directory":  # the second call adds a file
        path.mkdir(exist_ok=True)
        pd.DataFrame({"x": [1]}).to_parquet(path / f"{x}.parquet")
    elif kind == "db":
        with closing(sqlite3.connect(path)) as database:
            frame.to_sql("t", database, if_exists="replace")
    elif kind == "font":
        name = ["STIXGeneral", "STIXGeneralBol"][x - 1]
        shutil.copy(CHECKOUT / f"report/theme/fonts/{name}.woff2", path)
    elif kind == "mtx":
        path.write_text(f"%%MatrixMarket matrix array integer general\n1 1\n{x}\n")
    elif kind == "json":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{kind.replace('arrow', 'feather')}")(path)


def test_only_paths_passed_to_native_readers_are_inputs(project, tmp_path):
    """Each read is a step, so one build checks that every one of them is tracked."""
    (outside := tmp_path / "outside").mkdir()
    preamble = [
        "import sqlite3, altair, sympy, scipy.io, pandas as pd, polars as pl",
        "import pyarrow.csv, pyarrow.feather, pyarrow.parquet as pq, pyarrow.dataset as ds",
        "from PIL import ImageFont",
        "from report import step",
        "READS = {"
        + ", ".join(f"{name!r}: step(lambda path: {read})" for name, read in NATIVE_READS.items())
        + "}",
    ]
    body = f"{{name: int(read({str(outside)!r} + '/f.' + name)) for name, read in READS.items()}}"
    project.write_analysis(body, preamble="\n".join(preamble))
    project.write_template("{{ a.value | length }}")
    for x in (1, 2):
        for name in NATIVE_READS:
            write_data_file(outside / f"f.{name}", x)
        assert "every time" not in project.build_html().stdout
        assert project.read_value() == dict.fromkeys(NATIVE_READS, x)
    for path in ("NOTES.md", "analyses/b.py", "data/new.csv", "../outside/new.csv"):
        project.write_file(path, "")
    project.env["OLDPWD"] = "/somewhere/else"
    assert project.build_html().run_reasons == {}


def test_external_path_in_code_or_parameter_is_an_input(project, tmp_path):
    file = project.write_file("../outside/x.xml", "<x>1</x>").resolve()
    preamble = "from lxml import etree"
    project.write_analysis(f"etree.parse({str(file)!r}).getroot().text", "code", preamble=preamble)
    joined = f"etree.parse(str(Path({str(file.parent)!r}) / 'x.xml')).getroot().text"
    project.write_analysis(joined, "joined", preamble=preamble)
    project.write_analysis(
        "etree.parse(params.file).getroot().text",
        "parameter",
        params="file: str",
        preamble=preamble,
    )
    shell = f"subprocess.check_output('cut -c4 {file}', shell=True, text=True)[0]"
    project.write_analysis(shell, "shell", preamble="import subprocess")
    project.write_config(f"[parameter]\nfile = '{file}'")
    project.write_template(
        "{{ code.value }}{{ joined.value }}{{ parameter.value }}{{ shell.value }}"
    )
    project.build_html()
    project.edit_file(file, "1", "2")
    project.build_html()
    assert project.read_prose() == "2222"


def test_sqlite_write_ahead_log_is_an_input(project, tmp_path):
    count = "sqlite3.connect(params.file).execute('select count(*) from t').fetchone()[0]"
    project.write_analysis(count, params="file: Path", preamble="import sqlite3")
    project.write_config(f"[a]\nfile = '{tmp_path / 'x.db'}'")
    project.write_template("{{ a.value }}")
    with closing(sqlite3.connect(tmp_path / "x.db", isolation_level=None)) as database:
        database.executescript("pragma journal_mode = wal; create table t (x)")
        for rows in (1, 2):
            database.execute("insert into t values (1)")
            project.build_html()
            assert project.read_value() == rows
        project.write_file("data/unrelated.csv", "")
        assert project.build_html().run_reasons == {}


def test_trace_data_lists_only_files_that_were_read_or_mentioned(project):
    files = "data/run1.csv data/run2.csv data/private.csv data/raw/x.xml private/grades.csv"
    for path in [*files.split(), "data/flag", ".env", ".secrets/key", "show.sh"]:
        project.write_file(path, "<x/>" if path.endswith("xml") else "echo")
    cases = {
        "globs": "[p.read_text() for p in Path('data').glob('run*.csv') if p.is_file()]",
        "sizes": "[p.stat().st_size for p in Path('data').iterdir()]",
        "flag": "[Path('data', 'flag').exists()]",
        "dotfiles": "[open('.env').read(), open('.secrets/key').read()]",
        "program": "subprocess.check_output(['sh', 'show.sh', 'data/run' + '1.csv'], text=True)",
        "library": "[etree.parse(str(Path('data') / 'raw' / 'x.xml')).getroot().tag, 'private']",
        "directory": "[p.read_text() for p in params.directory.glob('run1*')]",
    }
    imports = {"program": "import subprocess", "library": "from lxml import etree"}
    for name, body in cases.items():
        params = "directory: Path = Path('data')" if name == "directory" else "n: int = 1"
        project.write_analysis(body, name, params=params, preamble=imports.get(name, ""))
    project.write_template(" ".join(f"{{{{ {name}.value | length }}}}" for name in cases))
    project.build_html()
    traces = read_traces(project)
    assert {name: trace.data for name, trace in traces.items()} == {
        "globs": ["data/run1.csv", "data/run2.csv"],
        "sizes": [],
        "flag": ["data/flag"],
        "dotfiles": [],
        "program": ["data/run1.csv", "show.sh"],
        "library": ["data/raw/x.xml"],
        "directory": ["data/run1.csv"],
    }
    assert traces["dotfiles"].withheld == [".env", ".secrets/key"]


@pytest.mark.parametrize("order", [("clean", "model"), ("model", "clean")])
def test_reading_output_of_another_analysis_fails_and_names_both(project, order):
    project.write_analysis("Path('clean.csv').write_text(str(params.n))", "clean")
    project.write_analysis("Path('clean.csv').read_text()", "model")
    project.write_template(" ".join(f"{{{{ {name}.value }}}}" for name in order))
    for arguments in (["--jobs", 1], ["--jobs", 2, "--set", "clean.n=10"], []):
        message = project.expect_failure("--format", "html", *arguments)
        location = project.find_line("analyses/model.py", "clean.csv")
        assert f'{location} model reads "clean.csv", which clean writes.' in message
        assert "@step" in message


def test_reading_native_output_of_cached_analysis_fails(project):
    preamble = "import polars as pl"
    write = "pl.DataFrame({'x': [1]}).write_parquet('build/' + 'x.parquet') is None"
    project.write_analysis(write, "clean", preamble=preamble)
    project.write_analysis("pl.read_parquet('build/*.parquet').height", "model", preamble=preamble)
    project.write_template("{{ clean.value }}")
    assert project.build_html().run_reasons == {"clean": "first run"}
    project.write_template("{{ clean.value }} {{ model.value }}")
    assert 'model reads "build/x.parquet", which clean writes' in project.expect_failure(
        "--format", "html"
    )


def test_variants_may_share_a_log_but_not_an_image_path(project):
    body = """
        Path("build/run.txt").write_text(str(params.n))
        with open("runs.log", "a") as log:
            log.write("ran")
        if not os.path.exists("data/generated.txt"):
            Path("data/generated.txt").write_text("1")
        Path(params.chart).write_text(f"<svg id='{params.n}'/>")
        return Results(Path("data/generated.txt").read_text())
    """
    project.write_analysis(body, params="n: int = 1\n    chart: str = 'build/chart.svg'")
    project.write_file("data/other.txt", "")
    project.write_config("[b]\nanalysis = 'a'\nn = 2")
    project.write_template("{{ a.value }} {{ b.value }}")
    project.build_html("--jobs", 1, "--set", "b.chart=build/b.svg")
    assert project.build_html("--set", "b.chart=build/b.svg").run_reasons == {}
    assert 'a and b both write "build/chart.svg"' in project.expect_failure("--format", "html")


def test_analyses_may_save_different_images_in_one_new_directory(project):
    """The one that creates the directory finishes last. Both read a file with a future mtime."""
    data = project.write_file("data/x.xml", "<x/>")
    os.utime(data, (4e9, 4e9))
    body = """
        import posix, time
        while params.n == 2 and not posix.access("plots", os.F_OK):
            time.sleep(0.01)
        os.makedirs("plots", exist_ok=True)
        Path("plots", f"{params.n}.svg").write_text("<svg/>")
        while not posix.access("plots/2.svg", os.F_OK):
            time.sleep(0.01)
        return Results(etree.parse("data/x.xml").getroot().tag)
    """
    project.write_analysis(body, preamble="from lxml import etree")
    project.write_config("[b]\nanalysis = 'a'\nn = 2")
    project.write_template("{{ a.value }} {{ b.value }}")
    project.build_html("--jobs", 2)
    assert project.read_prose() == "x x"
    (project.root / "plots/1.svg").unlink()
    assert "a" in project.build_html("--jobs", 2).run_reasons
    assert (project.root / "plots/1.svg").exists()


def test_generated_file_that_a_template_includes_is_regenerated(project):
    project.write_analysis("Path('templates/generated.md.j2').write_text(f'It is {params.n}.')")
    project.write_file("templates/generated.md.j2", "")
    project.write_template('{% if a.value %}{% include "generated.md.j2" %}{% endif %}')
    for n in (1, 2, 1):
        project.build_html("--set", f"a.n={n}")
        assert (project.root / "templates/generated.md.j2").read_text() == f"It is {n}."


def test_analysis_may_write_a_table_or_database_that_no_other_reads(project):
    preamble = "import sqlite3, pandas as pd, pyarrow.csv"
    body = """
        frame = pd.DataFrame({"x": [params.n]})
        frame.to_parquet("t.parquet")
        table = pyarrow.table(frame)
        pyarrow.csv.write_csv(table, "t.csv")
        frame.to_sql("t", database := sqlite3.connect("build/t.db"), if_exists="replace")
        return Results(database.execute("select x from t").fetchone()[0])
    """
    project.write_analysis(body, "clean", preamble=preamble)
    reads = "[len(pd.read_parquet('t.parquet')), sqlite3.connect('build/t.db').total_changes]"
    project.write_analysis(reads, "model", preamble=preamble)
    project.write_template("{{ clean.value }}")
    assert project.build_html().run_reasons == {"clean": "first run"}
    assert project.build_html("--set", "clean.n=2").run_reasons == {"clean": "n 1 → 2"}
    assert project.read_value("clean") == 2
    project.write_template("{{ clean.value }} {{ model.value }}")
    message = project.expect_failure("--format", "html", "--set", "clean.n=3", "--jobs", 1)
    assert 'model reads "t.parquet", which clean writes' in message
    assert 'model reads "build/t.db", which clean writes' in message
