"""`wm tune` and `wm report` at size 60, against `wm close` on the same file."""

from functools import partial

import table
from harness import Harness
from table import Cases, Row
from workload import AUDIT_FLAGS, SIZE


def cases(harness: Harness) -> Cases:
    yield "tune", partial(_against_close, harness, 1.5, "tune")
    yield "report", partial(_against_close, harness, 2, "report", "--out", harness.scratch)


def _against_close(harness: Harness, factor: float, command: str, *flags) -> Row:
    path = harness.inputs.base().path
    wm = harness.time_wm(command, path, "--size", SIZE, *flags)
    close = harness.time_wm("close", path, *AUDIT_FLAGS["close"])
    return Row(wm, [table.time_within(wm, close, factor)], {"close": close})
