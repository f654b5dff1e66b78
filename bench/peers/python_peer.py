"""wm's own Python package, in one process and on Spark."""

import os
import sys
from pathlib import Path

import pyarrow as pa

import wmark
from peers import timed
from process import BenchmarkError, Measurement
from workload import LATENESS, SIZE, Job, Source


def close(source: Source) -> Measurement:
    events = _events(source)
    return timed(lambda: wmark.close(events, size=SIZE, lateness=LATENESS))


def run(job: Job, source: Source) -> Measurement:
    events = _events(source)
    return Measurement(timed(lambda: wmark.run(events, **job.options("update"))).seconds, 0)


def latest_values(job: Job, source: Source) -> Measurement:
    """The answer of `run`, as in `answers`. It is not timed."""
    rows = wmark.run(_events(source), **job.options("update"))
    times = (rows[name].cast(pa.int64()).to_pylist() for name in ("window_start", "window_end"))
    others = (rows[name].to_pylist() for name in (job.by, "events", "amount"))
    latest = {
        (start // 10**6, end // 10**6, group): tuple(values)
        for start, end, group, *values in zip(*times, *others, strict=True)
    }
    return Measurement(0, 0, latest)


def command(words: tuple[str, ...]) -> Measurement:
    """Any command, without the start of a process."""
    run = timed(lambda: wmark._native.main([os.fsencode(word) for word in words]))
    if run.output != 0:
        raise BenchmarkError(f"wm {' '.join(words)} exited with {run.output}")
    return run


def _events(source: Source) -> object:
    return source.as_arrow() if source.in_memory else source.path


def spark(executors: int, small: Path, large: Path, repeat: int) -> Measurement:
    """The time is that of the large folder; the output has its answer and the small one's time."""
    import pyspark

    import wmark.spark

    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)

    def best(folder: Path, runs: int) -> Measurement:
        def close() -> dict:
            return wmark.spark.close(folder, size=SIZE, lateness=LATENESS, threads=1)

        return min((timed(close) for _ in range(runs)), key=lambda run: run.seconds)

    builder = pyspark.sql.SparkSession.builder.master(f"local-cluster[{executors},1,1024]")
    with builder.config("spark.ui.enabled", False).getOrCreate():
        fixed, whole = best(small, repeat + 1), best(large, repeat)  # The first run warms up.
    return Measurement(whole.seconds, 0, (whole.output, fixed.seconds))
