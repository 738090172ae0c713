"""Tests of the PDF features used by papers, theses and company reports."""

import re
import shutil

import matplotlib
import pikepdf
import pypdfium2
import pytest
from fontTools.ttLib import TTCollection, TTFont
from matplotlib.figure import Figure
from PIL import Image

from tests.support.harness import CHECKOUT, Project

THESIS = r"""
    {% abstract %}In short, see @bayes.{% endabstract %}

    # Theory {#theory}

    ::: {.theorem #bayes name="Bayes"}
    It holds.
    :::

    ::: proof
    By @steps.

    ::: {.callout-warning title="Mind the gap"}
    Nested.
    :::
    :::

    ::: {#thm-quarto}
    ## Named by a heading
    Also.
    :::

    ::: {.algorithm #steps}
    1. Go.
    :::

    ![The *rig*](red.png){#rig width=50%}

    {% show image("red.png", "a"), image("red.png", "b"), image("red.png", "c"), image("red.png", "d"), image("red.png", "e"), image("plot.pdf", "f") %}Six.{% endshow %}

    See @rig, {{ ref(image("plot.pdf", "f")) }}, @thm-quarto, @data, @raw, @wide, @sum and @more.

    # Data {#data .appendix}

    ## Raw {#raw}

    $$a + b$$ {#sum}

    ::: landscape
    | x | y |
    |---|---|
    | 1 | 2 |

    : Wide {#wide}
    :::

    # More

    ![Again](red.png){#more}
"""


@pytest.fixture(scope="module")
def thesis(tmp_path_factory):
    project = Project.create_minimal(tmp_path_factory.mktemp("thesis"))
    Image.new("RGB", (300, 100), "red").save(project.root / "red.png")
    plot = Figure(figsize=(2, 1))
    plot.text(0.1, 0.5, "vector words")
    plot.savefig(project.root / "plot.pdf")
    project.write_config(
        """
        subtitle = "A <sub>title"
        authors = [{ name = "Ada", affiliation = ["X", "Y"], email = "a@x.org" }, { name = "Bo", affiliation = "Y" }]
        keywords = ["k", "l"]
        cover = true
        contents = true
        lists = ["figures", "tables"]
        floats = false
        appendix = false
        """
    )
    project.write_template(THESIS)
    project.build()
    return project


def test_cover_contains_only_title_and_authors(thesis):
    cover, front_matter, *_ = thesis.read_pdf_pages()
    assert cover == "Trial A <sub>title Ada1,2 Bo2 1X 2Y a@x.org"
    assert front_matter.startswith("Abstract In short, see Theorem 1. Keywords: k, l Contents")


def test_every_block_kind_is_numbered_and_can_be_referenced(thesis):
    text = thesis.read_pdf_text()
    assert "Theorem 1 (Bayes). It holds. Proof. By Algorithm 1. Mind the gap Nested." in text
    assert "Theorem 2 (Named by a heading). Also." in text
    assert (
        "See Figure 1, Figure 2f, Theorem 2, Appendix A, Section A.1, Table A.1, Equation A.1 and "
        "Figure B.1." in text
    )
    assert "Appendix B More" in text and "(A.1)" in text and "vector words" in text


def test_lists_of_figures_and_tables_have_correct_page_numbers(thesis):
    pages = thesis.read_pdf_pages()
    match = re.search(r"List of Figures (.*) List of Tables (A.1 Wide \d+)", pages[1])
    lines = re.findall(r"([\dAB.]+) (The rig|Six\.|Again|Wide) (\d+)", " ".join(match.groups()))
    assert len(lines) == 4
    for number, caption, page in lines:
        assert f" {number}. {caption}" in pages[int(page) - 1]


def test_landscape_block_is_on_separate_page(thesis):
    with pypdfium2.PdfDocument(thesis.root / "build/writeup.pdf") as pdf:
        landscape_indexes = [
            n for n, page in enumerate(pdf) if page.get_width() > page.get_height()
        ]
    assert len(landscape_indexes) == 1
    assert thesis.read_pdf_pages()[landscape_indexes[0]].startswith("Table A.1. Wide x y 1 2 Trial")


def test_style_settings_apply_font_size_margin_color_and_logo(project):
    for face in ("DejaVuSerif", "DejaVuSerif-Bold"):
        shutil.copy(f"{matplotlib.get_data_path()}/fonts/ttf/{face}.ttf", project.root)
    Image.new("RGB", (60, 60), "#00ff00").save(project.root / "logo.png")
    project.write_config(
        """
        appendix = false
        [document.style]
        font = ["DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf"]
        size = 14
        margin = "2in"
        accent = "#ff0000"
        logo = "logo.png"
        """
    )
    project.write_template("# Head\n\n" + "Many words fill a line. " * 20)
    project.build()
    boxes = [box for _, _, box, _ in project.iter_pdf_characters()]
    assert min(box[0] for box in boxes) == pytest.approx(144, abs=2)
    assert max(box[2] for box in boxes) == pytest.approx(612 - 144, abs=2)
    with pikepdf.open(project.root / "build/writeup.pdf") as pdf:
        fonts = [str(font.BaseFont) for font in pdf.pages[0].Resources.Font.values()]
    assert not any("+Report" in font and "Serif" in font for font in fonts) and any(
        "Bold" in font for font in fonts
    )
    with pypdfium2.PdfDocument(project.root / "build/writeup.pdf") as pdf:
        colors = {color for _, color in pdf[0].render(scale=2).to_pil().getcolors(1 << 20)}
    assert {(255, 0, 0), (0, 255, 0)} <= colors


def test_font_file_can_be_a_collection(project):
    collection = TTCollection()
    collection.fonts = [TTFont(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSansMono.ttf")]
    collection.save(project.root / "mono.ttc")
    project.write_config('appendix = false\n[document.style]\nfont = "mono.ttc"')
    project.write_template("jjjjjjjjjj")
    project.build()
    left_edges = [
        box[0] for character, _, box, _ in project.iter_pdf_characters() if character == "j"
    ]
    # The built-in font's "j" is half as wide.
    assert left_edges[-1] - left_edges[0] == pytest.approx(9 * 0.602 * 11, abs=1)


def test_corrupt_web_font_is_reported_at_its_setting(project):
    content = (CHECKOUT / "report/theme/fonts/STIXGeneral.woff2").read_bytes()
    (project.root / "damaged.woff2").write_bytes(content[:2000].ljust(len(content), b"\0"))
    project.write_config('[document.style]\nfont = "damaged.woff2"')
    project.write_template("Text.")
    line = project.find_line("report.toml", "damaged.woff2")
    assert f'{line} "damaged.woff2" is damaged, or is not a font.' in project.expect_failure()


def test_layout_can_embed_image_but_cannot_omit_abstract(project):
    Image.new("RGB", (60, 60), "#00ff00").save(project.root / "templates/logo.png")
    layout = '<html lang="en"><head>{{ style }}</head><body>\n<img src="templates/logo.png" alt="Us">{{ body }}'
    project.write_file("templates/layout.html.j2", layout)
    project.write_template("Text.")
    project.build()
    with pypdfium2.PdfDocument(project.root / "build/writeup.pdf") as pdf:
        assert (0, 255, 0) in {color for _, color in pdf[0].render().to_pil().getcolors(1 << 20)}
    assert 'src="data:image/png' in project.read_html("build")
    project.edit_file("templates/layout.html.j2", "logo.png", "lgo.png")
    assert project.expect_failure().startswith("templates/layout.html.j2:2: there is no file")
    project.write_template("{% abstract %}Short.{% endabstract %}")
    assert "leaves out {{ abstract }}" in project.expect_failure()


@pytest.mark.parametrize(
    ("kind", "expected_text"), [("paper", "By Lemma 1, an interval"), ("company", "Target met")]
)
def test_new_creates_buildable_paper_and_company_report(tmp_path, kind, expected_text):
    project = Project(tmp_path)
    assert project.run_command("new", ".", f"--{kind}").exit_code == 0
    project.build()
    assert expected_text in project.read_pdf_text()


def test_german_thesis_localizes_labels_and_dates_and_positions_references(project):
    project.write_file("refs.bib", "@book{k, author={A. Autor}, title={Werk}, year=2000}")
    project.write_config(
        "language = 'de'\nchapters = true\ncontents = true\ndate = 2027-01-04\n"
        "bibliography = 'refs.bib'\nappendix = false"
    )
    project.write_template(
        """
        # Überblick

        Es gilt [@k] vom
        1. Januar bis zum
        15. März, siehe @größe und @summe.

        # Größe {#größe}

        ::: {.proof name="Beweis der Summe"}
        $$a + b$$ {#summe}
        :::

        # Quellen {-}

        ::: {#refs}
        :::

        # Daten {.appendix}
        """
    )
    project.build()
    title, contents, first, second, references, appendix = project.read_pdf_pages()
    assert "4. Januar 2027" in title and "Überblick 3" in contents
    assert "vom 1. Januar bis zum 15. März, siehe Kapitel 2 und Gleichung 2.1." in first
    assert second.startswith("Kapitel 2 Größe Beweis der Summe.") and "(2.1) □" in second
    assert references.startswith("Quellen [1]") and appendix.startswith("Anhang A Daten")


def test_title_accepts_prices_and_symbols_but_rejects_tex(project):
    project.write_template("Text.")
    error = project.expect_failure("--set", r"document.subtitle=On $\ell_1$ penalties")
    assert "subtitle cannot contain TeX" in error
    project.build("--set", "document.title=From $5 to $6 with ℓ₁")
    assert "From $5 to $6 with ℓ" in project.read_pdf_text()
