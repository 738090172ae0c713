"""`read_table` in a build: values reach the document, and errors point to the data file."""

import shutil

import pytest

from tests.support.data_files import TABLES, make_csv, make_workbook, write_file

GROUPED = make_workbook(
    [
        ["Site", "Yield", None, "Cost", None],
        [None, 2023, 2024, 2023, 2024],
        ["North", 1, 2, 3, 4],
        ["South", 5, 6, 7, 8],
    ],
    merge=["A1:A2", "B1:C1", "D1:E1"],
)

FILES = {
    "typed.csv": "who,paid\nA,TRUE\nB,FALSE\nC,TRUE\n",
    "native.xlsx": make_workbook([["paid", "x"], [True, 1.234], [False, 2.125], [True, "3,5"]]),
    "grouped.xlsx": GROUPED,
    "total.csv": "shop,sales\nA,10\nB,25\nTotal,35\n",
    "regions.csv": "region,n\nEU,1\nNA,2\nAPAC,3\n",
    "percent.csv": make_csv("12%", "15", "7%"),
    "quoted.csv": 'n,note\n1,"first line\n# last line"\n2,x\n',
}


@pytest.fixture
def data_project(project):
    """A project with all of the irregular files in data/."""
    shutil.copytree(TABLES, project.root / "data")
    for name, content in FILES.items():
        write_file(project.root / "data" / name, content)
    return project


def test_build_renders_values_from_irregular_files(data_project):
    expected = {
        '(read("typed.csv").paid == True).sum()': 2,
        '(read("native.xlsx").paid == True).sum()': 2,
        'read("native.xlsx").x.tolist()': [1.234, 2.125, 3.5],
        'read("flags.tsv", flags=["u"]).BG.max()': 109.6,
        'str(read("form-times.csv").Timestamp.max())': "2024-04-07 18:24:18+00:00",
        'read("survey.csv").Q2.head(3).tolist()': [23, 23, 19],
        'read("survey.csv", skiprows=[1, 2]).Q1[0]': 3,
        'read("units-row.csv")["Channel A"][0]': 0.0511,
        'read("colon-for-missing.tsv", na_values=":", flags="u").BE.count()': 19,
        'read("merged-groups.xlsx").groupby("Site").Yield.sum().tolist()': [60, 6],
        'read("grouped.xlsx")["Cost 2024"].sum()': 12,
        'read("two-sheets.xlsx", sheet=1).v.sum()': 2,
        'read("total.csv", totals="drop").sales.sum()': 35,
        'read("total.csv", totals="keep").sales.sum()': 70,
        'read("regions.csv", text=["region"]).region.tolist()': ["EU", "NA", "APAC"],
        'read("quoted.csv").note[0]': "first line\n# last line",
    }
    imports = """
        from report import read_table
        def read(name, **options):
            return read_table(f"data/{name}", **options)
    """
    data_project.write_analysis(f"[{', '.join(expected)}]", preamble=imports)
    data_project.write_template("The largest is {{ a.value[3] }}.")
    data_project.build_html()
    assert dict(zip(expected, data_project.read_value(), strict=True)) == expected
    assert "The largest is 109.6." in data_project.read_prose()
    assert data_project.build_html().run_reasons == {}


@pytest.mark.parametrize(
    ("name", "location", "hint"),
    [
        ("flags.tsv", ":3:", 'flags=["u"]'),
        ("colon-for-missing.tsv", ":5:", 'na_values=[":"]'),
        ("unsaved-formulas.xlsx", ":2:", "Open the workbook"),
        ("two-sheets.xlsx", ":", "pass sheet="),
        ("total.csv", ":4:", 'totals="drop" to omit such rows, or totals="keep"'),
        ("regions.csv", ":3:", 'text=["region"]'),
        ("percent.csv", ":3:", '"15" has no % sign'),
    ],
)
def test_build_error_reports_data_file_line_and_hint(data_project, name, location, hint):
    data_project.write_analysis(
        f'len(read_table("data/{name}"))', preamble="from report import read_table"
    )
    data_project.write_template("{{ a.value }}")
    message = data_project.expect_failure()
    assert f"data/{name}{location}" in message and hint in message
