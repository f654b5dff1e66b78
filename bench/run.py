"""Time wm against DuckDB, Polars, ClickHouse and Flink, and check that they give the same answers.

Tables go to stdout as Markdown, progress to stderr. The exit code is 1 if a command fails or
answers differ. A missed target only shows in the table, since it depends on the machine.
"""

import argparse
import inspect
import re
import sys
import tempfile
from pathlib import Path

import machine
import table
from harness import Harness
from inputs import Inputs
from process import BenchmarkError
from suites import (
    audit,
    formats,
    ledger,
    limits,
    live,
    matrix,
    operators,
    python,
    scale,
    serial,
    shapes,
    streaming,
    tune,
)

SUITES = {
    "audit": audit,
    "shapes": shapes,
    "formats": formats,
    "limits": limits,
    "run": streaming,
    "scale": scale,
    "serial": serial,
    "operators": operators,
    "ledger": ledger,
    "tune": tune,
    "live": live,
    "python": python,
    "matrix": matrix,
}


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)} (default: all)")
    add("--wm", type=Path, default="build/release/wm", help="the program (default: %(default)s)")
    add("--work", type=Path, default="build/bench", help="keeps inputs (default: %(default)s)")
    add("--python", type=Path, default="build/python-venv/bin/python", help="one that has wmark")
    add("--events", type=positive_integer, default=10_000_000, help="(default: %(default)s)")
    add("--only", default="", metavar="REGEX", help="only cases whose name matches")
    add("--repeat", type=positive_integer, default=3, help="best of so many (default: %(default)s)")
    add("--soak", type=positive_integer, default=25, metavar="SECONDS", help="(default: 25)")
    add("--wm-only", action="store_true", help="skip the peers, and so the checks against them")
    options = parser.parse_intermixed_args()
    for name in options.suites:
        if name not in SUITES:
            parser.error(f"no suite is called {name}; choose from {', '.join(SUITES)}")
    if not options.wm.is_file():
        parser.error(f"{options.wm} does not exist; build it with make")
    return options


def run_suite(name: str, harness: Harness, only: str) -> dict[str, table.Row | None]:
    """Print one suite's table. A case that fails has no row, and the others still run."""
    rows = {}
    for case, measure in SUITES[name].cases(harness):
        if not re.search(only, case, re.IGNORECASE):
            continue
        print(f"{name}: {case}", file=sys.stderr)
        try:
            rows[case] = measure()
        except BenchmarkError as error:
            print(f"FAILED: {error}", file=sys.stderr)
            rows[case] = None
    if rows:
        render = getattr(SUITES[name], "render", table.render)
        print(f"\n## {name}\n\n{inspect.getdoc(SUITES[name])}\n\n{render(rows)}", flush=True)
    return rows


def main() -> None:
    options = parse_options()
    wm, work = options.wm.resolve(), options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work, prefix="scratch-") as scratch:
        inputs = Inputs(wm, work / "inputs", options.events)
        pythons = {"python": options.python.absolute(), "Flink": work / "flink-venv/bin/python"}
        harness = Harness(
            wm, inputs, Path(scratch), options.repeat, not options.wm_only, options.soak, pythons
        )
        print(machine.describe(harness), flush=True)
        rows = {
            f"{suite}: {case}": row
            for suite in options.suites or SUITES
            for case, row in run_suite(suite, harness, options.only).items()
        }
    if not rows:
        raise BenchmarkError(f"no case's name matches {options.only!r}")
    verdicts = [row.met for row in rows.values() if row]
    print(f"\nTargets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
    if failed := [case for case, row in rows.items() if row is None]:
        raise BenchmarkError("\n  ".join(["these cases failed:", *failed]))


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"bench: {error}")
