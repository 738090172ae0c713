"""Parameter types with range constraints."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Interval

from .arrays import Floats

type PositiveFloat = Annotated[float, Interval(gt=0, le=1e12)]
type PositiveInt = Annotated[int, Ge(1)]
type IntAtLeastTwo = Annotated[int, Ge(2)]
type Seed = Annotated[int, Interval(ge=0, lt=2**32)]


@dataclass(frozen=True)
class Grid:
    """`count` evenly spaced exponents from `start` to `stop`."""

    start: Annotated[float, Interval(ge=-12, le=12)]
    stop: Annotated[float, Interval(ge=-12, le=12)]
    count: Annotated[int, Interval(ge=2, le=1000)]

    def get_exponents(self) -> Floats:
        """Return the exponents in ascending order."""
        return np.linspace(min(self.start, self.stop), max(self.start, self.stop), self.count)
