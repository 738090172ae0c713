"""`Figure` and `Math` accept objects from other libraries, and display in a notebook."""

import io
import re
import shutil
import subprocess
import sys

import altair
import pandas as pd
import pikepdf
import plotly.express
import plotly.graph_objects
import pytest
import sympy
from matplotlib.figure import Figure as MplFigure

from report import Figure, Math
from tests.support.figures import (
    FONT_DIRECTORY,
    SHOW_ALL_TEMPLATE,
    count_pixels,
    draw_plot,
    rasterize_page,
    read_font_names,
)
from tests.support.harness import require_program

DATA_SOURCE = """
import pandas as pd
data = pd.DataFrame({"when": pd.date_range("2024-09-01", periods=4, freq="MS"), "kind": list("abcd"), "size": [0.5, 1.5, 1, 2]})
"""
PLOTS_BY_LIBRARY = {
    "seaborn": (
        "import seaborn, seaborn.objects as so",
        "[seaborn.catplot(data, x='kind', y='size', kind='bar', height=3).set(title='Grid'), so.Plot(data, x='kind', y='size').add(so.Bar()).label(title='Objects')]",
        ["Grid", "Objects"],
    ),
    "plotnine": (
        "from plotnine import *",
        "[ggplot(data, aes('kind', 'size')) + geom_col() + ggtitle('Grammar')]",
        ["Grammar"],
    ),
    "altair": (
        "import altair",
        "[altair.Chart(data, title='Vega').mark_area().encode(x='when', y='size')]",
        ["Vega", "Okt."],
    ),
    "plotly": (
        "import plotly.express as px",
        "[px.bar(data, x='when', y='size', title='Express')]",
        ["Express", "Okt"],
    ),
}


@pytest.mark.parametrize("library", PLOTS_BY_LIBRARY)
def test_library_plot_is_vector_uses_document_style_and_is_cached(project, library):
    if library == "plotly":
        require_program("chromium")
    imports, plots, expected_words = PLOTS_BY_LIBRARY[library]
    style = "[document.style]\nfont = ['data/brand.ttf']\naccent = '#aa0044'"
    project.write_config(f"language = 'de'\nappendix = false\n{style}")
    (project.root / "data").mkdir()
    shutil.copy(FONT_DIRECTORY / "DejaVuSansMono.ttf", project.root / "data/brand.ttf")
    project.write_analysis(
        f"[Figure(plot, 'Bars') for plot in {plots}]", preamble=imports + DATA_SOURCE
    )
    project.write_template(SHOW_ALL_TEMPLATE)
    project.build()
    assert project.list_processes() == []

    text, pdf = project.read_pdf_text(), project.read_outputs()["writeup.pdf"]
    assert all(word in text for word in expected_words) and re.search(r"\b1,[025]", text)
    with pikepdf.open(io.BytesIO(pdf)) as document:
        streams = [item for item in document.objects if isinstance(item, pikepdf.Stream)]
        assert not any(stream.get("/Subtype") == "/Image" for stream in streams)
    assert "Liberation" not in read_font_names(pdf) and "DejaVuSansMono" in read_font_names(pdf)
    if library != "plotnine":  # plotnine's default bars are gray
        assert count_pixels(rasterize_page(pdf), (0xAA, 0x10, 0x48)) > 10_000

    project.write_file("NOTES.md", "Something else.")
    project.env["OLDPWD"] = "/elsewhere"
    assert project.build_html().run_reasons == {}


def test_charts_with_many_points_are_deterministic_and_vector():
    require_program("chromium")
    data = pd.DataFrame({"x": range(1500), "y": range(1500)})
    scatter_plot = plotly.express.scatter(data, x="x", y="y", color="y")
    assert scatter_plot.data[0].type == "scattergl"
    for chart in (scatter_plot, altair.Chart(data).mark_line().encode(x="x", y="y")):
        first, second = draw_plot(chart), draw_plot(chart)
        assert (first.svg, first.pdf) == (second.svg, second.pdf)
        assert b"<image" not in first.svg


def test_plotly_figure_is_copied_when_wrapped():
    chart = plotly.graph_objects.Figure(layout_title_text="Before")
    wrapped = Figure(chart, "A title")
    chart.update_layout(title_text="After")
    assert wrapped.figure.layout.title.text == "Before"


@pytest.mark.parametrize(
    ("chart", "message"),
    [
        (
            altair.Chart("https://example.org/a.csv").mark_bar(),
            "example.org/a.csv. A build is offline",
        ),
        (
            altair.Chart(pd.DataFrame({"u": ["https://example.org/a.png"]}))
            .mark_image()
            .encode(url="u"),
            "an image from https://example.org/a.png",
        ),
        (plotly.express.choropleth(locations=["FRA"]), "outlines come from the web"),
        (plotly.express.scatter_map(lat=[0], lon=[0]), "tiles come from the web"),
        (
            plotly.graph_objects.Figure(layout_images=[{"source": "https://example.org/a.png"}]),
            "offline",
        ),
        (plotly.express.bar(y=[1], title=r"$\alpha^2$"), "would need MathJax"),
    ],
)
def test_chart_that_needs_network_access_is_rejected(chart, message):
    with pytest.raises(ValueError, match=message):
        draw_plot(chart)


def test_missing_exporter_error_includes_install_command(monkeypatch, tmp_path):
    bars = plotly.express.bar(y=[1])
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))
    with pytest.raises(ValueError, match="plotly_get_chrome"):
        draw_plot(bars)
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(ValueError, match="pip install -U kaleido"):
        draw_plot(bars)
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    with pytest.raises(ValueError, match="pip install vl-convert-python"):
        draw_plot(altair.Chart(pd.DataFrame({"x": [1]})).mark_bar())


def test_unsupported_type_is_rejected_with_qualified_name():
    with pytest.raises(TypeError, match=r"not plotly\.graph_objs\._bar\.Bar\."):
        Figure(plotly.graph_objects.Bar(), "Bars")
    with pytest.raises(TypeError, match=r"not matplotlib\.figure\.Figure\."):
        Math(MplFigure())


def test_sympy_expression_renders_as_formula(project):
    body = "x = sympy.Symbol('x')\nreturn Results([Math(sympy.sqrt(x) / 2), Math(sympy.eye(2))])"
    project.write_config("appendix = false")
    project.write_analysis(body, preamble="import sympy")
    project.write_template("Half is {{ a.value[0] }}, and {{ a.value[1] }} is the identity.")
    project.build()
    assert project.read_results("build")["a"]["value"][0] == r"\frac{\sqrt{x}}{2}"
    assert "Half is" in project.read_pdf_text() and "Symbol" not in project.read_pdf_text()
    assert "√" in project.read_pdf_text() or "sqrt" in project.read_pdf_text()


def test_figures_and_formulas_display_in_notebook():
    axes = MplFigure().add_subplot()
    data, _ = Figure(axes, "Axes")._repr_mimebundle_()
    assert data["image/png"].startswith(b"\x89PNG")
    chart = altair.Chart(pd.DataFrame({"x": [1]}), title="Shown").mark_bar()
    assert "Shown" in Figure(chart, "A bar")._repr_mimebundle_()["text/html"]
    assert Math(sympy.Rational(1, 2))._repr_latex_() == r"$\displaystyle \frac{1}{2}$"


def test_drawing_matplotlib_figure_imports_no_other_optional_library():
    code = """
import sys
from matplotlib.figure import Figure as MplFigure
from report import Figure, Math
from report.execution.figures import draw_figure
from report.execution.plot_style import PlotStyle
Math("x"), draw_figure(Figure(MplFigure().add_subplot(), "Axes"), "axes", PlotStyle())
print(*{"seaborn", "plotnine", "altair", "plotly", "sympy", "pandas", "babel"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
