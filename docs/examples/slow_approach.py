"""How slowly the exponent fitted to the developing network approaches Eq. 5."""

import numpy as np

from continuum import derive, integrate, models

ratios = np.geomspace(0.01, 1, 15)
sizes = [1e4, 1e6, 1e8, 1e12]

print("c    Eq. 5   " + "".join(f"{size:<8.0e}" for size in sizes))
for c in (0.5, 1, 2):
    model = models.developing(c)
    solution = integrate(model, max(sizes))
    slopes = [np.polyfit(np.log(ratios), np.log(solution.k(ratios * t, t)), 1)[0] for t in sizes]
    exponents = [float(derive(model).beta), *(-slope for slope in slopes)]
    print(f"{c:<5}" + "".join(f"{beta:<8.3f}" for beta in exponents))
