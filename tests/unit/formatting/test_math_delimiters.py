"""Formula detection. In each case, ‹ and › denote the dollar signs that delimit a formula."""

import random

import pytest

from report.formatting.math_delimiters import split_formulas

NUMBER, WORD = "0\ufdd17\ufdd2", "\ufdd08\ufdd2"  # a template's placeholders

CASES = r"""
‹x›, ‹n›th, 2‹n›, ‹5›, ‹2 x 3›, ‹2 ab›, ‹a›‹b›, (‹x›), ‹f(x)›, ‹(0, 1]›, ‹]0,1[›, ‹1-›specificity
‹ y = a*x + b*z › and ‹ \sum_i x_i › and ‹ x › and ‹ E = mc^2 › and ‹ f(x) › and ‹ a - b ›
‹x + y › or ‹ loss = 3 ›, ‹\mu ›m, ‹n = › 5, ‹ 2 + 2 = 4 ›
10‹^3›, CO‹_2›, ‹\pm›3, ‹^{14}›C, ‹n=›5, ‹<›5, 3‹\times›4, ‹-›3, km‹/\mathrm{s}›, a‹/›b
‹a \text{ if $b > 0$ and $c$}› and ‹\$5›, ‹ \$ 5 › and \$x\$
‹(a)(b)›, ‹2 sin x + 1›, ‹1, 2, 3›, ‹x_{max}›, ‹10›^[A note.]
5 $ here and 4 $ there
5 $ + 4 $ = 9 $
$ 5 + $ 6 = $ 11
10 $ x 3 = 30 $
$5 + $6 = $11
Price ($/kg) and cost ($/h)
Cost ($) and profit ($), sales [$] and tax [$]
Sales ($M) and costs ($M)
Sales ($000) in (US$)
Price ($/m^2) and cost ($/h)
Price ($/m‹^2›)
US$/HK$
US$-HK$ and US$ or A$
US$5 or 40 HK$
$7-$9, or 10‹^2›
$5 per m‹^2›
$5 (10%) to $6
$5-$6, $5k–$6k, $.50-$.75
5$-6$ and 5$ or 6$
$5 for ‹x›, or $6 (‹y›), or $7 when x_i is ‹\alpha›
Total = $5, tax = ‹t›
5 $ for file_name and 4 $ for *this*
$HOME/$USER and $PATH
frame$age and frame$sex
$, $$ or $$$
R$ 10 + R$ 20
$/m^2, $/h and ($/m^3), ($/t)
It costs $5[^a] and $6^[Net.] or $7, _$8_ or **$9**
$5 (10\%) to $6
""".strip().split("\n")
CASES += [f"${NUMBER}–${NUMBER}", f"${WORD}-${WORD}", f"‹{NUMBER}› ‹ x = {WORD} › ‹x›{WORD}"]


@pytest.mark.parametrize("annotated", CASES)
def test_formulas_are_distinguished_from_money(annotated):
    parts = split_formulas(annotated.replace("‹", "$").replace("›", "$"))
    assert "".join(f"‹{part}›" if i % 2 else part for i, part in enumerate(parts)) == annotated


def test_split_formulas_is_lossless():
    choose = random.Random(0).choices
    fragments = ["$", "$", "$", "\\", "x", "5", " ", "^", "(", ")", "\\text{", "}", "and", "\n"]
    for _ in range(3000):
        text = "".join(choose(fragments, k=12))
        assert "$".join(split_formulas(text)) == text
