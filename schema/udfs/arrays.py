"""What the numerical modules share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

HUGE = 1e300  # stands for anything larger, infinity too, so that sums and differences stay finite
