"""The engines that wm is compared with.

Each run has its own process. A task times itself, to leave start-up out, and returns a
`Measurement` whose peak memory is 0 where the peak of that process is the right figure.
"""

import time
from collections.abc import Callable

from process import Measurement


def timed(work: Callable[[], object]) -> Measurement:
    started = time.perf_counter()
    output = work()
    return Measurement(time.perf_counter() - started, 0, output)
