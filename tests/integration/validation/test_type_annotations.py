"""Builds of analyses whose types use aliases, generics and deferred annotations."""

import pytest

pytestmark = pytest.mark.filterwarnings("error")

MODULE = """
    from collections.abc import Iterable, Mapping
    from dataclasses import dataclass
    from typing import Annotated, Literal, TypedDict
    lazy from pathlib import Path
    lazy from annotated_types import Ge
    lazy from .schemes import Scheme

    type File = Path
    type Count = Annotated[int, Ge(1)]
    type Output = Results[float]

    def run(params: Params) -> Output:
        value = "text" if params.count == 2 else 1.5
        text = params.source.files[0].read_text()
        return Results(value, Box("label"), frozendict(a=1), {"name": text, "extra": 7})

    @dataclass
    class Params:
        source: Source
        secret_sharing: Scheme = "shamir"
        secret_fallbacks: tuple[Scheme | None, ...] = ("blakley",)
        count: Count = 1

    @dataclass
    class Source:
        files: "list[File]"
        root: "Path | None" = None

    @dataclass
    class Box[T = int]:
        item: T

    class Scores(TypedDict, extra_items=int):
        name: str

    @dataclass
    class Results[T]:
        value: T
        box: Box[str]
        counts: Mapping[str, int]
        scores: Scores
"""


def test_build_with_aliases_generics_and_deferred_annotations(project):
    project.write_file("analyses/a.py", MODULE)
    project.write_file(
        "analyses/schemes.py",
        'from typing import Literal\ntype Scheme = Literal["shamir", "blakley"]',
    )
    project.write_file("data/name.txt", "Ann")
    project.write_config("[a]")
    project.write_template(
        '{% if a.params.secret_sharing == "shamir" %}Shamir{% endif %} '
        "{{ a.params.secret_fallbacks[0] }} {{ a.box.item }} {{ a.counts.a }} "
        "{{ a.scores.name }} {{ a.scores.extra }}"
    )
    options = "-C", project.root, "--set", "a.source={files=['name.txt']}"
    data_directory = project.root / "data"
    project.build("--format", "html", *options, cwd=data_directory)
    assert project.read_prose() == "Shamir blakley label 1 Ann 7"
    error = project.expect_failure(*options, "--set", "a.count=0", cwd=data_directory)
    assert "count should be greater than or equal to 1, not 0." in error
    error = project.expect_failure(*options, "--set", "a.count=2", cwd=data_directory)
    assert project.find_line("analyses/a.py", "value: T") in error
    assert "value should be a valid number, not 'text'." in error


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("value: Any", "value: list[Frame]", "value"),
        ("n: int", "n: Frame", "n"),
        ("-> Results", "-> Frame", "return"),
    ],
)
def test_unresolved_annotation_fails_at_its_line(project, old, new, name):
    project.write_analysis(
        "[]", preamble="import typing\nif typing.TYPE_CHECKING:\n    from x import Frame"
    )
    project.edit_file("analyses/a.py", old, new)
    project.write_config("[a]")
    project.write_template("{{ a.params.n }}")
    error = project.expect_failure("--format", "html")
    location = project.find_line("analyses/a.py", new)
    assert f'{location} cannot resolve the annotation of "{name}"' in error
    assert "'Frame' is not defined" in error and "lazy import" in error
