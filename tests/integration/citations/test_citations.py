"""Citations and the bibliography, tested through the command line."""

import re

import pytest

from tests.support.citations import STYLES_DIRECTORY
from tests.support.harness import TEST_DATA, collapse_whitespace

EXPORTS_DIRECTORY = TEST_DATA / "references"

BIBLIOGRAPHY = r"""
@article{Roe2006, author={Roe, Ann}, title={Tides of {Mars}}, journal={Orbit}, volume=3, number=2, pages={10--19}, year=2006}
@book{poe2020, author={Ed Poe and Ida Lim}, title={Winter Light}, publisher={Elm}, year=2020}
@incollection{poe2020x, author={Ed Poe and Ida Lim}, title={Autumn}, booktitle={Seasons}, pages={1--9}, publisher={Elm}, year=2020, month=mar}
@misc{team, author={A. One and B. Two and C. Three}, title={Counts}, year=2011}
"""

# Exported .bib file -> key -> expected text of the bibliography entry.
EXPECTED_ENTRIES = {
    "missing-fields": {
        "a": "Some Charity. A report. Technical report X 16/1, 2022.",
        "b": "Aristotle. Ethics. 2000.",
        "c": "A. Roe. A working paper. 2018. doi:10.3386/w00000.",
        "d": "C. Noel. Is it a science. Questions.",
        "e": "A. Roe. A chapter. In The Book, pp. 1–9. P, 2016.",
    },
    "commented-out": {"a": "W. Cal. Materials. W, 2nd ed., June 2006."},
    "fault-in-uncited": {"a": "W. Cal. Materials. W, 2006."},
    "biblatex": {
        "a": "P. Brum. Light: A Study. Letters, 126(6):541–546, May 1986.",
        "b": "A. Roe. Parks. PhD thesis, Some University, Leeds, 2019.",
        "c": "Some Agency. Warming. TR-7, Panel on Weather, August 2021.",
        "d": "Prices. Stats Office, 2023. URL: https://example.org/p (accessed March 1, 2024).",
        "e": "E. Poe, editor. Essays. Big Press, 2001.",
        "f": "A. Roe. Preprint. Arch, 2020. PMID:12345678.",
        "g": "A. Roe. Old. Biom, 1970. JSTOR:2334029.",
    },
    "chapters": {
        "e": "A. Roe. A chapter. In E. Poe, editor, The Big Handbook, pp. 1–9. P, 2016.",
        "f": "A. Roe. No pages. Nature Things, 12(3), 2016.",
    },
    "dblp": {
        "DBLP:conf/x/LinK19": "M.-Y. Lin, M. Rußler, S. Lefèvre, T. Dvořák, and J.-L. Martín. ABC: Fast Parsing. In Proc. of XYZ 2019, pp. 1–9. ACM, 2019. doi:10.1007/978-3-030-00000-4_28.",
    },
    "mendeley": {
        "a": "R. A. Stone-Smith. Cooling in Parks. PhD thesis, Some University, 1994.",
        "b": "G. J. J. Ruiter and J. R. R. Tolkin. Flight. P, 2013.",
        "c": "A. J. Lee. CO2 & 50% of the city’s heat ©. J, 1993. URL: http://example.org/a_b?x=1&y=2.",
    },
    "text-commands": {
        "a": "A. Roe. Rising CO2 and 14C in Escherichia coli, 1990–2000. J, 2020.",
        "b": "A. Roe. Student's test | News — “yes” µm × ®. J, 2020.",
        "c": "A. Roe. The TeXbook and LaTeX with style and more Caps x “y.” P, 1986.",
    },
    "astronomy": {
        "a1": "within 5°. Monthly Notices of the Royal Astronomical Society, 481(3):2901–2916, December 2019. arXiv:1811.00001, doi:10.1093/x/y.",
        "a2": "J. Roe. Dust. Astronomy & Astrophysics, 641:A6, 2020.",
    },
}


def write_project(project, template, settings="", bibliography=BIBLIOGRAPHY):
    project.write_file("refs.bib", bibliography)
    project.write_config(f"bibliography = 'refs.bib'\nappendix = false\n{settings}")
    project.write_template(template)


def install_style(project, name):
    """Copy the CSL style `name` into `project`, and return the setting that selects it."""
    project.write_file("style.csl", (STYLES_DIRECTORY / f"{name}.csl").read_text("utf-8"))
    return "citations = 'style.csl'"


def test_exported_bibtex_entries_are_rendered_completely(project):
    bib_sources = [
        re.sub(r"(@\w+\{)", rf"\1{name}:", (EXPORTS_DIRECTORY / f"{name}.bib").read_text("utf-8"))
        for name in EXPECTED_ENTRIES
    ]
    template = " ".join(
        f"[@{name}:{key}]" for name, entries in EXPECTED_ENTRIES.items() for key in entries
    )
    write_project(project, template, bibliography="\n".join(bib_sources))
    project.build()
    prose, html = project.read_prose("build"), project.read_html("build")
    assert [
        text
        for entries in EXPECTED_ENTRIES.values()
        for text in entries.values()
        if text not in prose
    ] == []
    assert 'href="https://doi.org/10.1007/978-3-030-00000-4_28"' in html
    assert 'href="http://example.org/a_b?x=1&amp;y=2"' in html
    assert 'href="https://pubmed.ncbi.nlm.nih.gov/12345678"' in html
    assert "CO<sub>2</sub> and <sup>14</sup>C in <em>Escherichia coli</em>" in html
    assert "T. Dvořák" in project.read_pdf_text()
    assert not re.search(r"[\\{}]", project.read_pdf_text())


def test_citation_numbers_follow_order_of_first_citation(project):
    write_project(
        project,
        r"""
        As @roe2006 shows [@poe2020; @ROE2006], and [see *also* @team, p. 3; @poe2020, ch. 2].
        So do @poe2020 [p. 4] and @team. Ask @someone [fig. *9*], or me@roe2006.org, or \@roe2006.
        """,
    )
    project.build_html()
    assert project.read_prose().startswith(
        "As Roe [1] shows [2, 1], and [see also 3, p. 3; 2, ch. 2]. So do Poe and Lim [2, p. 4] and "
        "One et al. [3]. Ask @someone [fig. 9], or me@roe2006.org, or @roe2006."
    )
    assert "A. Roe. Tides of Mars. Orbit, 3(2):10–19, 2006." in project.read_prose()
    assert "Autumn" not in project.read_prose()
    targets = set(re.findall(r'href="#(_cite-\d)"', project.read_html()))
    assert targets == set(re.findall(r'id="(_cite-\d)"', project.read_html())) and len(targets) == 3


def test_author_year_style_uses_document_language(project):
    text = "@roe2006 [vgl. @poe2020, S. 3] [@poe2020x; @poe2020; @team] [-@team]"
    write_project(project, text, "citations = 'author-year'\nlanguage = 'de'")
    project.build_html()
    prose = project.read_prose()
    assert prose.startswith(
        "Roe (2006) (vgl. Poe und Lim 2020b, S. 3) (Poe und Lim 2020a, 2020b; One u. a. 2011) (2011)"
    )
    assert "One, A., Two, B. und Three, C. (2011). Counts. Poe, E. und Lim, I. (2020a)." in prose
    assert "In Seasons, S. 1–9." in prose


def test_note_style_cites_in_footnotes(project):
    text = "One^[Mine, after @team.] and two [@roe2006, p. 12]. Three [see @roe2006]."
    write_project(project, text, install_style(project, "chicago-notes-bibliography"))
    project.build()
    text = project.read_pdf_text().replace(" ", "")
    assert "One1andtwo.2Three.3" in text
    assert "AnnRoe,“TidesofMars,”Orbit3,no.2(2006):12." in text
    assert "SeeRoe,“TidesofMars.”" in text


def test_dependent_style_loads_parent_and_superscript_has_no_leading_space(project):
    link = '<link href="http://www.zotero.org/styles/nature" rel="independent-parent"/>'
    project.write_file("styles/mine.csl", f"<style><info>{link}</info></style>")
    text = "Tides [@roe2006; @team; @poe2020] rise."
    write_project(project, text, "citations = 'styles/mine.csl'")
    assert (
        'depends on the parent style "nature". Save that style as styles/nature.csl'
        in project.expect_failure()
    )
    project.write_file("styles/nature.csl", (STYLES_DIRECTORY / "nature.csl").read_text("utf-8"))
    project.build_html()
    assert project.read_prose().startswith("Tides1–3 rise.")


def test_errors_in_cited_entries_are_reported_with_line_numbers(project):
    bibliography = r"""
    @book{macro, author={A. Roe},
      title={First line
        and \unheard{of}}}
    @book{broken, title={T}, abstract={x}
      author={y}}
    @book{twice, title={One}}
    @book{twice, title={Two}}
    @book{string, title={T}, publisher=acm}
    @book{uncited, title={\unheard}, year=1, year=2}
    @book{roe2006, title={Fine}, abstract={\unheard}}
    """
    write_project(
        project,
        "[@macro; @broken; @twice; @string]\n\n@roe2007 and\n\n[@roe2006; @nobody]",
        "",
        bibliography,
    )
    error = project.expect_failure()
    assert r"refs.bib:3: unknown command \unheard." in error
    assert "refs.bib:5: bad BibTeX" in error
    assert 'refs.bib:7: duplicate key "twice", first used on line 6' in error
    assert 'refs.bib:8: undefined @string "acm"' in error
    assert 'main.md.j2:3: refs.bib has no entry "roe2007". Did you mean "roe2006"?' in error
    assert 'main.md.j2:5: refs.bib has no entry "nobody"' in error
    assert not re.search("refs.bib:(9|10)", error)


def test_fields_expand_preamble_and_document_macros(project):
    bibliography = r"""
    @preamble{"\newcommand{\pkg}[1]{\emph{#1}}"}
    @article{a, author={Jan Dvo\v{r}\'ak}, title={On \pkg{lme4} in $\R$}, journal={\mnras}, year=2001}
    """
    macros = r"\newcommand{\mnras}{MNRAS} \newcommand{\R}{\mathbb{R}} \renewcommand{\v}{\mathbf}"
    project.write_file("macros.tex", macros)
    write_project(project, "[@a]", "macros = 'macros.tex'", bibliography)
    project.build_html()
    assert re.search("J. Dvořák. On lme4 in ‹the real numbers›. MNRAS, 2001.", project.read_prose())


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("citations = 'authoryear'", 'got "authoryear". Did you mean "author-year"?'),
        ("citations = 'refs.bib'", "refs.bib:1: invalid CSL style"),
    ],
)
def test_invalid_style_is_reported(project, setting, message):
    write_project(project, "[@team]", setting)
    assert message in project.expect_failure()


def test_citation_cache_survives_prose_edit_but_not_entry_edit(project):
    write_project(project, "One [@team].")
    project.env["PYTHONPROFILEIMPORTTIME"] = "1"
    assert "citeproc" in project.run_command("build", "--format", "html").stderr
    project.write_template("A new line.\n\nAnd then [@team].")
    rebuild = project.run_command("build", "--format", "html")
    assert rebuild.exit_code == 0 and not re.search(
        "citeproc|bibtexparser|pylatexenc", rebuild.stderr
    )
    del project.env["PYTHONPROFILEIMPORTTIME"]
    project.edit_file("refs.bib", "Counts", "Totals")
    project.build_html()
    assert "C. Three. Totals. 2011." in collapse_whitespace(project.read_prose())
