"""Every run tries the same examples. IBEXLAB_EXAMPLES=5000 tries more of them."""

import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=int(os.environ.get("IBEXLAB_EXAMPLES", "60")),
    deadline=None,
    # Tests assert no times, and each example writes its files anew.
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
