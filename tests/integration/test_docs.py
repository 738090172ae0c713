"""The manual's examples build, its reference pages are complete, and its links resolve."""

import dataclasses
import inspect
import re
import shlex
from annotationlib import Format

import pytest

import report
from report.model.settings import Author, DocumentSettings, Style, Submission
from tests.support.harness import CHECKOUT, Project, create_manual_project, extract_quotation


def read_page(name):
    return (CHECKOUT / name).read_text("utf-8")


PAGES = ["README.md", *(f"docs/{file.name}" for file in sorted(CHECKOUT.glob("docs/*.md")))]


@pytest.mark.parametrize("name", [name for name in PAGES if "The PDF says:" in read_page(name)])
def test_manual_example_builds_and_matches_quotation(name, tmp_path):
    project = create_manual_project(read_page(name), tmp_path)
    project.build()
    assert extract_quotation(read_page(name)) in project.read_pdf_text()


def test_readme_error_message_matches_actual_output(tmp_path):
    expected = re.search(r"```text\n(.*?)```", read_page("README.md"), re.DOTALL)[1]
    assert (
        create_manual_project(read_page("README.md"), tmp_path).expect_failure(
            "--set", "dice.rolls=5"
        )
        == expected
    )


def test_filter_table_matches_actual_output(project):
    rows = re.findall(
        r"^\| `(.* \\\| .*)` \| (.*) \|$", read_page("docs/templates.md"), re.MULTILINE
    )
    assert len(rows) > 10
    project.write_template("; ".join("{{ " + call.replace("\\|", "|") + " }}" for call, _ in rows))
    project.build_html()
    assert project.read_prose() == "; ".join(result for _, result in rows)


def test_variant_commands_build_separate_outputs(tmp_path):
    project, manual = Project(tmp_path), read_page("docs/command.md")
    project.run_command("new", ".")
    variant_toml = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    project.edit_file(
        "report.toml", "[cooling]", f"[vars]\nsolutions = true\n{variant_toml}[cooling]"
    )
    project.write_template(
        "{% if vars.solutions %}{{ cold.half_life > cooling.half_life }}{% endif %}", "cooling"
    )
    for command in re.findall(r"^report build (.*)", manual, re.MULTILINE):
        project.build(*shlex.split(command))
    assert "True" in project.read_pdf_text("build/solutions/writeup.pdf")
    assert "True" not in project.read_pdf_text("build/questions/writeup.pdf")


def get_section(page_name, heading):
    """Return the text between the heading "## `heading`" and the next level-2 heading."""
    _, separator, remainder = read_page(page_name).partition(f"\n## `{heading}`\n")
    assert separator, f"{page_name} has no section for {heading}"
    return remainder.partition("\n## ")[0]


def get_row_names(section):
    """Return the identifiers in the first column of the first table in `section`."""
    table = re.search(r"(?m)(?:^\|.*\n)+", section)
    return re.findall(r"(?m)^\| `(\w+)` \|", table[0]) if table else []


@pytest.mark.parametrize(
    ("heading", "settings_class"),
    [
        ("[document]", DocumentSettings),
        ("[[document.authors]]", Author),
        ("[document.style]", Style),
        ("[submission]", Submission),
    ],
)
def test_settings_reference_lists_every_field(heading, settings_class):
    documented = get_row_names(get_section("docs/settings.md", heading))
    assert sorted(documented) == sorted(field.name for field in dataclasses.fields(settings_class))


@pytest.mark.parametrize("name", report.__all__)
def test_api_reference_lists_every_public_name_and_parameter(name):
    documented = get_row_names(get_section("docs/api.md", name))
    signature = inspect.signature(getattr(report, name), annotation_format=Format.STRING)
    expected = [
        parameter.name
        for parameter in signature.parameters.values()
        if parameter.kind is not parameter.VAR_POSITIONAL
    ]
    assert documented == expected


def remove_code_blocks(markdown):
    return re.sub(r"(?ms)^ *(`{3,}).*?^ *\1$", "", markdown)


def get_anchors(path):
    """Return the anchors that GitHub generates for the headings of a Markdown file."""
    headings = re.findall(r"(?m)^#+ (.*)", remove_code_blocks(path.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", [*PAGES, "CHANGELOG.md", "data/README.md"])
def test_link_targets_and_anchors_exist(name):
    source = CHECKOUT / name
    prose = re.sub(r"`[^`]*`", "", remove_code_blocks(read_page(name)))
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]*))?\)", prose):
        target = source.parent / path if path else source
        assert target.exists(), path
        if anchor:
            assert anchor in get_anchors(target), f"{path}#{anchor}"
