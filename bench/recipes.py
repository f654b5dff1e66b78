"""How each kind of job in the matrix is put to wm and to its peers, on inputs of any size."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import answers
from broker import Broker
from harness import Harness
from inputs import Inputs
from workload import AUDIT_FLAGS, JOIN_FLAGS, LATENESS, SIZE, TUMBLING, Job, Source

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


def audit(command: str, shape: Shape = Inputs.base) -> Recipe:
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


def run(job: Job, shape: Shape = Inputs.base, *flags: str) -> Recipe:
    def recipe(_: Harness, inputs: Inputs) -> Task:
        source = shape(inputs)
        words = ("run", source.path, *job.wm_flags("update"), *flags)

        def answer(harness: Harness) -> dict:
            # Otherwise only a period's last step would equal the batch answer.
            restated = ["--restate-steps"] if job.step else []
            rows = harness.run_wm(*words, *restated).output
            return answers.latest_values(rows, job, in_cents=source.textual)

        # A peer does the same whatever wm emits, so such rows share its timings.
        question = ("windows", replace(job, emit=None), source)
        return Task((*words, "-o", NOWHERE), question=question, answer=answer)

    return recipe


def join(_: Harness, inputs: Inputs) -> Task:
    left, right = inputs.join_sides()
    words = ("join", left.path, right.path, *JOIN_FLAGS, "--lateness", LATENESS)
    return Task(
        (*words, "-o", NOWHERE),
        question=("pairs", left, right),
        answer=lambda harness: answers.joined_pairs(harness.run_wm(*words).output),
    )


def piped(from_file: Recipe) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        task = from_file(harness, inputs)
        command, path, *flags = task.words
        return replace(task, words=(command, "-", *flags), piped_from=("cat", path))

    return recipe


def from_topic(from_file: Recipe, broker: Broker) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        command, _, *flags = from_file(harness, inputs).words
        topic = broker.filled(f"events-{inputs.events}", inputs.events)
        return Task((command, topic, *flags, *(["--stop-at-end"] if command == "run" else [])))

    return recipe


def through_python(from_file: Recipe, emit: str | None = None) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        task = from_file(harness, inputs)
        *_, job, source = task.question
        if emit:
            job = replace(job, emit=emit)
        call = ("run", job, source) if task.gives_rows else ("close", source)

        def answer(harness: Harness) -> dict:
            asked = ("latest_values", job, source) if task.gives_rows else call
            return harness.time_peer("python", *asked, repeat=1).output

        return Task(in_python=call, question=task.question, answer=answer)

    return recipe


def _ledger_words(source: Source, ledger: Path) -> tuple:
    return ("run", source.path, *TUMBLING.wm_flags("update"), "--ledger", ledger, "--final")


def into_ledger(shape: Shape) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        words = _ledger_words(shape(inputs), harness.scratch / "new-ledger" / "job.db")
        return Task(words, before_each=partial(harness.empty_folder, "new-ledger"))

    return recipe


def of_ledger(command: str, *flags: str) -> Recipe:
    def recipe(harness: Harness, inputs: Inputs) -> Task:
        ledger = harness.scratch / f"ledger-{inputs.events}.db"
        if not ledger.exists():
            harness.run_wm(*_ledger_words(inputs.base(), ledger))
        return Task((command, ledger, *flags))

    return recipe


def backfill(harness: Harness, inputs: Inputs) -> Task:
    """Recounts the whole stream, and finds nothing to change."""
    span = (f"--from={STREAM_START}", f"--to={STREAM_START + inputs.span}")
    recipe = of_ledger("backfill", str(inputs.base().path), *span, "--reason=check", "--dry-run")
    return recipe(harness, inputs)
