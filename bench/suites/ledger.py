"""`wm run --ledger`. Against Flink, which takes no checkpoints, the jobs and the check are those of
the run suite, with `--final` and a new ledger each time; `wm verify` must pass too. The other
cases run the tumbling job under `update`. Resuming reads one appended line. The longer stream has
the same rate for ten days, and both come through a pipe from `wm gen`.
"""

import json
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import answers
import table
from harness import Harness
from process import BenchmarkError, Measurement, best_of, measure
from suites.streaming import checked_flink, sample_arguments
from table import Cases, Finding, Row
from workload import CUMULATIVE, DAY, TUMBLING, Job

UPDATING_JOB = TUMBLING.wm_flags("update")


@dataclass(frozen=True)
class LargeLedger:
    path: Path
    stream: Path
    last_event: dict
    size: Finding


def cases(harness: Harness) -> Cases:
    for job, factor in ((TUMBLING, 4), (CUMULATIVE, 8)):
        yield f"{job.name}, against Flink", partial(_against_flink, harness, job, factor)
    large = cache(partial(_build_large_ledger, harness))
    yield "large ledger, resume", lambda: _resume(harness, large())
    yield "large ledger, show one window", lambda: _query(harness, large(), "show")
    yield "large ledger, explain one window", lambda: _query(harness, large(), "explain")
    yield "a stream ten times longer", partial(_longer_stream, harness)


def _ledger_path(harness: Harness) -> Path:
    return harness.scratch / "ledger" / "job.db"


def _run_into_new_ledger(harness: Harness, *arguments, **options) -> Measurement:
    path = _ledger_path(harness)
    harness.empty_folder(path.parent.name)
    return harness.run_wm("run", *arguments, "--ledger", path, "--final", **options)


def _against_flink(harness: Harness, job: Job, factor: float) -> Row:
    arguments = [harness.inputs.base().path, *job.wm_flags("drop")]
    wm = best_of(_run_into_new_ledger(harness, *arguments) for _ in range(harness.repeat))
    harness.run_wm("verify", _ledger_path(harness))
    _run_into_new_ledger(harness, *sample_arguments(harness, job))
    peers = checked_flink(harness, job, harness.run_wm("show", _ledger_path(harness)).output)
    return Row(wm, [table.faster_than(wm, peers, factor)], peers)


def _build_large_ledger(harness: Harness) -> LargeLedger:
    """About as many rows as `--events`: at this rate, three events make two rows or so."""
    folder = harness.empty_folder("large-ledger")
    path, stream = folder / "job.db", folder / "events.jsonl"
    generator = harness.inputs.generator(harness.inputs.events * 16 // 10, days=10)
    measure([*generator, "-o", stream])
    harness.run_wm("run", stream, *UPDATING_JOB, "--ledger", path)
    with closing(sqlite3.connect(path)) as database:
        count = "SELECT (SELECT count(*) FROM sealed) + (SELECT count(*) FROM corrections)"
        (rows,) = database.execute(count).fetchone()
    last_event = json.loads(measure(["tail", "-n", 1, stream]).output)
    os.sync()  # or the timed commits would wait for the stream's write-back
    return LargeLedger(path, stream, last_event, Finding(f"ledger of {rows:,} rows"))


def _resume(harness: Harness, ledger: LargeLedger) -> Row:
    def append_and_run(number: int) -> Measurement:
        with ledger.stream.open("a") as stream:
            print(json.dumps(ledger.last_event | {"id": f"appended{number}"}), file=stream)
        return harness.run_wm("run", ledger.stream, *UPDATING_JOB, "--ledger", ledger.path)

    wm = best_of(map(append_and_run, range(harness.repeat)))
    return Row(wm, [ledger.size, table.time_under(wm, 1)])


def _query(harness: Harness, ledger: LargeLedger, command: str) -> Row:
    middle = ledger.last_event["event_time"] - 5 * DAY
    start = middle - middle % TUMBLING.size
    one_window = [ledger.path, "--from", start, "--to", start + TUMBLING.size]
    # A range that held nothing would be quick for the wrong reason.
    shown = answers.latest_values(harness.run_wm("show", *one_window).output, TUMBLING)
    if (starts := {window_start for window_start, _, _ in shown}) != {start}:
        raise BenchmarkError(f"asked for the window at {start}, wm show gave {sorted(starts)}")
    wm = harness.time_wm(command, *one_window)
    return Row(wm, [ledger.size, Finding(f"{len(shown):,} groups"), table.time_under(wm, 0.050)])


def _longer_stream(harness: Harness) -> Row:
    def run_for(days: int) -> Measurement:
        generator = harness.inputs.generator(days * harness.inputs.events, days=days)
        return _run_into_new_ledger(harness, "-", *UPDATING_JOB, piped_from=generator)

    short, long = run_for(1), run_for(10)
    return Row(long, [table.memory_within(long, short, table.SAME_MEMORY)], {"one day": short})
