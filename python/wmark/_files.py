"""Read Parquet and Arrow IPC, and write Parquet, through PyArrow. The native module calls these."""

import io
import threading
from typing import TYPE_CHECKING

import pyarrow as pa
lazy import pyarrow.parquet as pq

from wmark._results import to_table

if TYPE_CHECKING:
    from wmark._native import Column


class ParquetFile:
    """A part is a row group. Several threads read at once."""

    def __init__(self, path: str) -> None:
        self._file = pa.OSFile(path)
        self._whole = pq.ParquetFile(self._file, coerce_int96_timestamp_unit="us")
        self._names: list[str] = []
        self._text_leaves: list[int] = []

    def empty(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self._whole.schema_arrow, [])

    def int96_columns(self) -> tuple[list[int], str]:
        """See Int96Columns in table_source.hpp."""
        types = [leaf.physical_type for leaf in self._whole.schema]
        leaves = [number for number, name in enumerate(types) if name == "INT96"]
        return leaves, self._whole.metadata.created_by or ""

    def select(self, columns: list[int]) -> int:
        """Return the number of parts."""
        names = self._whole.schema_arrow.names
        self._names = [names[column] for column in columns]
        self._text_leaves = [
            number
            for number, leaf in enumerate(self._whole.schema)
            if leaf.physical_type == "BYTE_ARRAY" and leaf.path in self._names
        ]
        return int(self._whole.num_row_groups)

    def read(self, part: int) -> pa.Table:
        own = pq.ParquetFile(
            self._file,
            metadata=self._whole.metadata,
            read_dictionary=self._small_dictionaries(part),
            coerce_int96_timestamp_unit="us",
            page_checksum_verification=True,
        )
        return own.read_row_group(part, columns=self._names, use_threads=False)

    def _small_dictionaries(self, part: int) -> list[str]:
        """Texts that take under four bytes each are places in a dictionary, and quicker left so."""
        group = self._whole.metadata.row_group(part)
        return [
            chunk.path_in_schema
            for chunk in map(group.column, self._text_leaves)
            if chunk.has_dictionary_page and chunk.total_uncompressed_size < 4 * chunk.num_values
        ]


class IpcFile:
    """A part is a record batch. Each is validated, since its offsets come from the file."""

    def __init__(self, path: str) -> None:
        self._file = pa.OSFile(path)
        self._lock = threading.Lock()

    def empty(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(pa.ipc.open_file(self._file).schema, [])

    def int96_columns(self) -> tuple[list[int], str]:
        return [], ""

    def select(self, columns: list[int]) -> int:
        options = pa.ipc.IpcReadOptions(included_fields=columns)
        self._reader = pa.ipc.open_file(self._file, options=options)
        return int(self._reader.num_record_batches)

    def read(self, part: int) -> pa.RecordBatch:
        with self._lock:
            return _validated(self._reader.get_batch(part))

    def stream(self) -> pa.RecordBatchReader:
        """For the streaming format, which has no index of its batches."""
        reader = pa.ipc.open_stream(self._file)
        return pa.RecordBatchReader.from_batches(reader.schema, map(_validated, reader))


class ParquetEncoder:
    """Each call returns the file's next bytes. See parquet_encoder.hpp."""

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        self._writer: pq.ParquetWriter | None = None

    def encode(self, columns: list[Column]) -> bytes:
        table = to_table(columns)
        if self._writer is None:
            self._writer = pq.ParquetWriter(self._bytes, table.schema, store_schema=False)
        if table.num_rows > 0:
            self._writer.write_table(_validated(table))
        return self._take()

    def finish(self) -> bytes:
        assert self._writer is not None
        self._writer.close()
        return self._take()

    def _take(self) -> bytes:
        """PyArrow counts the file's offsets itself, so the buffer may start again."""
        taken = self._bytes.getvalue()
        self._bytes.seek(0)
        self._bytes.truncate()
        return taken


def _validated(rows: pa.RecordBatch | pa.Table) -> pa.RecordBatch | pa.Table:
    rows.validate(full=True)
    return rows
