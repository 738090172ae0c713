"""`read_table` returns the same table for any file format, or reports the error's location."""

import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report import read_table
from report.api.reader.files import MAX_FILE_BYTES
from report.diagnostics import DataError
from tests.support.harness import CHECKOUT, get_external_file


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **options)

    return write_and_read


def to_workbook(text):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["A title"])
    workbook.active.append([])
    frame = pd.read_csv(io.StringIO(text))
    for row in [frame.columns, *frame.itertuples(index=False)]:
        workbook.active.append([None, *row])
    workbook.save(buffer)
    return buffer.getvalue()


def to_european_csv(text):
    header, body = text.replace(",", ";").split("\n", 1)
    return f"{header}\n{body.replace('.', ',')}"


FORMAT_VARIANTS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": to_european_csv,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": lambda text: to_european_csv(f"Données mesurées à Orléans\n{text}").encode("cp1252"),
    "title": lambda text: f"Measured in May, 2020\n\n{text}",
    "title with a comma": lambda text: f"Données, été 2024\n{text}",
    "long preamble": lambda text: "Key: value\n" * 60 + text,
    "padded title": lambda text: f"Measured{',' * text.partition(chr(10))[0].count(',')}\n{text}",
    "comments": lambda text: f'# one, two, three\n# a 5" disk\n{text}',
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n", 3) + "\n\n",
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "spaces": lambda text: text.replace(",", ", "),
    "workbook": to_workbook,
}


@pytest.mark.parametrize("name", ["soybean_train", "tumours_train", "plane"])
@pytest.mark.parametrize("variant", [*FORMAT_VARIANTS, "no header"])
def test_project_data_reads_the_same_in_every_format(read, name, variant):
    text = (CHECKOUT / f"data/{name}.csv").read_text()
    expected = pd.read_csv(io.StringIO(text))
    if variant == "windows":
        expected.columns = expected.columns.str.replace(".", ",")
    if variant == "no header":
        actual = read(text.partition("\n")[2]).set_axis(expected.columns, axis=1)
    else:
        actual = read(
            FORMAT_VARIANTS[variant](text), "t.xlsx" if variant == "workbook" else "t.csv"
        )
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,c\n1,None\n?,NA\nNA,null\n", {"x": [1, np.nan, np.nan], "c": ["None", None, "null"]}),
        ('x,y\n"1,234.5",12%\n"$2,000",(3%)\n', {"x": [1234.5, 2000], "y": [0.12, -0.03]}),
        ("x;y\n1.234;7,5\n2.000;1\n", {"x": [1234, 2000], "y": [7.5, 1]}),
        ("zip,n\n01234,1\n90210,2\n", {"zip": ["01234", "90210"], "n": [1, 2]}),
        ("shop,2019,2020\nA,1,2\nB,3,4\n", {"shop": ["A", "B"], "2019": [1, 3], "2020": [2, 4]}),
        ("# t v\n0  1.5\n1  2.5\n2 10.0\n", {"t": [0, 1, 2], "v": [1.5, 2.5, 10]}),
        ("t v\n1 2\n# paused, at noon\n3 4\n# end of run\n", {"t": [1, 3], "v": [2, 4]}),
        (
            "when,v\nJan 15 2024,3\nJan 16 2024,4\n",
            {"when": pd.to_datetime(["2024-01-15", "2024-01-16"]), "v": [3, 4]},
        ),
        ("phone,n\n+44 20 7946 0958,3\n", {"phone": ["+44 20 7946 0958"], "n": [3]}),
        (
            "m,a\nmean,1\n% right,9\n# errors,3\n#rust,\n",
            {"m": ["mean", "% right", "# errors", "#rust"], "a": [1, 9, 3, np.nan]},
        ),
        (
            "% change,2024,2020\nA,1,2\nB,3,4\n",
            {"% change": ["A", "B"], "2024": [1, 3], "2020": [2, 4]},
        ),
        (
            "1,2,3\n1.5,2.5,3.5\n",
            {"column 1": [1, 1.5], "column 2": [2, 2.5], "column 3": [3, 3.5]},
        ),
        ("grade\nK\nK\n1\n2\n3\n4\n5\n6\n", {"grade": list("KK123456")}),
        ("% fat,y\n1,2\n3,4\n", {"% fat": [1, 3], "y": [2, 4]}),
        ("x y\n1,5 2,5\n3,5 4,5\n", {"x": [1.5, 3.5], "y": [2.5, 4.5]}),
        (
            '1  2\t"a b"\n3  4\t"c"\n',
            {"column 1": [1, 3], "column 2": [2, 4], "column 3": ["a b", "c"]},
        ),
        ("sample\nTube 1\nTube 2\n", {"sample": ["Tube 1", "Tube 2"]}),
        (
            '"x" "y"\n"1" "u" "a"\n"2" "v" "b"\n',
            {"column 1": [1, 2], "x": ["u", "v"], "y": ["a", "b"]},
        ),
        (
            "a,smoker,c\nm,smoker,ill\nf,no,well\n",
            {"a": ["m", "f"], "smoker": ["smoker", "no"], "c": ["ill", "well"]},
        ),
        ("0,1,2\n0.5,1.5,0\n2.5,3.5,1\n", {"0": [0.5, 2.5], "1": [1.5, 3.5], "2": [0, 1]}),
        (
            "400,410,420,c\n1,2,3,a\n4,5,6,a\n",
            {"400": [1, 4], "410": [2, 5], "420": [3, 6], "c": ["a", "a"]},
        ),
        (",0\n0,0.5\n1,1.5\n", {"column 1": [0, 1], "0": [0.5, 1.5]}),
        ("Model,UV-1\nPoints,3\n\nnm,A\n1,2\n3,4\n5,6\n", {"nm": [1, 3, 5], "A": [2, 4, 6]}),
        ("n\n0\n1\n3+\n3+\n3+\n", {"n": ["0", "1", "3+", "3+", "3+"]}),
        ("x,c\n#DIV/0!,nan\n2,a\n", {"x": [np.nan, 2], "c": [None, "a"]}),
        ('x\n" $1,200.00 "\n" $-   "\n" $(30.00)"\n', {"x": [1200, 0, -30]}),
        (
            "d\n1/13/24 12:05 AM\n2/1/99 3:00 PM\n",
            {"d": pd.to_datetime(["2024-01-13 00:05", "1999-02-01 15:00"])},
        ),
        ("d\n13-Jan-24\n", {"d": pd.to_datetime(["2024-01-13"])}),
        ("d\n2024-01-01T10:00:00+01:00\n", {"d": pd.to_datetime(["2024-01-01 09:00Z"])}),
        ("# t,v\n0,1.5\n1,2.5\n", {"t": [0, 1], "v": [1.5, 2.5]}),
        ('d\n5 Jan 2024\n"March 2, 2024"\n', {"d": pd.to_datetime(["2024-01-05", "2024-03-02"])}),
        ("x,x\n1,2\n3,4\n", {"x": [1, 3], "x (2)": [2, 4]}),
        (",v\n0,5\n1,6\n", {"column 1": [0, 1], "v": [5, 6]}),
        ("e,x\np,x\ne,y\n", {"column 1": ["e", "p", "e"], "column 2": ["x", "x", "y"]}),
        ("city\nNew York\nRome\n", {"city": ["New York", "Rome"]}),
        ("v\tw\n1,5\t2\n2,25\t3\n", {"v": [1.5, 2.25], "w": [2, 3]}),
        ("c,n\n#f00,1\n#0f0,2\n#00f,3\n", {"c": ["#f00", "#0f0", "#00f"], "n": [1, 2, 3]}),
        ("Größe;Art\n1,5;Käse\n".encode("cp1252"), {"Größe": [1.5], "Art": ["Käse"]}),
        ("t (°C),µ\n1,2\n".encode("cp1252"), {"t (°C)": [1], "µ": [2]}),
        (
            "d,n\n13/01/2024,1\n02/03/2024,2\n",
            {"d": pd.to_datetime(["2024-01-13", "2024-03-02"]), "n": [1, 2]},
        ),
    ],
    ids=lambda value: ascii(value)[:12] if isinstance(value, str | bytes) else "",
)
def test_irregular_cells_and_headers_are_parsed(read, text, expected):
    pd.testing.assert_frame_equal(read(text), pd.DataFrame(expected), check_dtype=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n4,5,6\n7,8,9,10\n", "line 4, column 4: this row has 4 cells"),
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n", "line 3, column 3: this row has 2 cells"),
        ("1,2\n4,5,6,7\n7,8,9,1\n2,3,4,5\n", "line 1, column 3: this row has 2 cells"),
        ("1,2,3\n4,5,6,7\n7,8,9,1\n2,3,4,5\n", "line 1, column 4: this row has 3 cells"),
        ("a,b\n1,2\n3,4x\n5,6\n", 'line 3, column 2: "4x" does not match the type'),
        ("a;b\n1,5;2\n2.5;4\n3,5;6\n", 'line 3, column 1: "2.5" does not match the type'),
        ('a,b\n"1,234",2\n"5,678",3\n', 'line 2, column 1: "1,234" may have a decimal separator'),
        ("d,n\n01/02/2024,1\n03/04/2024,2\n", 'line 2, column 1: "01/02/2024" may have the day'),
        ("d,n\n2024-02-30,1\n", 'line 2, column 1: "2024-02-30" is not a valid date'),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2, column 2: a quote is not closed"),
        ("v\n1,5\n2,25\n", "line 2, column 1: this may be a decimal comma"),
        ("p\n$100\n€200\n", 'line 3, column 1: "€200" is not in the column\'s currency, $'),
        ("x\n<0.1\nn.d.\n1.1\n1.2\n1.3\n1.4\n1.5\n", 'line 2, column 1: "<0.1" does not match the'),
        ("area,w\n48,5,a\n13,6,b\n", "line 2, column 3: this row has 3 cells"),
        ("who,n\n\nA,absent\n\nB,3\n\nC,4\n\nD,5\n", 'line 3, column 2: "absent" does not match'),
        ("0,1\n0.1,0.9\n0.2,0.8\n", "line 1, column 1: this row may be a numeric header"),
        ("a,b\n1,2\n3,4\n\na,b\n5,6\n7,8\n", 'line 5, column 1: "a" does not match the type'),
        ("\n\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "is neither text nor a workbook"),
        (b"PK\3\4 broken", "is not a readable workbook"),
    ],
    ids=lambda value: ascii(value)[:12],
)
def test_ragged_or_ambiguous_file_is_rejected_with_location(read, text, message):
    with pytest.raises(DataError, match=r"t\.csv") as exc_info:
        read(text)
    assert message in str(exc_info.value)


@pytest.mark.parametrize("names", ["espèce;città", "T (°C);Area (µm²)", "año;£", "São Paulo;€"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_and_windows_1252_need_no_option(read, names, encoding):
    assert ";".join(read((names + "\n12.5;3.25" * 300).encode(encoding))) == names


def test_encoding_detection_scans_the_whole_file(read):
    for encoding in ("utf-8", "cp1252"):
        content = ("who,n\n" + "Anna,1\n" * 40_000 + "José,2\n").encode(encoding)
        assert read(content).who.iloc[-1] == "José"


@pytest.mark.parametrize(
    ("names", "encoding"),
    [("wartość;Łódź", "cp1250"), ("город;число", "cp1251"), ("名前;値", "cp932"), ("é;x", "utf-8")],
)
def test_encoding_option_reads_other_encodings(read, names, encoding):
    assert ";".join(read(f"{names}\n1;2\n".encode(encoding), encoding=encoding)) == names


@pytest.mark.parametrize(
    ("names", "encoding"),
    [("miasto;Wrocław", "cp1250"), ("город;число", "cp1251"), ("城市;金额", "gbk")],
)
def test_misdetected_encoding_is_rejected(read, names, encoding):
    with pytest.raises(DataError, match=r"t.csv:1: .*encoding="):
        read(f"{names}\n1;2\n".encode(encoding))


def test_wrong_encoding_is_rejected_with_line_number(read):
    with pytest.raises(DataError, match=r"t.csv:3: is not valid utf-8.*encoding="):
        read("a,b\nx,1\né,2\n".encode("cp1252"), encoding="utf-8")


def test_hidden_sheet_is_skipped_and_format_is_detected_by_content(read):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["old"])
    workbook.create_sheet("shown").append(["new"])
    workbook.active.sheet_state = "hidden"
    workbook.save(buffer)
    assert list(read(buffer.getvalue(), "t.xlsx")) == ["new"]
    assert list(read("x\ty\n1\t2\n", "t.xls")) == ["x", "y"]


def test_options_resolve_ambiguous_files(read):
    assert read('a\n"1,234"\n', decimal=",").a[0] == 1.234
    assert read("d\n01/02/2024\n", day_first=False).d[0].month == 1
    assert list(read("a,b\n1,2\n3,4x\n5,6\n", text=["b"]).b) == ["2", "4x", "6"]
    assert list(read("region,n\nNA,1\nEU,2\n", text=["region"]).region) == ["NA", "EU"]
    assert list(read("w,400,410\n1,2,3\n", header=True)) == ["w", "400", "410"]


def test_file_over_size_limit_is_rejected_before_parsing(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(DataError, match="the limit is 100 MB"):
        read_table(tmp_path / "big.csv")


@settings(max_examples=150)
@given(
    rows=st.lists(
        st.tuples(
            st.integers(-999, 999),
            st.integers(-(10**6), 10**6).map(lambda n: (10 * n + 1) / 10**4),
            st.text(' ,;\t"\n|xé', max_size=6).map(lambda text: f"a{text}z"),
        ),
        min_size=2,
        max_size=9,
    ),
    separator=st.sampled_from(",;\t|"),
    has_decimal_comma=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_table_round_trips_through_csv(
    tmp_path_factory, rows, separator, has_decimal_comma, encoding
):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        formatted_rows = [
            (n, str(x).replace(".", ".,"[has_decimal_comma]), word) for n, x, word in rows
        ]
        csv.writer(file, delimiter=separator).writerows([("n", "x", "word"), *formatted_rows])
    assert list(read_table(path).itertuples(index=False, name=None)) == rows


FRAGMENTS = ["0", "1", "2.5", "1,5", "a", "é", "# ", "%", '"', "?", "1/2/24", "$", *",,;\t  \n\n\n"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_text_returns_a_table_or_raises_data_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_text(text, "utf-8")
    with suppress(DataError):
        assert len(read_table(path)) <= text.count("\n") + 1


@pytest.mark.parametrize(
    ("name", "shape", "complete_row_count", "text_columns"),
    [
        ("soybean-large.data", (307, 36), 266, ["column 1"]),
        ("soybean-large.test", (376, 36), 296, ["column 1"]),
        ("segmentation.data", (210, 20), 210, ["column 1"]),
        ("wine-semicolons.csv", (1599, 12), 1599, []),
        ("wine-decimal-comma.csv", (1599, 13), 1599, []),
        ("raisin-bom.csv", (900, 8), 900, []),
        ("raisin.xlsx", (900, 8), 900, []),
        ("penguins.csv", (344, 8), 333, ["species", "island", "sex"]),
        ("breast-cancer.csv", (569, 32), 569, ["diagnosis"]),
    ],
)
def test_real_world_files_have_expected_shape_and_types(
    name, shape, complete_row_count, text_columns
):
    table = read_table(get_external_file(f"wild-data/{name}"))
    assert (table.shape, len(table.dropna())) == (shape, complete_row_count)
    assert list(table.select_dtypes(exclude="number")) == text_columns
