"""Settings of the garbage collector for the processes that this toolkit starts."""

import gc

# With the default of 700, traversing the caches of a search takes a tenth of its time.
_ALLOCATION_THRESHOLD = 100_000


def configure_collector() -> None:
    """Collect cycles less often, and never among the objects that exist now."""
    # In a forked worker, collecting the inherited objects would copy every page that holds one.
    gc.freeze()
    gc.set_threshold(_ALLOCATION_THRESHOLD)
