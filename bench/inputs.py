"""Generate each input on first use, and keep it for later runs."""

import hashlib
import itertools
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import duckdb

import analytics
from process import measure
from workload import DAY, HOUR, NESTED_PARENTS, USERS, Source

FIELDS = ("id", "key", "event_time", "ingest_time", "amount", "user", "region")
OVERSIZED_BYTES = 10**9
RAW_LINES = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"


class Inputs:
    def __init__(self, wm: Path, cache: Path, events: int, span: int = DAY):
        self.events = events
        self._wm, self._cache, self.span = wm, cache, span
        # Files made by another version of `wm gen` or of these modules are stale.
        recipe = measure(self.generator(1000, days=1)).output
        recipe += Path(__file__).read_bytes() + Path(analytics.__file__).read_bytes()
        version = cache / f"version-{hashlib.sha256(recipe).hexdigest()[:12]}"
        for stale in set(cache.glob("version-*")) - {version}:
            shutil.rmtree(stale)
        self._folder = version / f"{events}-{span}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def shortened(self, events: int) -> "Inputs":
        """The same inputs at the same rate, but over an hour at least."""
        span = max(self.span * events // self.events, HOUR)
        return Inputs(self._wm, self._cache, events, span)

    def generator(
        self, events: int, *, days: int = 0, keys: int = 1000, users: int = 10**6, seed: int = 1
    ):
        """The command that writes a stream to stdout."""
        span = days * DAY or self.span
        flags = {"events": events, "keys": keys, "users": users, "span": span, "seed": seed}
        return [self._wm, "gen", *(f"--{name}={value}" for name, value in flags.items())]

    def keyed(self, events: int, keys: int, seed: int = 1) -> Source:
        name = f"keyed-{events}-{keys}-{seed}.jsonl"
        return self._generated(name, self.generator(events, keys=keys, seed=seed))

    def base(self) -> Source:
        return self._generated("base.jsonl", self.generator(self.events))

    def users(self) -> Source:
        """The keys are as many as a shop's users."""
        return self.keyed(self.events, USERS)

    def join_sides(self) -> tuple[Source, Source]:
        return self.keyed(self.events // 2, USERS, 1), self.keyed(self.events // 2, USERS, 2)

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
        return Source(self._derived("shuffled.jsonl", f"SELECT {line} FROM base", RAW_LINES))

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

    def analytics_events(self) -> Source:
        """Half as many records, of about 400 bytes, in which no two lines need have one shape."""
        query = analytics.query(max(self.events // 2, 1))
        return Source(self._derived("analytics.jsonl", query, RAW_LINES), textual=True)

    def plain_csv(self) -> Source:
        return Source(self._derived("plain.csv", "FROM base", "FORMAT csv"))

    def quoted_csv(self) -> Source:
        return Source(self._derived("quoted.csv", "FROM base", "FORMAT csv, FORCE_QUOTE *"))

    def gzip(self) -> Source:
        return Source(self._derived("base.jsonl.gz", "FROM base", "FORMAT json, COMPRESSION gzip"))

    def zstd(self) -> Source:
        return Source(self._derived("base.jsonl.zst", "FROM base", "FORMAT json, COMPRESSION zstd"))

    def json_array(self) -> Source:
        return Source(self._derived("array.json", "FROM base", "FORMAT json, ARRAY true"))

    def parquet(self) -> Source:
        return Source(self._derived("base.parquet", "FROM base", "FORMAT parquet"))

    def table(self) -> Source:
        return Source(self.parquet().path, in_memory=True)

    def unicode_keys(self) -> Source:
        """Of 80 bytes, that differ only near their end."""
        place = "서울특별시 강남구 테헤란로 · 東京都渋谷区 · Zürich 🚚 "
        return self._replaced("unicode", f"'{place}' || key AS key")

    def escaped_strings(self) -> Source:
        """Every key has escapes, and so has a note that is not read, in a third of the lines."""
        key = """'C:\\shop\\"' || key || '"' || chr(9) AS key"""
        note = """if(hash(id) % 3 = 0, 'said "no"' || chr(10), 'said yes') AS region"""
        return self._replaced("escaped", f"{key}, {note}")

    def wide_json(self) -> Source:
        return Source(self._derived("wide.jsonl", self._wide_query(), "FORMAT json"))

    def wide_csv(self) -> Source:
        return Source(self._derived("wide.csv", self._wide_query(), "FORMAT csv"))

    def hot_key(self) -> Source:
        """Nine events in ten have one key, and the rest are spread over as many as for sessions."""
        key = f"if(hash(id) % 10 = 0, 'k' || hash(id, 1) % {USERS}, 'hot') AS key"
        return self._replaced("hot-key", key)

    def many_groups(self) -> Source:
        """Each key comes twice."""
        key = f"'u' || id[2:]::BIGINT * 7919 % {self.events // 2} AS key"
        return self._replaced("many-groups", key)

    def half_late(self) -> Source:
        """Half of the events are late, by two minutes to an hour."""
        lag = f"if(hash(id) % 2 = 0, 0, 120 + hash(id, 1) % {HOUR - 120})::BIGINT"
        return self._replaced("half-late", f"ingest_time - {lag} AS event_time")

    def distinct_lags(self) -> Source:
        """Times in microseconds. Each lag is a different number of them, up to a quarter hour."""
        lag = "id[2:]::BIGINT * 7919 * 104729 % 899999963"
        times = f"ingest_time * 1000000 - {lag} AS event_time, ingest_time * 1000000 AS ingest_time"
        return Source(self._replaced("microseconds", times).path, microseconds=True)

    def many_partitions(self) -> Source:
        return self._replaced("partitions", "'p' || hash(id) % 10000 AS key")

    def small_files(self) -> Source:
        """Of a thousand events each."""

        def write(folder: Path) -> None:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            split = ["split", "--lines=1000", "--suffix-length=5", "--additional-suffix=.jsonl"]
            measure([*split, self.base().path, folder / "part-"])

        return Source(self._cached("folder.jsonl", write))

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

    def _replaced(self, name: str, columns: str) -> Source:
        query = f"SELECT * REPLACE ({columns}) FROM base"
        return Source(self._derived(f"{name}.jsonl", query, "FORMAT json"))

    def _wide_query(self) -> str:
        """A twentieth as many records, of 200 columns. Those that are read come in the middle."""
        kinds = ("amount * {0} % 1000", "region", "amount * {0} / 8", "amount % {0} = 0")
        others = [f"{kinds[n % 4].format(n)} AS column_{n}" for n in range(1, 201 - len(FIELDS))]
        columns = ", ".join([*others[:100], "*", *others[100:]])
        return f"SELECT {columns} FROM (FROM base LIMIT {self.events // 20})"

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
