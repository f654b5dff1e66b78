"""Event-time aggregation that can account for every number it has published.

Each function is the `wm` command of its name, with the flags as keyword arguments.
"""

from wmark._commands import (
    Report,
    agg,
    close,
    join,
    late,
    report,
    run,
    skew,
    summary,
    tune,
    watermark,
    windows,
)
from wmark._errors import BadDataError, CheckFailedError, Error, NotFoundError, UsageError
from wmark._job import Job
from wmark._ledger import Explanation, Ledger
from wmark._native import VERSION

__version__ = VERSION
__all__ = [
    "BadDataError",
    "CheckFailedError",
    "Error",
    "Explanation",
    "Job",
    "Ledger",
    "NotFoundError",
    "Report",
    "UsageError",
    "agg",
    "close",
    "join",
    "late",
    "report",
    "run",
    "skew",
    "summary",
    "tune",
    "watermark",
    "windows",
]
