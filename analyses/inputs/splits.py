"""Train/validation/test splits and feature standardization."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from report import ParameterError

from ..arrays import Examples
from .datasets import Dataset, load_dataset
from .matlab import load_matlab
from .tables import TableParams

TEST_FRACTION = 0.3
SET_NAMES = ("training", "validation", "test")


class TrainTestFiles(NamedTuple):
    """The paths of a training file and its test file."""

    train: Path
    test: Path


def load_train_test(
    train: Path, test: Path | None, params: TableParams, seed: int, bundled_files: TrainTestFiles
) -> Dataset:
    """Load a training and a test set from two files, or split `train` randomly using `seed`.

    The test file of `bundled_files` is used only with the training file of `bundled_files`.
    """
    if test in (None, bundled_files.test):
        test = bundled_files.test if train == bundled_files.train else None
    if test is None:
        return _split_off_holdout(load_dataset([train], params), TEST_FRACTION, seed)
    return load_dataset([train, test], params, is_bundled=(train, test) == bundled_files)


def load_train_validation_test(
    path: Path, params: TableParams, seed: int, bundled_file: Path
) -> Dataset:
    """Load three sets as the file assigns them, or else split it randomly into equal thirds."""
    if path.suffix.lower() == ".mat":
        return load_matlab(path, params.drop)
    data = load_dataset([path], params, path == bundled_file, SET_NAMES)
    if len(data.sets) == len(SET_NAMES):
        return data
    return _split_off_holdout(_split_off_holdout(data, 1 / 3, seed), 1 / 2, seed)


def standardize_features(data: Dataset) -> Dataset:
    """Standardize every set with the mean and standard deviation of the training set."""
    scaler = StandardScaler().fit(data.train.X)
    sets = [Examples(scaler.transform(examples.X), examples.y) for examples in data.sets]
    return Dataset(sets, replace(data.about, standardized=True))


def _split_off_holdout(data: Dataset, fraction: float, seed: int) -> Dataset:
    """Move a stratified random `fraction` of the training set into a new set at index 1."""
    train, *other_sets = data.sets
    is_singleton = np.bincount(train.y)[train.y] == 1  # a class's only example stays in training
    rows = np.flatnonzero(~is_singleton)
    n_classes = len(np.unique(train.y[rows]))
    if not n_classes:
        message = f'cannot split the data: each class of "{data.about.label}" has only one example.'
        raise ParameterError("label", message)
    holdout_size = max(n_classes, min(round(fraction * len(train)), len(rows) - n_classes))
    train_rows, holdout_rows = train_test_split(
        rows, test_size=holdout_size, stratify=train.y[rows], random_state=seed
    )
    train_rows = np.concatenate([train_rows, np.flatnonzero(is_singleton)])
    return Dataset(
        [train.select_rows(train_rows), train.select_rows(holdout_rows), *other_sets],
        replace(data.about, split=True),
    )
