"""Any number of records in a temporary file, to be read back in any order."""

import marshal
import tempfile
from array import array
from typing import Any


class Spool:
    """Records are numbered from 1. All are added before any is read."""

    def __init__(self) -> None:
        # The file has no name, so even a killed import leaves no texts behind.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._ends = array("q", [0])

    def add(self, record: tuple[str | int, ...]) -> None:
        self._ends.append(self._ends[-1] + self._file.write(marshal.dumps(record, 2)))

    def read(self, number: int) -> Any:
        start = self._file.seek(self._ends[number - 1])
        return marshal.loads(self._file.read(self._ends[number] - start))

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        """What could not be written is not missed."""
        self._file.raw.close()
