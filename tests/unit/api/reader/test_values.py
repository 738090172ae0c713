"""`read_table` returns correct values or reports the cause, and accepts ordinary tables."""

import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report import DataError, read_table
from tests.support.data_files import TABLES, make_csv, make_workbook, write_file

NAN = float("nan")


def make_workbook_with_cell(reference):
    """Return a small workbook with an extra cell at `reference`."""
    workbook, buffer = (
        openpyxl.load_workbook(io.BytesIO(make_workbook([["x", "y"], [1, 2]]))),
        io.BytesIO(),
    )
    workbook.active[reference] = "stray"
    workbook.save(buffer)
    return buffer.getvalue()


def replace_in_workbook(content, old, new):
    """Replace `old` with `new` in a workbook's XML, for content that openpyxl cannot write."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as original, zipfile.ZipFile(buffer, "w") as modified:
        assert any(old in original.read(name) for name in original.namelist())
        for name in original.namelist():
            modified.writestr(name, original.read(name).replace(old, new))
    return buffer.getvalue()


def parse_dates(*texts):
    return list(pd.to_datetime(list(texts), format="ISO8601"))


def make_case_id(value):
    return ascii(value)[:30] if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["true", "False", "TRUE"], [True, False, True]),
        (["TRUE", "", "NA", "FALSE"], [True, pd.NA, pd.NA, False]),
        (["12%", "0", "7.5%"], [0.12, 0, 0.075]),
        (["₹1,23,456.50", "–5.5"], [123456.5, -5.5]),
        (["1,200.50-", "3.25"], [-1200.5, 3.25]),
        (["Jose\u0301", "José"], ["José", "José"]),
        (["1000000000000000000000", "0.5"], [1e21, 0.5]),
        (["9007199254740993", "", "1"], [9007199254740993, pd.NA, 1]),
        (["2024/1/5 9:05 pm", "2024-01-06"], parse_dates("2024-01-05 21:05", "2024-01-06")),
        (["Mon, 15 Jan 2024 10:00:00 -0500"], parse_dates("2024-01-15 15:00Z")),
        (["2024-01-15 10:00:00 UTC"], parse_dates("2024-01-15 10:00Z")),
        (
            ["March 2nd, 2024 at 12:30 AM", "05JAN2024"],
            parse_dates("2024-03-02 00:30", "2024-01-05"),
        ),
    ],
    ids=str,
)
def test_column_type_is_inferred(tmp_path, cells, expected):
    assert read_table(write_file(tmp_path / "t", make_csv(*cells))).x.tolist() == expected


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ticket", ["113803", "A/5 21171", "373450", "330877", "PC 17599", "17463", "349909"]),
        ("stock", ["85123A", "71053", "84406B", "22752", "21730", "22633"]),
        ("InvoiceNo", [*map(str, range(536365, 536400)), "C536379"]),
        ("icd_code", ["250.01", "401.9", "V45.81", "428.0"]),
        ("chromosome", [*map(str, range(1, 23)), "X", "Y", "MT"]),
        ("doors", ["2", "3", "4", "5more"] * 3),
        ("size", ["38", "40", "42", "XL"] * 4),
        ("verdict", ["true", "false", "mixed"] * 3),
        ("version", ["1.2.10", "1.3.0", "2.0.1"]),
        ("term", ["36 months", "60 months", "36 months"]),
        ("quarter", ["2024-Q1", "2024-Q2", "2024-Q3"]),
        ("file", ["2024-01-05_run1.csv", "2024-01-06_run2.csv"]),
        ("title", ["Dune", "1984", "Emma", "Ulysses"]),
    ],
)
def test_identifiers_and_categories_stay_text(tmp_path, name, cells):
    assert (
        read_table(write_file(tmp_path / "t", make_csv(*cells, name=name)))[name].tolist() == cells
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["M", "F"],
        ["MALE", "FEMALE"],
        ["PASS", "FAIL"],
        ["YES", "NO"],
        ["red", "blue"],
        ["Asia", "America"],
    ],
)
def test_na_among_words_is_missing(tmp_path, cells):
    assert read_table(write_file(tmp_path / "t", make_csv(*cells, "NA"))).x.count() == 2


SALES = "shop,n,sum\nA,10,1.5\nB,25,2.5\nC,7,4.25\n"
ORDERS = make_workbook([["item", "fee"], ["a", 5], ["b", None], ["c", 7]], merge=["B2:B3"])
FORMULA = make_workbook([["x", "y"], [1, "=A2*2"], [2, "=A3*2"]])
NOON, DAY = datetime.time(12), datetime.datetime(2024, 2, 1)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("t,V\ns,mV\n1,2\n3,4\n", {}, {"t": [1, 3], "V": [2, 4]}),
        ("who,mass\n,[kg]\nA,2\nB,4\n", {}, {"who": ["A", "B"], "mass": [2, 4]}),
        ("Model,X1\nRate,5\n\nt,V\n(s),(V)\n1,2\n3,4\n5,6\n7,8\n", {}, {"t": [1, 3, 5, 7], "V": [2, 4, 6, 8]}),
        ("k,a,a\n,min,max\nx,1,2\ny,3,4\n", {}, {"k": ["x", "y"], "a min": [1, 3], "a max": [2, 4]}),
        ("c,1/22/20,1/23/20\nA,1,2\nB,3,4\n", {}, {"c": ["A", "B"], "1/22/20": [1, 3], "1/23/20": [2, 4]}),
        ("ann,TRUE\nbob,FALSE\n", {}, {"column 1": ["ann", "bob"], "column 2": [True, False]}),
        ("0,1,2,3\n4,5,6,7\n", {}, {f"column {i + 1}": [i, i + 4] for i in range(4)}),
        ("a,b\n1,2\n3,4\n\nSource: our survey\n", {}, {"a": [1, 3], "b": [2, 4]}),
        ("colour\n#f00\nred\n#0f0\n", {}, {"colour": ["#f00", "red", "#0f0"]}),
        ('#,note\n#1,"a\n% b\n// c"\n#2,d\n', {}, {"#": ["#1", "#2"], "note": ["a\n% b\n// c", "d"]}),
        ("1,5;2,5\n3,5;4,5\n", {}, {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        ("m, kg;h, cm\n1,5;2,5\n3,5;4,5\n", {}, {"m, kg": [1.5, 3.5], "h, cm": [2.5, 4.5]}),
        ("n,tags\n1,a;b\n2,c;d\n", {}, {"n": [1, 2], "tags": ["a;b", "c;d"]}),
        ("A,70,80,90\nB,65,60,88\nC,90,95,70\n", {}, {"column 1": ["A", "B", "C"], "column 2": [70, 65, 90], "column 3": [80, 60, 95], "column 4": [90, 88, 70]}),
        ("k,gdp,up\n,USD bn,%\nA,1.5,2\nB,2.5,3\n", {}, {"k": ["A", "B"], "gdp": [1.5, 2.5], "up": [2, 3]}),
        ("k,q1\nFull name,How old are you?\nA,31\nB,41\n", {}, {"k": ["A", "B"], "q1": [31, 41]}),
        ("n,T\nRN,Deg C\n,Avg\n1,1.5\n2,1.6\n", {}, {"n": [1, 2], "T": [1.5, 1.6]}),
        ("a:b\n1:2\n", {"sep": ":"}, {"a": [1], "b": [2]}),
        ("v\n1,5\n2,25\n", {"sep": ";", "decimal": ","}, {"v": [1.5, 2.25]}),
        ('"a;b\n7;8\nx,y\n1,2\nend\n', {"skiprows": 2, "skipfooter": 1}, {"x": [1], "y": [2]}),
        ("x,y\n-999.0,1\n2.5,-999\n", {"na_values": -999}, {"x": [NAN, 2.5], "y": [1, NAN]}),
        ("x,y\nm,d\n1,2\n", {"na_values": ["m", "d"]}, {"x": [NAN, 1], "y": [NAN, 2]}),
        ("r,n\nEU,1\nNA,2\n", {"na_values": ["NA"]}, {"r": ["EU", None], "n": [1, 2]}),
        ("x,y\n1.5*,Peru\n2 u,Palau\n", {"flags": ["*", "u"]}, {"x": [1.5, 2], "y": ["Peru", "Palau"]}),
        ("d\n15.01.24\n", {"day_first": True}, {"d": parse_dates("2024-01-15")}),
        ("firm,n\nShell,5\nBP,4\nTotal,7\n", {}, {"firm": ["Shell", "BP", "Total"], "n": [5, 4, 7]}),
        ("k,n\na,1\nb,2\nc,3\nd,6\n", {}, {"k": list("abcd"), "n": [1, 2, 3, 6]}),
        ("y,n\n2020,1\n2021,2\nTotal,3\n", {"totals": "drop"}, {"y": [2020, 2021], "n": [1, 2]}),
        ("y,n\n2020,1\n2021,2\nTotal,3\n", {"totals": "keep"}, {"y": ["2020", "2021", "Total"], "n": [1, 2, 3]}),
        ("k,n\na,1\nb,2\nSubtotal,3\nc,4\nSubtotal,4\nTotal,7\n", {"totals": "drop"}, {"k": list("abc"), "n": [1, 2, 4]}),
        (make_workbook([["x"], [1.234], [1e-30], [1 / 3], [0.1 + 0.7], ["2,5"]]), {}, {"x": [1.234, 1e-30, 1 / 3, 0.8, 2.5]}),
        (make_workbook([["x"], [1.234], ["1.500"]]), {"decimal": ","}, {"x": [1.234, 1500]}),
        (make_workbook([["d", "t"], [DAY, NOON], ["13/02/2024", NOON]]), {}, {"d": parse_dates("2024-02-01", "2024-02-13"), "t": [NOON, NOON]}),
        (make_workbook([["t"], [datetime.timedelta(hours=30)]]), {}, {"t": [pd.Timedelta(hours=30)]}),
        (make_workbook([["p"], [0.12], ["15%"]]), {}, {"p": [0.12, 0.15]}),
        (make_workbook([["Title"], ["a", "b", "c"], [1, 2, 3], [4, 5, 6]], merge=["A1:C1"]), {}, {"a": [1, 4], "b": [2, 5], "c": [3, 6]}),
        (make_workbook([["who", None, "n"], ["A", None, 1], ["B", None, 2]], merge=["A1:B1", "A2:B2", "A3:B3"]), {}, {"who": ["A", "B"], "n": [1, 2]}),
        (make_workbook([["k", "Mass", None], [None, "dry", "wet"], ["a", 1, 2]], merge=["A1:A2", "B1:C1"]), {}, {"k": ["a"], "Mass dry": [1], "Mass wet": [2]}),
        (make_workbook([["dose", "n"], [10, 1], [None, 2]], merge=["A2:A3"]), {}, {"dose": [10, 10], "n": [1, 2]}),
        (make_workbook([["Who", None, "Size", None], ["k", "c", "w", "h"], ["a", "b", 1, 2]], merge=["A1:B1", "C1:D1"]), {}, {"k": ["a"], "c": ["b"], "w": [1], "h": [2]}),
        (make_workbook([[None, 2023, None, 2024, None], ["k", "n", "%", "n", "%"], ["a", 1, 2, 3, 4]], merge=["B1:C1", "D1:E1"]), {}, {"k": ["a"], "2023 n": [1], "2023 %": [2], "2024 n": [3], "2024 %": [4]}),
        (make_workbook([["k", "team"], ["a", "red"]], [["team", "n"], ["red", 1]]), {}, {"k": ["a"], "team": ["red"]}),
        (make_workbook_with_cell("H200"), {}, {"x": [1], "y": [2]}),
        ("k,n\n-,-\na,1\n", {}, {"k": ["a"], "n": [1]}),
        ("say,n\na,1\nb,2\nall ok,3\nc,5\nall bad,1\nall fine,2\nd,4\n", {}, {"say": ["a", "b", "all ok", "c", "all bad", "all fine", "d"], "n": [1, 2, 3, 5, 1, 2, 4]}),
        (ORDERS, {"merged": "once"}, {"item": list("abc"), "fee": [5, NAN, 7]}),
        (ORDERS, {"merged": "repeat"}, {"item": list("abc"), "fee": [5, 5, 7]}),
        (replace_in_workbook(FORMULA, b"<v></v>", b"<v>2</v>"), {}, {"x": [1, 2], "y": [2, 2]}),
        (make_workbook([["k", "n"], ["a", 1]], [["Notes"], ["None yet"]], [["k", "m"], ["a", "=1"]]), {}, {"k": ["a"], "n": [1]}),
        (make_workbook([["Notes"], ["None yet"]], [["k", "n"], ["a", 1]]), {"sheet": "S2"}, {"k": ["a"], "n": [1]}),
    ],
    ids=make_case_id,
)  # fmt: skip
def test_table_structure_and_values_are_detected(tmp_path, content, options, expected):
    actual = read_table(write_file(tmp_path / "t", content), **options)
    pd.testing.assert_frame_equal(
        actual, pd.DataFrame(expected), check_dtype=False, check_exact=True
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (make_csv("120", "95 p", "87", "1300 e", "44", "61 b", "7", "8 x", "90"), 'flags=["p"]'),
        (make_csv("1.5 e", "2.5 e", "3.5 p", "4.5"), 'flags=["e"]'),
        (make_csv("1.5", "a", "2.5", "b", "3.5", "c", "4.5", "d", "5.5"), '"a" does not match'),
        (make_csv(*["1", "2", "3", "refused"] * 3), 'na_values=["refused"]'),
        (make_csv("1.5", "2.5", "012", "3.5"), '"012" does not match'),
        (make_csv("TRUE", "FALSE", "TRUE", "ture"), '"ture" does not match'),
        (make_csv("2024-01-05", "2024-01-06", "7"), '"7" does not match'),
        (make_csv("2024/04/07 8:54:18 PM CST"), "unsupported format or time zone"),
        (make_csv("15. März 2024", "2. Mai 2024"), "is a date with an unsupported format"),
        (make_csv("15-01-24", "16-01-24"), "may have the year first or last"),
        (make_csv("2024-01-05 10:00Z", "2024-01-05 11:00"), "has no time zone"),
        (make_csv("10", "12", "sick", "20", "3", "excused", "9"), '"sick" does not match'),
        (make_csv(*map(str, range(11)), *["Withdrew"] * 3), '"Withdrew" does not match'),
        ("k,v\na,:\nb,7.5\nc,101\nd,:\ne,:\n", 'na_values=[":"]'),
        ("k,v\na,<0.1\nb,<0.1\nc,<0.1\nd,12.5\ne,3.5\n", '"<0.1" does not match'),
        (make_csv("DE", "NA", "ZA"), '"NA" may be a code'),
        (make_csv("Europe", "NA", "Africa"), '"NA" may be a code'),
        ("k,a,b\nA,(D),(S)\nB,1.5,2.5\nC,3.5,4.5\nD,5.5,6.5\n", '"(D)" does not match'),
        ("a,b\n1.5 u,2.5 p\n1.5,2.5\n3.5,4.5\n5.5,6.5\n", '"1.5 u" does not match'),
        ("dose,0.1,1,10\nA,5,3,1\nB,6,4,2\n", "header=True or header=False"),
        (SALES + "Gesamt,42,8.25\n", 'line 5, column 1: this row ("Gesamt") is the sum of'),
        (SALES + "World,42,8.25\n", "line 5, column 1: this row"),
        (SALES + ",,8.25\n", "line 5, column 1: this row is the sum of"),
        (SALES + "TOTAL:,,8.3\nMean,14,2.75\n", "line 5, column 1: this row"),
        ("k,n\nAll shops,30\nA,10\nB,20\n", "line 2, column 1: this row"),
        ("k;n\nA;1.000,5\nB;2.000,5\nSumme;3.001,0\n", "line 4, column 1: this row"),
        (make_workbook([["x"], [1.5], ["1,234"]]), '"1,234" may have a decimal separator'),
        (make_workbook([["x"], [1.5], [2.5], [DAY]]), '"2024-02-01" does not match'),
        (make_workbook([["x"], [1], [2], [True]]), '"TRUE" does not match'),
        (make_workbook([["x"], [NOON], [NOON], ["late"]]), '"late" does not match'),
        (make_workbook([["x"], [15], ["12%"]]), '"15" has no % sign'),
        (ORDERS, 'sheet "S1", line 2, column 2: "5" is merged over 2 rows'),
        (
            replace_in_workbook(FORMULA, b"<v></v>", b"<v>0</v>"),
            "line 2, column 2: this formula has no saved",
        ),
        (
            make_workbook([["Read me"], ["See the next sheet"]], [["k", "n"], ["a", 1]]),
            'sheet="S2"',
        ),
        (make_workbook([["k", "n"], ["a", 1]], [["May"], [], ["n", "k"], [2, "b"]]), 'sheet="S2"'),
        (make_workbook_with_cell("XFD1048576"), "line 1048576, column 16384: this cell is far"),
        (make_workbook_with_cell("C1000000"), "line 1000000, column 3: this cell is far"),
        (replace_in_workbook(FORMULA, b"</sheetData>", b""), "is not a readable workbook"),
        (b"x\n" + b"\n" * 5_000_000, "the limit is 5,000,000"),
    ],
    ids=make_case_id,
)
def test_ambiguous_or_invalid_content_is_rejected(tmp_path, content, message):
    with pytest.raises(DataError) as exc_info:
        read_table(write_file(tmp_path / "t", content))
    assert message in str(exc_info.value)


@pytest.mark.parametrize("options", [{"header": 0}, {"totals": "skip"}, {"sep": r"\s+"}])
def test_invalid_option_value_is_rejected(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        read_table(TABLES / "survey.csv", **options)


@settings(max_examples=60)
@given(
    cents=st.lists(st.integers(1, 10**8), min_size=2, max_size=30),
    label=st.sampled_from(["Total", "TOTAL", "Grand total", "Sum", "Totaal"]),
    amount_format=st.sampled_from(["{:.2f}", "${:,.2f}"]),
)
def test_total_row_requires_the_totals_option(tmp_path_factory, cents, label, amount_format):
    amounts = [cent / 100 for cent in cents]
    content = (
        make_csv(*map(amount_format.format, amounts))
        + f'{label},"{amount_format.format(sum(amounts))}"\n'
    )
    path = write_file(tmp_path_factory.getbasetemp() / "totals.csv", content)
    with pytest.raises(DataError, match="totals="):
        read_table(path)
    assert read_table(path, totals="drop").x.tolist() == amounts
    assert len(read_table(path, totals="keep")) == len(amounts) + 1
