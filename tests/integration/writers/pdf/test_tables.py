"""Tables fit the page, align their numbers and keep their order in the finished PDF."""

import importlib.util
import re
import shutil
from pathlib import Path

import pytest

IMPORTS = "import numpy as np, pandas as pd"
SHOW_ALL_TEMPLATE = "{% for t in a.value %}\n{% show t %}Caption{% endshow %}\n{% endfor %}\n"
WIDE_FRAME = "pd.DataFrame(np.arange(90).reshape(3, 30) + 1000.25, ['north', 'south', 'west']).add_prefix('measure')"
FONT_DIRECTORY = (
    Path(importlib.util.find_spec("matplotlib").origin).with_name("mpl-data") / "fonts" / "ttf"
)


def build_pdf_text(project, tables, template=SHOW_ALL_TEMPLATE, settings=""):
    project.write_config(f"appendix = false\n{settings}")
    project.write_analysis(f"[{tables}]", preamble=IMPORTS)
    project.write_template(template)
    project.build()
    return project.read_pdf_text()


def assert_within_margin(project, margin):
    for character, _, (left, _, right, _), (width, _) in project.iter_pdf_characters():
        assert left > margin - 1 and right < width - margin + 1, character


def test_thirty_columns_continue_in_blocks_that_repeat_the_row_labels(project):
    empty, slightly_wide = (
        "pd.DataFrame(columns=['none'])",
        "pd.DataFrame(np.full((1, 13), 123.25))",
    )
    notes = "From $5 to $6, with $n^2$."
    text = build_pdf_text(
        project, f"Table({WIDE_FRAME}, notes={notes!r}), Table({empty}), Table({slightly_wide})"
    )
    assert " ".join(["123.25"] * 13) in text  # slightly too wide, so its padding is reduced
    assert all(f"{1000.25 + i}" in text for i in range(90))
    assert text.count("north") == text.count("Table 1, continued") + 1 > 2
    assert "1089.25 From $5 to $6, with n^2" in text and "none No rows." in text
    assert_within_margin(project, 82.8)
    digits = [box for character, _, box, _ in project.iter_pdf_characters() if character == "0"]
    assert min(top - bottom for _, bottom, _, top in digits) > 6  # points


def test_long_table_repeats_header_on_every_page(project):
    cells = "{'reading': [f'r {i} x' for i in range(300)], 'value': np.arange(300) ** 2 - 0.5}"
    text = build_pdf_text(project, f"Table(pd.DataFrame({cells}), best='max')")
    rows = [(str(i), str(i**2 - 0.5).replace("-", "−")) for i in range(300)]
    assert re.findall(r"r (\d+) x (\S+)", text) == rows
    assert len(project.read_pdf_pages()) > 4 and all(
        "reading value" in page for page in project.read_pdf_pages()
    )
    assert "Caption reading value r 0 x" in project.read_pdf_pages()[0]
    assert re.findall(r'best"[^>]*>([^<]*)', project.read_html("build")) == ["89400.5"]


@pytest.mark.parametrize("font", ['"DejaVu Sans"', '["data/wide.ttf", "data/wide-bold.ttf"]'])
def test_tables_fit_with_wide_font_large_size_and_wide_margins(project, font):
    (project.root / "data").mkdir()
    shutil.copy(FONT_DIRECTORY / "DejaVuSerif.ttf", project.root / "data/wide.ttf")
    shutil.copy(FONT_DIRECTORY / "DejaVuSerif-Bold.ttf", project.root / "data/wide-bold.ttf")
    labels = "pd.DataFrame({'Überschrift': [1234567.25]}, [['Donaudampfer'], ['Bundesverband'], ['Mitgliedschaft']])"
    large_frame = "pd.DataFrame(np.arange(520).reshape(40, 13) * 1000 + 0.75)"
    landscape_template = "\n::: landscape\n{% show a.value[3] %}Caption{% endshow %}\n:::\n"
    text = build_pdf_text(
        project,
        f"Table({WIDE_FRAME}, best='max', per='column'), Table({labels}), Table({large_frame}), Table({WIDE_FRAME})",
        SHOW_ALL_TEMPLATE.replace("a.value", "a.value[:3]") + landscape_template,
        f'[document.style]\nfont = {font}\nsize = 14\nmargin = "1.75in"',
    )
    assert_within_margin(project, 126)
    assert {f"{1000 * i}.75" for i in range(520)} <= set(text.split())
    assert 0 < text.count("Table 4, continued") < text.count("Table 1, continued")


@pytest.mark.parametrize(
    ("settings", "separator"),
    [("", "."), ('language = "de"\n[document.style]\nfont = "DejaVu Serif"', ",")],
)
def test_numbers_and_estimates_align_on_decimal_separator(project, settings, separator):
    estimates = ["1.23***", "(0.45)", "[0.1; 7]", "-112.5*", "< 0.001"]
    estimates = [text.replace(".", separator) for text in estimates]
    numbers = "pd.DataFrame({'x': [1.5, 22.125, 333.75, 1.5e-9]})"
    markdown = [*estimates, f"**2{separator}5**", f"4{separator}25<sup>**</sup>", "{{ 1234.25 }}"]
    build_pdf_text(
        project,
        f"Table({numbers}, '{{:g}}', best='max'), Table(pd.DataFrame({{'x': {estimates}}}))",
        SHOW_ALL_TEMPLATE + "\n| x |\n| - |\n" + "".join(f"| {cell} |\n" for cell in markdown),
        settings,
    )
    characters = list(project.iter_pdf_characters())
    separator_positions = [
        box[0]
        for (before, *_), (character, _, box, _), (after, *_) in zip(
            characters, characters[1:], characters[2:], strict=False
        )
        if character == separator and before.isdigit() and after.isdigit()
    ]
    assert len(separator_positions) == 4 + 5 + 8
    for column in (separator_positions[:4], separator_positions[4:9], separator_positions[9:]):
        assert max(column) - min(column) < 0.6  # points


def test_table_footnotes_are_numbered_in_row_order(project):
    project.write_template("| a | b |\n| - | - |\n| p^[One] | q^[Two] |\n| r^[Three] | s |\n")
    project.build_html()
    assert "p1 q2 r3 s" in project.read_prose()


def test_oversized_table_cannot_be_shown_but_its_values_can_be_read(project):
    frames = "[Table(pd.DataFrame(np.ones(shape))) for shape in [(3000, 30), (10_001, 1)]]"
    project.write_analysis(frames, preamble=IMPORTS)
    project.write_template(SHOW_ALL_TEMPLATE + "\n| a |\n| - |\n" + "| 1 |\n" * 10_001)
    message = project.expect_failure()
    assert "main.md.j2:2: a.value[0] has 90,000 cells; at most 30,000 can be shown." in message
    assert "main.md.j2:2: a.value[1] has 10,001 rows; at most 10,000 can be shown." in message
    assert "main.md.j2:5: this table has 10,001 rows" in message
    project.write_template("{{ a.value[0].column(29) | sum }}")
    project.build_html()
    assert project.read_prose() == "3000"
