"""`report export` overwrites only its own files, and uses the styles of reference.docx."""

import shutil

from PIL import Image

from tests.support.docx import WordFile, read_parts, select_xpath, write_parts
from tests.support.harness import CHECKOUT, create_manual_project, require_program

DOCX = "build/export/writeup.docx"


def run_export(project, *arguments):
    require_program("pandoc")
    run = project.run_command("export", *arguments)
    assert (run.exit_code, run.stderr) == (0, ""), run.stderr
    return WordFile(project.root / DOCX)


def write_figure_template(project, count):
    Image.new("RGB", (40, 30), "red").save(project.root / "red.png")
    project.write_template("".join(f"![Red.](red.png){{#f{n}}}\n\n" for n in range(count)))


def test_an_edited_word_file_is_never_replaced(project):
    docx = project.root / DOCX
    project.write_template("First.")
    run_export(project)
    shutil.rmtree(project.root / "build/cache")
    assert run_export(project, "--set", "document.title=Second").get_texts_with_style("Title") == [
        "Second"
    ]

    parts = read_parts(docx)
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"First.", b"Edited.")
    write_parts(docx, parts)
    edited = docx.read_bytes()
    shutil.rmtree(project.root / "build/cache")
    run = project.run_command("export")
    assert run.exit_code == 1 and docx.read_bytes() == edited
    assert run.stderr.startswith(f"{DOCX}: has been edited since it was exported")
    assert run.stderr.endswith("Then export again.\nNothing was exported.\n")

    docx.rename(docx.with_name("mine.docx"))
    assert "First." in run_export(project).get_texts("w:p")
    assert docx.with_name("mine.docx").read_bytes() == edited


def test_user_files_are_kept_and_obsolete_figures_are_deleted(project):
    require_program("pandoc")
    figures = project.root / "build/export/figures"
    write_figure_template(project, 3)
    user_files = [
        project.write_file(DOCX, "user content"),
        project.write_file(figures / "figure-1.png", "user content"),
    ]
    run = project.run_command("export")
    assert run.exit_code == 1 and run.stderr.count("already exists") == 2
    assert [file.read_text() for file in user_files] == ["user content"] * 2

    user_files[0].unlink()
    user_files[1].rename(figures / "figure-9.png")
    run_export(project)
    (figures / "figure-3.png").write_text("retouched")
    write_figure_template(project, 1)
    run_export(project)
    remaining = sorted(path.name for path in figures.iterdir())
    assert remaining == ["figure-1.pdf", "figure-1.png", "figure-3.png", "figure-9.png"]


def test_reference_document_contributes_styles_but_no_content(project):
    write_figure_template(project, 1)
    parts = run_export(project).parts
    # As a German Word would save it, with other margins and a blue heading, and with no captions.
    styles = parts["word/styles.xml"].replace(b'"Heading1"', b'"berschrift1"')
    styles = styles.replace(b'"Normal"', b'"Standard"').replace(
        b'name w:val="Standard"', b'name w:val="Normal"'
    )
    styles = styles.replace(b'<w:sz w:val="29"/>', b'<w:color w:val="0000EE"/>')
    styles = styles.replace(b"Table Caption", b"Other").replace(b"TableCaption", b"Other")
    document = parts["word/document.xml"].replace(b'w:left="1656"', b'w:left="3000"')
    write_parts(
        project.root / "templates/reference.docx",
        {**parts, "word/styles.xml": styles, "word/document.xml": document},
    )

    project.write_template("# Head\n\n| a |\n|---|\n| b |\n\n: Few. {#few}")
    word = run_export(project, "--set", "document.paper=a4")
    assert word.get_texts_with_style("berschrift1")[0] == "1 Head"
    assert select_xpath(word.styles, "w:style[@w:styleId='berschrift1']//w:color/@w:val") == [
        "0000EE"
    ]
    assert word.get_texts_with_style("TableCaption") == ["Table 1. Few."]
    defined = set(select_xpath(word.styles, "w:style/@w:styleId"))
    assert {"TableCaption", *select_xpath(word.styles, "//w:basedOn/@w:val")} <= defined
    assert word.select_in_body("w:sectPr/w:pgMar/@w:left | w:sectPr/w:pgSz/@w:w") == [
        "11906",
        "3000",
    ]
    assert "Red." not in " ".join(word.get_texts("w:p"))
    assert [name for name in word.parts if "media" in name] == []

    project.write_file("templates/reference.docx", "not a Word file")
    assert project.run_command("export").stderr.startswith(
        "templates/reference.docx: this file is corrupt"
    )


def test_missing_pandoc_error_gives_the_install_command(project, tmp_path):
    (tmp_path / "dnf").touch(mode=0o755)
    project.env["PATH"] = str(tmp_path)
    assert "To install it: sudo dnf install pandoc\n" in project.expect_failure(command="export")
    assert not (project.root / "build/export").exists()


def test_the_notebook_example_simulates_once(tmp_path):
    project = create_manual_project((CHECKOUT / "docs/notebooks.md").read_text("utf-8"), tmp_path)
    project.edit_file(
        "analyses/decay.py", "    return np.random", '    print("simulating")\n    return np.random'
    )
    first = project.run_command("build", "--format", "html")
    project.edit_file("analyses/decay.py", "lifetime (days)", "days lived")
    second = project.build_html()  # which fails if anything is printed
    assert first.stderr.strip() == "simulating" and "decay" in second.run_reasons
