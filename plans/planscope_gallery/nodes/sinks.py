"""Writing files.

Each sink writes a batch at a time, here into
a temporary folder. All run as one graph,
behind a multiplexer.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

folder = TemporaryDirectory()
urgent = orders.filter(pl.col("o_orderpriority") == "1-URGENT").select("o_orderkey", "o_orderdate")
path = Path(folder.name) / "urgent"

sizes: list[int] = []

query = [
    urgent.select(pl.len()),
    urgent.sink_batches(lambda batch: sizes.append(batch.height), lazy=True),
    urgent.sink_parquet(path.with_suffix(".parquet"), lazy=True),
    urgent.sink_csv(path.with_suffix(".csv"), lazy=True),
    urgent.sink_ipc(path.with_suffix(".arrow"), lazy=True),
    urgent.sink_ndjson(path.with_suffix(".ndjson"), lazy=True),
]
