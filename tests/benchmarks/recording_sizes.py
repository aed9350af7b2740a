"""How a recording grows with its plan: `uv run python -m tests.benchmarks.recording_sizes`."""

from rich.filesize import decimal

from planscope.capture.tap import log_size
from planscope.recording.writing import to_json
from tests.workbench.recording.concats import ENGINES, concat_of

FRAMES = (40, 400, 1_000)

if __name__ == "__main__":
    log_size.MOST_UPDATES = 10**9  # The phases are most of a file.
    for engine in ENGINES:
        for count in FRAMES:
            recording = concat_of(engine, "plain", count)
            size = decimal(len(to_json(recording)))
            print(f"{engine}, {count:,} frames: {len(recording.nodes):,} nodes, {size}", flush=True)
            concat_of.cache_clear()
