"""DuckDB's queries. Generated times are positive, so its truncating division is a floor."""

from pathlib import Path

import duckdb

from peers import timed
from peers.audit import time_command
from process import Measurement
from workload import LATENESS, NESTED_PARENTS, SIZE, Job, Source

NEWEST = "max(event_time) OVER (ROWS UNBOUNDED PRECEDING)"
WINDOW_START = f"event_time // {SIZE} * {SIZE}"


def audit(command: str, source: Source) -> Measurement:
    return time_command(command, Queries(source))


def group_by(job: Job, source: Source, result_csv: Path) -> Measurement:
    """A tumbling job with no watermark. Writing the result out, to check it, is not timed."""
    database = _connect()
    query = f"""
        CREATE TEMP TABLE result AS
        SELECT event_time // {job.size} * {job.size} AS start, "{job.by}" AS name,
               count(*) AS events, sum(amount) AS amount
        FROM {_scan(source, "event_time", "amount", job.by)} GROUP BY ALL"""
    measurement = timed(lambda: database.execute(query))
    result = database.sql(f"SELECT start, start + {job.size}, name, events, amount FROM result")
    result.write_csv(str(result_csv), header=False)
    return Measurement(measurement.seconds, 0)


class Queries:
    def __init__(self, source: Source):
        self._source = source
        self._database = _connect()

    def lags(self) -> list[tuple]:
        return self._fetch(f"""
            SELECT lag, out_of_order, count(*) FROM (
                SELECT ingest_time - event_time AS lag, event_time < {NEWEST} AS out_of_order
                FROM {self._in_order("event_time", "ingest_time")})
            GROUP BY ALL""")

    def progress(self) -> tuple:
        return self._fetch(f"""
            SELECT max(newest), count(DISTINCT newest)
            FROM (SELECT {NEWEST} AS newest FROM {self._in_order("event_time")})""")[0]

    def totals(self) -> list[tuple]:
        return self._fetch(f"""
            SELECT {WINDOW_START}, count(*), sum(amount)
            FROM {_scan(self._source, "event_time", "amount")} GROUP BY ALL""")

    def totals_by_lateness(self, with_amount: bool) -> list[tuple]:
        summed = ["amount"] if with_amount else []
        values = ", ".join(["count(*)", *(f"sum({name})" for name in summed)])
        return self._fetch(f"""
            SELECT start, newest - {LATENESS} >= start + {SIZE}, {values} FROM (
                SELECT *, {WINDOW_START} AS start, {NEWEST} AS newest
                FROM {self._in_order("event_time", *summed)})
            GROUP BY ALL""")

    def _in_order(self, *names: str) -> str:
        # Loading the columns first uses every core and keeps the file's order. A running maximum
        # straight over the file takes less memory, but half as long again or more.
        self._database.execute(f"CREATE TEMP TABLE events AS FROM {_scan(self._source, *names)}")
        return "events"

    def _fetch(self, query: str) -> list[tuple]:
        return self._database.execute(query).fetchall()


def _connect() -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    return database


def _scan(source: Source, *names: str) -> str:
    """A subquery of just these fields, with times in epoch seconds."""
    path = "'" + str(source.path).replace("'", "''") + "'"
    types, selected = {}, []
    for name in names:
        column, value = name, f'"{name}"'
        if name == "amount":
            sql_type = "DECIMAL(18, 2)" if source.textual else "BIGINT"
        elif name.endswith("_time"):
            sql_type = "TIMESTAMP" if source.textual else "BIGINT"
        else:
            sql_type = "VARCHAR"
        if sql_type == "TIMESTAMP":
            value = f"epoch_us({value}) // 1000000"
        elif source.nested:
            column = NESTED_PARENTS[name]
            value, sql_type = f'"{column}".{name}', f"STRUCT({name} {sql_type})"
        types[column] = sql_type
        selected.append(f'{value} AS "{name}"')
    if source.is_csv:
        reader = f"read_csv({path}, header = true, types = {types})"
    else:
        reader = f"read_json({path}, format = 'newline_delimited', columns = {types})"
    return f"(SELECT {', '.join(selected)} FROM {reader})"
