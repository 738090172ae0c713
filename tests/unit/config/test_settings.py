"""Loading and validation of the `[document]` settings."""

import pytest

from report.config.loading import load_project
from report.diagnostics import BuildError
from report.model.settings import Author
from report.tracking.project_files import TrackedFiles


def load_document_settings(project, text, *overrides):
    project.write_config(text)
    files = TrackedFiles(project.root)
    return load_project(project.root, files, lambda *_, compute: compute(), overrides).document


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("authors = ['A', { nam = 'B' }]", ':4: author 2 has no setting "nam". Did you mean "name"?'),
        ("authors = [3]", ":4: author 1 should be a name in quotes or { name ="),
        ("[[document.authors]]\nname = 'A'\n[[document.authors]]\nname = 'B'\nemail = 'b'", ':8: author 2 has the email "b", which has no @'),
        ("lists = ['figure']", ":4: document setting lists has an item that should be 'figures' or 'tables'"),
        ("lists = ['tables', 'tables']", ":4: document setting lists should not contain duplicates"),
        ("style = 'modern'", ":4: document setting style should be a table"),
        ("[document.style]\nsize = 11\nmargins = '1in'", ':6: document.style has no setting "margins". Did you mean "margin"?'),
        ("[document.style]\nmargin = 25", ":5: document.style setting margin should be one length in mm"),
        ("[document.style]\nmargin = '1in 2in'", ":5: document.style setting margin should be one length"),
        ("[document.style]\nmargin = '25cm'", ":5: document.style setting margin makes the text too narrow"),
        ("[document.style]\nmargin = '0mm'", ':5: document.style setting margin should be "0.25in" or more'),
        ("[document.style]\nsize = '11pt'", ":5: document.style setting size should be a valid number"),
        ("[document.style]\nsize = nan", ":5: document.style setting size should be a number of points from 6 to 24"),
        ("[document.style]\nspacing = 150", ":5: document.style setting spacing should be from 0.8 to 3"),
        ("[document.style]\naccent = 'red; color: blue'", ":5: document.style setting accent should be an opaque color"),
        ("[document.style]\nfont = ['A', 'b.ttf']", ":5: document.style setting font should be one font family name"),
    ],
)  # fmt: skip
def test_invalid_setting_is_reported_with_its_name_and_line(project, text, message):
    with pytest.raises(BuildError) as error:
        load_document_settings(project, text)
    assert f"report.toml{message}" in str(error.value)


def test_settings_are_normalized(project):
    text = "authors = ['A', { name = 'B', affiliation = ['C'] }]\n[document.style]\naccent = 'Navy'"
    document = load_document_settings(
        project, text, "document.style.margin=1in", "document.lists=tables"
    )
    assert document.authors == ["A", Author("B", ["C"])] and document.lists == ["tables"]
    assert document.style.accent == "#000080" and document.geometry.text_width == 468


def test_override_path_is_relative_to_the_working_directory(project, monkeypatch):
    monkeypatch.chdir(project.root / "templates")
    overrides = "document.citations=apa.csl", "document.style={logo='l.png', font=['f.ttf']}"
    document = load_document_settings(project, "", *overrides)
    assert (document.citations, document.style.logo) == ("templates/apa.csl", "templates/l.png")
    assert document.style.font_files == ("templates/f.ttf",)
    document = load_document_settings(
        project, "", "document.citations=author-year", "document.style.font=Noto Sans"
    )
    assert (document.citations, document.style.font_name) == ("author-year", "Noto Sans")
