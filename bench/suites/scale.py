"""`wm run --policy drop` where groups or windows are many. Time should follow the rows produced,
not the number of empty windows. The time per row includes reading the input.
"""

from functools import partial

import table
from harness import Harness
from suites.streaming import time_job
from table import Cases, Finding, Row
from workload import DAY, HOUR, Job, Source

MANY_GROUPS = Job("1 million groups: tumbling 1 d by user", DAY, by="user")
FINE_SLIDE = Job("1 s slide over 1 h by region", HOUR, slide=1, by="region")
LONG_GAP = Job("1 s slide over 1 h, two events ten years apart", HOUR, slide=1)


def cases(harness: Harness) -> Cases:
    for job in (MANY_GROUPS, FINE_SLIDE):
        yield job.name, lambda job=job: _time_per_row(harness, job, harness.inputs.base())
    yield LONG_GAP.name, partial(_long_gap, harness)


def _time_per_row(harness: Harness, job: Job, source: Source) -> Row:
    wm = time_job(harness, job, source)
    rows = harness.run_wm("run", source.path, *job.wm_flags("drop")).output.count(b"\n")
    return Row(wm, [Finding(f"{rows:,} rows, {table.duration(wm.seconds / rows)} a row")])


def _long_gap(harness: Harness) -> Row:
    # Both gaps are longer than the window, so both give the same number of rows.
    near = time_job(harness, LONG_GAP, harness.inputs.two_events(2 * HOUR))
    far = _time_per_row(harness, LONG_GAP, harness.inputs.two_events(3650 * DAY))
    return Row(far.wm, [*far.findings, table.time_within(far.wm, near, 2)], {"2 h apart": near})
