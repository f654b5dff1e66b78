"""Sessions, `--dedupe` and the interval join, under `--policy drop` with rows written to /dev/null.

Flink runs, and its answers are checked, as for `run`. The join pairs two streams of half the events
each, over 100,000 keys, within ten minutes. The rows with one hot key are under `update`, and
compare a stream with one a tenth as long: a quadratic job would take a hundred times the time.
"""

import os
from functools import partial

import answers
import table
from harness import Harness
from suites.streaming import time_job
from table import Cases, Row
from workload import JOIN_FLAGS, LATENESS, LATENESS_COVERING_ALL, SESSIONS, TUMBLING

SAMPLE_EVENTS, SAMPLE_USERS = 100_000, 2000


def cases(harness: Harness) -> Cases:
    yield f"{SESSIONS.name}, against Flink", partial(_sessions, harness)
    yield "interval join, against Flink", partial(_join, harness)
    yield f"{TUMBLING.name}, --dedupe against none", partial(_dedupe, harness)
    hot_jobs = {
        "sessions": ("run", "--gap", 1, "--by", "key", "--distinct", "user"),
        "--dedupe": ("run", "--size", 60, "--dedupe", "key"),
        # Events are on whole seconds, so nothing matches and the output does not grow.
        "join": ("join", "--on", "key", "--between=0.1,0.9", "--outer"),
    }
    for name, flags in hot_jobs.items():
        yield f"{name}, one hot key", partial(_hot_key, harness, flags)


def _sessions(harness: Harness) -> Row:
    source = harness.inputs.users()
    wm = time_job(harness, SESSIONS, source)
    peers = {}
    if harness.with_peers:
        sample = harness.inputs.keyed(SAMPLE_EVENTS, SAMPLE_USERS)
        peers["Flink"] = harness.time_peer("Flink", "stream", SESSIONS, source, sample, repeat=1)
        rows = harness.run_wm("run", sample.path, *SESSIONS.wm_flags("drop", LATENESS_COVERING_ALL))
        ours = answers.latest_values(rows.output, SESSIONS)
        answers.require_same(ours, peers["Flink"].output, "Flink")
    return Row(wm, [table.faster_than(wm, peers, 10)], peers)


def _join(harness: Harness) -> Row:
    def arguments(sources: tuple, lateness: int) -> list:
        flags = [*JOIN_FLAGS, f"--lateness={lateness}", "--policy=drop"]
        return ["join", *(source.path for source in sources), *flags]

    sources = harness.inputs.join_sides()
    wm = harness.time_wm(*arguments(sources, LATENESS), "-o", os.devnull)
    peers = {}
    if harness.with_peers:
        samples = tuple(harness.inputs.keyed(SAMPLE_EVENTS // 2, SAMPLE_USERS, n) for n in (1, 2))
        peers["Flink"] = harness.time_peer("Flink", "join", sources, samples, repeat=1)
        rows = harness.run_wm(*arguments(samples, LATENESS_COVERING_ALL)).output
        ours = answers.joined_pairs(rows)
        answers.require_same(ours, peers["Flink"].output, "Flink")
    return Row(wm, [table.faster_than(wm, peers, 10)], peers)


def _dedupe(harness: Harness) -> Row:
    source = harness.inputs.base()
    plain = time_job(harness, TUMBLING, source)
    flags = [*TUMBLING.wm_flags("drop"), "--dedupe=id", "-o", os.devnull]
    wm = harness.time_wm("run", source.path, *flags)
    return Row(wm, [table.time_within(wm, plain, 2)], {"without": plain})


def _hot_key(harness: Harness, job: tuple) -> Row:
    command, *flags = job

    def time(events: int):
        paths = [harness.inputs.keyed(events, 1).path] * (2 if command == "join" else 1)
        return harness.time_wm(command, *paths, *flags, "--lateness", LATENESS, "-o", os.devnull)

    tenth, whole = (time(max(harness.inputs.events // share, 1)) for share in (100, 10))
    return Row(whole, [table.time_within(whole, tenth, 15)], {"a tenth of the events": tenth})
