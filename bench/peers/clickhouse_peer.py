"""How ClickHouse, embedded as chDB, reads each source, and its part of the dialect."""

from pathlib import Path

import chdb.session

from answers import parse_json
from peers.sql import SqlQueries, quoted
from workload import Source

FORMATS = {
    "parquet": "Parquet",
    "csv": "CSVWithNames",
    "json": "JSONEachRow",
    "jsonl": "JSONEachRow",
}
SETTINGS = [
    "prefer_column_name_to_alias = 1",
    "enable_materialized_cte = 1",
    "output_format_json_quote_64bit_integers = 0",
    "date_time_input_format = 'best_effort'",
]

in_memory = None  # The table function Python() finds a table by its variable's name.


class Queries(SqlQueries):
    INTEGER, DECIMAL, TIME, TEXT = "Int64", "Decimal(18, 2)", "DateTime", "String"
    RECORD, SECONDS = "Tuple({})", "toInt64({})"

    def __init__(self, source: Source):
        global in_memory
        super().__init__(source)
        self._session = chdb.session.Session()
        self._session.query(f"SET {', '.join(SETTINGS)}")
        if source.in_memory:
            in_memory = source.as_arrow()

    def _reader(self, source: Source, types: dict[str, str]) -> str:
        if source.in_memory:
            return "Python(in_memory)"
        columns = ", ".join(f'"{name}" {sql_type}' for name, sql_type in types.items())
        return f"file({quoted(source.files)}, {FORMATS[source.format]}, '{columns}')"

    def _in_order(self, *names: str) -> str:
        if self._source.path.is_dir():
            raise NotImplementedError("it reads a folder's files in no fixed order")
        # It still parses on every core, but hands the rows on as one stream.
        ordered = "parallelize_output_from_storages = 0, input_format_parquet_preserve_order = 1"
        self._session.query(f"SET {ordered}")
        if self._source.in_memory:
            self._session.query("SET max_threads = 1")  # More would lose the order.
        return self._scan(self._source, *names)

    def _fetch(self, query: str) -> list[tuple]:
        return parse_json(self._session.query(query, "JSONCompact").bytes())["data"]

    def _write_csv(self, query: str, path: Path) -> None:
        self._session.query(f"INSERT INTO FUNCTION file({quoted(path)}, CSV) {query}")

    def _numbers(self, stop: int, step: int) -> str:
        return f"(SELECT arrayJoin(range(0, {stop}, {step})) AS number) numbers"

    def _nearest_ranks(self, value: str, *percents: int) -> str:
        # It takes the value after the nearest rank where that falls on a whole number.
        levels = ", ".join(str(percent / 100 - 1e-12) for percent in percents)
        return f"quantilesExact({levels})({value})"
