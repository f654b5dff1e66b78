"""The six audit commands on JSON Lines, with size 60 and lateness 30 (`agg` under `drop`).
Each peer's whole answer must equal wm's. Through a pipe, the time includes waiting for `wm gen`.
"""

from dataclasses import replace
from functools import partial

import answers
import table
from harness import Harness
from process import MIB, Measurement
from table import Cases, Row
from workload import AUDIT_FLAGS, BATCH_ENGINES, Source

MEMORY_LIMIT = 64 * MIB


def cases(harness: Harness) -> Cases:
    for command in AUDIT_FLAGS:
        yield command, partial(_on_base_input, harness, command)
    yield "close, 100 lines", partial(_small_file, harness)
    # Between them these two hold all the state of the six: lags and windows.
    for command in ("skew", "close"):
        name = f"{command}, {10 * harness.inputs.events:,} events through a pipe"
        yield name, partial(_long_pipe, harness, command)


def against_peers(harness: Harness, command: str, source: Source, factor: float) -> Row:
    wm = harness.time_wm(command, *source.wm_arguments(), *AUDIT_FLAGS[command])
    wm = replace(wm, output=answers.parse_json(wm.output))
    return judged(harness, wm, command, source, factor)


def judged(harness: Harness, wm: Measurement, command: str, source: Source, factor: float) -> Row:
    peers = {}
    for engine in BATCH_ENGINES if harness.with_peers else ():
        peers[engine] = harness.time_peer("batch", "audit", engine, command, source)
        answers.require_same(wm.output, peers[engine].output, engine)
    return Row(wm, [table.faster_than(wm, peers, factor)], peers)


def _on_base_input(harness: Harness, command: str) -> Row:
    row = against_peers(harness, command, harness.inputs.base(), 7 if command == "close" else 5)
    return replace(row, findings=[*row.findings, table.memory_under(row.wm, MEMORY_LIMIT)])


def _small_file(harness: Harness) -> Row:
    path = harness.inputs.hundred_lines().path
    wm = harness.time_wm("close", path, *AUDIT_FLAGS["close"], repeat=20)
    return Row(wm, [table.time_under(wm, 0.010)])


def _long_pipe(harness: Harness, command: str) -> Row:
    events = harness.inputs.events
    short, long = (
        harness.run_wm(command, "-", *AUDIT_FLAGS[command], piped_from=harness.inputs.generator(n))
        for n in (events, 10 * events)
    )
    findings = [
        table.memory_within(long, short, table.SAME_MEMORY),
        table.memory_under(long, MEMORY_LIMIT),
    ]
    return Row(long, findings, {f"{events:,} events": short})
