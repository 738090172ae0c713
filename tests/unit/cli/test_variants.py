"""Parsing the list or the table that is passed to `--each`."""

import pytest

from report import DataError, read_table
from report.cli.each.variants import read_variants
from report.cli.terminal import format_error
from report.diagnostics import BuildError
from tests.support.data_files import make_workbook, write_file


@pytest.fixture
def parse_each(tmp_path, monkeypatch):
    """A function that parses an `--each` argument, after writing `table` to that path."""
    monkeypatch.chdir(tmp_path)

    def parse(argument, table=None):
        if table is not None:
            (tmp_path / argument).write_bytes(table.encode() if isinstance(table, str) else table)
        return read_variants(argument)

    return parse


def test_names_stay_text_and_become_safe_file_names(parse_each):
    table = '\ufeffid;a.x\n1.10;1\n/etc/x;2\n..;3\n"C:\\y";4\n\n#5;5\nnul;6\nZoë;7\n'
    names = [variant.file_name for variant in parse_each("t.csv", table)]
    assert names == ["1.10", "_etc_x", "_.", "C__y", "#5", "_nul", "Zoë"]
    assert [variant.name for variant in parse_each("a.x=[1, 2.5, true]")] == ["1", "2.5", "true"]


def test_single_column_is_never_split(parse_each):
    variants = parse_each("t.csv", "sample name\nTube 1\nTube 2\nTube 3;4\n")
    assert [variant.name for variant in variants] == ["Tube 1", "Tube 2", "Tube 3;4"]


def test_workbook_is_accepted_as_table(parse_each, tmp_path):
    write_file(tmp_path / "t.xlsx", make_workbook([["id", "a.x"], [1001, 0.5], ["007", True]], []))
    values = [(variant.name, variant.overrides[0].value.value) for variant in parse_each("t.xlsx")]
    assert values == [("1001", 0.5), ("007", True)]


def test_uncalculated_formula_fails_as_in_read_table(parse_each, tmp_path):
    write_file(tmp_path / "t.xlsx", make_workbook([["id", "a.x"], ["p", 1], ["q", "=B2*2"]]))
    with pytest.raises(DataError) as expected:
        read_table("t.xlsx")
    with pytest.raises(BuildError) as actual:
        parse_each("t.xlsx")
    assert str(actual.value) == str(expected.value) and str(actual.value).startswith("t.xlsx:3: ")


@pytest.mark.parametrize("error_value", ["#N/A", "#DIV/0!"])
def test_error_cell_is_not_read_as_empty(parse_each, tmp_path, error_value):
    write_file(tmp_path / "t.xlsx", make_workbook([[], ["id", "a.x"], ["p", error_value]]))
    with pytest.raises(BuildError) as error:
        parse_each("t.xlsx")
    assert str(error.value).startswith("t.xlsx:3: ")
    assert f"column 2: expected a value, got the error {error_value}." in str(error.value)


def test_workbook_with_two_tables_is_rejected(parse_each, tmp_path):
    write_file(tmp_path / "t.xlsx", make_workbook([["id"], ["p"]], [["id"], ["q"]]))
    with pytest.raises(BuildError, match="has 2 non-empty sheets; expected 1"):
        parse_each("t.xlsx")


def test_malformed_row_is_not_quoted_in_error(parse_each, tmp_path):
    with pytest.raises(BuildError) as error:
        parse_each("t.csv", 'id,a.password\np,"hunter22\n')
    message = format_error(error.value, tmp_path)
    assert message.startswith("t.csv:2: ") and "hunter22" not in message


@pytest.mark.parametrize(
    ("argument", "table", "message"),
    [
        ('a.x=["North", "north"]', None, '"north" and "North" would both be written'),
        ("t.csv", "id\na/b\na:b", 't.csv:3: "a:b" and "a/b" would both be written to a_b.pdf'),
        ("t.csv", "id\nZo\u00eb\nZoe\u0308", "would both be written"),
        ("t.csv", "id,a.x\n,1", "t.csv:2: this report has no name"),
        ("t.csv", "id\n" + "é" * 100, "t.csv:2: this name is too long"),
        ("t.csv", 'id,a.x\n"p\nq",1\nr', "t.csv:4: this row has 1 cells, and the header has 2"),
        ("t.csv", 'id,a.x\np,"1\nq,2', "t.csv:2: line 2, column 2: a quote is not closed"),
        ("t.csv", "id,a.x,a.x\np,1,2", 't.csv:1: two columns are named "a.x"'),
        ("t.csv", "id,a.x\n", "expected 1 to 100,000 reports, got 0"),
        ("t.csv", b"id\nZo\xeb", "t.csv:2: this is not UTF-8"),
        ("t.csv", "id\np".encode("utf-16-le"), "t.csv: this is not UTF-8"),
        ("t.xlsx", "id", "t.xlsx: is not a readable workbook"),
        ("absent.csv", None, "there is no such file"),
        ("a.x=North", None, "expected a list of scalar values"),
        ('a.password=["p", "q"]', None, "--each a.password=********: a.password is a secret"),
    ],
)
def test_invalid_list_or_table_is_rejected(parse_each, argument, table, message):
    with pytest.raises(BuildError) as error:
        parse_each(argument, table)
    assert message in str(error.value)
