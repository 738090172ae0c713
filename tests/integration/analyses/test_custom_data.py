"""The four analyses on custom datasets."""

import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyses import boosting, digits, lab, soybean
from analyses.inputs.datasets import load_dataset
from analyses.inputs.splits import load_train_test, load_train_validation_test
from analyses.inputs.tables import ReadOptions, TableParams
from report import DataError, ParameterError, read_table
from tests.support.harness import CHECKOUT, get_external_file

BUNDLED_DATA_TERMS = (
    r"(?i)soybean|pixel|digit|patient|plant|synthetic|stand-in|course|extra credit|\blab’s"
)
FILE_PARAMETERS = {"soybean": "train", "digits": "data", "boosting": "train", "lab": "data"}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    kind = np.repeat(["None", "$5 to $6"], [60, 30])
    columns = {
        "Id": range(1, 91),
        "_size": rng.normal(size=90) + (kind == "None"),
        "color": rng.choice(["red", "<b>", "blue"], 90),
        "weight": np.where(np.arange(90) == 4, np.nan, rng.normal(size=90)),
        "note": rng.integers(3, size=90),
        "Kind": kind,
    }
    return pd.DataFrame(columns)


@pytest.fixture
def save_csv(tmp_path):
    def save_csv(frame, name="t.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save_csv


def test_full_writeup_builds_on_custom_dataset(writeup, table, save_csv):
    path = save_csv(table)
    overrides = [f"{name}.{key}={path}" for name, key in FILE_PARAMETERS.items()]
    overrides += [
        "digits.trials=3",
        "lab.degree=2",
        "soybean.drop=NOTE",
        "boosting.label=kind",
        "lab.label=6",
    ]
    writeup.build(*(f"--set={override}" for override in overrides))
    text = writeup.read_pdf_text().partition("How this was made Analysis Parameters")[0]
    assert not re.search(BUNDLED_DATA_TERMS, text)
    for phrase in (
        "“Id” as only naming the rows",
        "1 incomplete row",
        "“color” is encoded",
        "“note” by choice",
    ):
        assert phrase in text
    assert "no plane in which to map" in text and "color = <b>" in text and "$5 to $6" in text


def test_bundled_test_file_is_not_used_with_custom_training_file(table, save_csv):
    for test_path in (None, soybean.BUNDLED_FILES.test):
        train, test = load_train_test(
            save_csv(table), test_path, TableParams(), 0, soybean.BUNDLED_FILES
        ).sets
        assert np.bincount(train.y).tolist() == [21, 41]
        assert np.bincount(test.y).tolist() == [9, 18]
    _, reseeded_test = load_train_test(
        save_csv(table), None, TableParams(), 1, soybean.BUNDLED_FILES
    ).sets
    assert not np.array_equal(reseeded_test.X, test.X)


@given(st.lists(st.integers(1, 9), min_size=2, max_size=6), st.integers(0, 99))
@settings(max_examples=20)
def test_split_keeps_every_class_in_training_set(tmp_path_factory, sizes, seed):
    sizes = [*sizes, 12]
    labels = np.repeat([f"kind {c}" for c in range(len(sizes))], sizes)
    path = tmp_path_factory.mktemp("split") / "t.csv"
    pd.DataFrame({"x": np.arange(len(labels)) + 0.5, "kind": labels}).to_csv(path, index=False)
    train, test = load_train_test(path, None, TableParams(), seed, soybean.BUNDLED_FILES).sets
    assert set(train.y) == set(range(len(sizes))) and len(test) >= 0.25 * len(labels)
    assert sorted([*train.X[:, 0], *test.X[:, 0]]) == list(np.arange(len(labels)) + 0.5)


def test_train_and_test_columns_are_matched_by_name(table, save_csv):
    shuffled = table[table.columns[::-1]].rename(columns=str.upper).drop(columns="ID")
    data = load_dataset([save_csv(table), save_csv(shuffled, "test.csv")], TableParams())
    train, test = data.sets
    assert np.array_equal(train.X, test.X) and np.array_equal(train.y, test.y)
    with pytest.raises(ParameterError, match=r'test: .*no column "weight"'):
        load_dataset(
            [save_csv(table), save_csv(table.drop(columns="weight"), "test.csv")], TableParams()
        )


def test_class_names_are_case_insensitive(table, save_csv):
    table.loc[0, ["Kind", "color"]] = "NONE", "Red"
    about = load_dataset([save_csv(table)], TableParams()).about
    assert about.classes == ["$5 to $6", "None"] and len(about.features) == 6


def test_unknown_test_classes_are_counted_or_rejected(table, save_csv):
    train, test = save_csv(table), table.copy()
    test.loc[0, "Kind"] = "other"
    assert load_dataset([train, save_csv(test, "test.csv")], TableParams()).about.unseen == 1
    with pytest.raises(
        ParameterError, match=r'test: .*such as "None\.", that is not in the training'
    ):
        load_dataset(
            [train, save_csv(table.assign(Kind=table.Kind + "."), "test.csv")], TableParams()
        )


def test_identifier_columns_are_dropped_and_measurements_are_kept(table, save_csv):
    rng = np.random.default_rng(0)
    extra = {
        "gappy": np.delete(np.arange(100, 192), [5, 70]),
        "Sample No": np.sort(rng.choice(9999, 90, replace=False)),
        "glycemic index": rng.integers(200, size=90),
        "NO": rng.integers(200, size=90),
        "hour": np.arange(90) % 24,
    }
    frame = pd.concat([pd.DataFrame({"": np.arange(90) % 30, **extra}), table], axis=1)
    identifiers = load_dataset([save_csv(frame)], TableParams()).about.identifiers
    assert identifiers == ["column 1", "gappy", "Sample No", "Id"]


def test_ambiguous_column_can_be_dropped_or_parsed_with_read_options(table, save_csv):
    table.insert(0, "day", np.tile(["1/2/2024", "3/4/2024"], 45))
    with pytest.raises(DataError, match="day_first"):
        load_dataset([save_csv(table)], TableParams())
    assert load_dataset([save_csv(table)], TableParams(drop=("DAY",))).about.dropped == ["day"]
    days = load_dataset(
        [save_csv(table)], TableParams(reading=ReadOptions(day_first=True))
    ).train.X[:, 0]
    assert days.max() == 62


def test_every_option_of_read_table_can_be_set():
    options = set(inspect.signature(read_table).parameters) - {"path"}
    assert options == set(vars(ReadOptions()))


def test_boolean_columns_work_as_labels_and_features(table, save_csv):
    table["Kind"] = table["Kind"] == "None"
    table["note"] = (table["note"] > 0).astype("boolean").mask(table.index == 7)
    data = load_dataset([save_csv(table)], TableParams())
    assert data.about.classes == ["False", "True"] and data.about.incomplete == 2
    assert data.about.features[-1] == "note = True"
    assert data.train.X[:, -1].sum() == table.dropna()["note"].sum()


def test_mostly_missing_column_is_rejected(table, save_csv):
    table.loc[20:, "note"] = None
    with pytest.raises(ParameterError, match=r'drop: only 19 of 90 .*"note" has 70 missing'):
        load_dataset([save_csv(table)], TableParams())


def test_split_column_assigns_rows_to_sets(table, save_csv):
    table["Split"] = np.tile(["Train", "val", "train", "TEST", "training"], 18)
    data = load_train_validation_test(save_csv(table), TableParams(), 0, lab.BUNDLED_FILE)
    assert [len(examples) for examples in data.sets] == [53, 18, 18] and not data.about.split


def test_table_without_split_column_is_split_into_three_disjoint_sets(table, save_csv):
    data = load_train_validation_test(save_csv(table), TableParams(), 0, lab.BUNDLED_FILE)
    assert [np.bincount(examples.y).tolist() for examples in data.sets] == [
        [10, 19],
        [10, 20],
        [10, 20],
    ]
    assert len(np.unique(np.vstack([examples.X for examples in data.sets]), axis=0)) == 89


def test_lab_warns_about_slow_svms_before_fitting(save_csv, capsys):
    rng = np.random.default_rng(0)
    points = pd.DataFrame({"u": rng.normal(size=6000), "class": rng.integers(2, size=6000)})
    with pytest.raises(ParameterError, match="step"):  # divergence ends the run at the first fit
        lab.run(lab.Params(save_csv(points), step=1, iterations=1))
    assert "3,600 rows is slow for C >= 278, so the last 30 fits" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("analysis", "params", "message"),
    [
        (soybean, {"label": "weight"}, "label: .*is a measurement"),
        (soybean, {"label": "kin"}, 'label: .*Did you mean "Kind"'),
        (soybean, {"label": 0}, "label: .*no column"),
        (soybean, {"drop": ("Kind", "_size"), "label": 8}, "drop: .*must keep its label"),
        (soybean, {"label": "same"}, "label: .*a single class"),
        (digits, {"label": "same"}, "label: .*a single class"),
        (boosting, {"label": "color"}, "label: .*3 classes"),
        (lab, {"label": "color"}, "label: .*3 classes"),
        (lab, {"degree": 7}, "degree: .*the limit is 2,000. Lower degree to 5"),
        (lab, {"degree": 2, "step": 0.5}, "step: .*diverges with the step size 0.5"),
        (soybean, {"codes": (CHECKOUT / "data/plane.csv",)}, "codes: .*only 1, -1 and 0"),
    ],
)
def test_unsuitable_data_error_names_parameter_to_change(
    table, save_csv, analysis, params, message
):
    table.insert(1, "same", 1)
    table.insert(1, "more", np.arange(90) % 7)
    with pytest.raises(ParameterError, match=message):
        analysis.run(analysis.Params(save_csv(table), **params))


def test_convergence_failure_is_reported_at_parameter_line(writeup, table, save_csv):
    table["weight"] = 1000 + 300 * table["weight"]
    error = writeup.expect_failure("--only", "soybean", "--set", f"soybean.train={save_csv(table)}")
    assert error.startswith(writeup.find_line("report.toml", "standardize ="))
    assert "did not converge" in error


def test_row_with_extra_field_is_reported_at_its_line(writeup):
    writeup.edit_file("data/tumours_test.csv", "11.52,", "11,52,")
    assert "data/tumours_test.csv:3: line 3, column 4" in writeup.expect_failure(
        "--only", "boosting"
    )


REAL_WORLD_LABELS = {
    "soybean-large.data": 1,
    "soybean-large.test": 1,
    "segmentation.data": 1,
    "wine-semicolons.csv": "quality",
    "wine-decimal-comma.csv": "Quality",
    "raisin-bom.csv": "class",
    "raisin.xlsx": None,
    "penguins.csv": "species",
    "breast-cancer.csv": "diagnosis",
}


def test_analyses_run_on_real_world_files(writeup):
    module_settings = {
        "soybean": "standardize = true",
        "digits": "trials = 2",
        "boosting": "",
        "lab": "degree = 2",
    }
    variants, config_lines = {}, []
    for file, label in REAL_WORLD_LABELS.items():
        path = get_external_file(f"wild-data/{file}")
        for module in list(module_settings)[: 4 if file.startswith(("raisin", "breast")) else 2]:
            name = re.sub(r"\W", "_", f"{module}_{file}")
            variants[name] = module
            config_lines += [
                f"[{name}]",
                f"analysis = '{module}'",
                f"{FILE_PARAMETERS[module]} = '{path}'",
            ]
            config_lines += [module_settings[module], f"label = {label!r}" if label else ""]
            config_lines += ["degree = 1\nC = 0.1"] if name.startswith("soybean_wine") else []
    writeup.write_config("bibliography = 'templates/references.bib'\n" + "\n".join(config_lines))
    writeup.write_template(" ".join(f"{{{{ {name}.params.seed }}}}" for name in variants))
    writeup.build_html()
    results = writeup.read_results()
    for first_file, second_file in (
        ("wine_semicolons_csv", "wine_decimal_comma_csv"),
        ("raisin_bom_csv", "raisin_xlsx"),
    ):
        for module in (module for module in module_settings if f"{module}_{first_file}" in results):
            first, second = (
                results[f"{module}_{name}"] | {"about": None} for name in (first_file, second_file)
            )
            assert first == second
            del variants[f"{module}_{second_file}"]  # equal results render equal text
    feature_counts = {
        name: results[f"digits_{name}"]["n_features"]
        for name in ("breast_cancer_csv", "segmentation_data")
    }
    assert feature_counts == {"breast_cancer_csv": 30, "segmentation_data": 19}
    for name, module in variants.items():
        writeup.write_template(f'{{% set {module} = {name} %}}{{% include "{module}.md.j2" %}}')
        writeup.build_html()
        assert not re.search(BUNDLED_DATA_TERMS, writeup.read_prose().replace("soybean-large", ""))


def test_convergence_failure_on_unscaled_data_suggests_standardize():
    with pytest.raises(ParameterError, match=r"standardize: .*did not converge"):
        soybean.run(soybean.Params(Path(get_external_file("wild-data/wine-semicolons.csv"))))
