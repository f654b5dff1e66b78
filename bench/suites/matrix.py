"""Every command, window kind, source and shape, at three sizes, with the worst gap first.

`run` and `join` are under `update`, and write every seal and correction as JSON. A peer writes only
the final rows, as CSV and in any order, and so needs no watermark. For `tune` and `report` it finds
only the lateness. Where wm reads a pipe, the peers read the file.

DuckDB, Polars and ClickHouse each do the job on a tenth of the stream, and their answers must equal
wm's. Those within twice the best time then run on the whole. Growth is wm's time on the whole over
its time on the tenth. On 1,000 events a process does little but start, so there wm is also called
through Python, which is how the peers are timed: best of five calls in one process.
"""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import answers
from broker import Broker
from gaps import Gap, Timing, render  # noqa: F401 (the runner prints the table with it)
from harness import Harness
from inputs import Inputs
from process import Measurement, best_of
from table import Cases
from workload import (
    AUDIT_FLAGS,
    BATCH_ENGINES,
    CUMULATIVE,
    DAY,
    HOPPING,
    JOIN_FLAGS,
    LATENESS,
    SESSIONS,
    SIZE,
    TUMBLING,
    Job,
    Source,
)

FEW_EVENTS = 1000
ROUNDS = 5
STREAM_START = 1767225600  # Of `wm gen`.
NOWHERE = Path(os.devnull)


@dataclass(frozen=True)
class Task:
    """One job on one input."""

    words: tuple = ()
    piped_from: tuple = ()
    in_python: tuple = ()  # A function of `python_peer` and its arguments, in place of the words.
    before_each: Callable[[], object] | None = None
    question: tuple = ()  # A function of `batch_peer` and its arguments, if they do the job.
    answer: Callable[[Harness], dict] | None = None  # wm's, as the peers give it.

    @property
    def gives_rows(self) -> bool:
        return self.question[0] != "audit"


Recipe = Callable[[Harness, Inputs], Task]
Shape = Callable[[Inputs], Source]


def cases(harness: Harness) -> Cases:
    with ExitStack() as stack:
        recipes = _commands(harness) | _sources(harness, Broker(harness, stack)) | _shapes()
        for name, recipe in recipes.items():
            yield name, partial(_measure, harness, recipe)


def _commands(harness: Harness) -> dict[str, Recipe]:
    return {
        **{command: _audit(command) for command in (*AUDIT_FLAGS, "tune", "report")},
        "gen": lambda _, inputs: Task((*inputs.generator(inputs.events)[1:], "-o", NOWHERE)),
        "run, tumbling": _run(TUMBLING),
        "run, hopping": _run(HOPPING),
        "run, cumulative distinct": _run(CUMULATIVE),
        "run, sessions": _run(SESSIONS, Inputs.users),
        "run --dedupe": _run(replace(TUMBLING, dedupe="id")),
        "join": _join,
        "run --ledger": _into_ledger(Inputs.base),
        "show": _of_ledger("show"),
        "explain": _of_ledger("explain"),
        "status": _of_ledger("status"),
        "verify": _of_ledger("verify"),
        "report on a ledger": _of_ledger("report", f"--out={harness.scratch}"),
        "backfill": _backfill,
    }


def _sources(harness: Harness, broker: Broker) -> dict[str, Recipe]:
    files = {
        "gzip": Inputs.gzip,
        "zstd": Inputs.zstd,
        "CSV": Inputs.plain_csv,
        "a JSON array": Inputs.json_array,
    } | ({"Parquet": Inputs.parquet} if harness.reads_parquet else {})
    in_python = {"a path": Inputs.base, "Parquet": Inputs.parquet, "an Arrow table": Inputs.table}
    recipes = {}
    for command, recipe in (("close", partial(_audit, "close")), ("run", partial(_run, TUMBLING))):
        recipes |= {f"{command}, {name}": recipe(shape) for name, shape in files.items()}
        recipes[f"{command}, a pipe"] = _piped(recipe())
        recipes[f"{command}, Kafka"] = _from_topic(recipe(), broker)
        for name, shape in in_python.items():
            recipes[f"{command} in Python, {name}"] = _through_python(recipe(shape))
    return recipes


def _shapes() -> dict[str, Recipe]:
    by_partition = (Inputs.many_partitions, "--partition-by=key")
    return {
        "close, long Unicode keys": _audit("close", Inputs.unicode_keys),
        "run, long Unicode keys": _run(TUMBLING, Inputs.unicode_keys),
        "close, escaped strings": _audit("close", Inputs.escaped_strings),
        "run, escaped strings": _run(TUMBLING, Inputs.escaped_strings),
        "close, 200 columns of JSON": _audit("close", Inputs.wide_json),
        "close, 200 columns of CSV": _audit("close", Inputs.wide_csv),
        "run, one hot key": _run(TUMBLING, Inputs.hot_key),
        "sessions, one hot key": _run(SESSIONS, Inputs.hot_key),
        "run, 5 million groups": _run(Job("", DAY, by="key"), Inputs.many_groups),
        "close, half late": _audit("close", Inputs.half_late),
        "tune, half late": _audit("tune", Inputs.half_late),
        "run, half late": _run(TUMBLING, Inputs.half_late),
        "run --ledger, half late": _into_ledger(Inputs.half_late),
        "skew, microsecond lags": _audit("skew", Inputs.distinct_lags),
        "tune, microsecond lags": _audit("tune", Inputs.distinct_lags),
        "run, 10,000 partitions": _run(replace(TUMBLING, by="region"), *by_partition),
        "close, 10,000 files": _audit("close", Inputs.small_files),
        "run, 10,000 files": _run(TUMBLING, Inputs.small_files),
        "run, 10,000 files as partitions": _run(
            TUMBLING, Inputs.small_files, "--partition-by=@file"
        ),
        "run --ledger, 10,000 files": _into_ledger(Inputs.small_files),
    }


def _audit(command: str, shape: Shape = Inputs.base) -> Recipe:
    question = command if command in AUDIT_FLAGS else "tune"
    flags = AUDIT_FLAGS.get(command, ("--size", SIZE, "--format=json"))

    def recipe(harness: Harness, inputs: Inputs) -> Task:
        source = shape(inputs)
        folder = [f"--out={harness.scratch}"] if command == "report" else []
        words = (command, source.path, *flags, *folder)

        def answer(harness: Harness) -> dict:
            whole = answers.parse_json(harness.run_wm(*words).output)
            return whole if question == command != "tune" else {"lateness": whole["lateness"]}

        return Task(words, question=("audit", question, source), answer=answer)

    return recipe


def _run(job: Job, shape: Shape = Inputs.base, *flags: str) -> Recipe:
    def recipe(_: Harness, inputs: Inputs) -> Task:
        source = shape(inputs)
        words = ("run", source.path, *job.wm_flags("update"), *flags)

        def answer(harness: Harness) -> dict:
            # Otherwise only a period's last step would equal the batch answer.
            restated = ["--restate-steps"] if job.step else []
            return answers.latest_values(harness.run_wm(*words, *restated).output, job)

        return Task((*words, "-o", NOWHERE), question=("windows", job, source), answer=answer)

    return recipe


def _join(_: Harness, inputs: Inputs) -> Task:
    left, right = inputs.join_sides()
    words = ("join", left.path, right.path, *JOIN_FLAGS, "--lateness", LATENESS)
    return Task(
        (*words, "-o", NOWHERE),
        question=("pairs", left, right),
        answer=lambda harness: answers.joined_pairs(harness.run_wm(*words).output),
    )


def _piped(from_file: Recipe) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        task = from_file(harness, inputs)
        command, path, *flags = task.words
        return replace(task, words=(command, "-", *flags), piped_from=("cat", path))

    return recipe


def _from_topic(from_file: Recipe, broker: Broker) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        command, _, *flags = from_file(harness, inputs).words
        topic = broker.filled(f"events-{inputs.events}", inputs.events)
        return Task((command, topic, *flags, *(["--stop-at-end"] if command == "run" else [])))

    return recipe


def _through_python(from_file: Recipe) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        task = from_file(harness, inputs)
        *_, job, source = task.question
        call = ("run", job, source) if task.gives_rows else ("close", source)

        def answer(harness: Harness) -> dict:
            return harness.time_peer("python", *call, *([True] if task.gives_rows else []), repeat=1).output

        return Task(in_python=call, question=task.question, answer=answer)

    return recipe


def _ledger_words(source: Source, ledger: Path) -> tuple:
    return ("run", source.path, *TUMBLING.wm_flags("update"), "--ledger", ledger, "--final")


def _into_ledger(shape: Shape) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        words = _ledger_words(shape(inputs), harness.scratch / "new-ledger" / "job.db")
        return Task(words, before_each=partial(harness.empty_folder, "new-ledger"))

    return recipe


def _of_ledger(command: str, *flags: str) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        ledger = harness.scratch / f"ledger-{inputs.events}.db"
        if not ledger.exists():
            harness.run_wm(*_ledger_words(inputs.base(), ledger))
        return Task((command, ledger, *flags))

    return recipe


def _backfill(harness: Harness, inputs: Inputs) -> Task:
    """Recounts the whole stream, and finds nothing to change."""
    span = (f"--from={STREAM_START}", f"--to={STREAM_START + inputs.span}")
    recipe = _of_ledger("backfill", str(inputs.base().path), *span, "--reason=check", "--dry-run")
    return recipe(harness, inputs)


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
