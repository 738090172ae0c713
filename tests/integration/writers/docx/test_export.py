"""The Word file has the PDF's content, as native headings, tables, footnotes and equations."""

import io
import re
import subprocess

import pypdfium2
import pytest
from PIL import Image

from tests.support.docx import WordFile, get_cell_texts, get_text, select_xpath
from tests.support.harness import Project, collapse_whitespace, require_program

SETTINGS = """
subtitle = "Rain & <b>shine</b>"
authors = [
    { name = "A. Eins", affiliation = ["Nord", "Süd"], email = "a@example.org" },
    { name = "B. Zwei", affiliation = "Süd" },
]
keywords = ["rain", "soil"]
language = "de-CH"
paper = "a4"
contents = true
lists = ["tables"]
bibliography = "works.bib"
appendix = false
"""

ANALYSIS = r"""
def plot(power):
    figure, axes = plt.subplots(figsize=(3, 2))
    axes.plot([n**power for n in range(5)])
    axes.set_xlabel(f"power{power}")
    return Figure(figure, f"Power {power}.")

headers = pd.MultiIndex.from_product([["Dry", "Wet"], ["low", "high"]])
crops = pd.Index(["rye", "oats"], name="Crop")
yields = pd.DataFrame([[1, -20, 3, 4], [5, 6, 7, 2]], crops, headers)
painted = pd.DataFrame({"shade": ["pale", "dark"]}).style.map(
    lambda v: "background-color: #102030; color: #f0e0d0" if v == "dark" else ""
)
return Results({
    "plots": [plot(1), plot(2), plot(3)],
    "yields": Table(yields, best="max", per="column", notes="Weighed dry."),
    "painted": Table(painted),
    "wide": Table(pd.DataFrame({f"column{n}": [1000 + n] for n in range(70)})),
    "text": "</w:t> *a* $b$ <i>c</i> &amp; \\d",
})
"""

TEMPLATE = r"""
{% abstract %}It **rains**.{% endabstract %}

# Fields {#fields}

Typed: {{ a.value.text }}

See @sums, @bound, @map, @log and [the site](https://example.org/?a=1&b=2) [@roe].

Noted[^n] twice.[^n]

[^n]: With $z^2$ and $\ce{CO2}$.

## Growth $g$

$$\sum_i x_i = 7$$ {#sums}

\begin{align}
p &= 1 \nonumber \\
q &= 2
\end{align}

Water is $\ce{H2O}$.

::: {.theorem #bound name="Roe"}
It is bounded.
:::

::: proof
Clear.
:::

3. third
4. fourth
   - inner

```python
if a:
    b  = 1
```

{% show a.value.plots[0] %}Alone.{% endshow %}

{% show a.value.plots[1], image("data/disc.svg", "A disc."), image("data/turned.jpg", "Turned.") %}Three.{% endshow %}

{% show a.value.yields %}Yields.{% endshow %}

{% show a.value.painted %}Painted.{% endshow %}

\newpage

Own <u>under <b>both</b></u>, <span style="color: teal">teal</span><span hidden>invisible</span>.

<p style="letter-spacing: 2pt">Spaced.</p>

<table><tr><th colspan="2">Both<tr><td rowspan="2">tall<td>upper<tr><td>lower</table>

::: landscape
{% show a.value.wide %}Wide.{% endshow %}
:::

# Log {.appendix #log}

{% show a.value.plots[2] %}Late. {#map}{% endshow %}

![Odd.](data/disc.svg){label=../S/1}
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    require_program("pandoc")
    project = Project(tmp_path_factory.mktemp("paper"))
    project.write_config(SETTINGS)
    project.write_analysis(
        ANALYSIS, preamble="import matplotlib.pyplot as plt\nimport pandas as pd"
    )
    project.write_template(TEMPLATE)
    project.write_file(
        "works.bib", "@book{roe, author={Roe, R.}, title={Soil}, publisher={P}, year=2006}"
    )
    project.write_file(
        "data/disc.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 40"><circle cx="40" cy="20" r="19" fill="#f00"/></svg>',
    )
    rotated_exif = Image.Exif()
    rotated_exif[274] = 6
    Image.new("RGB", (90, 60), "blue").save(project.root / "data/turned.jpg", exif=rotated_exif)
    run = project.run_command("export")
    assert (run.exit_code, run.stderr) == (0, ""), run.stderr
    return project, run.stdout


@pytest.fixture(scope="module")
def word(exported):
    return WordFile(exported[0].root / "build/export/writeup.docx")


def test_title_block_paper_size_and_language_match_settings(word):
    assert word.get_texts_with_style("Title") + word.get_texts_with_style("Subtitle") == [
        "Trial",
        "Rain & <b>shine</b>",
    ]
    assert word.get_texts_with_style("Author") == ["A. Eins1,2, B. Zwei2"]
    assert word.get_texts_with_style("Affiliation") == ["1Nord", "2Süd", "a@example.org"]
    assert word.get_texts_with_style("AbstractTitle") == ["Zusammenfassung"]
    assert word.get_texts_with_style("Abstract")[0] == "It rains."
    assert select_xpath(word.styles, "//w:lang/@w:val") == ["de-CH"]
    assert word.select_in_body(".//w:pgSz/@w:w") == ["11906", "16838", "11906"]  # A4, one landscape
    assert b"<dc:title>Trial</dc:title>" in word.parts["docProps/core.xml"]


def test_heading_and_caption_numbers_match_pdf(exported, word):
    assert word.get_texts_with_style("Heading1")[:2] == ["1 Fields", "Anhang A Log"]
    assert word.get_texts_with_style("Heading2") == ["1.1 Growth ‹g›"]
    captions = (
        word.get_texts_with_style("ImageCaption") + word.get_texts_with_style("TableCaption")[:3]
    )
    assert captions[:3] == ["Abbildung 1. Alone.", "Abbildung 2. Three.", "Abbildung A.1. Late."]
    assert [caption for caption in captions if caption not in exported[0].read_pdf_text()] == []
    assert word.get_texts_with_style("TableOfFigures") == ["1 Yields.", "2 Painted.", "3 Wide."]


def test_cross_references_link_to_their_targets(word):
    targets = {}
    for link in word.select_in_body(".//w:hyperlink[@w:anchor]"):
        [anchor] = select_xpath(link, "@w:anchor")
        [paragraph] = word.select_in_body(f".//w:p[w:bookmarkStart/@w:name='{anchor}']")
        targets.setdefault(get_text(link), []).append(get_text(paragraph))
    assert targets["Gleichung 1"] == ["(1)"]
    assert targets["Satz 1"] == ["Satz 1 (Roe). It is bounded."]
    assert targets["Abbildung A.1"] == ["Abbildung A.1. Late."]
    assert targets["Anhang A"] == targets["A Log"] == ["Anhang A Log"]
    assert word.get_texts_with_style("Bibliography")[0].startswith("[1] R. Roe")
    assert targets["1"] == [word.get_texts_with_style("Bibliography")[0], "Noted twice.1"]
    assert b"https://example.org/?a=1&amp;b=2" in word.parts["word/_rels/document.xml.rels"]


def test_footnote_referenced_twice_is_one_native_footnote(word):
    [number] = word.select_in_body(".//w:footnoteReference/@w:id")
    [note] = select_xpath(word.parse_part("footnotes"), f"w:footnote[@w:id={number}]")
    assert collapse_whitespace(get_text(note)) == "With ‹z2› and ."
    [picture] = select_xpath(note, ".//@*[local-name()='embed']")
    assert f'Id="{picture}"'.encode() in word.parts["word/_rels/footnotes.xml.rels"]


def test_equations_are_editable_and_numbered(word):
    assert get_cell_texts(word.find_table("(1)")) == [["", "‹ixi=7›", "(1)"]]
    assert get_cell_texts(word.find_table("(2)")) == [["", "‹p=1›", ""], ["", "‹q=2›", "(2)"]]


def test_unsupported_formula_becomes_picture_with_notice(exported, word):
    project, stdout = exported
    [paragraph] = word.select_in_body("w:p[starts-with(normalize-space(), 'Water')]")
    assert get_text(paragraph) == "Water is ." and select_xpath(paragraph, ".//w:drawing")
    line = project.find_line("templates/main.md.j2", "H2O")
    assert f"{line} pandoc cannot convert this formula" in stdout


def test_tables_preserve_spans_best_cells_notes_and_colors(word):
    table = word.find_table("rye")
    assert get_cell_texts(table) == [
        ["", "Dry", "Wet"],
        ["Crop", "low", "high", "low", "high"],
        ["rye", "1", "−20", "3", "4"],
        ["oats", "5", "6", "7", "2"],
    ]
    assert select_xpath(table, ".//w:gridSpan/@w:val") == ["2", "2"]
    assert len(select_xpath(table, "w:tr[w:trPr/w:tblHeader]")) == 2
    assert select_xpath(table, ".//w:r[w:rPr/w:b]/w:t/text()") == ["4", "5", "6", "7"]
    assert select_xpath(table, "w:tr[3]//w:jc/@w:val") == ["left", *["right"] * 4]
    assert word.get_texts_with_style("TableNote") == ["Weighed dry."]
    assert word.get_texts(".//w:tc[w:tcPr/w:shd/@w:fill='102030'][.//w:color/@w:val='F0E0D0']") == [
        "dark"
    ]


def test_wide_table_is_split_without_losing_columns(word):
    tables = [
        get_cell_texts(table) for table in word.select_in_body("w:tbl[contains(., 'column')]")
    ]
    cells_by_header = {
        header: cell
        for headers, cells in tables
        for header, cell in zip(headers, cells, strict=True)
    }
    assert len(tables) > 2
    assert [re.sub(r"\D", "", cells_by_header[f"column{n}"]) for n in range(70)] == [
        str(1000 + n) for n in range(70)
    ]


def test_lists_code_blocks_and_page_breaks_are_preserved(word):
    assert word.get_texts("w:p[w:pPr/w:numPr]") == ["third", "fourth", "inner"]
    assert word.select_in_body("w:p/w:pPr/w:numPr/w:ilvl/@w:val") == ["0", "0", "1"]
    assert "3" in select_xpath(word.parse_part("numbering"), "//w:startOverride/@w:val")
    assert word.get_texts_with_style("SourceCode") == ["if a:\n    b  = 1"]
    assert len(word.select_in_body(".//w:br[@w:type='page']")) == 1


def test_markup_in_result_value_is_escaped(word):
    assert "Typed: </w:t> *a* $b$ <i>c</i> &amp; \\d" in word.get_texts("w:p")


def test_raw_html_is_converted_and_unsupported_css_is_reported(exported, word):
    project, stdout = exported
    assert {"Own under both, teal.", "Spaced."} <= set(word.get_texts("w:p"))
    assert word.get_texts(".//w:r[w:rPr[w:u and w:b]]") == ["both"]
    assert word.get_texts(".//w:r[w:rPr/w:color/@w:val='008080']") == ["teal"]
    table = word.find_table("tall")
    assert get_cell_texts(table) == [["Both"], ["tall", "upper"], ["", "lower"]]
    assert select_xpath(table, ".//w:vMerge/@w:val") == ["restart", "continue"]
    notice_locations = re.findall(
        r"^(\S+) this \w+ is not applied to the Word file", stdout, re.MULTILINE
    )
    assert notice_locations == [project.find_line("templates/main.md.j2", "letter-spacing")]


def test_styles_are_defined_and_properties_are_merged(word):
    used = set(
        word.select_in_body(".//w:pStyle/@w:val | .//w:rStyle/@w:val | .//w:tblStyle/@w:val")
    )
    assert used <= set(select_xpath(word.styles, "w:style/@w:styleId"))
    assert not word.select_in_body(
        ".//w:p/w:pPr[preceding-sibling::*] | .//w:r/w:rPr[preceding-sibling::*]"
    )
    assert not word.select_in_body(".//*[namespace-uri()=''] | .//w:tc[not(*[last()][self::w:p])]")


def test_each_figure_and_panel_is_exported_as_pdf_and_png(exported, word):
    figures_directory = exported[0].root / "build/export/figures"
    names = ["1", "2", "2a", "2b", "2c", "A.1", "S-1"]
    expected = [f"figure-{name}.{suffix}" for name in names for suffix in ("pdf", "png")]
    assert sorted(path.name for path in figures_directory.iterdir()) == expected

    def read_pdf_labels(name):
        with pypdfium2.PdfDocument(figures_directory / f"figure-{name}.pdf") as pdf:
            [page] = pdf
            return re.findall(r"power\d|\(\w\)", page.get_textpage().get_text_bounded())

    def read_png(name):
        return Image.open(
            io.BytesIO((figures_directory / f"figure-{name}.png").read_bytes())
        ).convert("RGB")

    assert [read_pdf_labels("1"), read_pdf_labels("2a"), read_pdf_labels("A.1")] == [
        ["power1"],
        ["power2"],
        ["power3"],
    ]
    assert sorted(read_pdf_labels("2")) == ["(a)", "(b)", "(c)", "power2"]
    disc = read_png("2b")
    assert disc.getpixel((disc.width // 2, disc.height // 2)) == (255, 0, 0)
    assert read_png("2c").size == (60, 90)
    assert read_png("1").width > 800
    assert word.select_in_body(".//w:tbl//wp:docPr/@descr") == ["Power 2.", "A disc.", "Turned."]


def test_libreoffice_renders_word_file(exported, tmp_path):
    soffice = require_program("soffice")
    docx = exported[0].root / "build/export/writeup.docx"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, docx]
    subprocess.run(command, check=True, capture_output=True)
    pages = Project(tmp_path).read_pdf_pages("writeup.pdf")
    assert "Satz 1 (Roe). It is bounded." in " ".join(pages)
    assert "¿" not in " ".join(pages)  # LibreOffice's symbol for a formula syntax error
    assert all(len(page) > 10 for page in pages)


def test_conjecture_and_named_proof_labels_match_pdf(project):
    require_program("pandoc")
    project.write_template(
        "::: conjecture\nIt halts.\n:::\n\n"
        '::: {.proof name="Proof of Conjecture 1"}\nWait.\n:::\n\n'
        '::: {.proof name="sketch"}\nLook.\n:::\n'
    )
    assert project.run_command("export").exit_code == 0
    word = WordFile(project.root / "build/export/writeup.docx")
    assert word.get_texts_with_style("Theorem") == ["Conjecture 1. It halts."]
    proofs = [
        collapse_whitespace(proof).removesuffix(" □")
        for proof in word.get_texts_with_style("Proof")
    ]
    assert proofs == ["Proof of Conjecture 1. Wait.", "Proof (sketch). Look."]
    assert all(proof in project.read_pdf_text() for proof in proofs)
