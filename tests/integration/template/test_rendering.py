"""The rendered output of template text and values."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

EXPECTED_OUTPUTS = {
    # Values are text.
    '{{ "<b>a_b*c*</b> $x$ [l](u) &amp;" }}': "<b>a_b*c*</b> $x$ [l](u) &amp;",
    '{{ "*a*" ~ ref("top") ~ "_b_" }}': "*a*Section 1_b_",
    '{% macro m(x) %}**{{ x }}**{% endmacro %}{{ m("*a*") + "*b*" }} {{ [m(1), "*c*"] | join("*") }}': "*a**b* 1**c*",
    '{% set n %}{{ 4 }}{% endset %}{{ n | int + 1 }} {{ "# no heading" }}': "5 # no heading",
    '`{{ "<a>" }}` $\\text{a {{ "b~^%" }}}$': "<a> ‹a b~ ^ %›",
    "$5 and $6, ${{ 5 }}–${{ 6 }}, <unk>": "$5 and $6, $5–$6, <unk>",
    "if a<b and c>d": "if a<b and c>d",
    "25$^\\circ$C is 10$^3$": "25‹degrees›C is 10‹cubed›",
    '{% set w %}{{ "up" }}{% endset %}{{ w == "up" }} {{ "u" in w }} {{ w | first }}': "True True u",
    "\\[-1, +1\\] 1\\(a\\) 2$n$, $5-$6": "[-1, +1] 1(a) 2‹n›, $5-$6",
    '<div class="page-break"></div>\nSome **bold**': "Some bold",
    "<ol reversed><li>a</li></ol>": "a",
    # Numbers.
    "{{ 12.5 | sig(2) }} {{ 1.25e-9 | sig(2) }}": "13 1.3×10−9",
    "{{ 2.675 | money }} {{ 0.26125 | percent(2) }} {{ 2.5 | fixed(0) }}": "$2.68 26.13% 3",
    "{{ 0.1 + 0.2 }} {{ 1 / 3 }} {{ 10.0 }} {{ 12345.67 }} {{ 0.00001 }} {{ -2 }}": "0.3 0.3333 10 12345.67 0.00001 −2",
    "${{ 1.5e-9 }}$": "‹1.5 times 10 to the power, negative 9, end exponent›",
    "{{ 0.9624 | percent }} {{ 0.9624 | percent(apart_from=0.9621) }} {{ -0.0001 | fixed }}": "96.2% 96.24% 0.00",
    "{{ 1234567 | number }} {{ -1234.5 | money }} {{ 0.22773 | sig }} {{ 3 | words }}": "1,234,567 −$1,234.50 0.228 three",
    "{{ 1 | plural('error') }}, {{ 2 | plural('class', 'classes') }}, {{ [1, 2, 3] | listing }}": "1 error, 2 classes, 1, 2 and 3",
    "{{ vars.day | date }} {{ vars.day }}": "3 January 2027 2027-01-03",
    "{{ 4712.3 | sig(2) }} {{ 123456.789 }} {{ max(abs(-3), sqrt(4)) }}": "4700 123457 3",
    # Whitespace.
    "a {% if true %}b{% endif %}\nc{% if true %} d{% endif %}": "a b c d",
    "{% raw %}{{ x }} {#y}{% endraw %}": "{{ x }} {#y}",
}


def test_text_and_values_render_as_expected(project):
    project.write_config("[vars]\nday = 2027-01-03")
    project.write_template("# Top {#top}\n\n" + "\n\n¶ ".join(["", *EXPECTED_OUTPUTS]))
    project.build_html()
    assert [case.strip() for case in project.read_prose().split("¶")[1:]] == list(
        EXPECTED_OUTPUTS.values()
    )


def test_line_with_only_a_tag_or_an_empty_value_is_removed(project):
    project.write_template(
        """
        | name | n |
        | --- | --- |
        {% for name in ["a|b", "c"] %}
          {# one row each #}
        | {{ name }} | {{ loop.index }} |
        {% endfor %}

        One
        {{ "" }}
        paragraph.

        {% for n in [1, 2] %}
        - item {{ n }}
        {% endfor %}
        """
    )
    project.build_html()
    assert "<p>One\nparagraph.</p>" in project.read_html()
    assert "<li>item 1</li>\n<li>item 2</li>" in project.read_html()
    assert project.read_prose().startswith("name n a|b 1 c 2")


def test_arbitrary_text_is_rendered_verbatim(project):
    texts = []

    @given(st.text(" \\`*_{}[]()<>#+-.!|$&\"'~^%@:;=aZ09é", min_size=1).filter(str.strip))
    def collect_text(text):
        texts.append(" ".join(text.split()))

    collect_text()
    project.write_config(f"[vars]\ntexts = {json.dumps(texts)}")
    project.write_template("{% for t in vars.texts %}\n{{ t }} *{{ t }}* `{{ t }}`\n\n{% endfor %}")
    project.build_html()
    assert project.read_prose() == " ".join(f"{text} {text} {text}" for text in texts)


def test_value_in_link_or_html_attribute_is_escaped(project):
    project.write_config("[vars]\nu = 'https://example.org/a b\"><i>'\njs = 'javascript:alert(1)'")
    project.write_template(
        '[x]({{ vars.u }}) <a title="{{ vars.u }}" href="{{ vars.js }}">y</a> [z]({{ vars.js }})'
    )
    project.build_html()
    assert 'href="https://example.org/a%20b%22%3E%3Ci%3E"' in project.read_html()
    assert "<i>" not in project.read_html() and 'href="javascript' not in project.read_html()


def test_results_of_every_type_reach_templates_and_json(project):
    preamble = """
        import datetime as dt, decimal, enum, typing, numpy as np, pandas as pd
        class Pair(typing.NamedTuple):
            left: int
            right: float
        class Color(enum.Enum):
            RED = "red"
    """
    result_fields = "count: int; xs: list[float]; flag: bool; day: dt.date; by: dict[int, Pair]; rest: Any; table: Table"
    values = (
        "np.int64(3), np.array([0.1, np.nan]), np.True_, dt.date(2024, 2, 1), {np.int8(1): Pair(1, 2.5)},"
        "[None, Color.RED, decimal.Decimal('1.10'), Math('R^2'), np.datetime64('2024-01-02', 'ns')],"
        "Table(pd.DataFrame({'x': [1 / 3, None]}, pd.to_datetime(['2024-01-01', '2024-01-02'])))"
    )
    project.write_analysis(values, results=result_fields, preamble=preamble)
    project.write_template(
        "{{ a.count }} {{ a.day.year }} {{ a.by[1].right }} {{ a.rest }} {{ a.params.n }} "
        "{{ a.table.cell('2024-01-01', 'x') }} {{ a.table.frame.x.count() }}"
    )
    project.build_html()
    assert project.read_prose() == "3 2024 2.5 None, red, 1.10, ‹R squared›, 2024-01-02 1 0.3333 1"
    assert project.read_results()["a"] == {
        "count": 3,
        "xs": [0.1, None],
        "flag": True,
        "day": "2024-02-01",
        "by": {"1": {"left": 1, "right": 2.5}},
        "rest": [None, "red", "1.10", "R^2", "2024-01-02T00:00:00"],
        "table": {
            "index": ["2024-01-01T00:00:00", "2024-01-02T00:00:00"],
            "columns": ["x"],
            "data": [[1 / 3], [None]],
        },
    }
    project.write_template("{{ a.table.cell('2024-01-01', 'xx') }}")
    assert 'a.table has no column "xx". Did you mean "x"?' in project.expect_failure()


def test_source_listing_updates_when_code_changes(project):
    project.write_file("analyses/a.py", "from .deep import Model")
    project.write_file(
        "analyses/deep.py", "class Model:\n    @staticmethod\n    def fit():\n        return 1\n"
    )
    project.write_file("analyses/source.py", "# A helper, which must not shadow source().")
    project.write_template('{{ source("analyses/a.py", "Model.fit") }}')
    project.build()
    project.edit_file("analyses/deep.py", "1", "2")
    project.build()
    assert "@staticmethod def fit(): return 2" in project.read_pdf_text()


@pytest.mark.parametrize("line_ending", ["\r\n", "\n"])
def test_files_with_bom_and_either_line_ending_build(project, line_ending):
    for name, text in (
        ("report.toml", (project.root / "report.toml").read_text()),
        ("templates/main.md.j2", "# É\n"),
    ):
        (project.root / name).write_text(text, "utf-8-sig", newline=line_ending)
    project.build_html()
    assert project.read_prose() == "1 É"
