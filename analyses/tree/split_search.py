"""Exact search for the best split of one tree node.

Forests on the same bootstrap samples contain many identical nodes. Each computed split is therefore
cached under a 64-bit hash of its examples and its feature, until a collision evicts it.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from ..arrays import Indices
from .training_set import SPLIT_CACHE_SIZE, RankedData, SplitBuffers

ZERO, ONE = np.uint64(0), np.uint64(1)

# The 64 powers of two are distinct modulo 67, so a lookup table gives the exponent.
LOG2_MODULUS = np.uint64(67)
LOG2_TABLE = np.zeros(67, np.uint32)
LOG2_TABLE[[2**exponent % 67 for exponent in range(64)]] = range(64)


class NodeRows(NamedTuple):
    """The part of a bootstrap sample that has reached one node."""

    rows: Indices  # distinct row indices
    weights: Indices  # [row]: its multiplicity in the bootstrap sample
    class_counts: Indices  # [class]: its weighted number of examples
    size: np.uint64  # the sum of class_counts
    hash: np.uint64


class Split(NamedTuple):
    """A binary split of a node on one feature."""

    cost: float  # the sum over both children of size times entropy
    feature: int
    max_left_rank: int  # the threshold lies between the values with these two ranks
    min_right_rank: int


NO_SPLIT = Split(np.inf, *np.zeros(3, np.uint32))


@register_jitable(error_model="numpy")
def find_best_split(
    data: RankedData, buffers: SplitBuffers, node: NodeRows, features: Indices
) -> Split:
    """Return the minimum-entropy split on any of `features`, or NO_SPLIT if all are constant.

    This is one long function because numba updates every array's reference count on each call. One
    call per feature would double the run time.
    """
    ranks, _, n_ranks, y, _, x_log_x = data
    rank_class_counts, rank_bitset, left_counts, split_cache = buffers
    rows, weights, class_counts, size, node_hash = node
    best = NO_SPLIT
    for feature in features:
        if n_ranks[feature] == 1:
            continue
        key = node_hash + feature
        entry = split_cache[key % np.uint64(SPLIT_CACHE_SIZE)]
        if entry.key != key:
            # Count the classes at each rank, and set a bit for each rank that occurs.
            for row in rows:
                rank = ranks[feature, row]
                rank_class_counts[rank, y[row]] += weights[row]
                rank_bitset[rank // 64] |= ONE << np.uint64(rank % 64)

            # Scan the set bits in ascending order, moving one rank at a time to the left child.
            for class_index in range(len(left_counts)):
                left_counts[class_index] = 0
            min_cost, max_left_rank, min_right_rank = np.inf, ZERO, ZERO
            cost, previous_rank = np.inf, ZERO
            for word in range((n_ranks[feature] + 63) // 64):
                bits, rank_bitset[word] = rank_bitset[word], 0
                while bits:
                    higher_bits = bits & (bits - ONE)
                    rank = np.uint64(64 * word + LOG2_TABLE[(bits - higher_bits) % LOG2_MODULUS])
                    if cost < min_cost:
                        min_cost, max_left_rank, min_right_rank = cost, previous_rank, rank
                    cost, n_left = 0.0, ZERO
                    for class_index in range(len(left_counts)):
                        left_count = np.uint64(
                            left_counts[class_index] + rank_class_counts[rank, class_index]
                        )
                        left_counts[class_index] = left_count
                        rank_class_counts[rank, class_index] = 0
                        n_left += left_count
                        right_count = class_counts[class_index] - left_count
                        cost -= x_log_x[left_count] + x_log_x[right_count]
                    cost = cost + x_log_x[n_left] + x_log_x[size - n_left]
                    bits, previous_rank = higher_bits, rank
            entry.key, entry.cost = key, min_cost
            entry.max_left_rank, entry.min_right_rank = max_left_rank, min_right_rank
        if entry.cost < best.cost:
            best = Split(entry.cost, feature, entry.max_left_rank, entry.min_right_rank)
    return best
