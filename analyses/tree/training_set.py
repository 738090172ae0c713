"""Training data, preprocessed for growing trees.

Each value is replaced by its rank among its feature's distinct values, once for all trees. A split
threshold can then be found by counting the classes at each rank, with no further sorting.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices, Ints, Labels

SPLIT_CACHE_SIZE = 2**16
SPLIT_CACHE_DTYPE = np.dtype(
    [("key", "u8"), ("cost", "f8"), ("max_left_rank", "u4"), ("min_right_rank", "u4")]
)


class RankedData(NamedTuple):
    """The training examples, with each feature value replaced by its rank."""

    ranks: Indices  # [feature, row]
    values: Floats  # [feature, rank]: the value with that rank
    n_ranks: Ints  # [feature]
    y: Indices  # [row]: its class index
    row_hashes: NDArray[np.uint64]  # [row]: a random number; a node's hash is their weighted sum
    x_log_x: Floats  # [count]: count · log(count)


class SplitBuffers(NamedTuple):
    """Preallocated arrays that every call of `find_best_split` reuses."""

    rank_class_counts: Indices  # [rank, class]; all 0 between uses
    rank_bitset: NDArray[np.uint64]  # a bit for each rank in the node; all 0 between uses
    left_counts: Indices  # [class]: the number of examples in the left child
    split_cache: NDArray[Any]  # a hash table of computed splits, of SPLIT_CACHE_DTYPE


class TrainingSet(NamedTuple):
    """A training set from which any number of trees can be grown. It is not thread-safe."""

    classes: Labels
    data: RankedData
    buffers: SplitBuffers

    @property
    def n_rows(self) -> int:
        """The number of examples."""
        return len(self.data.y)

    @property
    def n_features(self) -> int:
        """The number of features."""
        return len(self.data.ranks)


def prepare_training_set(X: Floats, labels: Labels) -> TrainingSet:
    """Rank the values of `X`, and allocate the buffers for the split search."""
    classes, y = np.unique(labels, return_inverse=True)
    data = _rank_features(X, y)
    max_ranks = data.n_ranks.max()
    buffers = SplitBuffers(
        rank_class_counts=np.zeros((max_ranks, len(classes)), np.uint32),
        rank_bitset=np.zeros(max_ranks // 64 + 1, np.uint64),
        left_counts=np.zeros(len(classes), np.uint32),
        split_cache=np.zeros(SPLIT_CACHE_SIZE, SPLIT_CACHE_DTYPE),
    )
    return TrainingSet(classes, data, buffers)


def _rank_features(X: Floats, y: Ints) -> RankedData:
    """Sort each feature of `X`, and assign zero-based ranks to its distinct values."""
    order = np.argsort(X.T, axis=1)
    sorted_values = np.take_along_axis(X.T, order, axis=1)
    is_new_value = np.diff(sorted_values, prepend=sorted_values[:, :1]) > 0
    sorted_ranks = np.cumsum(is_new_value, axis=1, dtype=np.int64)
    n_ranks = sorted_ranks[:, -1] + 1
    ranks, values = np.empty(order.shape, np.uint32), np.zeros((len(order), n_ranks.max()))
    np.put_along_axis(ranks, order, sorted_ranks, axis=1)
    np.put_along_axis(values, sorted_ranks, sorted_values, axis=1)
    row_hashes = np.random.default_rng(0).integers(2**64, size=len(y), dtype=np.uint64)
    counts = np.arange(len(y) + 1, dtype=float)
    x_log_x = counts * np.log(np.maximum(counts, 1))
    return RankedData(ranks, values, n_ranks, y.astype(np.uint32), row_hashes, x_log_x)
