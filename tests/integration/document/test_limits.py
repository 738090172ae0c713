"""An oversized document is rejected at the line where it exceeds a limit."""


def test_oversized_list_paragraph_or_tables_fail_at_their_line(project):
    project.write_template("First.\n\n{% for i in range(30000) %}- x\n{% endfor %}")
    assert "30,000 paragraphs, headings and list items" in project.collect_diagnostics()[3]
    project.write_template("First.\n\n{% for i in range(10001) %}{{ i }} {% endfor %}end.")
    assert "20,000 values and text fragments" in project.collect_diagnostics()[3]
    project.write_analysis(
        "return Results(Table(pd.DataFrame([[1] * 26] * 1000)))", preamble="import pandas as pd"
    )
    project.write_template("{% show a.value %}Ones.{% endshow %}\n" * 5)
    assert list(project.collect_diagnostics()) == [4]
