"""Output codes: a row for each class and a column for each binary task."""

from pathlib import Path

import numpy as np

from report import ParameterError, read_table

from ..arrays import Floats, Ints

MAX_CLASSES = 62  # a random column is stored as the bits of one int64


def generate_output_codes(num_classes: int, code_type: str) -> Ints:
    """Return the one-versus-all ("ova") or one-versus-one ("ovo") code matrix."""
    identity = np.eye(num_classes, dtype=np.int64)
    if code_type == "ova":
        return 2 * identity - 1  # +1 on the diagonal, and -1 elsewhere
    if code_type == "ovo":
        first, second = np.triu_indices(num_classes, 1)  # every pair of classes
        return identity[:, first] - identity[:, second]  # one column per pair: +1, -1, else 0
    raise ValueError(f'code_type must be "ova" or "ovo", not {code_type!r}.')


def load_code(filename: Path) -> Ints:
    """Read a code matrix, whose entries must be +1, -1 or 0, from `filename`."""
    code = read_table(filename).to_numpy()
    if len(invalid := np.argwhere(~np.isin(code, (-1, 0, 1)))):
        row, column = invalid[0]
        location = f"row {row + 1}, column {column + 1}"
        problem = f'{Path(filename).name} has "{code[row, column]}" in {location}'
        raise ParameterError("codes", f"{problem}. Expected only 1, -1 and 0, with no row names.")
    return code.astype(np.int64)


def generate_random_codes(
    num_classes: int, seed: int, n_columns: int = 50, n_candidates: int = 10_000
) -> list[Ints]:
    """Return the two of `n_candidates` random codes with the largest minimum row distance."""
    packed_columns = _draw_columns(
        num_classes, n_columns, n_candidates, np.random.default_rng(seed)
    )
    # With each row packed into an integer, the Hamming distance is the bit count of an XOR.
    bit_values = 1 << np.arange(packed_columns.shape[1])
    packed_rows = np.array([(packed_columns >> row & 1) @ bit_values for row in range(num_classes)])
    min_distances = np.min(
        [
            np.bitwise_count(packed_rows[i] ^ packed_rows[:i]).min(axis=0)
            for i in range(1, num_classes)
        ],
        axis=0,
    )
    best_indices = np.argsort(-min_distances.astype(int), kind="stable")[:2]
    # Unpack the two best codes from one bit per class to +1 or -1.
    return [
        2 * (packed_columns[i] >> np.arange(num_classes)[:, None] & 1) - 1 for i in best_indices
    ]


def compute_min_row_distance(R: Ints) -> float:
    """Return the minimum Hamming distance between two rows of `R`. A 0 entry counts as 0.5."""
    distances: Floats = (R.shape[1] - R @ R.T) / 2
    return float(distances[np.triu_indices(len(R), 1)].min())


def _draw_columns(
    num_classes: int, n_columns: int, n_candidates: int, rng: np.random.Generator
) -> Ints:
    """Draw distinct columns for each candidate. Bit `y` of a column is its sign for class `y`."""
    n_valid_columns = 2**num_classes - 2  # the columns that have both signs
    if n_valid_columns < 5 * n_columns:  # duplicates would be frequent, so permute all columns
        all_columns = np.tile(np.arange(1, n_valid_columns + 1), (n_candidates, 1))
        return rng.permuted(all_columns, axis=1)[:, :n_columns]
    packed_columns = rng.integers(1, n_valid_columns + 1, (n_candidates, n_columns))
    while True:
        packed_columns.sort(axis=1)
        is_duplicate = packed_columns[:, 1:] == packed_columns[:, :-1]
        if not is_duplicate.any():
            return packed_columns
        packed_columns[:, 1:][is_duplicate] = rng.integers(
            1, n_valid_columns + 1, is_duplicate.sum()
        )
