"""Flink's jobs. They are plain SQL, so no event passes through Python."""

import os
import re
import shutil
from pathlib import Path

from pyflink.java_gateway import get_gateway
from pyflink.table import EnvironmentSettings, TableEnvironment

from answers import read_peer_values
from process import KIB, Measurement
from workload import DAY, HOUR, LATENESS, LATENESS_COVERING_ALL, MINUTE, Job, Source

# The fastest of those tried. Flink's default collector, two-phase aggregation and splitting the
# distinct count were each no faster, or slower.
JVM_ARGUMENTS = "-XX:+UseParallelGC"
SETTINGS = {
    "parallelism.default": "2",
    "pipeline.object-reuse": "true",
    "table.optimizer.agg-phase-strategy": "ONE_PHASE",
    "table.local-time-zone": "UTC",
}


def stream(job: Job, source: Source, sample: Source) -> Measurement:
    """The time on `source`, and the answer on `sample`, which runs first and warms the JVM."""
    if not shutil.which("java"):
        raise SystemExit("Flink needs Java 17; install the package 'openjdk-17-jre-headless'")
    os.environ["JVM_ARGS"] = JVM_ARGUMENTS
    folder = Path("sample-rows").resolve()
    _execute(job, sample, LATENESS_COVERING_ALL, _filesystem(folder, "csv"))
    seconds = _execute(job, source, LATENESS, "'connector' = 'blackhole'")
    return Measurement(seconds, _jvm_peak_bytes(), read_peer_values(folder.glob("part-*")))


def _execute(job: Job, source: Source, lateness: int, sink: str) -> float:
    """Flink's own figure for the job's seconds: no JVM start, planning or cluster start."""
    environment = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
    for name, value in {**SETTINGS, "io.tmp.dirs": str(Path.cwd())}.items():
        environment.get_config().set(name, value)

    text_columns = "".join(f"`{name}` STRING, " for name in (job.by, job.distinct) if name)
    environment.execute_sql(f"""
        CREATE TABLE events (
            {text_columns} amount BIGINT, event_time BIGINT,
            happened AS TO_TIMESTAMP_LTZ(event_time, 0),
            WATERMARK FOR happened AS happened - {_interval(lateness)}
        ) WITH ({_filesystem(source.path, "json")})""")

    values = ["COUNT(*)", "SUM(amount)"]
    if job.distinct:
        values.append(f"COUNT(DISTINCT `{job.distinct}`)")
    value_columns = ", ".join(f"value_{number} BIGINT" for number in range(len(values)))
    environment.execute_sql(f"""
        CREATE TABLE results (start_second BIGINT, end_second BIGINT, name STRING, {value_columns})
        WITH ({sink})""")

    # Epoch seconds, as wm prints them, by arithmetic: UNIX_TIMESTAMP would go through text.
    bounds = ", ".join(
        f"TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', {bound})"
        for bound in ("window_start", "window_end")
    )
    group = f"`{job.by}`" if job.by else "''"
    submitted = environment.execute_sql(f"""
        INSERT INTO results
        SELECT {bounds}, {group}, {", ".join(values)}
        FROM TABLE({_windows(job)})
        GROUP BY window_start, window_end{f", {group}" if job.by else ""}""")
    return submitted.get_job_client().get_job_execution_result().result().get_net_runtime() / 1000


def _windows(job: Job) -> str:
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
