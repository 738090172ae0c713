"""An error fails the build with its source location, its cause and a hint."""

import pytest
from PIL import Image

TYPES = """
    @dataclass
    class Fit:
        slope: float
        @property
        def steep(self) -> bool: return self.slope > 1
"""


@pytest.fixture
def project(project):
    project.write_analysis(
        "print('STARTED')\nreturn Results(54, 286, float('nan'), [Fit(2)], {'x': Fit(0)}, TABLE)",
        results="a: int; b: int; bad: float; fits: list[Fit]; named: dict[str, Fit]; table: Table",
        params="penalty: Annotated[float, Gt(0)] = 1; kind: Literal['x', 'y'] = 'x'",
        preamble="from typing import Annotated, Literal\nfrom annotated_types import Gt\nTABLE = None\n"
        + TYPES.replace("\n    ", "\n"),
    )
    project.edit_file("analyses/a.py", "table: Table", "table: Table | None")
    project.write_template("{{ a.a }}")
    return project


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (
            "[a]\npenalti = 2",
            'report.toml:5: a has no parameter "penalti". Did you mean "penalty"?',
        ),
        (
            "[a]\npenalty = 'x'",
            "report.toml:5: a parameter penalty should be a valid number, not 'x'",
        ),
        ("[a]\npenalty = true", "report.toml:5: a parameter penalty should be a valid number"),
        ("[a]\npenalty = -1", "report.toml:5: a parameter penalty should be greater than 0"),
        ("[a]\nkind = 'z'", "report.toml:5: a parameter kind should be 'x' or 'y'"),
        ("[a]\nkind = x", "report.toml:5: this is not valid TOML"),
        ("[aa]\nn = 1", 'report.toml:4: there is no analysis analyses/aa.py. Did you mean "a"?'),
        ("papr = 'a4'", 'report.toml:4: document has no setting "papr". Did you mean "paper"?'),
        ("bibliography = 'x.bib'\n[a]\nkind = 1", "report.toml:6: a parameter kind"),
    ],
)
def test_invalid_parameter_fails_before_any_analysis_runs(project, toml, message):
    project.write_config(toml)
    error = project.expect_failure()
    assert message in error
    assert "STARTED" not in error


def test_invalid_override_is_reported(project):
    assert '--set a.penalti=2: a has no parameter "penalti"' in project.expect_failure(
        "--set", "a.penalti=2"
    )
    assert "table.name=value" in project.expect_failure("--set", "penalty")
    assert "there is no analysis" in project.expect_failure("--set", "b.penalty=2")


def test_check_reports_every_undefined_name_before_any_analysis_runs(project):
    project.write_config("[vars]\nsolutions = true", sections=["main", "last"])
    project.write_template("{{ fit.slop }}", "part")
    project.write_template(
        """
        {% if false %}{{ a.fit }}{% endif %}
        {% for fit in a.fits %}{% include "part.md.j2" %}{% endfor %}
        {% set first = a.fits | first %}{{ first.step }}
        {% for name, fit in a.named.items() %}{{ fit.slpe }}{% endfor %}
        {{ a.params.penalti }} {{ vars.solution }}
        {{ aa.b }} {{ a.b | percnt }}
        {{ a.fits | map(attribute="sloop") | max }} {{ a.table.cel(0, 0) }}
        {% macro m(x) %}{{ x.anything }}{{ a.c }}{% endmacro %}
        {% show a.b %}{% endshow %}
        """,
        "last",
    )
    for command in ("check", "build"):
        error = project.expect_failure(command=command)
        assert "STARTED" not in error
        assert 'templates/part.md.j2:1: fit has no field "slop". Did you mean "slope"?' in error
        for line, fragment in [
            (1, 'a has no result "fit". Did you mean "fits"?'),
            (3, 'first has no field "step". Did you mean "steep"?'),
            (4, 'fit has no field "slpe"'),
            (5, 'a.params has no parameter "penalti"'),
            (5, 'vars has no value "solution"'),
            (6, '"aa" is not defined'),
            (6, 'there is no filter "percnt". Did you mean "percent"?'),
            (7, 'an item of a.fits has no field "sloop"'),
            (7, 'a.table has no attribute "cel". Did you mean "cell"?'),
            (8, 'a has no result "c"'),
            (9, "show takes a Table"),
        ]:
            assert f"templates/last.md.j2:{line}: {fragment}" in error


def test_check_accepts_valid_templates_without_running_analyses(project):
    project.write_template("{% macro twice(x) %}{{ x }}{{ x }}{% endmacro %}", "macros")
    project.write_template(
        """
        {% import "macros.md.j2" as m %}{{ m.twice(a.fits[0].steep) }}
        {% if vars.extra is defined %}{{ vars.extra }}{% endif %} {{ vars.other | default(1) }}
        {% set total = namespace(n=0) %}
        {% for i, fit in enumerate(a.fits) if fit.steep %}{% set total.n = loop.index + i %}{% endfor %}
        {% if a.a %}{% set word = "x" %}{% endif %}{{ word.upper() }} {{ a.named.x.slope }}
        {% with t = document.title %}{{ t }} {{ total.n }}{% endwith %}
        """
    )
    run = project.run_command("check")
    assert (run.exit_code, run.stderr) == (0, "")
    project.run_command("build", "--format", "html")
    assert project.read_prose() == "TrueTrue 1 X 0 Trial 1"


DOCUMENT_ERRORS = {
    "{% show image('data/cat.png', 'A cat') %}x{% endshow %}": 'there is no file "data/cat.png"',
    "![A cat](data/cat.png)": 'there is no file "data/cat.png"',
    "![A cat](data/half.png)": "is damaged",
    '<img src="http://127.0.0.1:9/cat.png" alt="A cat">': "A build is offline",
    "{{ ref('nowhere') }}": 'undefined id "nowhere"',
    "[there](#nowhere)": 'undefined id "nowhere"',
    "{{ ref(image('data/whole.png', 'x')) }}": "is referred to but never shown",
    "## Again {#top}": 'the id "top" is already used at templates/main.md.j2:1',
    "$\\frac{1}{\\alhpa}$": "\\alhpa",
    "$$x^$$": "cannot be typeset",
    "As \\cite{knuth} says": "TeX is not allowed outside a formula",
    "So \\(x\\) is": "TeX is not allowed outside a formula",
    "\\[ E = mc^2 \\]": "TeX is not allowed outside a formula",
    "As [see @knuth] says": "names no bibliography",
    "So \\tau is": "TeX is not allowed outside a formula",
    "{{ a.a:.3f }}": "write {{ x | fixed(3) }}",
    "$$x": "never closed",
    "The mean is {{ a.bad | percent }}.": "nan",
    "So $x = {{ a.bad }}$.": "nan",
    "<!-- to do": "never closed",
    "```python": "never closed",
    "<center>$y^2$</center>": "Put an empty line after the tag",
    "![A scan](data/deep.png)": "has 16 bits per pixel",
    "![A chart](data/html.svg)": "has its labels in HTML",
    "{% claim [1, 2] | select('gt', 5) %}Some{% endclaim %}": "this claim is false",
    "{% claim not a.bad > 1 %}Small{% endclaim %}": "a.bad is nan",
    "{% claim 'a.a < 0' %}Small{% endclaim %}": "in quotes is always true",
    "{% claim a.params.kind.isdigit %}A digit{% endclaim %}": "is a function",
    "{% claim 100 | fixed < 20 | fixed %}Less{% endclaim %}": "before formatting them",
    "{{ a.table | fixed }}": "a value here is None",
    "A note.[^lost]": "[^lost] is not defined",
    "As in [@knuth].": "names no bibliography",
    "{{ a.named['y'].slope }}": 'there is no key "y"',
    "{{ a.a / 0 }}": "ZeroDivisionError",
    "{{ source('analyses/a.py', 'rn') }}": 'Did you mean "run"?',
    "{% claim a.b < a.a %}B beats A{% endclaim %}.": 'this claim is false: "B beats A"',
}
PDF_LAYOUT_ERRORS = {
    "An \U00013000\U000e0100 or \U0010fffd.": "(U+10FFFD)",
    "$$" + "+".join(f"x_{{{i}}}" for i in range(60)) + "$$": "runs past the edge of page 1",
    '<div style="width: 20in; text-align: right">far</div>': "runs past the edge",
}


@pytest.mark.parametrize("line", [*DOCUMENT_ERRORS, *PDF_LAYOUT_ERRORS], ids=lambda line: line[:30])
def test_content_error_is_reported_at_its_template_line(project, line):
    (project.root / "data").mkdir()
    Image.effect_noise((99, 99), 50).save(project.root / "data/whole.png")
    (project.root / "data/half.png").write_bytes(
        (project.root / "data/whole.png").read_bytes()[:4000]
    )
    Image.new("I;16", (9, 9)).save(project.root / "data/deep.png")
    project.write_file("data/html.svg", "<svg><foreignObject>A label</foreignObject></svg>")
    project.write_template(
        "# Top {#top}\n{% if true %}\nSome words\n{% endif %}\nand more.\n" + line + "\n"
    )
    error = project.expect_failure(*(["--format", "html"] if line in DOCUMENT_ERRORS else []))
    message = (DOCUMENT_ERRORS | PDF_LAYOUT_ERRORS)[line]
    assert any(m.startswith("templates/main.md.j2:6: ") and message in m for m in error.split("\n"))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("a[^1]\n\n[^1]: one\n[^1]: two", "4: the footnote [^1] is already defined"),
        ("{% macro m() %}\n\n$\\foo$\n{% endmacro %}\ntext\n{{ m() }}", "6: the formula"),
    ],
)
def test_multiline_error_is_reported_at_the_causing_line(project, template, message):
    project.write_template(template)
    assert project.expect_failure("--format", "html").startswith(f"templates/main.md.j2:{message}")


def test_reused_pyplot_figure_is_rejected(project):
    body = """
        plt.plot([1, 2]); first = Figure(plt.gcf(), "First"); plt.clf()
        plt.plot([2, 1]); second = Figure(plt.gcf(), "Second")
        return Results([first, second])
    """
    project.write_analysis(body, preamble="import matplotlib.pyplot as plt")
    project.write_template("{% show a.value %}Both.{% endshow %}")
    error = project.expect_failure()
    assert (
        error.startswith(project.find_line("analyses/a.py", "Second")) and "plt.figure()" in error
    )


def test_markdown_row_with_extra_cells_is_rejected(project):
    project.write_template("| a | b |\n| - | - |\n| x \\| y | 1 |\n| $|V|$ | 5 |")
    assert project.expect_failure().startswith("templates/main.md.j2:4: this row has more cells")


def test_false_claim_reports_its_values_and_keeps_previous_pdf(project):
    project.write_template(
        "{% claim a.a < 100 * a.params.penalty %}A makes {{ a.a }} errors{% endclaim %}"
    )
    assert project.run_command("build").exit_code == 0
    error = project.expect_failure("--set", "a.penalty=0.5")
    assert '"A makes 54 errors"' in error
    assert "a.a = 54" in error and "(100 * a.params.penalty) = 50" in error


def test_missing_glyph_error_suggests_font_package(project):
    project.write_template("Some \U00011f04 Kawi.")
    assert (
        "U+11F04). Install a font that has it, such as fonts-noto-core" in project.expect_failure()
    )


def test_missing_glyph_in_figure_fails_build(project):
    body = "fig, ax = plt.subplots(); ax.set_title('\U00011f04')\nreturn Results(Figure(fig, 'x'))"
    project.write_analysis(body, preamble="import matplotlib.pyplot as plt")
    project.write_template("\n\n{% show a.value %}x{% endshow %}")
    assert "main.md.j2:2: no font has the character" in project.expect_failure()


def test_draft_shows_errors_inline_and_keeps_final_outputs(project):
    assert project.run_command("build").exit_code == 0
    before = project.read_outputs()
    project.write_template(
        "{{ ref('gone') }} {{ a.fit }}\n\n{% claim a.a > 99 %}Big{% endclaim %} \U0010fffd End."
    )
    assert project.run_command("build", "--draft").exit_code == 0
    text = project.read_pdf_text("build/draft/writeup.pdf")
    for marker in (
        'undefined id "gone"',
        'no result "fit"',
        "false: a.a = 54",
        "U+10FFFD",
        "End.",
    ):
        assert marker in text
    assert project.read_outputs() == before


def test_invalid_or_missing_template_is_reported(project):
    project.write_template("\n\nfine\n{% if a.a %}\n{{ a.a + }}")
    assert "templates/main.md.j2:4: " in project.expect_failure()
    project.write_config(sections=["mian"])
    assert (
        'report.toml:3: there is no file "templates/mian.md.j2". Did you mean'
        in project.expect_failure()
    )


def test_traceback_shows_only_project_frames(project):
    project.write_file(
        "analyses/helper.py", "import json\ndef parse():\n    return json.loads('{')"
    )
    project.write_analysis("parse()", preamble="from .helper import parse")
    project.write_template("{{ a.value }}")
    error = project.expect_failure()
    assert error.startswith("analyses/helper.py:3: JSONDecodeError")
    assert f"called from {project.find_line('analyses/a.py', 'parse()')[:-1]}, in run" in error
    assert "decoder.py" not in error


@pytest.mark.parametrize(
    ("body", "results", "line_text", "message"),
    [
        ("1 +", "value: int", "1 +", "SyntaxError"),
        ("open('data/no.csv')", "value: int", "no.csv", 'there is no file "data/no.csv"'),
        ("exit(0)", "value: int", "exit(", "called exit(0)"),
        ("'3'", "value: int", "value: int", "a.value should be a valid integer, not '3'"),
        ("[1, None]", "value: list[int]", "value: list", "has an item that should be"),
        (
            "Figure(__import__('pylab').title(r'$\\tua$').figure, 'x')",
            "value: Figure",
            "value: F",
            "a.value cannot be drawn",
        ),
        ("Figure(__import__('pylab').gcf(), 'x')", "value: Figure", "value: F", "it is empty"),
        ("object()", "value: Any", "value: Any", "a.value has unsupported type object"),
    ],
)
def test_analysis_error_is_reported_at_its_line(project, body, results, line_text, message):
    project.write_analysis(body, results=results)
    project.write_template("{{ a.value }}")
    error = project.expect_failure()
    assert error.startswith(project.find_line("analyses/a.py", line_text)) and message in error


def test_missing_file_is_reported_at_its_parameter(project):
    project.write_file("data/train.csv", "")
    project.write_analysis("params.file.read_text()", params="file: Path")
    project.write_template("{{ a.value }}")
    assert 'a needs a value for "file"' in project.expect_failure()
    project.write_config("[a]\nfile = 'data/trian.csv'")
    error = project.expect_failure()
    assert error.startswith("report.toml:5: ") and 'Did you mean "train.csv"?' in error


def test_failed_build_caches_completed_analyses(project):
    project.write_analysis("1")
    project.write_analysis("1 / 0", name="b")
    project.write_template("{{ a.value }} {{ b.value }}")
    project.expect_failure("--jobs", 1)
    project.edit_file("analyses/b.py", "/ 0", "/ 1")
    assert list(project.build_html().run_reasons) == ["b"]


def test_stylesheet_network_url_is_rejected(project):
    project.write_template("Text.")
    project.write_file(
        "templates/style.css", "\np { color: red }\nh1 { background: url(http://127.0.0.1:9/x) }"
    )
    assert "templates/style.css:2: " in project.expect_failure()
    project.write_file("templates/style.css", '@import "http://127.0.0.1:9/x.css";')
    assert "style.css:1: @import is not followed" in project.expect_failure()
    project.write_file("templates/style.css", "")
    project.write_template("<style>p { background: url(http://127.0.0.1:9/x) }</style>\n\nText.")
    assert "disallowed protocol" in project.expect_failure()
