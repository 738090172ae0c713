"""Excessive work or output fails at its line, and realistic large reports stay within limits."""

import sys

import pytest

from report.diagnostics import BuildError
from report.template import limits
from tests.support.templates import render_template

DOUBLING_LOOP = "{%% set ns = namespace(x=%s) %%}{%% for _ in range(99) %%}%s{%% endfor %%}"

OVER_LIMIT_TEMPLATES = {
    "{% for i in range(10**10) %}{% endfor %}": "1,000,000 items",
    "{% for i in range(10**5) %}{% for j in range(10**5) %}{% endfor %}{% endfor %}": "loop iterations",
    "{% for i in range(10**6) %}A line.\n{% endfor %}": "200,000 lines",
    "{% set s %}{% for i in range(10**6) %}"
    + "word " * 99
    + "{% endfor %}{% endset %}": "characters",
    "{{ range(10**6) }}": "20,000 items in a printed list",
    "{{ ([0.5] * 10**6) | listing }}": "20,000 items in a printed list",
    "{{ 10**10**10 }}": "10 ** (10 ** 10)",
    "{{ 10 ** (10**10) }}": "digits",
    "{{ 'x' * 10**10 }}": "characters in one value",
    "{{ [0] * 10**10 }}": "1,000,000 items",
    "{{ 'x' | center(10**10) }}": "characters in one value",
    "{{ 'x' | indent(width=10**10) }}": "characters in one value",
    "{{ 'x'.zfill(10**10) }}": "characters in one value",
    "{{ ('x' * 10**6) | replace('x', 'y' * 10**6) }}": "characters in one value",
    "{{ '%9999999999d' % 1 }}": "wider than the limit",
    "{{ '{:>9999999999}'.format('x') }}": "wider than the limit",
    "{{ 1 | fixed(10**10) }}": "up to 1,000 decimals",
    "{{ [1] | batch(10**10, 0) }}": "1,000,000 items",
    "{{ [1] | slice(10**10) }}": "1,000,000 items",
    DOUBLING_LOOP % ("'x'", "{% set ns.x = ns.x ~ ns.x %}"): "characters in one value",
    DOUBLING_LOOP % ("'x'", "{% set ns.x %}{{ ns.x }}{{ ns.x }}{% endset %}"): "characters",
    DOUBLING_LOOP % ("[1]", "{% set ns.x = ns.x + ns.x %}"): "1,000,000 items",
    DOUBLING_LOOP % ("[1]", "{% set _ = ns.x.extend(ns.x) %}"): "1,000,000 items",
    DOUBLING_LOOP % ("2", "{% set ns.x = ns.x * ns.x %}"): "digits",
    "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}": "nests too deeply",
    "{% include 'main.md.j2' %}": "nests too deeply",
    "{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}": "nests too deeply",
}


@pytest.mark.parametrize("template", OVER_LIMIT_TEMPLATES, ids=lambda template: template[-50:])
def test_exceeding_a_limit_fails_at_its_line(template):
    with pytest.raises(BuildError) as exc_info:
        render_template(template)
    assert str(exc_info.value).startswith("templates/main.md.j2:1: ")
    assert OVER_LIMIT_TEMPLATES[template] in str(exc_info.value)


@pytest.mark.parametrize(
    ("limit_name", "template"),
    [
        ("CALLS", "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(60) }}"),
        ("PRINTED_VALUES", "{% for i in range(2000) %}{{ i }}{% endfor %}"),
        ("FILTERED_ITEMS", "{% for i in range(99) %}{{ range(99) | max }}{% endfor %}"),
    ],
)
def test_usage_accumulates_over_a_report(monkeypatch, limit_name, template):
    monkeypatch.setattr(limits, limit_name, getattr(limits, limit_name)._replace(maximum=1000))
    with pytest.raises(BuildError, match="limit of 1,000 "):
        render_template(template)


def test_long_thesis_with_100_000_table_cells_is_within_limits():
    page = "Some words of a thesis, to the end of a line, and a few more of them.\n" * 45
    row = "|{% for j in range(10) %} {{ i * j }} |{% endfor %}\n"
    text = render_template(
        f"{{% for _ in range(500) %}}{page}{{% endfor %}}"
        f"{{% for i in range(10000) %}}{row}{{% endfor %}}"
    )
    assert text.count("thesis") == 500 * 45
    assert text.endswith("| 79992 | 89991 |\n")


def test_false_claims_in_a_loop_report_at_most_five_errors():
    with pytest.raises(BuildError) as exc_info:
        render_template(
            "\n{% for i in range(99) %}{% claim i < 0 %}{{ i }}{% endclaim %}{% endfor %}"
        )
    assert [diagnostic.location.line for diagnostic in exc_info.value.diagnostics] == [2] * 5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_DATA")
@pytest.mark.parametrize("template", ["{{ a.value }}", "{% for i in range(10**10) %}x{% endfor %}"])
def test_build_reports_limit_error_before_exhausting_memory(project, template):
    import resource

    def set_memory_limit():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    project.write_analysis("[i / 7 for i in range(10**6)]")
    project.write_template(template)
    error = project.expect_failure("--format", "html", preexec_fn=set_memory_limit)
    assert error.startswith("templates/main.md.j2:1: this exceeds the limit of")
