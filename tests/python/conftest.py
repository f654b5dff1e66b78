"""These test the installed package against the program that WM names."""

import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
import pytest


class Program:
    def __init__(self, path):
        self.path = path

    def attempt(self, *words, **flags):
        options = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        command = [self.path, *map(str, words), *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def lines(self, *words, **flags):
        outcome = self.attempt(*words, **flags)
        assert outcome.returncode == 0, outcome.stderr
        return [json.loads(line, parse_float=Decimal) for line in outcome.stdout.splitlines()]

    def __call__(self, *words, **flags):
        [answer] = self.lines(*words, **flags)
        return answer


def write(kind, table, path):
    if kind == "parquet":
        pq.write_table(table, path, row_group_size=3000)
        return path
    table = table.combine_chunks()
    with {"ipc": pa.ipc.new_file, "stream": pa.ipc.new_stream}[kind](path, table.schema) as file:
        file.write_table(table, max_chunksize=3000)
    return path


@pytest.fixture(scope="session")
def wm():
    return Program(os.environ["WM"])


@pytest.fixture(params=["package", "native"])
def table_wm(request, wm):
    """The package's `wm`, which uses PyArrow, and the one that loads Arrow's libraries itself."""
    return Program(Path(sys.executable).with_name("wm")) if request.param == "package" else wm


@pytest.fixture(scope="session")
def events_path(wm, tmp_path_factory):
    """Sample events whose amounts have cents, which binary floating point would not add exactly."""
    path = tmp_path_factory.mktemp("events") / "events.jsonl"
    events = wm.lines("gen", events=20_000, keys=5, span="2h")
    path.write_text("".join(json.dumps({**e, "amount": e["amount"] / 100}) + "\n" for e in events))
    return path


@pytest.fixture(scope="session")
def events(events_path):
    return pyarrow.json.read_json(events_path)
