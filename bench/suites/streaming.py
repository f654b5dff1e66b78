"""`wm run --lateness 30 -o /dev/null`, under `--policy drop` unless the case says otherwise.

Flink runs SQL in a JVM that is already warm, at parallelism 2, from its filesystem connector into
a blackhole sink, with no checkpoints. It runs once; its memory is the JVM's peak, with the default
heap limit. Its watermarks are periodic, so the events that it finds late differ from wm's and from
run to run. The two are therefore compared row for row on 100,000 events, with a lateness that
makes nothing late. DuckDB's plain GROUP BY has no watermark; on the whole input it must equal
wm's last values under `update`.
"""

import os
from functools import partial
from pathlib import Path

import answers
import table
from harness import Harness
from process import Measurement
from table import Cases, Row
from workload import CUMULATIVE, HOPPING, LATENESS_COVERING_ALL, TUMBLING, Job, Source


def cases(harness: Harness) -> Cases:
    for job in (TUMBLING, HOPPING, CUMULATIVE):
        yield f"{job.name}, against Flink", partial(_against_flink, harness, job)
    yield f"{TUMBLING.name}, against GROUP BY", partial(_against_group_by, harness, TUMBLING)
    for job in (TUMBLING, CUMULATIVE):
        yield f"{job.name}, update against drop", partial(_update_against_drop, harness, job)


def time_job(harness: Harness, job: Job, source: Source, policy: str = "drop") -> Measurement:
    return harness.time_wm("run", source.path, *job.wm_flags(policy), "-o", os.devnull)


def sample_arguments(harness: Harness, job: Job) -> list:
    """For `wm run`: the job on which wm and Flink must agree."""
    return [harness.inputs.sample().path, *job.wm_flags("drop", LATENESS_COVERING_ALL)]


def checked_flink(harness: Harness, job: Job, wm_sample_rows: bytes) -> dict[str, Measurement]:
    if not harness.with_peers:
        return {}
    inputs = harness.inputs
    flink = harness.time_peer("Flink", "stream", job, inputs.base(), inputs.sample(), repeat=1)
    answers.require_same(answers.latest_values(wm_sample_rows, job), flink.output, "Flink")
    return {"Flink": flink}


def _against_flink(harness: Harness, job: Job) -> Row:
    wm = time_job(harness, job, harness.inputs.base())
    sample = harness.run_wm("run", *sample_arguments(harness, job))
    peers = checked_flink(harness, job, sample.output)
    memory = [table.memory_within(wm, flink, 0.25) for flink in peers.values()]
    return Row(wm, [table.faster_than(wm, peers, 25), *memory], peers)


def _against_group_by(harness: Harness, job: Job) -> Row:
    source = harness.inputs.base()
    wm = time_job(harness, job, source)
    peers = {}
    if harness.with_peers:
        task = ("batch", "windows", "DuckDB", job, source)
        peers["DuckDB"] = harness.time_peer(*task, Path(os.devnull))
        result = harness.scratch / "group-by.csv"
        harness.time_peer(*task, result, repeat=1)
        rows = harness.run_wm("run", source.path, *job.wm_flags("update")).output
        expected = answers.read_peer_values([result])
        answers.require_same(answers.latest_values(rows, job), expected, "DuckDB")
    return Row(wm, [table.faster_than(wm, peers, 1.5)], peers)


def _update_against_drop(harness: Harness, job: Job) -> Row:
    source = harness.inputs.base()
    drop, update = (time_job(harness, job, source, policy) for policy in ("drop", "update"))
    return Row(update, [table.time_within(update, drop, 2)], {"drop": drop})
