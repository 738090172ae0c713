"""Tests that rendering a long document in two parallel segments gives an equivalent PDF."""

import io
from dataclasses import replace

import pikepdf
import pypdfium2
import pytest

from report.diagnostics import SourceLocation
from report.writers.pdf import planning, segments
from report.writers.pdf.messages import RenderJob
from report.writers.pdf.renderer import WeasyPrintRenderer
from tests.support.harness import assert_conforms_to_pdf_ua

PICTURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='90' height='60'/>"
CSS = """
    @page { size: 300pt 260pt; margin: 40pt }
    section { break-before: page; break-after: page }
    h3 { opacity: .8 }
"""


def make_chapter(number):
    parts = "".join(
        f'<h3 id="part-{number}-{part}" data-title="Part {part}">Part {part}</h3>'
        f"<p>{'Some words that fill a line or so. ' * (4 + part)}"
        f'<span class="footnote">Note {number}.{part}</span> <a href="#c{2 - number}">Far</a></p>'
        f'<figure class="figure floats"><img alt="A box" src="{PICTURE}"></figure>'
        f"<p>{'Other words. ' * 20}</p><table><tr><th>Head<tr><td>Cell</table>"
        for part in range(4)
    )
    heading = (
        f'<h2 id="c{number}" data-title="Chapter {number}" data-text="Name {number}">Name</h2>'
    )
    return f"<section>{heading}{parts}</section>"


def make_job(ending=""):
    entries = "".join(f'<p><a href="#c{n}"><span class="entry">Entry</span></a>' for n in range(3))
    html = f"<html lang=en><title>Long</title><style>{CSS}</style><h1>Long</h1><nav>{entries}</nav>"
    body = "".join(map(make_chapter, range(3)))
    return RenderJob(
        f"{html}<main>{body}{ending}</main>", (), (SourceLocation("a"), SourceLocation("b")), {}
    )


def extract_pdf_content(content):
    with pypdfium2.PdfDocument(content) as pdf:
        pictures = [page.render(grayscale=True).to_pil().tobytes() for page in pdf]
        texts = [page.get_textpage().get_text_bounded() for page in pdf]
        outline = [
            (bookmark.level, bookmark.get_title(), bookmark.get_dest().get_index())
            for bookmark in pdf.get_toc()
        ]
    with pikepdf.open(io.BytesIO(content)) as pdf:
        anchors = pikepdf.NameTree(pdf.Root.Names.Dests)
        targets = [anchors[str(a.Dest)].D for page in pdf.pages for a in page.get("/Annots", [])]
        links = [(pikepdf.Page(page).index, round(float(y))) for page, _, _, y, _ in targets]
        assert all(target.SD[0].Pg == target.D[0] for _, target in anchors.items())
        tagged = [pikepdf.Page(tag.Pg).index for tag in pdf.Root.StructTreeRoot.K[0].K]
        dictionaries = [o for o in pdf.objects if isinstance(o, pikepdf.Dictionary)]
        identifiers = [str(tag.ID) for tag in dictionaries if "/ID" in tag]
    assert len(set(identifiers)) == len(identifiers) == 12
    return texts, outline, links, tagged, pictures


@pytest.fixture
def merges(monkeypatch):
    """A list with one item per merge of segments. Even short documents are split."""
    calls, merge_segments = [], segments.merge_segments
    monkeypatch.setattr(
        segments, "merge_segments", lambda *arguments: calls.append(merge_segments(*arguments))
    )
    monkeypatch.setattr(planning, "MIN_PAGES_TO_SPLIT", 5)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    return calls


def test_segments_give_same_pages_numbers_links_outline_and_tags(merges, monkeypatch, tmp_path):
    renderer = WeasyPrintRenderer()
    segmented = renderer.render_pdf(make_job())
    assert segmented.diagnostics == () and len(merges) == 1
    assert (
        renderer.render_pdf(replace(make_job(), layout_cache=segmented.layout_cache)) == segmented
    )
    monkeypatch.setattr(planning, "MIN_PAGES_TO_SPLIT", 1000)
    assert extract_pdf_content(segmented.pdf) == extract_pdf_content(
        renderer.render_pdf(make_job()).pdf
    )

    (tmp_path / "a.pdf").write_bytes(segmented.pdf)
    assert_conforms_to_pdf_ua(tmp_path / "a.pdf")


def test_second_segment_diagnostics_have_document_page_numbers(merges):
    wide = '<p data-location="1" style="white-space: nowrap">' + "Too wide. " * 30
    rendered = WeasyPrintRenderer().render_pdf(make_job(f'{wide}<a href="#nowhere">Lost</a>'))
    broken_link, overflow = rendered.diagnostics
    assert (
        len(merges) == 1
        and "nowhere" in broken_link.message
        and overflow.location == SourceLocation("b")
    )
    assert f"edge of page {len(pypdfium2.PdfDocument(rendered.pdf))}." in overflow.message


def test_mispredicted_page_numbers_are_corrected(merges, monkeypatch):
    expected, predict_pages = WeasyPrintRenderer().render_pdf(make_job()), planning.predict_pages

    def predict_wrong_pages(*arguments):
        prediction = predict_pages(*arguments)
        start_pages = {block: page + 1 for block, page in prediction.start_pages.items()}
        return prediction._replace(start_pages=start_pages, page_count=prediction.page_count + 2)

    monkeypatch.setattr(planning, "predict_pages", predict_wrong_pages)
    assert WeasyPrintRenderer().render_pdf(make_job()) == expected
    with pypdfium2.PdfDocument(expected.pdf) as pdf:
        start_pages = [
            bookmark.get_dest().get_index() + 1 for bookmark in pdf.get_toc() if bookmark.level == 0
        ]
        contents = pdf[0].get_textpage().get_text_bounded().split()
    assert [int(word) for word in contents if word.isdigit()] == [*start_pages, 1]
