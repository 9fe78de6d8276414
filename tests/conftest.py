import gc
import os

from hypothesis import HealthCheck, settings

# Tests run in parallel processes, where threaded linear algebra only gets in its own way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")
# SymPy and Numba keep millions of objects, which each full collection would walk.
gc.set_threshold(100_000, 50, 100)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
