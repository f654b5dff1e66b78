"""Describe the hardware, the versions and the method, so that figures can be reproduced."""

import os
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

from harness import Harness
from process import GIB

PEER_PACKAGES = {
    "DuckDB": "duckdb",
    "Polars": "polars",
    "ClickHouse": "chdb-core",
}


def describe(harness: Harness) -> str:
    memory_gib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / GIB
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    versions = [_program_version(harness.wm)]
    method = (
        f"best of {harness.repeat} for time and worst for peak resident memory, with inputs in "
        "the page cache. wm is timed as a whole process"
    )
    if harness.with_peers:
        versions += [f"{name} {_package_version(pypi)}" for name, pypi in PEER_PACKAGES.items()]
        versions += [
            f"Flink {_flink_version()}",
            _program_version("java"),
            f"Python {platform.python_version()}",
        ]
        method += (
            ", peers without their start-up. A peer's memory is that of its whole process. "
            "Speed is compared with the fastest peer"
        )
    return (
        "# wmark benchmarks\n\n"
        f"- Machine: {_processor()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory_gib:.0f} GiB, {system}\n"
        f"- Versions: {', '.join(versions)}\n"
        f"- Input: `wm {' '.join(harness.inputs.generator(harness.inputs.events)[1:])}`\n"
        f"- Method: {method}."
    )


def _processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def _program_version(program: Path | str) -> str:
    if not shutil.which(program):
        return f"{program} not installed"
    stdout = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return stdout.partition("\n")[0] or f"{Path(program).name} of unknown version"


def _flink_version() -> str:
    return Path(__file__).with_name("flink-requirements.txt").read_text().split("==")[-1].strip()


def _package_version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"
