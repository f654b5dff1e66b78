"""Every command, window kind, source and shape, at three sizes, with the worst gap first.

`run` and `join` are under `update`, and write every seal and correction as JSON, or with
`--emit latest` each final row once. A peer writes only the final rows, as CSV and in any order, and
so needs no watermark. For `tune` and `report` it finds only the lateness. Where wm reads a pipe,
the peers read the file.

DuckDB, Polars and ClickHouse each do the job on a tenth of the stream, and their answers must equal
wm's. Those within twice the best time then run on the whole. Growth is wm's time on the whole over
its time on the tenth. On 1,000 events a process does little but start, so there wm is also called
through Python, which is how the peers are timed: best of five calls in one process.
"""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import answers
import gaps
from broker import Broker
from gaps import Gap, Timing
from harness import Harness
from inputs import Inputs
from process import Measurement, best_of
from recipes import (
    NOWHERE,
    Recipe,
    Task,
    audit,
    backfill,
    from_topic,
    into_ledger,
    join,
    of_ledger,
    piped,
    run,
    through_python,
)
from table import Cases
from workload import (
    AUDIT_FLAGS,
    BATCH_ENGINES,
    BY_COUNTRY,
    CUMULATIVE,
    DAY,
    HOPPING,
    SESSIONS,
    TUMBLING,
    Job,
)

FEW_EVENTS = 1000
ROUNDS = 5

render = gaps.render


def cases(harness: Harness) -> Cases:
    with ExitStack() as stack:
        recipes = _commands(harness) | _sources(harness, Broker(harness, stack)) | _shapes()
        for name, recipe in recipes.items():
            yield name, partial(_measure, harness, recipe)


def _commands(harness: Harness) -> dict[str, Recipe]:
    return {
        **{command: audit(command) for command in (*AUDIT_FLAGS, "tune", "report")},
        "gen": lambda _, inputs: Task((*inputs.generator(inputs.events)[1:], "-o", NOWHERE)),
        "run, tumbling": run(TUMBLING),
        "run, hopping": run(HOPPING),
        "run, cumulative distinct": run(CUMULATIVE),
        "run, sessions": run(SESSIONS, Inputs.users),
        "run --dedupe": run(replace(TUMBLING, dedupe="id")),
        "join": join,
        "run --ledger": into_ledger(Inputs.base),
        "show": of_ledger("show"),
        "explain": of_ledger("explain"),
        "status": of_ledger("status"),
        "verify": of_ledger("verify"),
        "report on a ledger": of_ledger("report", f"--out={harness.scratch}"),
        "backfill": backfill,
    }


def _sources(harness: Harness, broker: Broker) -> dict[str, Recipe]:
    files = {
        "gzip": Inputs.gzip,
        "zstd": Inputs.zstd,
        "CSV": Inputs.plain_csv,
        "a JSON array": Inputs.json_array,
        "Parquet": Inputs.parquet,
    }
    in_python = {"a path": Inputs.base, "Parquet": Inputs.parquet, "an Arrow table": Inputs.table}
    recipes = {}
    for command, recipe in (("close", partial(audit, "close")), ("run", partial(run, TUMBLING))):
        recipes |= {f"{command}, {name}": recipe(shape) for name, shape in files.items()}
        recipes[f"{command}, a pipe"] = piped(recipe())
        recipes[f"{command}, Kafka"] = from_topic(recipe(), broker)
        for name, shape in in_python.items():
            recipes[f"{command} in Python, {name}"] = through_python(recipe(shape))
    latest = replace(TUMBLING, emit="latest")
    recipes["run --emit latest, Parquet"] = run(latest, Inputs.parquet)
    recipes["run --emit latest in Python, an Arrow table"] = through_python(
        run(latest, Inputs.table), latest.emit
    )
    return recipes


def _shapes() -> dict[str, Recipe]:
    by_partition = (Inputs.many_partitions, "--partition-by=key")
    return {
        "run, analytics JSON": run(BY_COUNTRY, Inputs.analytics_events),
        "close, long Unicode keys": audit("close", Inputs.unicode_keys),
        "run, long Unicode keys": run(TUMBLING, Inputs.unicode_keys),
        "close, escaped strings": audit("close", Inputs.escaped_strings),
        "run, escaped strings": run(TUMBLING, Inputs.escaped_strings),
        "close, 200 columns of JSON": audit("close", Inputs.wide_json),
        "close, 200 columns of CSV": audit("close", Inputs.wide_csv),
        "run, one hot key": run(TUMBLING, Inputs.hot_key),
        "sessions, one hot key": run(SESSIONS, Inputs.hot_key),
        "run, 5 million groups": run(Job("", DAY, by="key"), Inputs.many_groups),
        "close, half late": audit("close", Inputs.half_late),
        "tune, half late": audit("tune", Inputs.half_late),
        "run, half late": run(TUMBLING, Inputs.half_late),
        "run --ledger, half late": into_ledger(Inputs.half_late),
        "skew, microsecond lags": audit("skew", Inputs.distinct_lags),
        "tune, microsecond lags": audit("tune", Inputs.distinct_lags),
        "run, 10,000 partitions": run(replace(TUMBLING, by="region"), *by_partition),
        "close, 10,000 files": audit("close", Inputs.small_files),
        "run, 10,000 files": run(TUMBLING, Inputs.small_files),
        "run, 10,000 files as partitions": run(
            TUMBLING, Inputs.small_files, "--partition-by=@file"
        ),
        "run --ledger, 10,000 files": into_ledger(Inputs.small_files),
    }


def _measure(harness: Harness, recipe: Recipe) -> Gap:
    sizes = (FEW_EVENTS, max(harness.inputs.events // 10, FEW_EVENTS))
    few, tenth = (recipe(harness, harness.inputs.shortened(events)) for events in sizes)
    whole = recipe(harness, harness.inputs)
    on_tenth, on_whole = _time(harness, tenth), _time(harness, whole)
    checked = _checked_peers(harness, tenth)
    best = min((peer.seconds for peer in checked.values()), default=0)
    contenders = [name for name, peer in checked.items() if peer.seconds <= 2 * best]
    small_peers = _time_peers(harness, few, checked, repeat=1, rounds=ROUNDS)
    return Gap(
        Timing(on_whole, _time_peers(harness, whole, contenders)),
        on_whole.seconds / on_tenth.seconds,
        _time(harness, few, ROUNDS) if few.words else None,
        Timing(_time_inside_python(harness, few), small_peers) if small_peers else None,
    )


def _time(harness: Harness, task: Task, repeat: int | None = None) -> Measurement:
    if task.in_python:
        return harness.time_peer("python", *task.in_python)

    def once() -> Measurement:
        if task.before_each:
            task.before_each()
        return harness.run_wm(*task.words, piped_from=task.piped_from, keeps_output=False)

    return best_of(once() for _ in range(repeat or harness.repeat))


def _time_inside_python(harness: Harness, task: Task) -> Measurement:
    # A call cannot be given a new pipe each time, so it reads the file, as the peers do.
    words = tuple(str(task.piped_from[-1] if word == "-" else word) for word in task.words)
    call = task.in_python or ("command", words)
    return harness.time_peer("python", *call, repeat=1, rounds=ROUNDS)


def _time_peers(harness: Harness, task: Task, engines, **options) -> dict[str, Measurement]:
    return {engine: _ask(harness, task, engine, NOWHERE, **options) for engine in engines}


def _ask(harness: Harness, task: Task, engine: str, csv: Path, **options) -> Measurement | None:
    function, *arguments = task.question
    destination = [csv] if task.gives_rows else []
    return harness.time_peer("batch", function, engine, *arguments, *destination, **options)


def _checked_peers(harness: Harness, task: Task) -> dict[str, Measurement]:
    if not (task.question and harness.with_peers):
        return {}
    ours, peers = task.answer(harness), {}
    for engine in BATCH_ENGINES:
        csv = harness.scratch / f"{engine}-{hash(task.question)}.csv"
        if peer := _ask(harness, task, engine, csv, repeat=1):
            theirs = answers.read_peer_values([csv]) if task.gives_rows else peer.output
            answers.require_same(ours, theirs, engine)
            peers[engine] = peer
    return peers
