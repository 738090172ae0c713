"""Template errors fail the build command and report their locations."""


def test_template_errors_fail_build_and_keep_previous_pdf(project):
    project.write_analysis("0.9624, float('nan')", results="acc: float; p: float")
    project.write_template(
        "{{ (100 * a.acc) | round(1) }} {{ 0.125 | round(2) }} {{ a.p is missing }}"
    )
    project.build()
    assert "96.2 0.13 True" in project.read_pdf_text()

    static_errors = ["{{ 100 * a.acc | round(1) }}", "{{ 2 * a.acc | percent }}", "$x^{{1/2}}$"]
    render_errors = [
        "{% if a.p < 0.05 %}differ{% else %}do not differ{% endif %}",
        "{{ a.p | int }}",
        "{{ a.p | money }}",
        "{{ 'x' ~ a.p ~ 'kg' }}",
    ]
    for templates in (static_errors, render_errors):
        names = [f"s{index}" for index in range(len(templates))]
        project.write_config(sections=names)
        for name, template in zip(names, templates, strict=True):
            project.write_template(f"Text.\n{template}", name)
        error = project.expect_failure()
        assert [name for name in names if f"templates/{name}.md.j2:2: " not in error] == []


def test_impossible_comparison_fails_before_analysis_runs(project):
    project.write_analysis(
        "Path('ran').touch()\nreturn Results('rises', Color.RED)",
        results="verdict: Literal['rises', 'falls']; color: Color",
        preamble="import enum\nfrom typing import Literal\nColor = enum.Enum('Color', {'RED': 'red'})",
    )
    project.write_template("{% if a.verdict == 'rise' %}Up{% endif %}\n{{ a.color != 'RED' }}")
    error = project.expect_failure()
    assert 'main.md.j2:1: a.verdict is never "rise". Did you mean "rises"?' in error
    assert 'main.md.j2:2: a.color is never "RED". Did you mean "red"?' in error
    assert not (project.root / "ran").exists()
