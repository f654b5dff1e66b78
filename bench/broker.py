"""A real Kafka broker on this machine, and the programs that fill and drain it."""

import socket
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from harness import Harness
from process import measure

BENCH = Path(__file__).resolve().parent


class Broker:
    """Started when its address is first needed, and stopped with `stack`."""

    def __init__(self, harness: Harness, stack: ExitStack):
        self._folder = harness.empty_folder("kafka")
        self._bundled_client = harness.wm.with_name("wmark_rdkafka.so").resolve()
        self._stack = stack
        self._filled = set()

    @cached_property
    def address(self) -> str:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        script = BENCH.parent / "scripts/kafka.sh"
        self._stack.callback(measure, [script, "stop", self._folder])
        measure([script, "start", self._folder, port])
        return f"127.0.0.1:{port}"

    @cached_property
    def _peer(self) -> Path:
        program = self._folder / "kafka_peer"
        bundled = self._bundled_client  # The peer gets the same librdkafka as wm.
        client = (bundled, f"-Wl,-rpath,{bundled.parent}") if bundled.exists() else ("-lrdkafka",)
        libraries = (*client, "-Wl,--no-as-needed", "-ljemalloc")
        measure(["c++", "-O2", BENCH / "kafka_peer.cpp", "-o", program, *libraries])
        return program

    def peer(self, topic: str, task: str, number: int) -> list:
        return [self._peer, self.address, topic, task, number]

    def filled(self, topic: str, events: int) -> str:
        if topic not in self._filled:
            measure(self.peer(topic, "fill", events), timeout_seconds=300)
            self._filled.add(topic)
        return f"kafka://{self.address}/{topic}"
