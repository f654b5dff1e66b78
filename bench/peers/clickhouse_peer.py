"""How ClickHouse, embedded as chDB, reads each source, and its part of the dialect."""

from pathlib import Path

import chdb.session

from answers import parse_json
from peers.sql import SqlQueries, quoted
from workload import NESTED_PARENTS, Source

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
    def __init__(self, source: Source):
        global in_memory
        super().__init__(source)
        self._session = chdb.session.Session()
        self._session.query(f"SET {', '.join(SETTINGS)}")
        if source.in_memory:
            in_memory = source.as_arrow()

    def _scan(self, source: Source, *names: str) -> str:
        columns, selected = [], []
        for name in names:
            column, value = name, f'"{name}"'
            if name == "amount":
                sql_type = "Decimal(18, 2)" if source.textual else "Int64"
            elif name.endswith("_time"):
                sql_type = "DateTime" if source.textual else "Int64"
            else:
                sql_type = "String"
            if sql_type == "DateTime":
                value = f"toInt64({value})"
            elif source.nested:
                column = NESTED_PARENTS[name]
                value, sql_type = f'"{column}".{name}', f"Tuple({name} {sql_type})"
            columns.append(f'"{column}" {sql_type}')
            selected.append(f'{value} AS "{name}"')
        reader = "Python(in_memory)"
        if not source.in_memory:
            reader = (
                f"file({quoted(source.files)}, {FORMATS[source.format]}, '{', '.join(columns)}')"
            )
        return f"(SELECT {', '.join(selected)} FROM {reader})"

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
