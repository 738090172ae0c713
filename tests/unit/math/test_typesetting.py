"""A formula is typeset as LaTeX would typeset it, or rejected with the cause."""

import random
import re
from xml.etree import ElementTree

import pytest

from report.diagnostics import BuildError, SourceLocation
from report.formatting.locale import Language
from report.math import Macros, split_equations, typeset_formulas
from report.math.preamble import read_macros
from report.model import tree
from report.model.tree import Equation, EquationLine, ErrorNode, InlineMath, TexValue

LOCATION = SourceLocation("a.md.j2", 3)


def make_inline(*source):
    return InlineMath(LOCATION, source)


def make_display(*source, id=""):
    return Equation(LOCATION, source, id)


def typeset_nodes(*nodes, language="en", macros=None):
    macros = macros or Macros()
    document = tree.Document(LOCATION, (tree.Section(LOCATION, "body", nodes),))
    document = split_equations(document, macros)
    return typeset_formulas(document, {"sum": "A.2"}, Language(language, {}), macros)


def typeset_inline(*source, **options):
    [node] = typeset_nodes(make_inline(*source), **options).sections[0].children
    assert isinstance(node, InlineMath), node
    return node.formula


def get_glyphs(formula):
    """Return (x, y, outline) for each glyph of `formula`, from left to right."""
    root = ElementTree.fromstring(formula.svg)
    outlines = {f"#{path.get('id')}": path.get("d") for path in root.iterfind(".//{*}path")}
    glyphs = [
        (*map(float, re.findall(r"-?[\d.]+", use.get("transform"))[:2]), outlines[use.get("href")])
        for use in root.iterfind(".//{*}use")
    ]
    return sorted(glyphs)


def get_outlines(tex):
    return [outline for _, _, outline in get_glyphs(typeset_inline(tex))]


@pytest.mark.parametrize(
    ("tex", "characters"),
    [
        (r"\mathbf{0}\boldsymbol{1}\mathbb{1}\mathtt{2}{\bf 3}", "𝟎𝟏𝟙𝟸𝟑"),
        (r"\textit{a}\textbf{b}\texttt{c}\textsf{d}\text{\it e}\textbf{\textit{f}}", "𝑎𝐛𝚌𝖽𝑒𝒇"),
        (r"\bm{\mathcal{X}}\bm{\mathrm{x}}\bm\Sigma\bm\theta\mathbf{\mathrm{1}}", "𝓧𝐱𝚺𝜽1"),
        (r"\epsilon\phi\partial\varGamma", "𝜖𝜙𝜕𝛤"),
        (r"\operatorname{\Gamma}\circledcirc", "Γ⊚"),
        (r"\operatorname{tg}", r"\text{tg}"),
        (r"\begin{matrix}a\ &b\end{matrix}", "ab"),
        (r"\text{a--b}", r"\text{a–b}"),
        (r"\begin{matrix}\rm a & b\end{matrix}", r"\text{a}𝑏"),
    ],
)
def test_font_commands_select_expected_glyphs(tex, characters):
    assert get_outlines(tex) == get_outlines(characters)


def test_symbol_without_bold_glyph_is_emboldened_and_keeps_spacing():
    assert get_outlines(r"a\bm{+}b")[1] != get_outlines("a+b")[1]
    assert typeset_inline(r"a\bm{+}b").width == pytest.approx(typeset_inline("a+b").width)
    assert typeset_inline(r"a\textcolor{red}{=}b").width == pytest.approx(
        typeset_inline("a=b").width
    )


@pytest.mark.parametrize("tex", ["f_2'", "f'_2", r"f^\prime_2", r"f_2^{\prime}"])
def test_subscript_is_typeset_under_prime(tex):
    assert typeset_inline(tex).width < typeset_inline("f_2").width + 0.1
    assert typeset_inline(tex).text == "f_2′"


@pytest.mark.parametrize("name", [r"\mathop{\mathrm{max}}", r"\max", r"\operatorname*{max}"])
def test_limits_command_puts_subscript_under_operator(name):
    assert typeset_inline(rf"{name}\limits_k").width == pytest.approx(
        typeset_inline(r"\max").width, abs=0.01
    )
    assert typeset_inline(f"{name}_k").width > typeset_inline(r"\max").width + 0.3


@pytest.mark.parametrize("template", ["%s", r"\left[%s\right]", r"\frac{a}{%s}", "x^{%s}"])
def test_rules_stay_inside_their_table(template):
    formula = typeset_inline(
        template % r"\begin{array}{c|c||c}1&2&3\\\hline 4&\dfrac12&6\end{array}"
    )
    root = ElementTree.fromstring(formula.svg)
    _, top, _, height = map(float, root.get("viewBox").split())
    vertical_rules = [
        rect for rect in root.iterfind(".//{*}rect") if float(rect.get("height")) > 400
    ]
    assert len(vertical_rules) == 6
    for rule in vertical_rules:
        bottom = float(rule.get("y"))
        assert -(top + height) - 1 <= bottom <= -top - float(rule.get("height")) + 1


def test_comma_between_digits_is_spaced_unless_thousands_separator():
    assert [typeset_inline(tex).text for tex in ("1,234", "81, 100", "(1,234)")] == [
        "1,234",
        "81, 100",
        "(1, 234)",
    ]


def test_portable_tex_uses_only_common_commands():
    formula = typeset_inline(r"\begin{matrix}\color{red}x_{\rm a b} & \bf c \cr \bm 1\end{matrix}")
    assert formula.portable_tex.replace(" ", "") == (
        r"\begin{matrix}x_{\mathrm{ab}}&\mathbf{c}\\\boldsymbol1\end{matrix}"
    )


def test_language_changes_only_speech():
    english, german = (typeset_inline(r"3.14 + \gcd(1,2)", language=code) for code in ("en", "de"))
    assert (german.svg, german.text) == (english.svg, english.text)
    assert german.speech != english.speech


@pytest.mark.parametrize(
    ("source", "tex"),
    [
        ((TexValue("1.234,5"),), "{1.234{,}5}"),
        ((TexValue("1\u202f234,5\u00a0%"),), r"{1\,234{,}5\,\%}"),
        ((TexValue("1'234.5"),), r"{1\text{’}234.5}"),
        ((TexValue("-3"), "^2"), "{(-3)}^{2}"),
        ((TexValue("-3"), r"^\circ"), r"{-3}^{\circ}"),
        (("1/", TexValue("2,5e-09")), r"1/{(2{,}5\times 10^{-9})}"),
        ((r"\text{at ", TexValue("2e-09"), "}"), r"\text{at {$2\times 10^{-9}$}}"),
        ((r"\SI{", TexValue("1,5"), "}{m}"), r"{1{,}5}\,\si{m}"),
        (("x % ", TexValue("gone"), "\n+1"), "x +1"),
    ],
)
def test_interpolated_numbers_keep_separators_and_precedence(source, tex):
    assert typeset_inline(*source).tex == tex


@pytest.mark.parametrize("text", [r"\alpha", "a_b^c", "5% & {x}", "$5 #1", "--it's `so`", "~"])
def test_interpolated_text_prints_literally(text):
    assert typeset_inline(TexValue(text)).text == text
    assert typeset_inline(r"\text{", TexValue(text), "}").text == text


def test_macros_apply_only_after_their_definition():
    document = typeset_nodes(
        make_inline(r"\R"),
        tree.Paragraph(
            LOCATION, (make_inline(r"\newcommand{\R}{\mathbb{R}}"), tree.Text(LOCATION, "\n"))
        ),
        make_display(
            r"\DeclareMathOperator*{\amin}{amin} % the least", "\n", r"\def\pair(#1,#2){#2#1}"
        ),
        make_inline(r"\R^n \amin_x \pair(a,b)"),
        make_inline(r"\renewcommand\R[2][2]{#2^#1}\providecommand{\R}{no}\R{x}\R[3]{y}"),
        make_inline(r"\let\old\phi\renewcommand{\phi}{\varphi}\providecommand{\pi}{no}\old\phi\pi"),
        make_inline(r"\def\ab{a+b}\frac\ab\ab"),
        make_inline(r"\DeclarePairedDelimiter\abs\lvert\rvert \abs*{x}"),
    )
    undefined_use, *others = document.sections[0].children
    assert r"unsupported command: \R" in undefined_use.diagnostic.message
    assert [node.formula.tex for node in others] == [
        r"\mathbb{R}^n \operatorname*{amin}_x ba",
        "x^2y^3",
        r"\phi\varphi\pi",
        r"\frac{a+b}{a+b}",
        r"\left\lvert x\right\rvert",
    ]


def test_macro_file_is_parsed_and_errors_report_line_number():
    text = "\\usepackage[x]{bm} % 100\\% ours\n\\newcommand{\\E}{%\n  \\mathbb{E}}\n"
    macros = read_macros(text, "macros.tex")
    assert typeset_inline(r"\E[x]", macros=macros).tex == r"\mathbb{E}[x]"
    assert macros.expand(r"50% of \E") == r"50% of \mathbb{E}"
    with pytest.raises(BuildError, match=r"macros.tex:5: \\newcommand is missing its closing }"):
        read_macros(text + "\n\\newcommand{\\V}{\\mathbb{V}\n", "macros.tex")


@pytest.mark.parametrize(
    ("tex", "id", "expected_lines"),
    [
        ("a", "", [(False, (), "")]),
        ("a", "x", [(True, ("x",), "")]),
        (r"a \label{y}", "", [(True, ("y",), "")]),
        (r"a \tag{7}", "x", [(True, ("x",), "7")]),
        (r"\begin{equation*}a\end{equation*}", "", [(False, (), "")]),
        (r"\begin{multline}a\\b\end{multline}", "", [(True, (), "")]),
        (
            r"\begin{equation}\begin{split}a&=b\\&=c\label{y}\end{split}\end{equation}",
            "",
            [(True, ("y",), "")],
        ),
        (r"\begin{align}a&=b\\c&=d\end{align}", "x", [(True, ("x",), "")]),
        (
            r"\begin{align}a&=b\label{y}\notag\\&=c\\[2pt]&=d\tag{$\ast$}\\\end{align}",
            "",
            [(False, (), ""), (True, ("y",), ""), (True, (), "∗")],
        ),
        (r"\begin{gather*}a\\b\tag{B}\end{gather*}", "", [(False, (), ""), (True, (), "B")]),
    ],
)
def test_display_lines_get_expected_numbering_ids_and_tags(tex, id, expected_lines):
    actual_lines = tree.find_nodes(typeset_nodes(make_display(tex, id=id)), EquationLine)
    assert [(line.is_numbered, line.ids, line.number) for line in actual_lines] == expected_lines


@pytest.mark.parametrize(
    "tex",
    [
        r"\begin{align}a+b+c&=d\\e&=\begin{matrix}1&2\\3&4\end{matrix}\\&=f\end{align}",
        r"\begin{eqnarray}a+b&=&c\\d&=&e+f+g\end{eqnarray}",
        r"\begin{alignat}{2}a&=b&\quad c&<d\\ee&=f\end{alignat}",
    ],
)
def test_numbered_lines_stay_aligned(tex):
    formulas = [
        line.formula for line in tree.find_nodes(typeset_nodes(make_display(tex)), EquationLine)
    ]
    [equals] = get_outlines("=")
    positions = [
        x for formula in formulas for x, _, outline in get_glyphs(formula) if outline == equals
    ]
    assert len(positions) == len(formulas) > 1
    assert max(positions) - min(positions) < 1
    assert len({formula.width for formula in formulas}) == 1


def test_reference_in_formula_prints_its_number():
    assert typeset_inline(r"\eqref{sum}\text{ or \ref{sum}}").text == "(A.2) or A.2"


@pytest.mark.parametrize(
    ("tex", "expected_message"),
    [
        (r"\ref{summ}", 'Did you mean "sum"?'),
        (r"\frobnicate{x}", r"\frobnicate"),
        (r"\text{\frobnicate}", r"\frobnicate"),
        (r"\bordermatrix{a}", r"\bordermatrix is not supported"),
        (r"\textcolor{reed}{x}", '"reed"'),
        (r"\begin{array}{c}1&2\end{array}", "more cells"),
        (r"\begin{matrix}1\end{pmatrix}", r"closed by \end{pmatrix}"),
        (r"\\alpha", "one backslash"),
        ("p = 5% of n", r"Write \%"),
        ("x^a^b", "double superscript"),
        (r"\def\a{\a\a}\a", "is infinite"),
        ("{" * 60 + "}" * 60, "nested"),
        (r"\sqrt" * 3000 + " x", "nested"),
        ("x+" * 30_000, "characters long"),
    ],
    ids=lambda text: text[:20],
)
def test_invalid_formula_is_rejected_with_cause(tex, expected_message):
    [error_node] = tree.find_nodes(typeset_nodes(make_inline(tex)), ErrorNode)
    assert expected_message in error_node.diagnostic.message.partition("cannot be typeset")[2]
    assert error_node.diagnostic.location == LOCATION


def test_random_token_sequences_are_typeset_or_rejected():
    tokens = r"""x 1 + , ' ^ _ { } { } {a} {2} [ ] & \\ $ # \bm \mathbf \mathbb \text \textit \frac
    \left( \right) \mathop \limits \operatorname \small \color{red} \rm \kern1em \sqrt \hline \tag
    \begin{array}{c|c} \end{array} \begin{align} \end{align} \label \def\m \m \nonumber \raisebox
    \multicolumn \cline \' \phantom \mathrlap \cancelto \alpha \over \verb| | \fbox \dots""".split()
    rng = random.Random(0)
    outcomes = set()
    for _ in range(1500):
        tex = " ".join(rng.choices(tokens, k=rng.randint(1, 6)))
        if rng.random() < 0.3:
            tex = rf"\begin{{align}}{tex}\\ a\end{{align}}"
        document = typeset_nodes(rng.choice([make_inline, make_display])(tex))
        for node in tree.find_nodes(document, InlineMath) + tree.find_nodes(document, EquationLine):
            assert ElementTree.fromstring(node.formula.svg).get("viewBox"), tex
            assert not re.search('fill="#0102', node.formula.svg), tex  # no placeholder remains
        outcomes.add(bool(tree.find_nodes(document, ErrorNode)))
    assert outcomes == {True, False}
