"""Run one process, and measure its time and peak memory."""

import os
import resource
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

KIB, MIB, GIB = 2**10, 2**20, 2**30

# A child forked from Python starts with Python's peak memory on its record. GNU time is tiny.
GNU_TIME = Path("/usr/bin/time")


class BenchmarkError(Exception):
    """A command failed or gave a wrong answer, so its timing means nothing."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    output: object = None


def best_of(runs: Iterable[Measurement]) -> Measurement:
    """The shortest time, since noise only adds to it, and the highest peak."""
    runs = list(runs)
    return Measurement(
        min(run.seconds for run in runs), max(run.peak_bytes for run in runs), runs[-1].output
    )


def measure(
    command: Sequence,
    *,
    piped_from: Sequence | None = None,
    keeps_output: bool = True,
    exit_code: int = 0,
    address_space_bytes: int | None = None,
    timeout_seconds: float = 1800,
) -> Measurement:
    """Run `command`, which must end with `exit_code`. The measurement's output is its stdout."""
    if not GNU_TIME.exists():
        raise BenchmarkError(f"{GNU_TIME} is missing; install the package 'time'")
    words = [str(word) for word in command]

    def limit_address_space() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (address_space_bytes, address_space_bytes))

    with ExitStack() as stack:
        usage = stack.enter_context(tempfile.NamedTemporaryFile("r"))
        producer = None
        if piped_from:
            producer = subprocess.Popen([str(word) for word in piped_from], stdout=subprocess.PIPE)
            stack.enter_context(producer)
        started = time.perf_counter()
        child = subprocess.Popen(
            [GNU_TIME, "--quiet", "--format=%M", f"--output={usage.name}", *words],
            stdin=producer.stdout if producer else subprocess.DEVNULL,
            stdout=subprocess.PIPE if keeps_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            process_group=0,
            preexec_fn=limit_address_space if address_space_bytes else None,
        )
        try:
            stdout, stderr = child.communicate(timeout=timeout_seconds)
        except subprocess.TimeoutExpired:
            raise BenchmarkError(f"{shlex.join(words)} took over {timeout_seconds} s") from None
        finally:
            # After a timeout or Ctrl-C. Killing GNU time alone would leave the command running.
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
        seconds = time.perf_counter() - started
        peak_kib = usage.read()

    if child.returncode != exit_code:
        raise BenchmarkError(
            f"{shlex.join(words)} exited with {child.returncode}, not {exit_code}\n"
            + stderr.decode(errors="replace")[-3000:]
        )
    if producer and producer.returncode != 0:
        raise BenchmarkError(f"{shlex.join(producer.args)} exited with {producer.returncode}")
    return Measurement(seconds, int(peak_kib) * KIB, stdout)
