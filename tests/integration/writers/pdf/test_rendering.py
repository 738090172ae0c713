"""Tests of the PDF's graphics, accessibility tags and page checks."""

import io

import numpy as np
import pikepdf
import pypdfium2

from report.diagnostics import SourceLocation
from report.model.figures import Drawing
from report.writers.pdf.client import PdfRenderer
from report.writers.pdf.messages import RenderJob
from tests.support.harness import assert_conforms_to_pdf_ua

PLOT = "import matplotlib.pyplot as plt\n\ndef plot(color):\n" + (
    "    figure, axes = plt.subplots(figsize=(4, 2.4))\n"
    "    axes.fill_between([0, 1], [1, 1], color=color)\n"
    "    return Figure(figure, 'A filled area')\n"
)
LAYOUT = """
    <!DOCTYPE html><html lang="en"><head><title>Trial</title>{{ style }}</head><body>
    <svg viewBox="0 0 100 40" width="200" height="80"><rect width="40" height="40" fill="#00f"/>
    <text x="45" y="25" font-family="sans-serif" font-size="12">Acme</text></svg>
    <h1>Trial</h1>{{ body }}</body></html>
"""


def rasterize_page(pdf, page=0):
    with pypdfium2.PdfDocument(pdf) as document:
        return np.asarray(document[page].render().to_pil().convert("RGB")).astype(int)


def count_pixels(image, color):
    return int((abs(image - color).max(axis=2) < 12).sum())


def read_alt_texts(path):
    """Return the tag and the alternative text of each element that has alternative text."""
    with pikepdf.open(path) as pdf:
        elements = [o for o in pdf.objects if isinstance(o, pikepdf.Dictionary) and "/Alt" in o]
        return sorted((str(element.S), str(element.Alt)) for element in elements)


def test_translucent_figure_colored_formula_and_layout_svg_are_drawn_and_tagged(project):
    project.write_analysis("plot('#ff0000')", preamble=PLOT)
    project.write_file("templates/layout.html.j2", LAYOUT)
    project.write_file(
        "templates/style.css",
        "figure { opacity: .5 }\nblockquote { color: #00c000; font-size: 60pt; opacity: .99 }",
    )
    project.write_template("> $x$\n\n{% show a.value %}Half seen.{% endshow %}")
    project.build()
    page = rasterize_page(project.root / "build/writeup.pdf")
    assert count_pixels(page, (255, 128, 128)) > 10_000
    assert count_pixels(page, (0, 192, 0)) > 60
    assert count_pixels(page, (0, 0, 255)) > 3_000 and "Acme" in project.read_pdf_text()
    expected = [("/Figure", "A filled area"), ("/Figure", "Acme"), ("/Formula", "x")]
    assert read_alt_texts(project.root / "build/writeup.pdf") == expected


def test_missing_fonts_are_reported_at_their_declarations(project):
    project.write_config('[document.style]\nfont = "Helvetica Imaginary"')
    svg = LAYOUT.replace("sans-serif", "Logo Grotesk").replace("Acme", "Acme\U0010fffd")
    project.write_file("templates/layout.html.j2", svg)
    project.write_file(
        "templates/style.css",
        """
        /* Absent One is the company's font. */
        h1 { font-family: "Absent One", Absent Two, serif }
        em { font-family: "Absent One", "dejavu sans" }
        @media screen { p { font-family: Screen Only } }
        @media print {
          h2 { font-family: "Absent One", Absent Two }
        }
        strong { font: bold 11pt "mono" }
        """,
    )
    project.write_template("# Head\n\nPlain, *leaning* and **heavy**.")
    diagnostics = [line for line in project.expect_failure().splitlines() if line[:1].strip()][:-1]
    assert sorted(diagnostic.split(". ")[0] for diagnostic in diagnostics) == [
        'report.toml:5: no font called "Helvetica Imaginary" is installed',
        'templates/layout.html.j2:3: no font called "Logo Grotesk" is installed',
        "templates/layout.html.j2:3: no font has the character (U+10FFFD)",
        'templates/style.css:6: no font called "Absent One" or "Absent Two" is installed',
        'templates/style.css:8: no font called "mono" is installed',  # an alias of monospace
    ]


def make_four_color_pdf(**entries):
    """Return a PDF with four colored rectangles starting at (100, 200), under a hidden layer."""
    pdf = pikepdf.new()
    page = pdf.add_blank_page()
    page.Contents = pdf.make_stream(
        b"1 0 0 rg 100 200 90 60 re f 0 1 0 rg 190 200 90 60 re f "
        b"0 0 1 rg 100 260 90 60 re f 0 0 0 rg 190 260 90 60 re f "
        b"/OC /Hidden BDC 1 1 0 rg 100 200 180 120 re f EMC"
    )
    layer = pdf.make_indirect(pikepdf.Dictionary(Type=pikepdf.Name.OCG, Name="Hidden"))
    page.Resources = {"/Properties": {"/Hidden": layer}}
    pdf.Root.OCProperties = {"/OCGs": [layer], "/D": {"/OFF": [layer]}}
    for name, value in entries.items():
        page[f"/{name}"] = value
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def test_embedded_pdf_image_matches_viewer_rendering():
    area = [100, 200, 280, 320]
    files = [
        make_four_color_pdf(MediaBox=area),
        make_four_color_pdf(MediaBox=[280, 320, 100, 200], TrimBox=[150, 250, 200, 300]),
        make_four_color_pdf(MediaBox=[-50, -50, 600, 800], CropBox=[130, 220, 280, 320]),
        make_four_color_pdf(MediaBox=area, CropBox=[0, 0, 250, 900]),
        *(
            make_four_color_pdf(CropBox=[130, 220, 280, 320], Rotate=angle)
            for angle in (90, 180, 270, -90)
        ),
    ]
    with PdfRenderer() as renderer:
        for file in files:
            expected = rasterize_page(file)
            height, width, _ = expected.shape
            html = (
                f"<html lang=en><title>a</title><style>@page {{ size: {width}pt {height}pt; "
                "margin: 0; @bottom-center { content: none } }</style>"
                "<img src='xobject:0' alt='Corners' style='display: block'>"
            )
            drawing = Drawing("a", "Corners", width, height, 0, b"", file, "")
            rendered = renderer.render_pdf(RenderJob(html, (drawing,), (SourceLocation("a"),), {}))
            assert rendered.diagnostics == ()
            assert (abs(rasterize_page(rendered.pdf) - expected).max(axis=2) > 12).mean() < 0.03


def test_overflow_check_handles_narrow_margins_and_landscape_pages(project):
    project.write_config('[document.style]\nmargin = "0.25in"\nsize = 14')
    project.edit_file(
        "report.toml", "Trial", "A title that is far too long for a running head " * 2
    )
    wide = "$$" + " + ".join(["abc"] * 17) + "$$"
    prose = "Words that fill every line of the page to its very edge. " * 150
    project.write_template(f"# Head\n\n{prose}\n\n::: landscape\n{wide}\n\n{prose}\n:::\n")
    project.build()
    for character, _, (left, bottom, right, top), (width, height) in project.iter_pdf_characters():
        assert 0 < left < right < width and 0 < bottom < top < height, character
    assert all(str(n) in page for n, page in enumerate(project.read_pdf_pages(), 1))

    project.write_template(f"::: landscape\n{wide}\n\n{wide.replace('abc', 'abcdef')}\n:::\n")
    diagnostics = [
        line for line in project.expect_failure().splitlines() if "runs past the edge" in line
    ]
    assert [diagnostic.split(" ")[0] for diagnostic in diagnostics] == ["templates/main.md.j2:4:"]


def test_paper_with_every_element_kind_conforms_to_pdf_ua(project):
    project.write_config("""
        cover = true
        contents = true
        lists = ["figures", "tables"]
        authors = [{ name = "A. Writer", affiliation = "A University" }]
    """)
    project.write_file("templates/style.css", ".tip, #faded { opacity: .9 }")
    project.write_analysis(
        "[plot(color) for color in 'rgbcmy']", results="value: list[Figure]", preamble=PLOT
    )
    prose = "A sentence that takes up some room on the page. " * 24
    project.write_template(f"""
        {{% abstract %}}What we found.{{% endabstract %}}

        # Results for $x^2$

        A claim[^n], the same again[^n], and a [link with $y$](https://example.org). {prose}

        [^n]: A note with $z$ in it.

        ::: {{.theorem #main name="Bayes"}}
        If $p > 0$, then
        $$q = 1 / p.$$
        :::

        ::: proof
        By @main.
        :::

        - [x] Done
        - [ ] Not done
          1. A step

        Term
        : Its meaning.

        {{% show a.value[0], a.value[1], a.value[2], a.value[3] %}}Panels.{{% endshow %}}

        {prose}

        {{% show a.value[4] %}}One that floats. {{#faded}}{{% endshow %}}

        ::: tip
        {prose}
        :::

        ::: landscape
        | Name | Value |
        | --- | --: |
        | a | 1.5 |

        : On its side.
        :::

        ## More

        {{% show a.value[5] %}}The last.{{% endshow %}}
    """)
    project.build()
    assert_conforms_to_pdf_ua(project.root / "build/writeup.pdf")


def test_nested_headings_on_one_page_have_distinct_outline_destinations(project):
    project.write_template(
        "# One\n\nText.\n\n## Two\n\nText.\n\n### Three\n\nText.\n\n# Four\n\nText."
    )
    project.build()
    with pypdfium2.PdfDocument(project.root / "build/writeup.pdf") as pdf:
        entries = [(entry.level, entry.get_dest().get_view()[1][1]) for entry in pdf.get_toc()]
    levels, tops = zip(*entries[:4], strict=True)  # the appendix follows
    assert levels == (0, 1, 2, 0)
    assert list(tops) == sorted(set(tops), reverse=True)


def test_a_link_with_child_elements_has_one_annotation(project):
    project.write_template("A [link with *emphasis*, `code` and $y$](https://example.org).")
    project.build()
    with pikepdf.open(project.root / "build/writeup.pdf") as pdf:
        assert [str(link.A.URI) for link in pdf.pages[0].Annots] == ["https://example.org"]
