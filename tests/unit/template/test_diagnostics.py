"""Invalid templates fail with a diagnostic, and valid ones render without false positives."""

import re

import pytest

from report.diagnostics import BuildError
from report.template.loading import STATIC_ENVIRONMENT
from tests.support.templates import ANALYSIS_RESULTS, render_template

NAN_ERROR = "a value here is nan"

# Each expression, and a substring of its expected error message.
INVALID_EXPRESSIONS = {
    # A filter binds more tightly than arithmetic.
    "100 * a.acc | round(1)": "Write (100 * a.acc) | round(1)",
    "100 * a.anything | round(1)": "Write (100 * a.anything) | round(1)",
    "a.acc | round(2) * 100": "Write (a.acc * 100) | round(2)",
    "1 - a.acc | round(1) | abs": "Write (1 - a.acc) | round(1) | abs",
    "a.n / 3 | round": "Write (a.n / 3) | round",
    "100 * a.acc | int": "Write (100 * a.acc) | int",
    "a.acc * 100 | int": "Write (a.acc * 100) | int",
    "100 / a.n | int": "Write (100 / a.n) | int",
    "a.acc - 1 | abs": "Write (a.acc - 1) | abs",
    "a.acc - a.n | abs < 0.01": "Write (a.acc - a.n) | abs",
    "100 * a.acc | fixed(1) | float": "Write (100 * a.acc) | fixed(1) | float",
    "2 * a.acc | percent": "Write (2 * a.acc) | percent",
    "37 | number + 120 | number": "Write (37 + 120) | number",
    "2 * a.n | plural('error')": "Write (2 * a.n) | plural",
    "1 + 2 | words": "Write (1 + 2) | words",
    "2 * (a.acc | percent)": "already formatted",
    "(37 | number) + (120 | number)": "~ joins strings",
    "100 * '%.1f' | format(a.acc)": "already formatted",
    "'%.1f kg' % a.acc * 100": "* takes numbers",
    "vars.digits * 2": 'not the text "3"',
    "a.xs * 100": "would repeat this list",
    "'n = ' + a.n": "~ joins text",
    "-a.acc ** 2": "-(a.acc ** 2)",
    "2 ** 3 ** 2": "2 ** (3 ** 2)",
    "(-8) ** 0.5": "not a real number",
    "a.n + 1 is even": "(a.n + 1) is",
    "a.n == 1 or 2": "a.n in [1, 2]",
    # A nan cannot be compared, tested or transformed.
    **dict.fromkeys(
        [f"a.p {symbol} 0.05" for symbol in ("<", "<=", ">", ">=", "==", "!=")], NAN_ERROR
    ),
    **{
        f"a.p is {test} 1": NAN_ERROR
        for test in "lt le gt ge eq ne lessthan greaterthan equalto".split()
    },
    **{f"a.gaps | {name}": NAN_ERROR for name in "sort min max unique select reject".split()},
    **{
        f"a.fits | {name}(attribute='slope')": NAN_ERROR
        for name in "sort min max unique groupby".split()
    },
    **{
        f"a.p | {name}": NAN_ERROR for name in "upper lower title capitalize trim int float".split()
    },
    **{f"a.p is {test}": NAN_ERROR for test in ("odd", "even", "divisibleby 2", "in [1]")},
    "0 < 1 < a.p": NAN_ERROR,
    "not a.p": NAN_ERROR,
    "a.p or 0": NAN_ERROR,
    "a.p and 1": NAN_ERROR,
    "'yes' if a.p else 'no'": NAN_ERROR,
    "'yes' if true and a.p": NAN_ERROR,
    "a.p in a.xs": NAN_ERROR,
    "2 not in a.gaps": NAN_ERROR,
    "a.gaps == a.xs": NAN_ERROR,
    "(1, a.p) < (1, 2)": NAN_ERROR,
    "a.gaps | select('lt', 2)": NAN_ERROR,
    "a.gaps | reject('>', 2)": NAN_ERROR,
    "a.fits | selectattr('slope')": NAN_ERROR,
    "a.fits | rejectattr('slope', 'gt', 0)": NAN_ERROR,
    "a.fits | sort(attribute='slope,name')": NAN_ERROR,
    "a.scores | dictsort(by='value')": NAN_ERROR,
    "max(0, a.p)": NAN_ERROR,
    "min(a.gaps)": NAN_ERROR,
    "a.gaps.sort()": NAN_ERROR,
    "a.gaps.count(a.p)": NAN_ERROR,
    "'%.1fkg' % a.p": NAN_ERROR,
    "'{}kg'.format(a.p)": NAN_ERROR,
    "(a.p ~ 'kg') | upper": NAN_ERROR,
    "(a.p | fixed).upper()": NAN_ERROR,
    "a.p | fixed == '0.00'": NAN_ERROR,
    "a.p | replace('n', '')": NAN_ERROR,
    # None is not a number, text or list.
    **{
        f"a.nothing | {name}": "a value here is None"
        for name in """int float round abs fixed sig percent number money words plural('x') date
        filesizeformat upper trim wordcount length count first last list sum sort reverse join
        listing map('abs') select items dictsort batch(2) urlencode striptags""".split()
    },
    "a.nothing < 1": "a value here is None",
    "'%d' % a.nothing": "a value here is None",
    # Text is not a number.
    "'1,234' | int": 'not the text "1,234"',
    "'12%' | float": 'not the text "12%"',
    "1234 | number | int": "already formatted",
    "'5' | percent": 'not the text "5"',
    "true | number": "takes a number",
    "a.acc | percent | round": "already formatted",
    "a.acc | fixed(2) == 0.96": "never equals a number",
    "vars.digits == 3": "never equals a number",
    "vars.digits in [1, 2, 3]": "never equals a number",
    "3 in {'3': 1}": "never equals a number",
    "a.day == '2027-03-03'": "never equals a date",
    "true == 'true'": "never equals true",
    "'yes' if vars.flag": "would count as true",
    "100 | fixed < 20 | fixed": "before formatting them",
    "[100, 20] | map('fixed') | max": "before formatting them",
    "[100, 20] | map('number') | sort": "before formatting them",
    "['79.6', '100'] | max": "these numbers are text",
    "'100' < '20'": "these numbers are text",
    "12.5 | length": "takes a list",
    "12.5 | first": "takes a list",
    "123456.5 | truncate(4)": "takes text",
    "2.5 is even": "an integer",
    # Arguments and patterns.
    "5 | money(2)": "takes the symbol first",
    "5 | fixed(-1)": "at least 0",
    "5 | sig(0)": "at least 1",
    "5 | percent(0.5)": "an integer",
    "5.5 | round(0, 'up')": 'no method "up"',
    "2 | plural('class')": 'give the plural of "class"',
    "a.xs | max(3)": "write max(a, b)",
    "a.xs | sort('slope')": "`reverse`, which takes true or false",
    "{'a': 2, 'b': 1} | dictsort('value')": "takes true or false",
    "a.fits | unique('name')": "takes true or false",
    "a.fits | max('slope')": "takes true or false",
    "{1: 5} | sum": "a dict's keys",
    "sum({1: 5})": "a dict's keys",
    "'Ada' | listing": "takes a list",
    "a.acc | format('.2f')": "takes the pattern first",
    "'{:.2f}' | format(a.acc)": "has no field",
    "'%.2f'.format(a.acc)": "has no field",
    "'%.1f%' % a.acc": "write %%",
    "'%d of %d' % 1": "more fields",
    "'2027-03-03' | date": "takes a date",
    "a.day | date('YYYY')": "takes a pattern",
    "a.day | date('%Q')": "not a valid date format directive",
    "zip(a.xs, a.xs + [1])": "lists of 3 and 4 items",
    # Undefined values and uncalled functions.
    "[] | first": "sequence was empty",
    "[] | last": "sequence was empty",
    "[] | max": "sequence was empty",
    "a.xs[3]": "no element 3",
    "a.scores.c is none": 'no key "c"',
    "a.scores.c is missing": 'no key "c"',
    "a.scores.c | items": 'no key "c"',
    "a.scores | attr('c')": 'no key "c"',
    "a.accuracy | default(0)": 'no result "accuracy"',
    "a.fits[0].slop | d(0)": 'Did you mean "slope"?',
    "a.fits | map(attribute='slop', default=0)": 'Did you mean "slope"?',
    "a.xs | select('lower_than', 1)": 'no test "lower_than"',
    "a.p is nan": "is missing",
    "'yes' if a.verdict.isdigit": "is a function",
    "a.xs.count == 3": "is a function",
    "a.xs.sort()": "nothing to print",
    "namespace(n=1)": "cannot be printed",
    "cycler(1, 2)": "cannot be printed",
    "joiner()": "is a function",
    "sqrt(-1)": "ValueError",
    "('see ' ~ ref('x'))[:5]": "cannot be sliced",
}

# Each expression, and its expected output.
VALID_EXPRESSIONS = {
    "(100 * a.acc) | round(1)": "96.2",
    "100 * (a.acc | round(1))": "100",
    "10 - a.xs | length": "7",
    "'Total: ' + a.acc | percent": "Total: 96.2%",
    "'Total: ' + a.acc | round(1) | string": "Total: 1",
    "a.acc | percent + ' or ' + 1 | percent": "96.2% or 100.0%",
    "'%.1f' % a.acc | round(2)": "1.0",
    "'★' * 2.6 | round | int": "★★★",
    "'0' * 2 ~ 7": "007",
    "[0] * 2 + [1]": "0, 0, 1",
    "1 + vars.digits | int": "4",
    "(a.n / 10) | int * 10": "30",
    "(-2) ** 2 ~ ' ' ~ -(2 ** 2) ~ ' ' ~ 2 ** (3 ** 2) ~ ' ' ~ 2 ** -1": "4 -4 512 0.5",
    "(1 is odd) + (3 is odd)": "2",
    # Every filter and pattern rounds half away from zero.
    "0.125 | round(2)": "0.13",
    "1234.56789 | round(3)": "1234.568",
    "-1234.56789 | round(3) | abs | number": "1,234.568",
    "[2.5 | round, -2.5 | round, -0.001 | round(2), 1250 | round(-2)]": "3, -3, 0, 1300",
    "[1.1 | round(2, 'ceil'), 0.29 | round(2, 'floor'), (0.29 * 100) | int]": "1.1, 0.29, 29",
    "[a.price | round(2), a.price | money, a.price | percent(0)]": "2.68, $2.68, 268%",
    "'%.2f %.2f %d %5.1f%%' | format(0.125, -0.001, 96.7, 0.25)": "0.13 0.00 96   0.3%",
    "'%d:%02d %d' % (110 / 60, 110 % 60, 0.29 * 100)": "1:50 29",
    "[0.5 * vars.digits | int, 0.5 * true | int, 2 * 4 | int, 3 | int / 2 | int]": "1.5, 0.5, 8, 1.5",
    "[1 - -0.25 | abs, 1 | abs - 3 | abs, 1 - (3 | abs)]": "0.75, -2, -2",
    "zip(['gold', 'silver'], a.xs) | length": "2",
    "[a.p | string == 'nan', a.p | string != 'nan', a.n | string == 'nan']": "True, False, False",
    "'%(x).1e %(y)s' % {'x': 1250, 'y': 'z'}": "1.3e+03 z",
    "'{:.2f} {x:,.0f} {:.{}%}'.format(2.675, 0.125, 0, x=1234.5)": "2.68 1,235 13%",
    "'%*.*f %d' | format(5, 2, 0.125, true) ~ '{:d}'.format(true)": " 0.13 11",
    "'{x:>3}'.format_map({'x': 'a'})": "  a",
    "[1250000, 999950, 1, 12] | map('filesizeformat')": "1.3 MB, 1.0 MB, 1 Byte, 12 Bytes",
    "0.22773 | sig | float | number": "0.228",
    "[3.0 | words, 13 | words, 2 | plural('epoch'), 1 | plural('class')]": "three, 13, 2 epochs, 1 class",
    "a.late": "−1:30:00",
    # Missing values.
    "[a.p is missing, a.nothing is missing, a.acc is missing, '' is missing]": "True, True, False, False",
    "[a.p == a.p, a.p != a.p, a.acc == a.acc]": "False, True, True",
    "a.p is not missing and a.p < 0.05": "False",
    "a.gaps | reject('missing') | max": "3",
    "a.fits | rejectattr('slope', 'missing') | map(attribute='name')": "b",
    "[a.p | int(7), a.nothing | float(0.5), '1,234' | int(default=-1), a.p | float(0)]": "7, 0.5, -1, 0",
    "[a.p | default('n/a'), a.nothing | default('n/a'), 0 | default(1), 0 | d(1, true)]": "n/a, n/a, 0, 1",
    "[[] | first | default('none'), vars.other | default(1), a.scores.c | default(2)]": "none, 1, 2",
    "[a.extra is defined, a.extra is undefined, a.nothing is none]": "False, True, True",
    "a.fits | sort(attribute='name,slope') | map(attribute='name')": "a, b",
    "a.scores.items() | sort | map('first')": "a, b",
    "a.scores | dictsort | map('first')": "a, b",
    "[3 in a.gaps, a.fits[1] in a.fits, 'a' in a.scores, 'c' in a.scores]": "True, True, True, False",
    # Comparisons.
    "[a.size == [3, 4], a.params.file == 'data/x.csv', a.n == 'auto']": "True, True, False",
    "[a.acc | sig != 0.9621 | sig, '2023' < '2024', 1000 is sameas 1000]": "False, True, True",
    "['9', '10'] | sort(case_sensitive=true) + {'9': 1, '10': 2} | dictsort | map('last')": "10, 9, 2, 1",
    "['02134' == 0, ('b', 1.5) in a.scores.items(), (1, (2, 3)) in {(1, (2, 3)): 0}]": "False, True, True",
    "a.n | string | last ~ ' ' ~ (20 | string + 27 | string)": "7 2027",
    "['b', 'A', 'c'] | sort": "A, b, c",
    # Lists and text.
    "zip(a.xs, a.xs[1:]) | length ~ zip('abcd', a.xs) | length ~ zip(a.xs, [1], strict=false) | length": "231",
    "['some' if zip([], []), 'some' if [] | reverse, 'some' if enumerate([])] | join": "",
    "a.scores.keys()": "b, a",
    "', '.join(a.xs)": "0.5, 2.25, 1",
    "[1, 2, 3] | batch(2, 0) | map('sum') ~ '; ' ~ [1, 2, 3] | slice(2) | map('last')": "3, 3; 2, 3",
    "[len(a.xs), sum(a.xs), abs(-1), range(3) | count, dict(b=1)]": "3, 3.75, 1, 3, b: 1",
    "(0.1 + 0.2) | trim ~ (0.1 + 0.2) | center(5) ~ a.xs | upper": "0.3 0.3 0.5, 2.25, 1",
    "'a b c' | wordwrap(3) | indent(1) | wordcount": "3",
    "['<b>' | e, '<b>' | escape, '<b>a</b>' | striptags, 'a b' | urlencode, 0.5 | pprint]": "<b>, <b>, a, a%20b, 0.5",
    "'a-b-c' | replace('-', ' ', 1) | title": "A B-C",
    "[a.day | date('%-d.%m.%y %a'), a.day.strftime('%B'), '{:%Y}'.format(a.day)]": "3.03.27 Wed, March, 2027",
    "[1 is integer, 1.0 is float, 1 is number, true is boolean, true is true, 0 is false]": "True, True, True, True, True, False",
    "['a' is string, 'a' is lower, 'a' is upper, {} is mapping, 1 is sequence, 1 is iterable]": "True, True, False, True, False, False",
    "[abs is callable, 'a' is escaped, 'sig' is filter, 'odd' is test]": "True, False, True, True",
}

# Complete templates.
INVALID_TEMPLATES = {
    "{% if a.p < 0.05 %}differ{% else %}do not differ{% endif %}": NAN_ERROR,
    "{% if false %}{% elif a.p %}{% endif %}": NAN_ERROR,
    "{% set s = a.p < 0.05 %}{% claim not s %}Alike.{% endclaim %}": NAN_ERROR,
    "{% for x in a.gaps if x %}{% endfor %}": NAN_ERROR,
    "{% claim a.p == a.p %}Known.{% endclaim %}": "a.p is nan",
    "{% claim 100 * a.acc | round(1) > 99 %}Perfect.{% endclaim %}": "Write (100 * a.acc)",
    "{% if false %}{{ 100 * a.acc | round }}{% endif %}": "Write (100 * a.acc)",
    "{% set s = a.acc | percent %}{{ 2 * s }}": "already formatted",
    "{% macro m(x) %}{{ x }}{% endmacro %}{{ m(1) + m(2) }}": "already formatted",
    "{% macro m(x) %}{{ x }}{% endmacro %}{{ m(1) + 1 }}": "already formatted",
    "{% macro big(x) %}{{ x > 9 }}{% endmacro %}{% if big(1) %}Big.{% endif %}": "count as true",
    "{% if a.n > 1,000 %}Many.{% endif %}": "always true",
    "{% for name, score in a.scores %}{% endfor %}": "a.scores.items()",
    "$10^{{-3}}$": "the sign would be lost",
    "$10^{{{-a.n}}}$": "the sign would be lost",
    "$10^{{{- a.n }}}$": "the sign would be lost",
    "$Fe^{{+3}}$": "the sign would be lost",
    "It fell by {{-a.n}}.": "Write {{ -a.n }}",
    "$SO_4^{{2-}}$": "Write {2-} for TeX",
    "$x^{{1/2}}$": "Write {1/2} for TeX",
    "$\\frac{{1+2}}{{3}}$": "Write {1+2} for TeX",
    "{% set i = 1 %}$x^{{(i)}}$": "Write {(i)} for TeX",
    "$x^{{n+1}}$": "Double braces are Jinja syntax",
    "$x^{{2n}}$": "Double braces are Jinja syntax",
    "# Title {# id}\n\nLost text. {# a comment #}": "never closed",
}
VALID_TEMPLATES = {
    "{% if a.p == a.p %}known{% else %}unknown{% endif %}": "unknown",
    "{% claim a.p is missing %}Unknown.{% endclaim %}": "Unknown.",
    "{% macro m(x) %}{{ x is none }} {{ x is string }}{% endmacro %}{{ m() }}": "False False",
    "{% set xs = [] %}{% for x in a.xs %}{% set _ = xs.append(x) %}{% endfor %}{{ xs | sum }}": "3.75",
    "{% set xs = [1] %}{% for x in xs %}{{ xs.append(x) or '' }}{% endfor %}{{ xs }}": "1, 1",
    "{% set s %}{{ 21 }} *a* {{ 'b' }}{% endset %}{{ s.replace('0', '9') }}|{{ s | upper }}|{{ s[:2] }}": "21 *a* b|21 *A* B|21",
    "{% filter title %}an {{ 'old' }}{{ 'er' }} one{% endfilter %}": "An Older One",
    "{% set s %}%.1f *%s*{% endset %}{{ s % (0.25, 'x') }}": "0.3 *x*",
    "{% include 'absent.md.j2' ignore missing %}Fine.": "Fine.",
    "a {{- a.n }} {{-a.n-}} b": "a3737b",
    "$10^{{{ -a.n }}} x^{{2}} x^{{a.n}} x^{{{ 1/2 }}}$": "$10^{-37} x^2 x^37 x^{0.5}$",
    "a{#note#}b{#TODO: use {{ x }} here #}c{# {#id} #}d": "abcd",
    "a {# off:\n{% if x %}\n{{-3}}\n#}b": "a b",
    "{{ '{#a' }} {{ '{{-3}}' }} {# c #}": "{#a {{-3}} ",
    '::: {.theorem #id name="{{ a.n }}"} {# c #}': '::: {.theorem #id name="37"} ',
    "{#part-{{ a.n }}} {#{{ a.n }}} {# c #}": "{#part-37} {#37} ",
}
# These reach the Markdown unchanged.
LITERAL_BRACE_TEXTS = [
    "![A rig](rig.png){#id width=80%}",
    '{#id name="C#" color="#fff"}',
    "{#a}{#b}",
    r"$\newcommand{\f}[1]{#1} \newcommand{\g}[2]{\frac{#1}{#2}}$",
    r"$\newcommand{\f}[2]{#1 + #2} \newcommand{\g}[2]{#1^{#2}#1} \def\h#1{{#1}^2}$",
    "$$\\newcommand{\\f}[1]{#1\n+ 1}$$",
    "$$\\newcommand{\\f}[1]{%\n  \\bar{#1}%\n}$$",
    "$$\\frac{% the top\n 1}{2}$$",
    r"$\newcommand{\R}{{\mathbb R}} {{\rm e}^x}$",
]


def get_error_message(template):
    with pytest.raises(BuildError) as exc_info:
        render_template(f"Text.\n{template}")
    return str(exc_info.value)


@pytest.mark.parametrize("expression", INVALID_EXPRESSIONS)
def test_invalid_expression_fails_at_its_line(expression):
    message = get_error_message(f"{{{{ {expression} }}}}")
    assert (
        message.startswith("templates/main.md.j2:2: ")
        and INVALID_EXPRESSIONS[expression] in message
    )


@pytest.mark.parametrize("template", INVALID_TEMPLATES)
def test_invalid_template_fails_at_its_line(template):
    message = get_error_message(template)
    assert message.startswith("templates/main.md.j2:2: ")
    assert INVALID_TEMPLATES[template] in message


@pytest.mark.parametrize("expression", VALID_EXPRESSIONS)
def test_valid_expression_prints_its_value(expression):
    assert render_template(f"{{{{ {expression} }}}}") == VALID_EXPRESSIONS[expression]


@pytest.mark.parametrize("template", VALID_TEMPLATES)
def test_valid_template_renders_expected_text(template):
    assert render_template(template) == VALID_TEMPLATES[template]


@pytest.mark.parametrize("text", LITERAL_BRACE_TEXTS)
def test_braces_of_ids_and_tex_are_not_parsed_as_jinja(text):
    assert render_template(text + " a{# a comment #}{% if true %}b{% endif %}") == f"{text} ab"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 | sig(places=2)", "sig() got an unexpected keyword argument 'places'"),
        ("1 | plural", "plural() missing 1 required positional argument: 'one'"),
        ("1 | int(places=2)", "int() got an unexpected keyword argument 'places'"),
        ("a.xs | max(key=1)", "max() got an unexpected keyword argument 'key'"),
        ("'a' | replace('a')", "replace() missing 1 required positional argument: 'new'"),
        ("1 is sameas", "sameas() missing 1 required positional argument: 'other'"),
        ("zip(a.xs, fill=1)", "zip() got an unexpected keyword argument 'fill'"),
        ("image()", "image() missing 1 required positional argument: 'path'"),
    ],
)
def test_argument_error_shows_public_function_name(expression, expected):
    assert f": TypeError: {expected}" in get_error_message(f"{{{{ {expression} }}}}")


def test_every_filter_test_and_function_has_a_test_case():
    cases = " ".join([*INVALID_EXPRESSIONS, *VALID_EXPRESSIONS])
    names = [*STATIC_ENVIRONMENT.filters, *STATIC_ENVIRONMENT.tests, *STATIC_ENVIRONMENT.globals]
    public = [name for name in names if name.isidentifier() and not name.startswith("_")]
    assert [name for name in public if not re.search(rf"\b{name}\b", cases)] == []


def test_template_cannot_mutate_results():
    assert render_template("{% set _ = a.xs.sort() %}{{ a.xs }}") == "0.5, 1, 2.25"
    assert ANALYSIS_RESULTS["a"].results.xs == [0.5, 2.25, 1.0]
