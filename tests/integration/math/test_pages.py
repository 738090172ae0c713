"""LaTeX math pasted from a paper renders correctly in the built documents."""

import pypdfium2
import pytest

from tests.support.harness import Project

PAPER_TEMPLATE = r"""
$$
\newcommand{\vect}[1]{\mathbf{#1}} % for vectors
\DeclareMathOperator*{\argmin}{arg\,min}
$$

Let $\vect{0} \in \R^n$ and $ y = a*x + b*z $. It is 5 $ here and 4 $ there, in US$/HK$.
Price ($/kg) and cost ($/h) are $7-$9, or 10$^2$.

\begin{align}
  \argmin_w L(w) &= 11 + \frac{1}{2} \label{first} \\
  % a line left out \\
  &= 22 \nonumber \\

  u &= 33 \tag{S} \label{tagged} \\
  v &\overset{\eqref{first}}{>} {{ 1234.5 | number(1) }} \label{last}
\end{align}

$$ q = 7 \tag{70} $$ {#seven}

See \eqref{first}, \ref{last}, \eqref{tagged} and {{ ref("seven") }}.

$$\left[\begin{array}{cc|c} 1 & 2 & 3 \\ 4 & 5 & 6 \\ 7 & 8 & 9 \end{array}\right]$$

| Norm | Size |
| --- | --- |
| $\|k\|$ | $\lvert j\rvert$ |

<span style="color: #00f">$\sqrt{\blacksquare} \cancel{x} \textcolor{red}{\blacksquare}$</span>
"""


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    project = Project.create_minimal(tmp_path_factory.mktemp("paper"))
    project.write_config('macros = "macros.tex"\nappendix = false')
    project.write_file("macros.tex", r"\newcommand{\R}{\mathbb{R}}")
    project.write_template(PAPER_TEMPLATE)
    project.build()
    return project


def test_currency_is_not_parsed_as_math(paper):
    text = paper.read_pdf_text().replace(" ", "")
    assert "5$hereand4$there,inUS$/HK$.Price($/kg)andcost($/h)are$7-$9,or10^2" in text
    assert "y=a∗x+b∗z" in text
    assert r"$\mathbf{0} \in \mathbb{R}^n$" in paper.read_html("build")
    assert "newcommand" not in paper.read_pdf_text()


def test_equation_lines_are_numbered_and_referenced(paper):
    assert "See (1), 2, (S) and Equation 70." in paper.read_pdf_text()
    assert [paper.read_pdf_text().count(number) for number in ("(2)", "(3)", "(70)")] == [1, 0, 1]


def test_norm_bars_are_preserved_in_table_cell(paper):
    assert "‖k‖|j|" in paper.read_pdf_text().replace(" ", "")


def test_formula_inherits_text_color(paper):
    with pypdfium2.PdfDocument(paper.root / "build/writeup.pdf") as pdf:
        image = pdf[0].render(scale=3).to_numpy()[..., :3].astype(int)
    blue, red = ((image[..., channel] - image[..., 1] > 200) for channel in (0, 2))
    assert blue.sum() > 100 and red.sum() > 100
    rows = blue.any(axis=1)
    assert not (image[rows].sum(axis=2) < 150).any()  # no black pixels in those rows


def test_each_invalid_formula_is_reported_at_its_line(project):
    expected_errors = {
        r"$\early$": r"unsupported command: \early",
        r"$a \eqref{nothing}$": 'undefined label or id "nothing"',
        r"$p = {{ 95 }}%$": r"Write \%",
        r"\begin{align} a \intertext{so} b \end{align}": r"\intertext is not supported",
    }
    project.write_template("\n\n".join([*expected_errors, r"$\def\early{1}$"]))
    messages = project.expect_failure("--format", "html").split("\n")
    for source, cause in expected_errors.items():
        location = project.find_line("templates/main.md.j2", source)
        assert any(line.startswith(location) and cause in line for line in messages), source
