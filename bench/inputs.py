"""Generate each input on first use, and keep it for later runs."""

import hashlib
import itertools
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import duckdb

from process import measure
from workload import DAY, NESTED_PARENTS, Source

FIELDS = ("id", "key", "event_time", "ingest_time", "amount", "user", "region")
OVERSIZED_BYTES = 10**9


class Inputs:
    def __init__(self, wm: Path, cache: Path, events: int):
        self.events = events
        self._wm = wm
        # Files made by another version of `wm gen` or of this module are stale.
        recipe = measure(self.generator(1000)).output + Path(__file__).read_bytes()
        version = cache / f"version-{hashlib.sha256(recipe).hexdigest()[:12]}"
        for stale in set(cache.glob("version-*")) - {version}:
            shutil.rmtree(stale)
        self._folder = version / str(events)
        self._folder.mkdir(parents=True, exist_ok=True)

    def generator(
        self, events: int, *, days: int = 1, keys: int = 1000, users: int = 10**6, seed: int = 1
    ):
        """The command that writes a stream to stdout."""
        flags = {"events": events, "keys": keys, "users": users, "span": f"{days}d", "seed": seed}
        return [self._wm, "gen", *(f"--{name}={value}" for name, value in flags.items())]

    def keyed(self, events: int, keys: int, seed: int = 1) -> Source:
        name = f"keyed-{events}-{keys}-{seed}.jsonl"
        return self._generated(name, self.generator(events, keys=keys, seed=seed))

    def base(self) -> Source:
        return self._generated("base.jsonl", self.generator(self.events))

    def hundred_lines(self) -> Source:
        return self._generated("hundred.jsonl", self.generator(100))

    def sample(self) -> Source:
        """Small, with few keys and users so that groups and distinct values still repeat."""
        return self._generated("sample.jsonl", self.generator(100_000, keys=20, users=20_000))

    def textual(self) -> Source:
        times = ", ".join(
            f"strftime(make_timestamp({name} * 1000000), '%Y-%m-%dT%H:%M:%SZ') AS {name}"
            for name in ("event_time", "ingest_time")
        )
        query = f"SELECT * REPLACE ({times}, amount * 0.01 AS amount) FROM base"
        return Source(self._derived("rfc3339.jsonl", query, "FORMAT json"), textual=True)

    def shuffled_fields(self) -> Source:
        """Each line has one of the 5,040 orders of its fields."""
        members = ", ".join(f"""'"{name}":' || to_json("{name}")""" for name in FIELDS)
        orders = [list(order) for order in itertools.permutations(range(1, len(FIELDS) + 1))]
        order = f"{orders}[1 + (hash(id) % {len(orders)})::INTEGER]"
        line = f"'{{' || array_to_string(list_select([{members}], {order}), ',') || '}}'"
        raw_lines = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"
        return Source(self._derived("shuffled.jsonl", f"SELECT {line} FROM base", raw_lines))

    def nested(self) -> Source:
        """A tenth as many records, of about 1 KB. The amount comes after most of the bulk."""
        query = f"""
            SELECT
                {{id: id, event_time: event_time, ingest_time: ingest_time, trace: md5(id)}}
                    AS "{NESTED_PARENTS["event_time"]}",
                {{id: "user", email: "user" || '@example.com', tags: [region, key],
                  address: {{street: key || ' Long Street', region: region, lat: 52.52}}}}
                    AS customer,
                {{items: [{{sku: md5(id || item), title: 'Item ' || item || ' of the "basic" range',
                            quantity: item, price: 19.99, gift: item = 2}} FOR item IN range(5)],
                  amount: amount, currency: 'EUR'}}
                    AS "{NESTED_PARENTS["amount"]}",
                {{agent: 'Mozilla/5.0 (X11; Linux x86_64)', referrer: NULL}} AS client
            FROM (FROM base LIMIT {max(self.events // 10, 1)})"""
        return Source(self._derived("nested.jsonl", query, "FORMAT json"), nested=True)

    def plain_csv(self) -> Source:
        return Source(self._derived("plain.csv", "FROM base", "FORMAT csv"))

    def quoted_csv(self) -> Source:
        return Source(self._derived("quoted.csv", "FROM base", "FORMAT csv, FORCE_QUOTE *"))

    def gzip(self) -> Source:
        return Source(self._derived("base.jsonl.gz", "FROM base", "FORMAT json, COMPRESSION gzip"))

    def zstd(self) -> Source:
        return Source(self._derived("base.jsonl.zst", "FROM base", "FORMAT json, COMPRESSION zstd"))

    def long_line(self) -> Source:
        return self._oversized("long-line.jsonl", b'{"event_time":1,"note":"', b"a", b'"}\n')

    def unclosed_quote(self) -> Source:
        return self._oversized("unclosed.csv", b'event_time,amount,note\n1,1,"', b"2,1,text\n")

    def deep_nesting(self) -> Source:
        levels = 10**6
        line = '{"event_time":1,"amount":1,"note":' + "[" * levels + "]" * levels + "}\n"
        return Source(self._cached("deep.jsonl", lambda path: path.write_text(line)))

    def two_events(self, gap_seconds: int) -> Source:
        times = (DAY, DAY + gap_seconds)
        text = "".join(f'{{"event_time":{t},"ingest_time":{t},"amount":1}}\n' for t in times)
        return Source(self._cached(f"gap-{gap_seconds}.jsonl", lambda path: path.write_text(text)))

    def _generated(self, name: str, generator: list) -> Source:
        return Source(self._cached(name, lambda path: measure([*generator, "-o", path])))

    def _derived(self, name: str, query: str, copy_options: str) -> Path:
        def write(path: Path) -> None:
            with duckdb.connect() as database:
                database.execute("SET enable_progress_bar = false")
                database.read_json(str(self.base().path)).create_view("base")
                database.execute(f"COPY ({query}) TO ? ({copy_options})", [str(path)])

        return self._cached(name, write)

    def _oversized(self, name: str, head: bytes, filler: bytes, tail: bytes = b"") -> Source:
        def write(path: Path) -> None:
            block = filler * 10**6
            with path.open("wb") as file:
                file.writelines([head, *[block] * (OVERSIZED_BYTES // len(block)), tail])

        return Source(self._cached(name, write))

    def _cached(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self._folder / name
        if not path.exists():
            print(f"  generating {name}", file=sys.stderr)
            # An interrupted run must not leave a short file that passes for a whole one.
            partial = path.with_name(f"partial-{name}")
            write(partial)
            partial.rename(path)
            os.sync()  # or the write-back would compete with the first timing
        return path
