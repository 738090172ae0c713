"""The example writeup is complete and correct, with default and non-default parameters."""

import re
import textwrap

import jinja2
import pytest

from tests.support.harness import (
    CHECKOUT,
    assert_conforms_to_pdf_ua,
    get_external_file,
)

QUESTION_HEADINGS = {
    "1(a)": "The losses",
    "1(b)": "Fitting and predicting",
    "1(c)": "Codes against losses",
    "(i)": "Hamming loss and one-versus-all",
    "(ii)": "One-versus-one against one-versus-all",
    "(iii)": "What the loss changes for R1 and R2",
    "1(d)": "The best code",
    "2(a)": "Bagging",
    "2(b)": "Random forests",
    "2(c)": "Which is better",
    "2(d)": "Which features matter",
    "3(a)": "Errors, round by round",
    "3(b)": "Margins",
    "4(a)": "Standardising",
    "4(b)": "MAP logistic regression",
    "4(c)": "Choosing",
    "4(d)": "The Gaussian SVM",
}


def parse_step_statuses(run):
    """Return each step's cache status from the output of `run`, without the miss reasons."""
    return dict(re.findall(r"(?m)^  step (\w+) in \w+: (.*?)(?: \(.*)?$", run.stdout))


def test_writeup_is_complete_and_rebuilds_incrementally(writeup):
    writeup.build()
    text, pages = writeup.read_pdf_text(), writeup.read_pdf_pages()
    assert text.startswith("Your Name Problem Set 7 Collaborators: none Sources of help:")
    for label, heading in QUESTION_HEADINGS.items():  # skip the table of contents on page 1
        assert f"{label} {heading}" in " ".join(pages[1:])
    for phrase in (
        "one-versus-all 54 46 46 one-versus-one 41 48 42",
        "not the course’s",
        "Its trees are less alike",
        "more stumps take the test errors from 5 up to 8",
        "stand-in",
        "synthetic",
    ):
        assert phrase in text
    min_y_by_page = {}
    for _, page, (_, bottom, _, _), _ in writeup.iter_pdf_characters():
        if bottom > 60:  # above the page number
            min_y_by_page[page] = min(bottom, min_y_by_page.get(page, 792))
    assert all(min_y_by_page[page] < 300 for page in range(len(pages) - 1)), (
        "over a third of a page is empty"
    )

    # Changing a parameter or a data file reruns only the analysis that uses it.
    run = writeup.build_html("--set", "soybean.alpha=1")
    assert run.run_reasons == {"soybean": "alpha 2 → 1"}
    assert parse_step_statuses(run) == {"fit_and_score": "4 reused", "build_loss_figure": "reused"}
    assert "soybean.errors[one-versus-one, sigmoid]: 48 → 64" in run.stdout
    assert "they make 64 (sigmoid) and 53 (logistic)" in writeup.read_prose()
    writeup.edit_file("data/tumours_test.csv", "14.64", "14.65")
    assert list(writeup.build_html().run_reasons) == ["boosting"]

    # Editing an axis label refits no model, and adding trials reruns no existing trial.
    writeup.edit_file("analyses/plots/digits.py", '"test accuracy"', '"accuracy"')
    writeup.edit_file("analyses/plots/soybean.py", '"margin $z$"', '"$z$"')
    writeup.edit_file("analyses/plots/boosting.py", '"errors"', '"mistakes"')
    writeup.edit_file("analyses/plots/lab.py", '"error rate"', '"errors"')
    assert parse_step_statuses(writeup.build_html()) == {
        "fit_and_score": "4 reused",
        "build_loss_figure": "ran",
        "load_digits_dataset": "reused",
        "run_trials": "reused",
        "compute_feature_importances": "reused",
        "fit_boosted_stumps": "reused",
        "fit_logistic": "reused",
        "fit_and_predict": "11 reused",
    }
    original_accuracies = writeup.read_results()["digits"]["forest_accuracy"]
    run = writeup.build_html("--only", "digits", "--set", "digits.trials=120")
    assert parse_step_statuses(run) == {
        "load_digits_dataset": "reused",
        "run_trials": "ran",
        "run_trial": "100 reused, 20 ran",
        "compute_feature_importances": "reused",
    }
    assert writeup.read_results()["digits"]["forest_accuracy"][:100] == original_accuracies


def test_outputs_do_not_depend_on_job_count(writeup):
    fast_options = [
        "--set",
        "digits.trials=4",
        "--set",
        "lab.folds=3",
        "--set",
        "document.paper=a4",
    ]
    writeup.build("--jobs", 1, *fast_options)
    serial_outputs = writeup.read_outputs()
    writeup.build("--jobs", 4, "--force", *fast_options)
    assert writeup.read_outputs() == serial_outputs
    assert_conforms_to_pdf_ua(writeup.root / "build/writeup.pdf")


# For each section, maps a parameter setting to a phrase that the output must contain.
EXPECTED_TEXT_BY_SETTING = {
    "soybean": {
        "C = 0.00001": "We choose one-versus-all",
        "C = 1000": "has ‹C equals 1000›",
        "degree = 1": "We choose R1 with sigmoid loss. It makes 21 errors",
        "degree = 2": "do not settle the choice",
        "alpha = 0.1": "The smooth losses have ‹alpha equals 0.1›",
        "standardize = true": "on standardised features",
        "seed = 7": "R1 34 31 32 R2 37 34 33",
    },
    "digits": {
        "classes = 2": "360 images of the digits 0 to 1",
        "classes = 10": "digits 0 to 9",
        "trees = 1": "there is no vote",
        "trees = 50": "50 trees",
        "max_features = 1": "1 feature per split",
        "max_features = 64": "equals bagging in every trial",
    },
    "boosting": {
        "rounds = 1": "takes more rounds to judge",
        "rounds = 500": "After 500 stumps",
        "learning_rate = 0.05": "does not overfit within 100 rounds",
    },
    "lab": {
        "degree = 1": "2 standardised monomials",
        "degree = 3": "9 standardised monomials",
        "gamma = 0.1": "‹gamma equals 0.1› in three unshuffled folds",
        "iterations = 50": "lower edge of the grid",
    },
}
FAST_SETTINGS = {"digits": "trials = 2", "lab": "folds = 3"}


@pytest.mark.parametrize("section", EXPECTED_TEXT_BY_SETTING)
def test_prose_is_correct_with_other_settings(writeup, section):
    # One build runs all the variants. Each is then rendered separately from the cache.
    settings = {f"v{i}": setting for i, setting in enumerate(EXPECTED_TEXT_BY_SETTING[section])}
    tables = (
        f"[{name}]\nanalysis = '{section}'\n{FAST_SETTINGS.get(section, '')}\n{setting}\n"
        for name, setting in settings.items()
    )
    writeup.write_config("bibliography = 'templates/references.bib'\n" + "".join(tables))
    writeup.write_template(" ".join(f"{{{{ {name}.params.seed }}}}" for name in settings))
    writeup.build_html()
    for name, setting in settings.items():
        writeup.write_template(f'{{% set {section} = {name} %}}{{% include "{section}.md.j2" %}}')
        assert writeup.build_html().run_reasons == {}
        prose = writeup.read_prose()
        assert EXPECTED_TEXT_BY_SETTING[section][setting] in prose
        assert not re.search(
            r"(\b[\d.]+%) against \1|\b1 (errors|examples|trees|stumps)\b|(?<![|=] )\bNone\b| [,.] ",
            prose,
        )


def test_prose_is_correct_with_course_files(writeup):
    codes = [str(get_external_file(f"course-data/{name}.csv")) for name in ("R1", "R2")]
    settings = [
        f"soybean.codes={codes}",
        f"lab.data={get_external_file('course-data/Dataset2D.mat')}",
    ]
    writeup.build_html(
        "--only", "soybean", "--only", "lab", *(f"--set={setting}" for setting in settings)
    )
    prose = writeup.read_prose()
    assert "R1 38 38 33 R2 34 35 34" in prose and "test error of 20.50%" in prose
    assert "not the course’s" not in prose and "synthetic" not in prose
    assert "The lab’s text asks for ‹C› up to 100" in prose


def test_new_question_example_from_manual_builds(writeup):
    manual = (CHECKOUT / "docs/writeup.md").read_text("utf-8").partition("## Adding a question")[2]
    plot, argument, answer, *_ = map(textwrap.dedent, re.findall(r"(?s)```\w+\n(.*?) *```", manual))
    writeup.edit_file("analyses/plots/boosting.py", "def plot_errors(", f"{plot}\ndef plot_errors(")
    results_path = "analyses/results/boosting.py"
    writeup.edit_file(
        results_path, "    stages: Table\n", "    stages: Table\n    median_plot: Figure\n"
    )
    writeup.edit_file(results_path, "rho=RHO,", f"rho=RHO, {argument}")
    with (writeup.root / "templates/boosting.md.j2").open("a") as template:
        template.write(f"\n{answer}")
    writeup.build_html("--only", "boosting")
    assert "In Figure 2 the median ends at 0.119." in writeup.read_prose()


@pytest.mark.parametrize("section", EXPECTED_TEXT_BY_SETTING)
def test_template_branches_are_whole_paragraphs_without_nesting(section):
    source = (CHECKOUT / f"templates/{section}.md.j2").read_text("utf-8")
    assert max(map(len, source.splitlines())) <= 100
    assert not re.search(r"selectattr|rejectattr|\bmap\(", source)
    plain_jinja = re.sub(r"{% (end)?(show|claim|summary).*?%}|{#.*?}|{(?={{)", "", source)
    tree = jinja2.Environment().parse(plain_jinja)
    assert not tree.find(jinja2.nodes.CondExpr)
    for branch in tree.find_all(jinja2.nodes.If):
        for node in [*branch.body, *branch.else_]:
            assert not isinstance(node, jinja2.nodes.If) and not node.find(jinja2.nodes.If)
    # Each branch consists of whole paragraphs, so its tags are set off by blank lines.
    assert source.count("{% if ") == len(re.findall(r"\n\n{% if .* %}\n", source))
    assert source.count("{% endif") == len(re.findall(r"\n{% endif %}\n(\n|\Z)", source))
