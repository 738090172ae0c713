"""Array type aliases, and a container for labeled examples."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]
type Labels = NDArray[Any]
type Indices = NDArray[np.uint32]  # unsigned, so numba omits its negative-index check


@dataclass(frozen=True)
class Examples:
    """A feature matrix `X` with one row per example, and zero-based class indices `y`."""

    X: Floats
    y: Ints

    def __len__(self) -> int:
        """Return the number of examples."""
        return len(self.y)

    def select_rows(self, rows: Ints | Bools) -> Self:
        """Return the examples that `rows`, an index array or a boolean mask, selects."""
        return type(self)(self.X[rows], self.y[rows])
