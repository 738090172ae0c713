"""Tests of float placement: text fills each page, and floats keep their order and section."""

import random
import re
from dataclasses import replace

import pytest
from weasyprint import HTML

from report.diagnostics import SourceLocation
from report.writers.pdf.floats.blocks import Blocks
from report.writers.pdf.floats.measuring import measure_blocks
from report.writers.pdf.floats.pagination import PageState, predict_pages
from report.writers.pdf.messages import RenderJob
from report.writers.pdf.page_plan import Placement
from report.writers.pdf.renderer import WeasyPrintRenderer
from report.writers.pdf.theme import Theme

FLOAT = '<figure class="figure floats"></figure>'
WORDS = "the of a model error sample we that is to in variance estimate each larger".split()
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="{0}"><rect height="{0}" width="9"/></svg>'


def make_random_job(seed, css=""):
    """Return a job of about ten pages that contains most block kinds."""
    rng = random.Random(seed)

    def make_sentence(min_words, max_words):
        return " ".join(rng.choices(WORDS, k=rng.randint(min_words, max_words))).capitalize() + "."

    def make_paragraph():
        note = f'<span class="footnote">{make_sentence(5, 40)}</span>' if rng.random() < 0.2 else ""
        return f"<p>{make_sentence(10, 90)}{note} {make_sentence(5, 60)}</p>"

    def make_picture():
        source = f"data:image/svg+xml,{SVG.format(rng.randint(90, 400))}"
        image = f"<div><img alt='A bar' src='{source}'></div><figcaption>{make_sentence(4, 30)}</figcaption>"
        return f'<figure class="figure floats">{image}</figure>'

    def make_table(row_count, length_class, float_class):
        grid = f"<table><thead><tr><th>a</thead>{'<tr><td>b' * row_count}</table>"
        caption = f"<figcaption>{make_sentence(3, 9)}</figcaption>"
        return f'<figure class="table{float_class}">{caption}<div class="{length_class}">{grid}</div></figure>'

    block_factories = [
        *[make_paragraph] * 8,
        *[make_picture] * 3,
        lambda: make_table(rng.randint(2, 14), "short", " floats"),
        lambda: make_table(rng.randint(26, 40), "long", ""),
        lambda: (
            f"<h{(level := rng.choice('233'))}>{make_sentence(1, 4)}</h{level}>{make_paragraph()}"
        ),
        lambda: f"<ul>{''.join(f'<li>{make_sentence(3, 30)}' for _ in range(4))}</ul>",
        lambda: (
            f'<p>{make_sentence(5, 30)}<span class="equation">x = y</span>{make_sentence(5, 30)}</p>'
        ),
        lambda: f'<div class="environment callout">{make_paragraph()}{make_paragraph()}</div>',
        lambda: f'<div class="environment proof">{make_paragraph()}</div>',
        lambda: "<pre>" + "x = 1\n" * rng.randint(3, 25) + "</pre>",
    ]
    body = "".join(rng.choice(block_factories)() for _ in range(55))
    head = f"<html lang=en><title>a</title><style>@page {{ margin: 70pt }} {css}</style>"
    return RenderJob(
        f"{head}<section><h2>a</h2>{body}<p>The end.</section>", (), (SourceLocation("a"),), {}
    )


@pytest.fixture
def layouts(monkeypatch):
    """A list that records each document that WeasyPrint lays out."""
    documents, render = [], HTML.render

    def record_layout(html, *arguments, **options):
        documents.append(render(html, *arguments, **options))
        return documents[-1]

    monkeypatch.setattr(HTML, "render", record_layout)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    return documents


@pytest.mark.parametrize("seed", range(3))
def test_predicted_page_breaks_match_weasyprint(seed):
    html, theme = HTML(string=make_random_job(seed).html.replace(" floats", "")), Theme()
    document = html.render(theme.fonts, stylesheets=[theme.css])
    blocks = Blocks(html.etree_element)
    actual_pages = {}
    for page_number, rendered_page in enumerate(document.pages, 1):
        actual_pages |= {
            box.element: page_number for box in rendered_page._page_box.children[0].descendants()
        }
    page, predicted_pages, measurements = PageState(), {}, measure_blocks(document, blocks)
    for element, fragments, following in zip(
        blocks.elements, measurements, measurements[1:], strict=False
    ):
        page = page.add_fragments(fragments)
        # Otherwise it can still move to the next page.
        is_committed = "avoid" not in (page.pending.break_after, following[0].break_before)
        if is_committed:
            predicted_pages[element] = page.number
    assert len(document.pages) > 7 and len(predicted_pages) > 35
    assert predicted_pages == {element: actual_pages[element] for element in predicted_pages}


@pytest.mark.parametrize(
    ("first_note", "second_note", "expected_page"), [(True, False, 2), (False, True, 1)]
)
def test_a_second_line_defers_only_its_paragraphs_footnotes(first_note, second_note, expected_page):
    note = '<span class="footnote">A note.<br>Its second line.</span>'
    html = HTML(
        string="<style>@page { size: 400px 386px; margin: 40px }"
        "p, .footnote { margin: 0; line-height: 20px; orphans: 2; widows: 2 }</style><section>"
        f"<p>a{note * first_note}{'<br>a' * 10}</p><p>b{note * second_note}{'<br>b' * 7}</p>"
    )
    theme = Theme()
    document = html.render(theme.fonts, stylesheets=[theme.css])
    blocks = Blocks(html.etree_element)
    actual_page = next(
        page_number
        for page_number, page in enumerate(document.pages, 1)
        if any(box.element is blocks.elements[1] for box in page._page_box.descendants())
    )
    predicted = predict_pages(measure_blocks(document, blocks), Placement())
    assert predicted.start_pages[1] == actual_page == expected_page


@pytest.mark.parametrize("page_height", [370, 390, 410])
def test_a_footnote_that_fits_is_not_deferred_by_a_rounding_error(page_height):
    css = f"@page {{ size: 400px {page_height}px; margin: 40px }}"
    html, theme = HTML(string=f'<style>{css}</style><p>a<span class="footnote">b</span>'), Theme()
    assert len(html.render(theme.fonts, stylesheets=[theme.css]).pages) == 1


def test_layout_cache_saves_a_layout_and_never_changes_pdf(layouts):
    renderer, job = WeasyPrintRenderer(), make_random_job(7)
    edited = replace(job, html=job.html.replace("<p>", "<p>" + "Some more words. " * 60, 1))
    fresh, earlier = renderer.render_pdf(edited), renderer.render_pdf(job)
    assert len(layouts) == 4 and fresh.diagnostics == ()
    layouts.clear()
    assert renderer.render_pdf(replace(edited, layout_cache=earlier.layout_cache)) == fresh
    assert [len(document.pages) > 1 for document in layouts] == [False, True]
    incorrect_cache = re.sub(
        rb"Fragment\":\[(\d+)",
        lambda match: b'Fragment":[%d' % (int(match[1]) // 2),
        fresh.layout_cache,
    )
    assert incorrect_cache != fresh.layout_cache
    for layout_cache in (incorrect_cache, b"damaged"):
        assert renderer.render_pdf(replace(edited, layout_cache=layout_cache)) == fresh


def test_position_dependent_css_disables_layout_cache():
    job = RenderJob(
        f"<html lang=en><title>a</title>STYLE<p>a{FLOAT}<p>b", (), (SourceLocation("a"),), {}
    )
    renderer = WeasyPrintRenderer()
    for css, is_cached in {
        "a:hover { color: red; text-align:left }": True,
        "p + p { text-indent: 2em }": False,
        "p:first-child { margin: 3em }": False,
        "aside { float: right }": False,
    }.items():
        styled = replace(job, html=job.html.replace("STYLE", f"<style>{css}</style>"))
        assert bool(renderer.render_pdf(styled).layout_cache) == is_cached, css


def measure_empty_fractions(project):
    """Return the fraction of each page but the last that is empty below its lowest text."""
    lowest = {}
    for _, page, (_, bottom, _, _), _ in project.iter_pdf_characters():
        if bottom > 60:  # above the page number
            lowest[page] = min(lowest.get(page, bottom), bottom)
    return [(bottom - 64.8) / 658.8 for bottom in lowest.values()][:-1]


def test_text_fills_page_when_figure_does_not_fit_unless_floats_are_disabled(project):
    project.write_file("templates/tall.svg", SVG.format(400))
    prose = [f"Paragraph {n} starts here. " + "It goes on for a while. " * 22 for n in range(14)]
    picture = "![The tall one.](templates/tall.svg){#tall}"
    project.write_template(
        "\n\n".join(["# One", *prose[:4], picture, *prose[4:], "# Two", "The end."])
    )
    project.build()
    first, second, *_ = project.read_pdf_pages()
    assert "Paragraph 4 starts" in first and "The tall one" in second
    assert max(measure_empty_fractions(project)) < 0.1

    project.edit_file("templates/main.md.j2", "Paragraph 0", "A new start. " * 12 + "Paragraph 0")
    project.build()
    rebuilt = project.read_outputs()["writeup.pdf"]
    project.build("--force", "--output", "elsewhere")
    assert project.read_outputs("elsewhere")["writeup.pdf"] == rebuilt

    project.write_config("floats = false")
    project.build()
    assert project.read_pdf_text().index("The tall one") < project.read_pdf_text().index(
        "Paragraph 4 starts"
    )
    assert measure_empty_fractions(project)[0] > 0.2
