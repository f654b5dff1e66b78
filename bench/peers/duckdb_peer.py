"""How DuckDB reads each source, and its part of the dialect."""

from pathlib import Path

import duckdb

from peers.sql import SqlQueries, quoted
from workload import Source


class Queries(SqlQueries):
    INTEGER, DECIMAL, TIME, TEXT = "BIGINT", "DECIMAL(18, 2)", "TIMESTAMP", "VARCHAR"
    RECORD, SECONDS = "STRUCT({})", "epoch_us({}) // 1000000"

    def __init__(self, source: Source):
        super().__init__(source)
        self._database = duckdb.connect()
        self._database.execute("SET enable_progress_bar = false")
        if source.in_memory:
            self._database.register("in_memory", source.as_arrow())

    def _reader(self, source: Source, types: dict[str, str]) -> str:
        path = quoted(source.files)
        return {
            "table": "in_memory",
            "parquet": f"read_parquet({path})",
            "csv": f"read_csv({path}, header = true, types = {types})",
            "json": f"read_json({path}, format = 'array', columns = {types})",
            "jsonl": f"read_json({path}, format = 'newline_delimited', columns = {types})",
        }[source.format]

    def _in_order(self, *names: str) -> str:
        events = self._scan(self._source, *names)
        if self._source.in_memory:
            return events
        # Loading the columns first uses every core and keeps the file's order. A running maximum
        # straight over the file takes less memory, but half as long again or more.
        self._database.execute(f"CREATE TEMP TABLE events AS FROM {events}")
        return "events"

    def _fetch(self, query: str) -> list[tuple]:
        return self._database.execute(query).fetchall()

    def _write_csv(self, query: str, path: Path) -> None:
        self._database.execute("SET preserve_insertion_order = false")
        options = "FORMAT csv, HEADER false, USE_TMP_FILE false"
        self._database.execute(f"COPY ({query}) TO {quoted(path)} ({options})")

    def _numbers(self, stop: int, step: int) -> str:
        return f"range(0, {stop}, {step}) AS numbers(number)"

    def _nearest_ranks(self, value: str, *percents: int) -> str:
        return f"quantile_disc({value}, {[percent / 100 for percent in percents]})"
