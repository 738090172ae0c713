"""Formatting of BibTeX entries and citations with CSL styles, without a build."""

import random
import re

import pytest

from report.model.tree import ErrorNode, Link, Text, find_nodes, to_plain_text
from report.system.codec import decode, encode
from tests.support.citations import PAPERS, format_bibtex
from tests.support.harness import collapse_whitespace


def render_entries(*arguments, **options):
    """Return the plain text of each bibliography entry, and assert that none has an error."""
    entries = format_bibtex(*arguments, **options).entries
    assert [
        error_node.text for entry in entries for error_node in find_nodes(entry, ErrorNode)
    ] == []
    return [collapse_whitespace(to_plain_text(entry.children)) for entry in entries]


def render_citations(*arguments, **options):
    """Return the plain text of each citation."""
    return [
        collapse_whitespace(to_plain_text(nodes))
        for nodes in format_bibtex(*arguments, **options).citations
    ]


@pytest.mark.parametrize(
    ("author_field", "expected"),
    [
        (r"A. Roe and \v{S}imon \v Capek", "A. Roe and Š. Čapek"),
        (r"{\'E}mile Mu\~noz and \O{}yvind \AA s", "É. Muñoz and Ø. Ås"),
        (r"Florence d\textquotesingle Alch\'{e}-Buc", "F. d'Alché-Buc"),
        ("Ludwig van Beethoven and de la Cruz, Ana", "L. van Beethoven and A. de la Cruz"),
        ("King, Jr., Martin and King, Martin, Jr.", "M. King Jr. and M. King Jr"),
        ("{Barnes and Noble} and {M}ary Lim", "Barnes and Noble and M. Lim"),
        ("World Health Organization,", "World Health Organization"),
        ("family=Gogh, given=Vincent, prefix=van", "V. van Gogh"),
        ("Ann Roe and Ed Poe and others", "A. Roe, E. Poe et al"),
        ("Tolkien, JRR and 王, 明", "J. R. R. Tolkien and 王明"),
    ],
)
def test_author_names_are_parsed_and_initialized(author_field, expected):
    assert render_entries(f"@misc{{a, author={{{author_field}}}, title={{T}}}}") == [
        f"{expected}. T."
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("year=2020, month=June", "June 2020"),
        ('year=2020, month=jan # "--" # feb', "January–February 2020"),
        ("year=2020, month={15 März}", "March 2020"),
        ("year=2020, month={Michaelmas}", "Michaelmas 2020"),
        ("date={2020-22}", "Summer 2020"),
        ("date={2019/2021}", "2019–2021"),
        ("year={in press}", "in press"),
        ("year=2020, % not 2021\n note={5% of $5 \\& $6}", "2020. 5% of $5 & $6"),
        (r"howpublished={\url{http://a.org/~b--c%20}}", "URL: http://a.org/~b--c%20"),
        ("doi={https://doi.org/10.1/a}, url={http://dx.doi.org/10.1/a}", "doi:10.1/a"),
        ("eprint={2101.00001}, url={https://arxiv.org/abs/2101.00001}", "arXiv:2101.00001"),
        ("note={Is $$k$$ <i>small</i>?}", "Is k small?"),
    ],
)
def test_date_note_and_url_fields_are_rendered(fields, expected):
    [text] = render_entries(f"@misc{{a, title={{T}}, {fields}}}")
    assert text.removesuffix(".") == f"T. {expected}"


def test_entry_inherits_missing_fields_from_crossref():
    bibliography = """
    @string{conf = "The " # {Conference}}
    @inproceedings{a, author={Ann Roe}, title={Part}, pages={3--4}, crossref={P}}
    @proceedings{p, title=conf # " 9", editor={Ed Poe}, year=2019, doi={10.1/whole}}
    """
    assert render_entries(bibliography, citations=["a"]) == [
        "A. Roe. Part. In E. Poe, editor, The Conference 9, pp. 3–4. 2019."
    ]


def test_duplicate_export_of_entry_is_listed_once():
    bibliography = "@misc{a, title={{On Tides}}, note={One}} @misc{A, title={On tides}, note={Two}}"
    assert render_entries(bibliography) == ["On Tides. One."]


def test_only_safe_url_schemes_become_links():
    [entry] = format_bibtex(
        r"""@misc{a, title={\href{javascript:go()}{One} \href{mailto:a@b.org}{two}},
        url={file:///etc/passwd}, note={\url{data:text/html,x} ftp://c.org/d}}"""
    ).entries
    assert [link.url for link in find_nodes(entry, Link)] == ["mailto:a@b.org", "ftp://c.org/d"]
    assert "file:///etc/passwd" in to_plain_text(entry.children)


def test_exponential_string_expansion_is_rejected():
    strings = "".join(f"@string{{s{index + 1} = s{index} # s{index}}}\n" for index in range(60))
    [entry] = format_bibtex(f'@string{{s0 = "x"}}\n{strings}@misc{{a, title=s60}}').entries
    assert "exceeds 1,000,000 characters" in find_nodes(entry, ErrorNode)[0].text


def test_style_disambiguates_cites_and_formats_locators():
    assert render_citations(
        PAPERS, "apa", ["a, pp. 3-4", "b, 7", "d;e", "c, chap. 2, and more"]
    ) == [
        "(Roe, Poe, et al., 2020, pp. 3–4)",
        "(Roe, Zed, et al., 2020, p. 7)",
        "(Poe, 1999a, 1999b)",
        "(Poe, 2001, Chapter 2, and more)",
    ]
    assert "On Bayes and tides." in " ".join(render_entries(PAPERS, "apa"))


def test_locator_is_kept_when_style_does_not_render_it():
    assert render_citations(PAPERS, "nature", ["a, p. 3"]) == ["1, p. 3"]


def test_page_range_format_preserves_page_numbers():
    first, second = render_entries(PAPERS, "elsevier-vancouver", ["a", "b"])
    assert ":1–10." in first and ":101–8." in second
    assert "826–832" in render_entries(PAPERS.replace("1--10", "826-32"), "apa", ["a"])[0]


@pytest.mark.parametrize(
    ("style", "pages", "expected"),
    [
        ("elsevier-vancouver", "5--5", "5–5"),
        ("elsevier-vancouver", "121--21", "121–21"),
        ("elsevier-vancouver", "S1--S10", "S1–S10"),
        ("chicago-author-date", "1496--1504", "1496–504"),
        ("iso690-author-date-fr", "1--10", "1\N{NON-BREAKING HYPHEN}10"),
        ("iso690-author-date-fr", "S1--S10", "S1\N{NON-BREAKING HYPHEN}S10"),
    ],
)
def test_page_range_uses_style_format_and_delimiter(style, pages, expected):
    [entry] = format_bibtex(PAPERS.replace("1--10", pages), style, ["a"]).entries
    assert f"{expected}." in to_plain_text(entry.children)


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        (["Ann Roe", "A. Roe"], ["(Roe 2020a)", "(Roe 2020b)"]),
        (["King, Jr., Martin", "King, Bo"], ["(M. King Jr. 2020)", "(B. King 2020)"]),
    ],
)
def test_disambiguation_adds_initials_only_if_they_differ(authors, expected):
    bibliography = "".join(
        f"@misc{{k{index}, author={{{author}}}, title={{T{index}}}, year=2020}}"
        for index, author in enumerate(authors)
    )
    assert render_citations(bibliography, "author-year") == expected


def test_subsequent_citation_uses_subsequent_et_al_limits():
    assert render_citations(PAPERS, "apa-6th-edition", ["a", "a"]) == [
        "(Roe, Poe, & Lim, 2020)",
        "(Roe et al., 2020)",
    ]


def test_title_case_preserves_units_and_protected_words():
    bibliography = r"@book{a, title={Grains of 5 {\textmu}m in {vivo} rock}, author={A. Roe}}"
    assert "Grains of 5 µm in vivo Rock" in render_entries(bibliography, "chicago-author-date")[0]


def test_subsequent_note_uses_ibid_or_first_note_number():
    notes = [
        to_plain_text(note.children)
        for [note] in format_bibtex(PAPERS, "oscola", ["c", "f", "f", "c"]).citations
    ]
    assert notes[2:] == ["ibid.", "Poe (n 1)."]


def test_random_entries_get_unique_citations():
    rng = random.Random(0)
    bibliography = "".join(
        f"@misc{{k{index}, title={{T{index}}}, year={rng.choice([2019, 2020])}, author="
        f"{{{' and '.join(rng.choices(['Ann Roe', 'Bo Roe', 'Ed Poe'], k=rng.randint(1, 4)))}}}}}\n"
        for index in range(80)
    )
    for style in ("author-year", "apa"):
        result = format_bibtex(bibliography, style)
        assert len({to_plain_text(nodes) for nodes in result.citations}) == 80
        titles = {f"#{entry.anchor}": to_plain_text(entry.children) for entry in result.entries}
        for index, nodes in enumerate(result.citations):
            [link] = [node for node in nodes if isinstance(node, Link)]
            assert re.search(rf"\bT{index}\b", titles[link.url])
        assert decode(encode(result)) == result


def test_random_tex_is_converted_or_rejected():
    rng = random.Random(0)
    fragments = (
        r"a|B| |{|}|\emph|\'|\v|\em|\nope|$|%|&|~|``|''|\url|\href|\begin|\(|_|\ss|,| and ".split(
            "|"
        )
    )
    for _ in range(150):
        tex = "".join(rng.choices(fragments, k=6))
        field = rng.choice(["title", "author", "year", "pages"])
        [entry] = format_bibtex(f"@misc{{a, note={{N}}, {field}={{{tex}}}}}").entries
        is_verbatim = r"\url" in tex or r"\href" in tex
        if not find_nodes(entry, ErrorNode) and not is_verbatim:
            assert not any(re.search(r"[\\{}]", node.text) for node in find_nodes(entry, Text)), tex
