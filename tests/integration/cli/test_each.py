"""`--each`: many reports from one project."""

STUDENTS = """
    name,a.code,a.n,vars.greeting,remark
    007,1.10,1,Hello,
    "../Roe, Jo",0042,2,5,late
    NA,true,3,Hi,
"""
LOGGING_BODY = """
    with open({log!r}, "a") as log:
        log.write({name!r})
    {statements}
"""


def write_logging_analysis(project, name, statements, **options):
    """Write an analysis that appends `name` to a log outside the project on every run."""
    body = LOGGING_BODY.format(
        log=str(project.root.parent / "runs"), name=name, statements=statements
    )
    project.write_analysis(body, name=name, **options)


def read_run_log(project):
    return "".join(sorted((project.root.parent / "runs").read_text()))


def read_generated_files(project, directory="build/each"):
    return {path.name: path.read_bytes() for path in (project.root / directory).iterdir()}


def test_each_table_row_gets_a_report(project):
    statements = "return Results(100 // params.n)"
    write_logging_analysis(project, "a", statements, params="n: int = 1; code: str = ''")
    write_logging_analysis(
        project, "b", "time.sleep(0.3)\n    return Results('shared')", preamble="import time"
    )
    project.write_config('subtitle = "For {{ a.params.code }} & co"\n[vars]\ngreeting = ""')
    project.write_template("{{ vars.greeting }}: {{ a.value }} and {{ b.value }}.")
    project.write_file("students.csv", STUDENTS)
    stdout = project.build("--each", "students.csv").stdout
    assert "Wrote 3 reports in build/each." in stdout and "remark" in stdout
    names = ["007", "_._Roe, Jo", "NA"]
    first_files = read_generated_files(project)
    assert set(first_files) == {name + suffix for name in names for suffix in (".pdf", ".html")}
    assert (
        read_run_log(project) == "aaab"
        and project.read_outputs() == {}
        and project.list_processes() == []
    )
    texts = [project.read_pdf_text(f"build/each/{name}.pdf") for name in names]
    assert "For 1.10 & co" in texts[0] and "Hello: 100 and shared." in texts[0]
    assert "For 0042 & co" in texts[1] and "5: 50 and shared." in texts[1]
    assert "For true & co" in texts[2] and "Hi: 33 and shared." in texts[2]
    assert (
        "Roe" not in texts[0]
        and "0042" not in texts[0]
        and b"For 0042" not in first_files["007.html"]
    )

    assert "Nothing changed" in project.build("--each", "students.csv").stdout
    project.edit_file("students.csv", "1.10,1", "1.10,0")
    project.edit_file("students.csv", "true,3", "true,4")
    run = project.run_command("build", "--each", "students.csv")
    assert (
        run.exit_code == 1
        and "ZeroDivisionError" in run.stderr
        and "Not updated: 007." in run.stderr
    )
    assert "Wrote 1 report in build/each, and left 1 that had not changed." in run.stdout
    assert [
        name
        for name in sorted(first_files)
        if first_files[name] != read_generated_files(project)[name]
    ] == [
        "NA.html",
        "NA.pdf",
    ]
    assert read_run_log(project) == "aaaaab"


def test_random_numbers_differ_between_reports_and_not_between_builds(project):
    project.write_analysis(
        "[random.random(), np.random.rand()]", preamble="import random, numpy as np"
    )
    preamble = "import random, numpy as np\nrandom.seed(1)"
    write_logging_analysis(
        project,
        "b",
        "np.random.seed(2)\n    return Results(np.random.rand() + random.random())",
        preamble=preamble,
    )
    write_logging_analysis(
        project,
        "c",
        "x = np.random.rand()\n    np.random.seed(2)\n    return Results(x)",
        preamble=preamble,
    )
    project.write_config("[vars]\nwho = ''")
    project.write_template("{{ a.value }}\n\n{{ b.value }} {{ c.value }}")
    arguments = "--each", 'vars.who=["Ann", "Bo"]', "--output", "out"
    project.build_html(*arguments)
    first_files = read_generated_files(project, "out/draft")
    ann, bo = (
        first_files[name].split(b"</header>")[1].split(b"</p>")[0] for name in sorted(first_files)
    )
    assert ann != bo and read_run_log(project) == "bcc"  # b seeds its generators
    project.build_html(*arguments, "--force", "--jobs", 1)
    assert read_generated_files(project, "out/draft") == first_files


def test_reports_never_see_each_others_written_files(project):
    body = """
        Path("note.txt").write_text(f"note {params.n}")
        Path("temporary").write_text(str(params.n))
        time.sleep(0.2)
        value = Path("temporary").read_text()
        Path("temporary").unlink()
        return Results(value)
    """
    project.write_analysis(body, preamble="import time")
    project.write_template("Value {{ a.value }}.\n\n{{ source('note.txt') }}")
    project.build_html("--each", "a.n=[1, 2, 3]", "--jobs", 2)
    for name, page in read_generated_files(project, "build/each/draft").items():
        assert f"Value {name[0]}." in page.decode() and f"note {name[0]}" in page.decode()


def test_cells_accept_decimal_commas_and_empty_values(project):
    params = "rate: float = 1; n: int = 1; cap: int | None = 5; note: str = 'x'"
    project.write_analysis(
        "return Results(f'{params.rate} {params.n} {params.cap} ({params.note})')", params=params
    )
    project.write_template("Got {{ a.value }}.")
    project.write_file(
        "t.csv", "id;a.rate;a.n;a.cap;a.note\nA;0,25;2.0;;\nB;1,500;3;4;1,5\nC;1.200;3;4;\n"
    )
    run = project.run_command("build", "--each", "t.csv", "--format", "html")
    pages = read_generated_files(project, "build/each/draft")
    assert b"Got 0.25 2 None ()." in pages["A.html"] and b"Got 1.5 3 4 (1,5)." in pages["B.html"]
    assert "t.csv:4" in run.stderr and "not '1.200'" in run.stderr and "C.html" not in pages
