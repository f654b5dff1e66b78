"""A streaming job that is given its events a batch at a time."""

import threading
from datetime import UTC, datetime, timedelta

lazy import pyarrow as pa

from wmark import _native
from wmark._errors import UsageError
from wmark._flags import Flag, named_options
from wmark._results import Json, parse_json, to_table
from wmark._sources import ArrowStream, as_stream

_EPOCH = datetime.fromtimestamp(0, UTC)


class Job:
    """Takes the flags of `run`, and keeps its state in memory.

    Each call returns the rows that it published. Together they are those of `run` on all the
    batches, however the events were divided among them.
    """

    def __init__(self, **flags: Flag) -> None:
        self._job = _native.Job(named_options(flags))
        self._lock = threading.Lock()  # The engine runs without the GIL.

    def add(self, batch: ArrowStream) -> pa.Table:
        """If this raises, the events before the fault count, and the next call has their rows.

        Only outgrowing `memory`, or a sum that overflows while windows are put together or
        corrected, ends the job: every later call then raises too.
        """
        with self._lock:
            return to_table(self._job.add(as_stream(batch)))

    def publish_corrections(self) -> pa.Table:
        """Publish now the corrections that would otherwise wait for the next seal."""
        with self._lock:
            return to_table(self._job.publish_corrections())

    def seal_through(self, time: datetime) -> pa.Table:
        """Move the watermark to this time, as when the stream has gone quiet."""
        if time.tzinfo is None:
            raise UsageError("the time names no time zone")
        with self._lock:
            return to_table(self._job.seal_through((time - _EPOCH) // timedelta(microseconds=1)))

    def finish(self) -> pa.Table:
        """Seal every open window."""
        with self._lock:
            return to_table(self._job.finish())

    def summary(self) -> Json:
        """The counters so far, and the watermark."""
        with self._lock:
            return parse_json(self._job.summary())
