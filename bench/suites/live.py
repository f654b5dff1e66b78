"""`wm run` on a real Kafka broker, which shares the machine with it and with the producer.

The bare consumer only takes messages and frees them, and has wm's allocator. Both drift by half
from one minute to the next, so they take turns, three times as often as elsewhere.

A seal's delay runs from its window's end on the producer's clock until the row, committed, has been
printed. So it includes the producer's batching and the broker.
"""

import json
import math
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import table
from broker import Broker
from harness import Harness
from process import BenchmarkError, Measurement, best_of, measure
from table import Cases, Finding, Row

EVENTS_A_SECOND = 100_000
MOST_BACKLOG_EVENTS = 3_000_000
SECONDS_TO_SETTLE = 3


def cases(harness: Harness) -> Cases:
    with ExitStack() as stack:
        broker = Broker(harness, stack)
        yield "reading a topic", lambda: _backlog(harness, broker)
        yield "an idle job on a topic", lambda: _idle(harness, broker.filled("idle", 3))
        yield "an idle job on a folder", lambda: _idle(harness, _quiet_folder(harness), "--follow")
        yield "100,000 events a second", lambda: _soak(harness, broker)


def _backlog(harness: Harness, broker: Broker) -> Row:
    events = min(harness.inputs.events, MOST_BACKLOG_EVENTS)
    url = broker.filled("backlog", events)
    drain = broker.peer("backlog", "drain", events)
    measure(drain)  # Warms the broker up.
    words = ("run", url, "--stop-at-end", "--size=1m", "--lateness=0", "--by=key")
    turns = [(measure(drain), harness.run_wm(*words)) for _ in range(3 * harness.repeat)]
    bare, wm = map(best_of, zip(*turns, strict=True))
    counted = sum(json.loads(row)["values"]["events"] for row in wm.output.splitlines())
    if counted != events:
        raise BenchmarkError(f"wm counted {counted} of {events} events")
    return Row(wm, [table.faster_than(wm, {"bare": bare}, 0.8)], {"a bare consumer": bare})


def _quiet_folder(harness: Harness) -> Path:
    folder = harness.empty_folder("quiet")
    (folder / "a.jsonl").write_text(f'{{"event_time":{time.time()},"amount":1}}\n')
    return folder


def _idle(harness: Harness, *source) -> Row:
    seconds = min(harness.soak_seconds, 6)
    with _running(_job(harness, *source, "--size=1m", "--listen=0")) as wm:
        time.sleep(1)
        before = _cpu_seconds(wm.pid)
        time.sleep(seconds)
        share = (_cpu_seconds(wm.pid) - before) / seconds
        usage = Measurement(seconds, _resident_bytes(wm.pid))
    return Row(usage, [Finding(f"{share:.2%} of a core", "< 1%", share < 0.01)])


def _soak(harness: Harness, broker: Broker) -> Row:
    url = broker.filled("soak", 3)
    # Sealed windows are kept for corrections; a horizon frees them, as a cache's limit would later.
    job = _job(harness, url, "--size=100ms", "--by=key", "--horizon=1s", "--idle-timeout=off")
    delays, sizes = {}, []
    with (
        _running([*job, "--output=-"]) as wm,
        _running(broker.peer("soak", "pace", EVENTS_A_SECOND)),
    ):
        settled_at = time.time() + SECONDS_TO_SETTLE

        def note_seals() -> None:
            for line in wm.stdout:
                row = json.loads(line)
                if row["kind"] == "seal" and row["window_end"] > settled_at:
                    delays.setdefault(row["window_end"], time.time() - row["window_end"])

        reader = threading.Thread(target=note_seals, daemon=True)
        reader.start()
        time.sleep(SECONDS_TO_SETTLE)
        for _ in range(harness.soak_seconds * 4):
            time.sleep(0.25)
            sizes.append(_resident_bytes(wm.pid))
    reader.join()
    if not delays:
        raise BenchmarkError("no window sealed")
    p99 = sorted(delays.values())[math.ceil(len(delays) * 0.99) - 1]
    half = len(sizes) // 2
    growth = max(sizes[half:]) / max(sizes[:half])
    return Row(
        Measurement(harness.soak_seconds, max(sizes)),
        [
            Finding(f"p99 of {len(delays)} seals {table.duration(p99)}", "< 50 ms", p99 < 0.05),
            Finding(
                f"{growth:.2f}x the first half's memory",
                f"≤ {table.SAME_MEMORY:g}x",
                growth <= table.SAME_MEMORY,
            ),
        ],
    )


def _job(harness: Harness, *arguments) -> list:
    ledger = harness.empty_folder("live") / "job.db"
    return [harness.wm, "run", *arguments, "--lateness=0", "--ledger", ledger]


@contextmanager
def _running(command: list) -> Iterator[subprocess.Popen]:
    child = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    try:
        yield child
    finally:
        if child.poll() is not None:
            raise BenchmarkError(f"{command[0]} ended early: {child.stderr.read().decode()}")
        child.terminate()
        child.wait()


def _cpu_seconds(pid: int) -> float:
    """The scheduler's count, since clock ticks are too coarse for an idle process."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def _resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
