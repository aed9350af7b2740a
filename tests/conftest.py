import numba
from hypothesis import HealthCheck, settings

# numba does not check bounds unless asked, and it must be asked before any kernel is defined.
numba.config.BOUNDSCHECK = 1

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
