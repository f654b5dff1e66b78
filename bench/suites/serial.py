"""The share of `wm run`'s processor time that no number of cores would divide.

`perf` samples the call stacks of a run with `--threads 8`. Decoding, the shards' work and the
formatting of rows count as parallel, a thread that spins while it waits is left out, and all else
is serial: start-up, cutting blocks, the sequencer, dividing events, merging rows and writing. The
speed-up is Amdahl's, over the same work on one core. It is implied, not measured.
"""

import re
import shutil
from functools import partial

from harness import Harness
from inputs import Inputs
from process import BenchmarkError, measure
from recipes import Recipe, join, run
from table import Cases, Finding, Row
from workload import BY_COUNTRY, TUMBLING

THREADS = "--threads=8"
MOST_SERIAL = 0.15
PARALLEL = re.compile(r"PipelineCore::process_next|Round::work")
WAITING = re.compile(r"Doorbell::wait")
THREAD_START = re.compile(r"\b(_start|start_thread)\b")
# perf's largest. With its default of 8 KiB, stacks end inside the JSON scanner's large frame.
STACK_BYTES = 65528


def cases(harness: Harness) -> Cases:
    recipes = {
        "run, tumbling": run(TUMBLING),
        "run, analytics JSON": run(BY_COUNTRY, Inputs.analytics_events),
        "run, Parquet": run(TUMBLING, Inputs.parquet),
        "join": join,
    }
    for name, recipe in recipes.items():
        yield name, partial(_serial_share, harness, recipe)


def _serial_share(harness: Harness, recipe: Recipe) -> Row:
    if not shutil.which("perf"):
        raise BenchmarkError("perf is missing; install the package 'linux-perf'")
    words = (*recipe(harness, harness.inputs).words, THREADS)
    wm = harness.time_wm(*words, keeps_output=False)
    samples = harness.scratch / "perf.data"
    sampling = ["--freq=1000", f"--call-graph=dwarf,{STACK_BYTES}", "--mmap-pages=256M"]
    measure(["perf", "record", "--quiet", *sampling, f"--output={samples}", harness.wm, *words])
    script = measure(["perf", "script", f"--input={samples}", "--no-inline", "--fields=ip,sym"])
    stacks = [stack for stack in script.output.decode().split("\n\n") if stack.strip()]
    # A stack that is cut short would pass for serial.
    if sum(not THREAD_START.search(stack) for stack in stacks) > len(stacks) / 50:
        raise BenchmarkError("perf could not unwind more than 2% of the stacks")
    working = [stack for stack in stacks if not WAITING.search(stack)]
    share = sum(not PARALLEL.search(stack) for stack in working) / len(working)
    speedups = ", ".join(f"{1 / (share + (1 - share) / n):.1f}x on {n}" for n in (4, 8, 16))
    serial = Finding(f"{share:.0%} serial", f"< {MOST_SERIAL:.0%}", share < MOST_SERIAL)
    return Row(wm, [serial, Finding(f"{speedups} cores")])
