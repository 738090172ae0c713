"""Decision tree construction and prediction."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from ..arrays import Floats, Indices, Ints
from .split_search import ZERO, NodeRows, find_best_split
from .training_set import RankedData, SplitBuffers, TrainingSet

LEAF = -1
NODE_DTYPE = np.dtype(
    [
        ("tree", "i8"),
        ("feature", "i8"),  # LEAF at a leaf
        ("threshold", "f8"),  # values <= threshold go to the left child
        ("left", "i8"),  # the left child's index (the right child is next); at a leaf, the class
        ("start", "i8"),  # during construction, the node contains rows[start:stop]
        ("stop", "i8"),
    ]
)
MULTIPLIER, MODULUS = 48271, 2**31 - 1  # of Park and Miller's random number generator


class Trees(NamedTuple):
    """Several trees stored in one node array. Node `t` is the root of tree `t`."""

    nodes: NDArray[Any]
    gains: Floats  # [tree, feature]: the total information gain, weighted by node size


def grow_trees(
    train: TrainingSet, bootstraps: Ints, max_features: int | None, seeds: Ints
) -> Trees:
    """Grow one tree per row of `bootstraps`. Each split considers `max_features` features."""
    n_rows, n_features, n_trees = train.n_rows, train.n_features, len(bootstraps)
    weights = np.array([np.bincount(rows, minlength=n_rows) for rows in bootstraps], np.uint32)
    distinct_rows = np.flatnonzero(weights > 0)  # concatenated over the trees
    bounds = distinct_rows.searchsorted(n_rows * np.arange(n_trees + 1))
    nodes, gains = np.empty(2 * len(distinct_rows), NODE_DTYPE), np.zeros((n_trees, n_features))
    roots = nodes[:n_trees]
    roots["tree"], roots["start"], roots["stop"] = np.arange(n_trees), bounds[:-1], bounds[1:]
    n_nodes = _split_nodes(
        train.data,
        train.buffers,
        nodes,
        gains,
        rows=distinct_rows.astype(np.uint32) % n_rows,
        weights=weights,
        class_counts=np.empty(len(train.classes), np.uint32),
        features=np.tile(np.arange(n_features, dtype=np.uint32), (n_trees, 1)),
        m=min(max_features or n_features, n_features),
        rng_states=1 + seeds % (MODULUS - 1),
    )
    return Trees(nodes[:n_nodes].copy(), gains)


def predict_classes(trees: Trees, X: Floats) -> Ints:
    """Return the class index that each tree (row) predicts for each example (column)."""
    n_trees, n_features = trees.gains.shape
    if X.shape[1:] != (n_features,):  # compiled code would read past the end of a row
        raise ValueError(
            f"the trees were grown on {n_features} features, but X has shape {X.shape}."
        )
    predictions = np.empty((n_trees, len(X)), np.int64)
    _traverse_trees(trees.nodes, np.ascontiguousarray(X, dtype=float), predictions)
    return predictions


@register_jitable(error_model="numpy")
def draw_features(features: Indices, start: int, stop: int, state: int) -> int:
    """Draw features[start:stop] without replacement, by a partial shuffle.

    `state` is the random generator's state. Return its new value for the next call.
    """
    for i in range(start, stop):
        state = state * MULTIPLIER % MODULUS  # the next random number
        # features[i:] are not drawn yet. Pick one, and swap it to index i.
        j = i + np.uint32(state) % np.uint32(len(features) - i)
        features[i], features[j] = features[j], features[i]
    return state


@njit(nogil=True, error_model="numpy")
def _split_nodes(
    data: RankedData,
    buffers: SplitBuffers,
    nodes: NDArray[Any],
    gains: Floats,
    rows: Indices,
    weights: Indices,
    class_counts: Indices,
    features: Indices,
    m: int,
    rng_states: Ints,
) -> int:
    """Split the nodes breadth-first, starting with the roots, and return the number of nodes.

    This uses plain loops, which numba compiles much faster than NumPy functions.
    """
    node_index, n_nodes = 0, len(gains)
    while node_index < n_nodes:
        node = nodes[node_index]
        node_index += 1
        tree, row_indices = node.tree, rows[node.start : node.stop]

        # Count the node's classes. Unless it can be split, it is a leaf of the majority class.
        for class_index in range(len(class_counts)):
            class_counts[class_index] = 0
        node_hash = ZERO  # unsigned, so the sum wraps around on overflow
        for row in row_indices:
            class_counts[data.y[row]] += weights[tree, row]
            node_hash += data.row_hashes[row] * weights[tree, row]
        node_size, majority_class, cost = ZERO, 0, 0.0
        for class_index in range(len(class_counts)):
            node_size += class_counts[class_index]
            cost -= data.x_log_x[class_counts[class_index]]
            if class_counts[class_index] > class_counts[majority_class]:
                majority_class = class_index
        node.feature, node.threshold, node.left = LEAF, 0, majority_class
        if class_counts[majority_class] == node_size:
            continue

        # Draw m features, then one more at a time while all are constant in this node.
        node_rows = NodeRows(row_indices, weights[tree], class_counts, node_size, node_hash)
        start, stop = 0, m
        while True:
            rng_states[tree] = draw_features(features[tree], start, stop, rng_states[tree])
            split = find_best_split(data, buffers, node_rows, features[tree][start:stop])
            if split.cost < np.inf or stop == features.shape[1]:
                break
            start, stop = stop, stop + 1
        if split.cost == np.inf:
            continue

        gains[tree, split.feature] += cost + data.x_log_x[node_size] - split.cost
        low = data.values[split.feature, split.max_left_rank]
        high = data.values[split.feature, split.min_right_rank]
        midpoint = low / 2 + high / 2  # may round up to high if they are adjacent floats
        node.feature, node.threshold = split.feature, midpoint if midpoint < high else low

        # Partition the rows in place, left child first, and give each child its range.
        n_left = 0
        for i in range(len(row_indices)):
            goes_left = data.ranks[split.feature, row_indices[i]] <= split.max_left_rank
            row_indices[i], row_indices[n_left] = row_indices[n_left], row_indices[i]
            n_left += goes_left
        left, right = nodes[n_nodes], nodes[n_nodes + 1]
        left.tree, left.start, left.stop = tree, node.start, node.start + n_left
        right.tree, right.start, right.stop = tree, left.stop, node.stop
        node.left = n_nodes
        n_nodes += 2
    return n_nodes


@njit(nogil=True)
def _traverse_trees(nodes: NDArray[Any], X: Floats, predictions: Ints) -> None:
    """Write to `predictions` the class of the leaf that each row of `X` reaches in each tree."""
    for tree in range(len(predictions)):
        for row in range(len(X)):
            node = nodes[tree]
            while node.feature != LEAF:
                node = nodes[node.left + (X[row, node.feature] > node.threshold)]
            predictions[tree, row] = node.left
