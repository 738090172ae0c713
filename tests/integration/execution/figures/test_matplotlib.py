"""matplotlib figures in a built report have no overlapping labels and use the document style."""

import shutil

import pytest

from tests.support.figures import (
    FONT_DIRECTORY,
    SHOW_ALL_TEMPLATE,
    count_pixels,
    find_overlapping_characters,
    rasterize_page,
    read_font_names,
)

PYPLOT_IMPORTS = "import matplotlib, matplotlib.pyplot as plt, numpy as np, pandas as pd"


def test_large_figures_have_no_overlapping_labels(project):
    body = """
        data = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 16)))
        square, cells = plt.subplots(2, 2, figsize=(12, 8))
        for axes in cells.flat:
            axes.set(title="Second experiment", xlabel="elapsed seconds", ylabel="amplitude")
        plt.tight_layout()
        names = [f"measurement {number}" for number in range(16)]
        plt.figure(figsize=(14, 10))
        heat = sns.heatmap(data, annot=True, fmt=".2f", xticklabels=names, yticklabels=names)
        data = data.add_prefix("v").assign(site=list("abcd") * 4, kind=["treated", "control"] * 8)
        facets = sns.relplot(data, x="v0", y="v1", col="site", hue="kind")
        return Results([Figure(plot, "A plot") for plot in (square, heat, facets)])
    """
    project.write_config("appendix = false")
    project.write_analysis(body, preamble=f"{PYPLOT_IMPORTS}, seaborn as sns")
    project.write_template(SHOW_ALL_TEMPLATE)
    project.build()
    text = project.read_pdf_text()
    assert text.count("Second experiment") == 4 and "measurement 15" in text and "control" in text
    assert find_overlapping_characters(project.root / "build/writeup.pdf") == []


def test_six_large_figures_are_legible_as_panels(project):
    body = """
        plots = [plt.subplots(figsize=(12, 7))[1] for _ in range(6)]
        for axes in plots:
            axes.plot([1, 2], label="measured")
            axes.set(title="Quarter", xlabel="week")
            axes.legend()
        return Results([Figure(axes, "A line") for axes in plots])
    """
    project.write_config("appendix = false")
    project.write_analysis(body, preamble=PYPLOT_IMPORTS)
    panels = ", ".join(f"a.value[{index}]" for index in range(6))
    project.write_template(f"{{% show {panels} %}}Six plots.{{% endshow %}}")
    project.build()
    widths = [
        box[2] - box[0]
        for character, _, box, _ in project.iter_pdf_characters()
        if character == "Q"
    ]
    assert len(widths) == 6 and min(widths) > 3  # points, the width of "Q" at font size 4.5
    assert find_overlapping_characters(project.root / "build/writeup.pdf") == []


def test_show_closes_figure_and_price_labels_are_identical_cold_and_cached(project):
    body = """
        plt.hist([1, 2], color="#f00", label="first")
        plt.legend()
        plt.show()
        plt.plot([1, 2], label="second")
        plt.legend()
        plt.title("$5 (10%) to $6")
        plt.tight_layout()
        plain = matplotlib.figure.Figure()
        plain.add_subplot(title="$7 (20%) to $8")
        plain.tight_layout()
        return Results([Figure(plt.gcf(), "A line"), Figure(plain, "Nothing")])
    """
    project.write_config("appendix = false")
    project.write_analysis(body, preamble=PYPLOT_IMPORTS)
    project.write_analysis(body, name="b", preamble=f"{PYPLOT_IMPORTS}\nmatplotlib.use('Agg')")
    project.write_template(
        f"{SHOW_ALL_TEMPLATE}\n{SHOW_ALL_TEMPLATE.replace('a.value', 'b.value')}"
    )
    project.build()
    cold_outputs, text = project.read_outputs(), project.read_pdf_text()
    assert "first" not in text
    assert [text.count(label) for label in ("second", "$5 (10%) to $6", "$7 (20%)")] == [2, 2, 2]
    project.edit_file("analyses/b.py", "plt.show()", "plt.show(block=False)")
    assert list(project.build().run_reasons) == ["b"]
    assert project.read_outputs() == cold_outputs


def test_analysis_without_figures_does_not_import_matplotlib(project):
    project.write_config("[document.style]\naccent = '#aa0044'\nsize = 12")
    project.write_analysis("'matplotlib' in sys.modules", preamble="import sys")
    project.write_template("{{ a.value | string }}")
    project.build_html()
    assert project.read_value() is False


def test_every_figure_is_redrawn_when_font_file_changes(project):
    body = """
        plots = [plt.subplots()[1] for _ in range(2)]
        for axes in plots:
            axes.set_title("Title", font=Path("data/brand.ttf"))
        return Results([Figure(axes, "A title") for axes in plots])
    """
    project.write_analysis(body, preamble=PYPLOT_IMPORTS)
    project.write_template(SHOW_ALL_TEMPLATE)
    (project.root / "data").mkdir()
    for font in ("DejaVuSansMono", "DejaVuSerif"):
        shutil.copy(FONT_DIRECTORY / f"{font}.ttf", project.root / "data/brand.ttf")
        project.build()
        fonts = read_font_names(project.read_outputs()["writeup.pdf"])
        assert fonts.count(f"+{font} ") + fonts.endswith(f"+{font}") >= 2


def test_plots_use_document_style_and_language(project):
    settings = """
        language = "de"
        appendix = false
        [document.style]
        font = ["data/brand.ttf"]
        accent = "#aa0044"
        size = 13
    """
    body = """
        days = pd.date_range("2024-09-20", "2024-12-10")
        figure, axes = plt.subplots()
        axes.fill_between(days, np.linspace(0, 1.4, len(days)))
        sizes = [axes.xaxis.label.get_fontsize(), axes.xaxis.label.get_fontname()]
        return Results([Figure(figure, "An area")], sizes)
    """
    project.write_config(settings)
    (project.root / "data").mkdir()
    shutil.copy(FONT_DIRECTORY / "DejaVuSansMono.ttf", project.root / "data/brand.ttf")
    project.write_analysis(body, preamble=PYPLOT_IMPORTS, results="value: Any\n    label: Any")
    project.write_template(SHOW_ALL_TEMPLATE)
    project.build()
    assert all(word in project.read_pdf_text() for word in ("Okt", "Dez", "0,5"))
    assert project.read_results("build")["a"]["label"] == [
        pytest.approx(9.5 * 13 / 11),
        "DejaVu Sans Mono",
    ]
    assert (
        count_pixels(rasterize_page(project.root / "build/writeup.pdf"), (0xAA, 0, 0x44)) > 30_000
    )
