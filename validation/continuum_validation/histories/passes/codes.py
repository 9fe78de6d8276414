"""What a row of a history does, and the kind of event that it belongs to."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Indexes: TypeAlias = NDArray[np.int32]
Codes: TypeAlias = NDArray[np.int8]
Flags: TypeAlias = NDArray[np.bool_]

# A row that is about one site names it twice. The first two are also the change in links.
ADD, REMOVE, BORN, DIED = 1, -1, 2, 3

# A newcomer is the source of its links under GROW, and their target under GROW_IN. A STRAY row
# is one that no rule can make.
START, GROW, GROW_IN, LINK, UNLINK, DEATH, STRAY = range(7)
