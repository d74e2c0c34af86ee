"""What one side of a case reports."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Timing(NamedTuple):
    """Seconds on the clock and of CPU, and a number that both sides should agree on."""

    wall: float
    cpu: float
    result: float

    def times(self, factor: float) -> "Timing":
        """Scale a part of the work up to the whole."""
        return Timing(factor * self.wall, factor * self.cpu, self.result)


def now() -> tuple[float, float]:
    """Read both clocks."""
    return time.perf_counter(), time.process_time()


def timed(work: Callable[[], Any], result: Callable[[Any], Any] = float) -> Timing:
    """Time the work. Turning its outcome into the result is not timed."""
    start, outcome, end = now(), work(), now()
    return Timing(end[0] - start[0], end[1] - start[1], float(result(outcome)))
