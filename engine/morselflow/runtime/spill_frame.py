"""A frame that may be in memory or on disk."""

from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from morselflow.compute.frame import Frame
from morselflow.exceptions import ComputeError
from morselflow.runtime.metrics import DiskTraffic

_WRITE = pa.ipc.IpcWriteOptions(use_threads=False, allow_64bit=True)
_READ = pa.ipc.IpcReadOptions(use_threads=False)


class SpillFrame:
    """A handle to a frame. Its height and size are always known, but its columns are reached only by `get`.

    Morsels and node buffers hold these and never bare frames, so that the place where the data lives is
    this class's business alone.
    """

    __slots__ = ("_nbytes", "_place", "height", "is_evicted")

    def __init__(self, frame: Frame) -> None:
        self._place: Frame | _SpillFile = frame
        self._nbytes: int | None = None
        self.height = frame.height
        self.is_evicted = False
        """Whether it was picked to be spilled. From then on it counts towards no node's memory."""

    def get(self) -> Frame:
        """The frame. One that is on disk is read each time, and stays there."""
        place = self._place
        return place if isinstance(place, Frame) else place.read()

    def in_memory(self) -> "SpillFrame":
        """A new handle for the frame's next holder."""
        handle = SpillFrame(self.get())
        handle._nbytes = self._nbytes
        return handle

    @property
    def nbytes(self) -> int:
        """Its size in memory."""
        if self._nbytes is None:
            self._nbytes = self.get().nbytes
        return self._nbytes

    @property
    def row_bytes(self) -> int:
        """The average size of a row."""
        return self.nbytes // max(self.height, 1)

    def spill(self, path: Path, traffic: DiskTraffic) -> None:
        """Write the frame to a file, and let go of the copy in memory."""
        self._place = _SpillFile(self.get(), path, traffic)


class _SpillFile:
    """An Arrow IPC file of one batch, which lasts as long as this object."""

    def __init__(self, frame: Frame, path: Path, traffic: DiskTraffic) -> None:
        self._path, self._traffic = path, traffic
        batch = pa.record_batch(frame.columns)
        try:
            with pa.OSFile(str(path), "wb") as file:
                with pa.ipc.new_file(file, batch.schema, options=_WRITE) as writer:
                    writer.write_batch(batch)
                self._nbytes = file.tell()
        except OSError as error:
            raise ComputeError(
                f'cannot spill to "{path.parent.parent}": {error}. '
                "Make room there, choose another spill_dir, or raise memory_limit"
            ) from error
        traffic.count(written=self._nbytes)

    def read(self) -> Frame:
        try:
            with pa.OSFile(str(self._path)) as file:
                batch = pa.ipc.open_file(file, options=_READ).get_batch(0)
        except (OSError, pa.ArrowInvalid) as error:
            raise ComputeError(f'the spill file "{self._path}" cannot be read back: {error}') from error
        self._traffic.count(read=self._nbytes)
        return Frame(dict(zip(batch.schema.names, batch.columns, strict=True)), batch.num_rows)

    def __del__(self) -> None:
        with suppress(OSError):  # The query may have ended, and taken its folder with it.
            self._path.unlink()
