"""Builds of documents in English and in other languages."""

import json
import subprocess
import sys

from tests.support.harness import CHECKOUT


def test_english_does_not_import_babel():
    code = "import sys; from tests.support.templates import render_template; render_template('{{ a.day | date }}'); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], cwd=CHECKOUT, capture_output=True, text=True)
    assert "jinja2" in run.stdout.split() and "babel" not in run.stdout.split()


def test_report_is_localized_but_results_json_is_not(project):
    project.write_config('language = "de"\n[document.words]\nsection = "Kapitel"')
    project.write_analysis("1234.5")
    project.write_template(
        '# Umsatz {#u}\n\n{{ ref("u") }} nennt "{{ a.value | money("€") }}" für '
        '{{ ["Kaffee", "Müsli", "Tee"] | listing }}, also $x = {{ a.value | number }}$.'
    )
    project.build()
    assert "Kapitel 1 nennt „1.234,50 €“ für Kaffee, Müsli und Tee" in project.read_pdf_text()
    assert "Wie dieser Bericht entstand" in project.read_pdf_text()
    assert json.loads(project.read_outputs()["results.json"])["a"]["results"] == {"value": 1234.5}

    project.write_config('language = "de"\n[document.words]\ntable = "Tab."\nfigur = "Abb."')
    assert project.expect_failure().startswith(
        'report.toml:7: document.words has no word "figur". Did you mean "figure"?'
    )
    project.write_config('language = "Deutsch"')
    assert project.expect_failure().startswith('report.toml:4: "Deutsch" is not a language code')


def test_untranslated_language_builds_with_a_notice_of_the_missing_words(project):
    project.write_config('language = "sv"\n[document.words]\nfigure = "Figur"')
    project.write_template("{{ [0.5, 2] | listing }}")
    notice = next(
        line for line in project.build_html().stdout.split("\n") if "document.words" in line
    )
    assert " table," in notice and " figure," not in notice
    assert project.read_prose() == "0,5 och 2"
