"""A step's arguments are hashed by content: two values have the same key only if they are equal."""

import collections
import contextlib
import datetime
import decimal
import pickle
import textwrap
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import scipy.stats
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from report.cache.steps.fingerprint import Fingerprint


def compute_key(value):
    return Fingerprint(len, {"x": value}).parts


def make_frame(n):
    return pd.DataFrame(
        {
            "number": [n, 2.5],
            "text": ["a", None],
            "kind": pd.Categorical(["x", "y"]),
            "day": pd.date_range("2020-01-01", periods=2, tz="UTC"),
            "count": pd.array([1, None], "Int64"),
            "flag": pd.array([True, None], "boolean"),
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "bin": pd.cut([1, 2], 2),
        }
    ).set_index(["kind", "text"], drop=False)


def make_cyclic_list(n):
    items = [n]
    items.append({"self": items})
    return items


def test_distinguishable_values_have_different_keys():
    series = pd.Series([1, 2])
    values = [
        *(None, 0, 0.0, -0.0, False, "", b"", [], (), {}, set(), frozenset(), 10**5000, "0"),
        *([1, [2]], [[1], 2], [1, 2], ["a", "b"], ["ab"], {1: 2, 3: 4}, {3: 4, 1: 2}, {2: 1}),
        *(Path("a"), "a", decimal.Decimal("1.0"), decimal.Decimal("1.00"), datetime.date.min),
        *(collections.Counter("a"), {"a": 1}, collections.deque([1]), collections.deque([2])),
        *(np.zeros(4), np.zeros((2, 2)), np.zeros(4, int), np.float64(0), np.float32(0)),
        *(np.eye(2), np.asfortranarray(np.eye(2)), np.arange(4)[::2], np.arange(4)[1::2]),
        *(np.array(1), np.array([]), np.array(["a"]), np.array(["a"], object)),
        *(np.array([1], "M8[D]"), np.array([1], "M8[s]"), np.array(["b"], "T")),
        *(np.ma.array([1, 2], mask=[0, 1]), np.ma.array([1, 2], mask=[1, 0])),
        *(series, series.rename("x"), series[::-1], series.astype("Int64"), series.to_frame()),
        *(series.astype("category"), series.astype(str), series.astype(str).astype(object)),
        *(
            make_frame(1),
            make_frame(2),
            make_frame(1).iloc[:, ::-1],
            pl.DataFrame([1]),
            pl.DataFrame([2]),
        ),
        *(scipy.sparse.eye_array(2).tocsr(), scipy.sparse.eye_array(2).tocsc()),
        *(scipy.stats.norm(0), scipy.stats.norm(1), np.mean, np.median, np.sin, np.cos),
        *(np.random.default_rng(0), np.random.default_rng(1), SVC(C=1), SVC(C=2)),
        *(
            make_cyclic_list(1),
            make_cyclic_list(2),
            lambda x: x + 1,
            lambda x: x + 2,
            "a".join,
            "b".join,
        ),
    ]
    keys = list(map(compute_key, values))
    assert [(a, b) for a, b in combinations(range(len(keys)), 2) if keys[a] == keys[b]] == []
    assert keys == list(map(compute_key, values))


def test_key_ignores_object_identity_and_memory_layout():
    shared = [1, "x"]
    assert compute_key([shared, shared]) == compute_key([[1, "x"], [1, "x"]])
    assert compute_key({0, 8, 16}) == compute_key({16, 8, 0})
    assert compute_key(np.arange(8)[::2]) == compute_key(np.array([0, 2, 4, 6]))
    assert compute_key(pd.Series(list("abc"))[1:].array) == compute_key(pd.Series(list("bc")).array)
    assert compute_key(pd.DataFrame({"a": [1]}).assign(b=2)) == compute_key(
        pd.DataFrame({"a": [1], "b": [2]})
    )
    for value in (make_frame(1), make_cyclic_list(1), pl.DataFrame({"a": ["x"]})):
        assert compute_key(value) == compute_key(pickle.loads(pickle.dumps(value)))


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3, random_state=0),
        HistGradientBoostingClassifier(max_iter=2, random_state=0),
        KNeighborsClassifier(),
        make_pipeline(make_column_transformer((StandardScaler(), ["a"])), SVC(random_state=0)),
    ],
    ids=lambda model: type(model).__name__,
)
def test_fitted_model_key_is_unchanged_by_pickling_and_prediction(model):
    rows = pd.DataFrame({"a": np.arange(40.0), "b": np.arange(40) % 3})
    before = compute_key(model.fit(rows, rows.a > 20))
    model.predict(rows)
    assert compute_key(model) == compute_key(pickle.loads(pickle.dumps(model))) == before
    assert compute_key(model.fit(rows, rows.a > 10)) != before


def compute_code_key(body):
    scope = {"__name__": "work"}
    exec("def f(a, b):\n" + textwrap.indent(body, "    "), scope)
    return compute_key(scope["f"])


def test_different_code_has_different_keys():
    bodies = [
        *("return a(x=1)", "return a(y=1)", "return a(1)", "return a(1.0)", "return a(True)"),
        *("return a < b", "return a <= b", "return b < a", "return a + b", "return a - b"),
        *("return a in {1, 2}", "return a in {1, 3}", "return a.x", "return a.y", "return a[1:]"),
        *("return f'{a:.1f}'", "return f'{a:.2f}'", "return f'{a!r}'", "return f'{a}'"),
        *("return lambda: 1", "return lambda: 2", "return lambda k=1: k", "yield a", "return a"),
        *("if a: b()\nb()", "if a:\n b()\n b()", "return 'doc'", "return None", "return a[2:]"),
        "try:\n a()\n b()\nexcept OSError: pass",
        "a()\ntry:\n b()\nexcept OSError: pass",
        *("class C: x = 1", "class C: x = 2", "import json", "import csv"),
    ]
    keys = {body: compute_code_key(body) for body in bodies}
    assert [(a, b) for a, b in combinations(bodies, 2) if keys[a] == keys[b]] == []


def test_key_ignores_comments_docstrings_and_line_breaks():
    plain = "def g(): return None\nif a: return g(x=[1, 'b'])"
    commented = (
        """'Doc.'\n\n# why\ndef g():\n 'More.'\n return None\nif a:\n return g(\n x=[1, "b"],\n)"""
    )
    assert compute_code_key(plain) == compute_code_key(commented)


@contextlib.contextmanager
def project_context(setting):
    yield


@pytest.mark.parametrize(
    "context",
    [
        lambda is_enabled: config_context(assume_finite=is_enabled),
        lambda is_enabled: np.errstate(divide="ignore" if is_enabled else "raise"),
        project_context,
    ],
    ids=["sklearn", "numpy", "project"],
)
def test_key_of_function_decorated_with_context_manager_depends_on_its_settings(context):
    def function():
        return 1

    decorated = context(True)(function)
    before = compute_key(decorated)
    decorated()
    assert before == compute_key(decorated) == compute_key(context(True)(function))
    assert before != compute_key(context(False)(function))
