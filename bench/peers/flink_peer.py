"""Flink's jobs. They are plain SQL, so no event passes through Python."""

import os
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pyflink.java_gateway import get_gateway
from pyflink.table import EnvironmentSettings, TableEnvironment

from answers import read_peer_values
from process import KIB, Measurement
from workload import DAY, HOUR, JOIN_RANGE, LATENESS, LATENESS_COVERING_ALL, MINUTE, Job, Source

# The fastest of those tried. Flink's default collector, two-phase aggregation and splitting the
# distinct count were each no faster, or slower.
JVM_ARGUMENTS = "-XX:+UseParallelGC"
SETTINGS = {
    "parallelism.default": "2",
    "pipeline.object-reuse": "true",
    "table.optimizer.agg-phase-strategy": "ONE_PHASE",
    "table.local-time-zone": "UTC",
}
BLACKHOLE = "'connector' = 'blackhole'"


def stream(job: Job, source: Source, sample: Source) -> Measurement:
    return _sample_then_time(partial(_aggregate, job), source, sample)


def join(sides: tuple[Source, Source], samples: tuple[Source, Source]) -> Measurement:
    """The answer has, by each pair's two times and ids, its two amounts."""
    return _sample_then_time(_join, sides, samples)


def _sample_then_time(execute: Callable, source: object, sample: object) -> Measurement:
    """The time on `source`, and the answer on `sample`, which runs first and warms the JVM."""
    if not shutil.which("java"):
        raise SystemExit("Flink needs Java 25")
    os.environ["JVM_ARGS"] = JVM_ARGUMENTS
    folder = Path("sample-rows").resolve()
    execute(sample, LATENESS_COVERING_ALL, _filesystem(folder, "csv"))
    seconds = execute(source, LATENESS, BLACKHOLE)
    return Measurement(seconds, _jvm_peak_bytes(), read_peer_values(folder.glob("part-*")))


def _environment(tables: dict[str, Source], texts: list[str], lateness: int) -> TableEnvironment:
    environment = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
    for name, value in {**SETTINGS, "io.tmp.dirs": str(Path.cwd())}.items():
        environment.get_config().set(name, value)
    text_columns = "".join(f"`{name}` STRING, " for name in texts)
    for table, source in tables.items():
        environment.execute_sql(f"""
            CREATE TABLE {table} (
                {text_columns} amount BIGINT, event_time BIGINT,
                happened AS TO_TIMESTAMP_LTZ(event_time, 0),
                WATERMARK FOR happened AS happened - {_interval(lateness)}
            ) WITH ({_filesystem(source.path, "json")})""")
    return environment


def _seconds_to_insert(environment: TableEnvironment, sink: str, values: int, query: str) -> float:
    """Flink's own figure for the job's seconds: no JVM start, planning or cluster start."""
    value_columns = ", ".join(f"value_{number} BIGINT" for number in range(values))
    environment.execute_sql(f"""
        CREATE TABLE results (start_second BIGINT, end_second BIGINT, name STRING, {value_columns})
        WITH ({sink})""")
    submitted = environment.execute_sql(f"INSERT INTO results {query}")
    return submitted.get_job_client().get_job_execution_result().result().get_net_runtime() / 1000


def _join(sides: tuple[Source, Source], lateness: int, sink: str) -> float:
    environment = _environment({"lefts": sides[0], "rights": sides[1]}, ["id", "key"], lateness)
    query = f"""
        SELECT l.event_time, r.event_time, l.id || r.id, l.amount, r.amount FROM lefts l, rights r
        WHERE l.`key` = r.`key`
          AND r.happened BETWEEN l.happened AND l.happened + {_interval(JOIN_RANGE)}"""
    return _seconds_to_insert(environment, sink, 2, query)


def _aggregate(job: Job, source: Source, lateness: int, sink: str) -> float:
    texts = [name for name in (job.by, job.distinct) if name]
    environment = _environment({"events": source}, texts, lateness)
    values = ["COUNT(*)", "SUM(amount)"]
    if job.distinct:
        values.append(f"COUNT(DISTINCT `{job.distinct}`)")

    # Epoch seconds, as wm prints them, by arithmetic: UNIX_TIMESTAMP would go through text.
    bounds = ", ".join(
        f"TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', {bound})"
        for bound in ("window_start", "window_end")
    )
    group = f"`{job.by}`" if job.by else "''"
    query = f"""
        SELECT {bounds}, {group}, {", ".join(values)}
        FROM TABLE({_windows(job)})
        GROUP BY window_start, window_end{f", {group}" if job.by else ""}"""
    return _seconds_to_insert(environment, sink, len(values), query)


def _windows(job: Job) -> str:
    if job.gap:
        events = f"TABLE events PARTITION BY `{job.by}`"
        return f"SESSION({events}, DESCRIPTOR(happened), {_interval(job.gap)})"
    function = "HOP" if job.slide else "CUMULATE" if job.step else "TUMBLE"
    lengths = ", ".join(_interval(length) for length in (job.slide, job.step, job.size) if length)
    return f"{function}(TABLE events, DESCRIPTOR(happened), {lengths})"


def _interval(seconds: int) -> str:
    """In the largest unit that fits, since an interval literal has two digits by default."""
    units = {"DAY": DAY, "HOUR": HOUR, "MINUTE": MINUTE, "SECOND": 1}
    unit = next(unit for unit, length in units.items() if seconds % length == 0)
    return f"INTERVAL '{seconds // units[unit]}' {unit}"


def _filesystem(path: Path, file_format: str) -> str:
    quoted = str(path).replace("'", "''")
    return f"'connector' = 'filesystem', 'path' = '{quoted}', 'format' = '{file_format}'"


def _jvm_peak_bytes() -> int:
    # Nothing waits for the JVM, so GNU time does not count it.
    jvm_folder = get_gateway().jvm.java.io.File("/proc/self").getCanonicalPath()
    status = Path(jvm_folder, "status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * KIB
