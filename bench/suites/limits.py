"""Input that `wm close` must refuse with exit code 4, with 2 GiB of address space (`ulimit -v`)."""

from collections.abc import Callable
from functools import partial

import table
from harness import Harness
from process import GIB
from table import Cases, Finding, Row
from workload import AUDIT_FLAGS, Source

EXIT_BAD_DATA = 4


def cases(harness: Harness) -> Cases:
    inputs = harness.inputs
    yield "a 1 GB line", partial(_refusal, harness, inputs.long_line)
    yield "a million levels of nesting", partial(_refusal, harness, inputs.deep_nesting)
    yield "an unclosed quote in 1 GB of CSV", partial(_refusal, harness, inputs.unclosed_quote)


def _refusal(harness: Harness, source: Callable[[], Source]) -> Row:
    wm = harness.time_wm(
        "close",
        source().path,
        *AUDIT_FLAGS["close"],
        exit_code=EXIT_BAD_DATA,
        address_space_bytes=2 * GIB,
        timeout_seconds=60,
    )
    return Row(wm, [Finding(f"exit code {EXIT_BAD_DATA}"), table.time_under(wm, 5)])
