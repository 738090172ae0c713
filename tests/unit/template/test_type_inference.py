"""The static check infers the types of template expressions without running an analysis."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import pytest

from report.diagnostics import BuildError, SourceLocation
from report.model.type_info import (
    ANY,
    DictType,
    ListType,
    LiteralType,
    RecordType,
    ScalarType,
    TupleType,
    UnionType,
)
from report.system import codec
from report.template.check import (
    check_inline_template,
    find_analyses_in_inline_template,
    find_used_analyses,
)
from report.template.render import render_text
from report.validation.type_inspection import describe_annotation
from tests.support.templates import (
    ANALYSIS_RESULTS,
    ANALYSIS_TYPES,
    Totals,
    Trend,
    check_template,
    get_language,
    make_project,
)

INT, TEXT = ScalarType("int"), ScalarType("str")


class Pair(NamedTuple):
    left: int
    right: str


@dataclass
class Tree:
    children: list[Tree]

    @property
    def size(self) -> int:
        return len(self.children)


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        (bool, ScalarType("bool")),
        (Annotated[int, "a note"], INT),
        (int | None, UnionType((INT, ScalarType("None")))),
        (int | Any, ANY),
        (Sequence[str], ListType(TEXT)),
        (list, ListType(ANY)),
        (tuple[int, ...], ListType(INT)),
        (tuple[int, str], TupleType((INT, TEXT))),
        (dict[str, int], DictType(TEXT, INT)),
        (Pair, RecordType({"left": INT, "right": TEXT})),
        (Tree, RecordType({"children": ListType(ANY), "size": INT})),
        (Totals, RecordType({"sold": INT}, "key", is_dict=True)),
        (Literal["a", 1], UnionType((LiteralType("a"), LiteralType(1)))),
        (Trend, UnionType((LiteralType("up"), LiteralType("down")))),
        (Literal[Trend.RISING], LiteralType("up")),
        (enum.Flag("Options", "A B"), ANY),
    ],
)
def test_annotation_maps_to_type_info_that_round_trips_through_codec(annotation, expected):
    assert describe_annotation(annotation) == expected
    assert codec.decode(codec.encode(expected)) == expected


@pytest.mark.parametrize(
    "template",
    [
        "{{ a.fits[0].NAME }}",
        "{{ a.fits[1:][0]['NAME'] }}",
        "{{ (a.fits | sort(attribute='name') | reverse | first).NAME }}",
        "{{ (a.fits | batch(2) | last | max(attribute='name')).NAME }}",
        "{{ (a.fits[0] if a.n else a.fits[1]).NAME }}",
        "{{ a.fits | selectattr('NAME') }}",
        "{% for i, fit in enumerate(a.fits) %}{{ fit.NAME }}{% endfor %}",
        "{% for x, fit in zip(a.xs, a.fits) %}{{ fit.NAME }}{% endfor %}",
        "{% for fit in a.fits %}{{ loop.previtem.NAME }}{% endfor %}",
        "{% set n, fit = 1, a.fits[0] %}{{ fit.NAME }}",
        "{% if a.n %}{% set fit = a.fits[0] %}{% endif %}{{ fit.NAME }}",
        "{% with fit = a.fits[0] %}{{ fit.NAME }}{% endwith %}",
        "{% macro m() %}{{ fit.NAME }}{% endmacro %}{% set fit = a.fits[0] %}",
    ],
)
def test_type_is_inferred_through_expressions_and_statements(template):
    assert check_template(template.replace("NAME", "slope")) == []
    [message] = check_template(template.replace("NAME", "slop"))
    assert message.endswith('has no field "slop". Did you mean "slope"?')


@pytest.mark.parametrize(
    "condition",
    [
        "a.verdict == VALUE",
        "VALUE != a.verdict",
        "a.verdict in ['unclear', VALUE]",
        "a.verdict not in (VALUE, 'unclear')",
        "a.verdict in {VALUE: 1}",
        "VALUE in [a.verdict]",
        "a.verdict is eq VALUE",
        "a.verdict is not equalto(VALUE)",
        "a.verdict is ne VALUE",
        "a.verdict is sameas VALUE",
        "a.verdict is in [VALUE]",
        "[a] | selectattr('verdict', '==', VALUE)",
        "[a] | map(attribute='verdict') | reject('in', [VALUE])",
        "alias == VALUE",
    ],
)
def test_comparing_literal_with_impossible_value_is_an_error(condition):
    template = f"{{% set alias = a.verdict %}}{{% if {condition} %}}{{% endif %}}"
    assert check_template(template.replace("VALUE", "'overfits'")) == []
    [message] = check_template(template.replace("VALUE", "'overfit'"))
    assert message.endswith('is never "overfit". Did you mean "overfits"?')


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("a.trend == 'RISING'", 'a.trend is never "RISING". Choose from: up, down.'),
        ("a.params.degree == -1", "a.params.degree is never -1. Choose from: 1, 2, 3."),
        ("a.params.degree == '1'", 'a.params.degree is never "1". Choose from: 1, 2, 3.'),
        ("a.verdict == true", "a.verdict is never True. Choose from: 'overfits', 'unclear'."),
        ("a.maybe == 'no'", "a.maybe is never \"no\". Choose from: 'yes', None."),
        ("a.counts.get('upp', 0)", 'a key of a.counts is never "upp". Did you mean "up"?'),
        ("a.totals.sld", 'a.totals has no key "sld". Did you mean "sold"?'),
        ("document.style.acent", 'document.style has no field "acent". Did you mean "accent"?'),
    ],
)
def test_error_message_lists_valid_choices(expression, message):
    assert check_template(f"{{{{ {expression} }}}}") == [message]


@pytest.mark.parametrize(("expression", "type_name"), [("a.n", "int"), ("a.fits[0]", "record")])
def test_show_error_names_the_received_type(expression, type_name):
    assert check_template(f"{{% show {expression} %}}Caption.{{% endshow %}}") == [
        f"show takes a Table, a Figure or an image, not {type_name}."
    ]


def test_comparison_that_can_be_true_is_accepted():
    template = """
        {% set mode = "short" %}{{ mode == "long" }} {{ "over" in a.verdict }}
        {{ a.maybe == none }} {{ a.params.degree < 9 }} {{ a.verdict | upper == "UNCLEAR" }}
        {{ (a.verdict if a.n else "unknown") == "unknown" }} {{ a.totals.items() }}
    """
    assert check_template(template) == []


def test_only_referenced_analyses_are_used():
    def get_used_names(source):
        return find_used_analyses(make_project(source), ["main"])[0]

    assert get_used_names("{% if vars.flag %}{% set x = 1 %}{% endif %}{{ a.n }}") == ["a"]
    assert get_used_names("{{ vars.flag }} {{ document.title }}") == []
    assert get_used_names("{% for a in [1] %}{{ a }}{% endfor %}") == []


def test_title_is_checked_and_rendered_like_a_section():
    project, location = make_project("", language="de"), SourceLocation("report.toml", 2)

    def render_title(source):
        return render_text(source, location, project, ANALYSIS_RESULTS, get_language(project))

    assert render_title("*{{ '<b>' }}* at {{ a.acc | fixed }}") == "*<b>* at 0,96"
    assert find_analyses_in_inline_template("{{ a.n }} of {{ vars.flag }}", project) == ["a"]
    assert [
        diagnostic.location
        for diagnostic in check_inline_template("{{ a.m }}", location, project, ANALYSIS_TYPES)
    ] == [location]
    for invalid_expression in ("a.p", "a.m", "a.fits", "ref('x')", "100 * a.acc | round", "1 +"):
        with pytest.raises(BuildError, match=r"^report.toml:2: "):
            render_title(f"{{{{ {invalid_expression} }}}}")
