"""`Table` adapters in separate processes: PDF output and lazy imports."""

import subprocess
import sys

import numpy as np
import pypdfium2
import pytest

ANALYSIS = """
    import pandas as pd, polars as pl, pyarrow as pa, statsmodels.formula.api as smf
    from statsmodels.iolib.summary2 import summary_col

    d = pd.DataFrame({"x": [0, 1, 2, 3] * 6, "y": [1, 4, 4, 7] * 6})
    fit = smf.ols("y ~ x", d).fit()
    money = pd.DataFrame({"q": [100.0, 25.0], "r": [1, 2], "pay": [777, 888]}, ["<i>", "b"])
    styler = (
        money.style.format("{:.1f} kg", subset="q").hide(["pay"], axis=1)
        .relabel_index(["Mass", "Rank"], axis=1).bar(subset="q", color="#00ff00")
        .highlight_max(subset="r", color="#ff00ff").highlight_min(subset="r", props="color: #0000ff")
    )
    return Results([
        Table(pl.LazyFrame({"polar": [1.5, None]}), notes="From <polars> & co."),
        Table(pa.table({"arrow": [7, None]})),
        Table(styler),
        Table(fit.summary()),
        Table(fit.summary2()),
        Table(summary_col([fit], stars=True)),
    ])
"""


def test_table_from_each_library_is_rendered_in_pdf(project):
    project.write_config("appendix = false")
    project.write_analysis(ANALYSIS)
    project.write_template(
        "{% for t in a.value %}\n{% show t %}C.{% endshow %}\n{% endfor %}\n\n"
        'Slope {{ a.value[3].cell("x", "coef") }}, mass {{ a.value[2].cell("b", "q") }}.'
    )
    project.build()
    text = project.read_pdf_text()
    for expected in (
        "polar 1.5 – From <polars> & co.",
        "arrow 7 –",
        "Mass Rank <i> 100.0 kg 1 b 25.0 kg 2",
        "OLS Regression Results Dep. Variable: y R-squared: 0.900",
        "x 1.8000 0.128 14.071 0.000 1.535 2.065",
        "[1] Standard Errors assume",
        "x 1.8000 0.1279 14.0712",
        "x 1.8000*** (0.1279)",
        "Standard errors in parentheses.",
        "Slope 1.8, mass 25.",
    ):
        assert expected in text
    assert "Date:" not in text and "Time:" not in text and "777" not in text
    styled = project.read_results("build")["a"]["value"][2]
    assert styled == {"index": ["<i>", "b"], "columns": ["q", "r"], "data": [[100, 1], [25, 2]]}

    with pypdfium2.PdfDocument(project.root / "build/writeup.pdf") as pdf:
        pixels = np.asarray(pdf[0].render(scale=3).to_pil().convert("RGB"))
    assert (pixels == (255, 0, 255)).all(2).sum() > 2000 and (pixels == (0, 0, 255)).all(2).any()
    green_pixels_per_row = (pixels == (0, 255, 0)).all(2).sum(1)
    bar_lengths = green_pixels_per_row[green_pixels_per_row > 0]
    assert bar_lengths[-3] / bar_lengths[2] == pytest.approx(0.25, abs=0.02)


def test_adapter_does_not_import_other_libraries():
    def list_imported_modules(frame):
        code = f"import sys; from report import Table; {frame}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert not list_imported_modules("import polars; Table(polars.Series([1]))") & {
        "pandas",
        "pyarrow",
    }
    assert not list_imported_modules("import pandas; Table(pandas.Series([1]))") & {
        "polars",
        "statsmodels",
    }
