"""Common Pandoc, Quarto and LaTeX syntax either works or fails with the supported equivalent."""

import pytest
from PIL import Image

SUPPORTED_SYNTAX = {
    "pp. 3--5, a dash -- and---one more": "pp. 3–5, a dash – and—one more",
    "Use --force (or --dry-run), i--; a --> b, \\-\\-": "Use --force (or --dry-run), i--; a --> b, --",
    "https://example.org/a--b and `a--b`": "https://example.org/a--b and a--b",
    '{{ "a--b" }} {{ 1 }}--{{ 2 }}': "a--b 1–2",
    "H~2~O, 10^3^, x^2+y^2, ~5 to ~6": "H2O, 103, x^2+y^2, ~5 to ~6",
    "Ask @someone or me@top.org, in @top and @sec-more.": "Ask @someone or me@top.org, in Section 1 and Section 2.",
    "[@sec-more], [-@sec-more], Section~\\ref{top}, \\autoref{top}": "Section 2, 2, Section 1, Section 1",
    "\\@top and [@top](https://example.org)": "@top and @top",
    "List<int>, Set<a>, Map<K, V>, <b>bold</b>": "List<int>, Set<a>, Map<K, V>, bold",
    "<unk>\nand *more*": "<unk> and more",
    "C:\\Users\\pi\\file and \\n, the set {a, b} and {x=1}": "C:\\Users\\pi\\file and \\n, the set {a, b} and {x=1}",
    "Fig.~1, 5\\,kg, ``so it *is*,'' ``x = ''`` and ~5": "Fig. 1, 5 kg, “so it is,” x = '' and ~5",
    "Show:\n(a) this, and\nmore\n(b) that": "Show:(a) this, and more(b) that",
    "^_^ https://example.org/a~b~c": "^_^ https://example.org/a~b~c",
    "Term\n: Its meaning": "Term Its meaning",
    "- [ ] to do\n- [x] done": "to do done",
    "Before\n\\newpage\nafter": "Before after",
    "``` {.python}\nx = 1\n```": "x = 1",
}

UNSUPPORTED_SYNTAX = {
    "---\ntitle: Mine\n---": "under [document] in report.toml",
    "```{python}\n1\n```": "Code runs in analyses/",
    "It is `{python} x`.": "Code runs in analyses/",
    "::: {.column-margin}\nx\n:::": 'unknown block kind "column-margin"',
    "::: theorm\nx\n:::": 'Did you mean "theorem"?',
    "::: {#fig-both}\nx\n:::": "{% show a, b %}",
    "::: {.note collapse=true}\nx\n:::": "does not accept collapse=",
    ":::": "no matching opening line",
    "See @fig-plot.": 'undefined id "fig-plot"',
    "See \\ref{nothing}.": 'undefined id "nothing"',
    "[Words]{.smallcaps}": "is not allowed here",
    "![A dot](dot.png) {width=80%}": "is not allowed here",
    "![A dot](dot.png){height=2in}": "does not accept height=",
    "![A dot](dot.png){width=wide}": "such as 80% or 8cm",
    "So ![A dot](dot.png){#dot} is.": "needs an empty line",
    "# Title {.unlisted}": "does not accept .unlisted",
    "| a |\n|---|\n\n: Caption {float=no}": "true or false",
    "+-----+-----+\n| a   | b   |\n+-----+-----+": "grid table",
    "------  ------": "laid out with spaces",
    "> [!NOTE]\n> Mind": "::: note",
    "\\noindent So": "TeX is not allowed outside a formula",
    "\\begin{itemize}": "TeX is not allowed outside a formula",
    "As \\citet{roe} says": "Cite with [@key]",
    "\\begin{align} x": "never closed",
    "[^idle]: Never called.": "is never referenced",
    "::: proof\nOpen to the end.": "never closed",
}


@pytest.fixture
def project(project):
    Image.new("RGB", (40, 20), "red").save(project.root / "dot.png")
    return project


def test_supported_syntax_renders_and_ordinary_text_is_unchanged(project):
    cases = "".join(f"\n\n¶\n\n{case}" for case in SUPPORTED_SYNTAX)
    project.write_template(f"# Top {{#top}}\n\n# More {{#sec-more}}{cases}")
    project.build_html()
    assert [case.strip() for case in project.read_prose().split("¶")[1:]] == list(
        SUPPORTED_SYNTAX.values()
    )
    for element in ("H<sub>2</sub>O", "10<sup>3</sup>", "<dt>Term</dt>", '<li class="task done">'):
        assert element in project.read_html()


def test_unsupported_syntax_fails_at_its_line_with_a_hint(project):
    text, expected = "", {}
    for case, message in UNSUPPORTED_SYNTAX.items():
        expected[text.count("\n") + 1] = message
        text += f"{case}\n\nWords.\n\n"
    project.write_template(text)
    diagnostics = project.collect_diagnostics()
    assert diagnostics.keys() == expected.keys()
    for line, message in expected.items():
        assert message in diagnostics[line]


def test_error_in_a_multiline_paragraph_reports_its_exact_line(project):
    project.write_template("One `two\nthree` $x\n+ y$ *four\nfive* [six\nseven](#gone)\n$\\nosuch$")
    assert project.collect_diagnostics().keys() == {4, 6}


def test_markdown_table_accepts_a_caption_above_or_below(project):
    table = "| a | b |\n|---|---|\n| x | $\\|v\\|$ |\n"
    project.write_template(
        f"See @one and @two.\n\n: Above {{#one}}\n\n{table}\nWords.\n\n{table}: Below {{#two}}\n\n"
        f"{table}\nTable: Own {{label=S1}}\n"
    )
    project.build()
    text = project.read_pdf_text()
    assert "See Table 1 and Table 2. Table 1. Above a b" in text
    assert "Words. Table 2. Below a b" in text and "Table S1. Own" in text
    assert text.count("‖v‖") == 3


def test_footnote_may_be_referenced_from_a_skipped_branch_or_another_section(project):
    project.write_config(sections=["main", "last"])
    project.write_template(
        """
        {% if false %}Not now.[^later]{% endif %}
        One,[^far] again,[^far] and a list.[^list]

        [^later]: Omitted.
        [^list]: Two things:

            - first
            - second
        """
    )
    project.write_template("[^far]: From afar.\n\n# Note\n\n::: note\nMind.\n:::", "last")
    project.build()
    text = project.read_pdf_text()
    assert "One,1 again,1 and a list.2" in text and "Omitted" not in text
    assert "1 From afar. 2 Two things:" in text and "second" in text
    assert project.read_html("build").count('href="#_note-1"') == 2


def test_oversized_markdown_table_is_rejected(project):
    project.write_template("| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 100_000)
    assert "200,000 cells" in project.collect_diagnostics()[1]
