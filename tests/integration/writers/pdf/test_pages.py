"""Tests that difficult content is complete and legible in the PDF."""

import io
import re

import pikepdf
import pypdfium2
import pytest
from PIL import Image

IMPORTS = "import numpy as np, pandas as pd, matplotlib.pyplot as plt"
SHOW_TEMPLATE = "{% show a.value %}The caption.{% endshow %}"
LABELS = ["<unk>", "a&b", "$5", "a_b_c", "a|b", "$5 to $6", "*x*", "{{ x }}", "\\alpha", "<b>"]


def build_pdf_text(project, body, template=SHOW_TEMPLATE):
    project.write_config("appendix = false")
    project.write_analysis(body, preamble=IMPORTS)
    project.write_template(template)
    project.build()
    return project.read_pdf_text()


def assert_within_margins(project):
    for character, _, (left, _, right, _), (width, _) in project.iter_pdf_characters():
        assert left > 80 and right < width - 80, character


def rasterize_page(project, page=0):
    with pypdfium2.PdfDocument(project.root / "build/writeup.pdf") as pdf:
        return pdf[page].render(scale=2).to_pil().convert("RGB")


def test_long_code_urls_and_cells_wrap(project):
    code, url = "x = " + "a" * 200 + "+f('b')" * 30, "https://example.org/" + "b" * 200
    cells = "pd.DataFrame({'word': ['c' * 200], 'prose': ['d e ' * 80], 'n': [1]})"
    text = build_pdf_text(
        project,
        f"Table({cells})",
        f"```python\n{code}\n```\n\n<{url}> `{'f' * 200}`\n\n{SHOW_TEMPLATE}",
    )
    for run in (code, url, "c" * 200, "de" * 80, "f" * 200):
        assert run.replace(" ", "") in text.replace(" ", "")
    assert_within_margins(project)


def test_stacked_and_side_by_side_figures_are_not_clipped(project):
    body = """
        def filled(color, size):
            fig = plt.figure(figsize=size)
            fig.add_axes((0, 0, 1, 1), facecolor=color, xticks=[], yticks=[])
            return Figure(fig, alt=color)
        return Results([filled("#f00", (4, 1)), filled("#00f", (2, 2)), filled("#0f0", (2, 1))])
    """
    template = """
        {% show a.value[0] %}One.{% endshow %}
        {% show a.value[1], a.value[2] %}Two.{% endshow %}
        See {{ ref(a.value[2]) }}.
    """
    assert "See Figure 2b." in build_pdf_text(project, body, template)
    counts = {color: n for n, color in rasterize_page(project).getcolors(1 << 20)}
    for color, square_inches in {(255, 0, 0): 4, (0, 0, 255): 4, (0, 255, 0): 2}.items():
        assert counts[color] == pytest.approx(square_inches * 144**2, rel=0.05)


def test_large_scatter_plot_gives_small_files_with_searchable_text(project):
    body = """
        fig, ax = plt.subplots()
        ax.scatter(*np.random.default_rng(0).normal(size=(2, 100_000)), s=1)
        ax.set_xlabel("cost ($) vs price ($)")
        plt.tight_layout()
        return Results(Figure(fig, "A cloud"))
    """
    assert "cost ($) vs price ($)" in build_pdf_text(project, body)
    assert all(len(content) < 1_000_000 for content in project.read_outputs().values())


def test_oversized_figure_keeps_math_and_legible_labels(project):
    body = r"""
        fig, axes = plt.subplots(3, 4, figsize=(20, 12))
        plt.colorbar(axes[0, 0].imshow([[1, 2]]))
        axes[1, 1].set_xlabel(r"QQ at 25$^\circ$C")
        plt.tight_layout()
        return Results(Figure(fig, "A grid"))
    """
    assert "circ" not in build_pdf_text(project, body)
    boxes = [box for character, _, box, _ in project.iter_pdf_characters() if character == "Q"]
    assert min(right - left for left, _, right, _ in boxes) > 4  # points
    project.edit_file("analyses/a.py", "plt.tight_layout()", "axes[2, 3].text(50, 0, 'far')")
    assert "main.md.j2:1: a.value is " in project.expect_failure()


def test_heat_map_cells_are_not_interpolated(project):
    body = """
        fig, ax = plt.subplots()
        ax.imshow(np.indices((8, 8)).sum(0) % 2, cmap="bwr")
        return Results(Figure(fig, "A board"))
    """
    build_pdf_text(project, body)
    colors = rasterize_page(project).getcolors(1 << 20)
    pure_pixel_count = sum(n for n, color in colors if color in ((255, 0, 0), (0, 0, 255)))
    blended_pixel_count = sum(n for n, (r, g, b) in colors if g < 20 and r > 20 and b > 20)
    assert blended_pixel_count < 0.15 * pure_pixel_count


def test_labels_render_verbatim_in_prose_tables_captions_math_and_plots(project):
    body = f"""
        labels = {LABELS!r}
        fig, ax = plt.subplots()
        ax.barh(labels, 1)
        return Results([labels, Table(pd.DataFrame({{"<i>": labels}}, labels)), Figure(fig, "<x>")])
    """
    template = """
        {{ a.value[0] | join(" ") }}

        {% for label in a.value[0] %}${{ label }}$ {% endfor %}

        {% show a.value[1] %}{{ a.value[0] | join(" ") }}{% endshow %}
        {% show a.value[2] %}x{% endshow %}
    """
    text = build_pdf_text(project, body, template).replace(" ", "")
    for label in LABELS:
        assert text.count(label.replace(" ", "")) >= 6, label
    assert "<i>" in text


def test_float_values_are_rounded_in_every_kind_of_expression(project):
    template = (
        '{{ a.value }} {{ "x" ~ a.value }} {{ [a.value] | join }} {{ [a.value] }} ${{ a.value }}$'
    )
    text = build_pdf_text(project, "np.float64(0.20499999999999996)", template)
    assert text.count("0.205") == 5 and "0.2049" not in text


def test_value_in_formula_is_parenthesized_where_needed(project):
    text = build_pdf_text(
        project, "-3", "${{ a.value }}^2$ and $1/{{ 2e-9 }}$ and ${{ a.value }}^\\circ$"
    )
    assert "(−3)^2and1/(2×10^(−9))and−3^∘" in text.replace(" ", "")


def test_ids_and_braces_in_math_do_not_conflict_with_jinja(project):
    template = r"""
        {# a comment #}
        # Codes {#codes}
        $\frac{a}{b^{2}}$ and $10^{{{ a.value }}}$, in {{ ref("codes") }} and {{ ref("sum") }}.
        $$
        x
        - y
        $$ {#sum}
    """
    text = build_pdf_text(project, "12", template)
    assert "10^12" in text and "in Section 1 and Equation 1." in text and "(1)" in text
    assert "comment" not in text and "#" not in text


def test_a_heading_stays_with_its_text_and_a_caption_with_its_picture(project):
    Image.new("RGB", (300, 120), "red").save(project.root / "red.png")
    parts = (
        f"# Head{i}\n\nFirst{i} {'word ' * 37 * i}\n\n"
        f"{{% show image('red.png', 'Red') %}}Caption{i}{{% endshow %}}\n"
        for i in range(12)
    )
    project.write_template("".join(parts))
    project.write_config("contents = false")
    project.build()
    for number, page in enumerate(project.read_pdf_pages()):
        assert all(f"First{i} " in page for i in re.findall(r"Head(\d+) (?!\d)", page[22:]))
        red_pixel_count = sum(
            n
            for n, color in rasterize_page(project, number).getcolors(1 << 20)
            if color == (255, 0, 0)
        )
        assert round(red_pixel_count / (450 * 180)) == page.count("Caption")


def test_paper_has_summary_contents_footnotes_citations_and_outline(project):
    project.write_file(
        "refs.bib",
        "@book{knuth, author={D. Knuth}, title={50% of {TeX} and $\\alpha$-means}, publisher={AW}, year=1984, note={\\url{https://example.org/~a}}}",
    )
    project.write_config(
        "paper = 'a4'\nbibliography = 'refs.bib'\nauthors = ['<Ada>']\ncontents = true"
    )
    project.write_template(
        """
        {% summary %}It works.{% endsummary %}
        ## One
        A fact[^n] [see *also* @knuth p. 3; @knuth.],^[In *line*, [@knuth].] and \\[2\\] [a@b.org].

        [^n]: At the *foot*.

        <div class="page-break"></div>

        ## Two {label=2(a)}
        $\\color{red}{x}$
        """
    )
    project.build()
    first, second = project.read_pdf_pages()
    assert first.startswith("<Ada> Trial Summary It works. Contents")
    assert "[see also 1 p. 3; 1.],2 and [2] [a@b.org]." in first
    assert "1 At the foot. 2 In line, [1]." in first and "Trial Two" in second
    assert "[1] D. Knuth. 50% of TeX and α-means. AW, 1984. URL: https://example.org/~a." in second
    with pikepdf.open(io.BytesIO(project.read_outputs()["writeup.pdf"])) as pdf:
        assert [round(side) for side in pdf.pages[0].mediabox] == [0, 0, 595, 842]
        titles = [item.title for item in pdf.open_outline().root]
    assert titles == ["Summary", "Contents", "1 One", "2(a) Two", "References", "How this was made"]
    project.edit_file("templates/main.md.j2", "@knuth", "@knut")
    assert (
        'main.md.j2:3: refs.bib has no entry "knut". Did you mean "knuth"?'
        in project.expect_failure()
    )
    project.write_file("refs.bib", "\n\n@book{knut, title={x}\n author={y}}")
    assert "refs.bib:3: bad BibTeX" in project.expect_failure()


def test_project_style_sheet_sets_properties_that_theme_does_not(project):
    css = "p { margin-inline-start: 2in } .b { padding-left: 1in }"
    project.write_file("templates/style.css", css)
    build_pdf_text(project, "1", 'Q\n\n<div class="b">Z</div>')
    left = {character: box[0] for character, _, box, _ in project.iter_pdf_characters()}
    assert [left["Q"], left["Z"]] == pytest.approx([83 + 144, 83 + 72], abs=2)
