"""The work that the speed benchmark gives each engine: TPC-H, and single operators."""

import importlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

import planscope_gallery


@dataclass(frozen=True)
class Workload:
    """Queries over a folder of tables. Each has a version in the lazy API and one in SQL."""

    folder: Path
    threads: int
    from_memory: bool = False

    def action(self, engine, name):
        """A function that plans the query, runs it and returns its result."""
        if engine == "duckdb":
            connection, text = self._duckdb(), self.sql(name)
            return lambda: connection.sql(text).to_arrow_table()
        build = self.builder(engine, name)
        return lambda: build().collect(engine="streaming")

    @cache  # noqa: B019
    def _module(self, engine):
        module = importlib.import_module(engine)
        if not self.from_memory:
            return module
        table = cache(module.read_parquet)
        return SimpleNamespace(**vars(module) | {"scan_parquet": lambda path: table(path).lazy()})

    @cache  # noqa: B019
    def _duckdb(self):
        import duckdb

        connection = duckdb.connect(config={"threads": self.threads})
        connection.execute("set enable_progress_bar = false")
        for file in self.folder.iterdir():
            rows = (
                connection.read_csv(str(file))
                if file.suffix == ".csv"
                else connection.read_parquet(str(file))
            )
            (rows.create if self.from_memory else rows.create_view)(file.stem)
        return connection


@dataclass(frozen=True)
class Tpch(Workload):
    scale: float = 1
    names = tuple(f"q{number:02}" for number in range(1, 23))

    @classmethod
    def at(cls, scale, threads, *, floats=False, from_memory=False):
        with planscope_gallery.dataset(scale, floats=floats) as data:
            return cls(data.folder(), threads, from_memory, scale)

    def rewritten_by_polars(self, folder):
        """The same tables as Polars writes them by default, which is in zstd."""
        import polars

        for file in self.folder.iterdir():
            polars.scan_parquet(file).sink_parquet(folder / file.name)
        return replace(self, folder=folder)

    def builder(self, engine, name):
        """The gallery's text without its imports, so that only building the query is left to be timed."""
        lines = planscope_gallery.source(f"tpch/{name}").splitlines()
        text = "\n".join(
            line for line in lines if not line.startswith(("import morselflow", "from planscope"))
        )
        code, paths = compile(text, name, "exec"), {file.stem: file for file in self.folder.iterdir()}
        given = {"pl": self._module(engine), "tpch_path": paths.get, "tpch_scale": lambda: self.scale}

        def build():
            exec(code, scope := dict(given))
            return scope["query"]

        return build

    def sql(self, name):
        return planscope_gallery.source(f"sql/{name}")

    def is_ordered(self, name):
        return True


def _group_by(key):
    return (
        lambda pl, t: t("facts").group_by(key).agg(pl.col("x").sum(), pl.col("n").max(), pl.len()),
        f"select {key}, sum(x), max(n), count(*) from facts group by {key}",
    )


def _join(key):
    return (
        lambda pl, t: t("facts").select(key, "x").join(t("keys").select(key, "weight"), on=key),
        f"select {key}, x, weight from facts join keys using ({key})",
    )


def _sort(key):
    return (
        lambda pl, t: t("facts").select(key, "id").sort(key, "id"),
        f"select {key}, id from facts order by {key} nulls first, id",
    )


OPERATORS = {
    "group-by, few keys": _group_by("few"),
    "group-by, many keys": _group_by("dense"),
    "group-by, text keys": _group_by("text"),
    "join, dense keys": _join("dense"),
    "join, sparse keys": _join("sparse"),
    "join, text keys": _join("text"),
    "sort, numbers": _sort("x"),
    "sort, text": _sort("text"),
    "top-k": (
        lambda pl, t: (
            t("facts").select("x", "id").sort("x", "id", descending=True, nulls_last=True).head(100)
        ),
        "select x, id from facts order by x desc, id desc limit 100",
    ),
    "window, sum": (
        lambda pl, t: t("facts").select("id", pl.col("x").sum().over("dense")),
        "select id, sum(x) over (partition by dense) from facts",
    ),
    "window, rank": (
        lambda pl, t: t("facts").select("id", pl.col("x").rank("min").over("dense")),
        "select id, rank() over (partition by dense order by x) from facts",
    ),
    "CSV scan": (lambda pl, t: t("lines"), "from lines"),
}


@dataclass(frozen=True)
class Operators(Workload):
    """Five million seeded rows with a million different keys. The CSV file has two million."""

    names = tuple(OPERATORS)

    @classmethod
    def written_to(cls, folder, threads, *, null_share):
        random, rows, distinct = np.random.default_rng(9), 5_000_000, 1_000_000
        sparse = random.integers(2**62, size=distinct)
        text = pc.binary_join_element_wise("user", pa.array(sparse % 10**12).cast(pa.string()), "-")
        keys = pa.table({"dense": np.arange(distinct), "sparse": sparse, "text": text})
        chosen = keys.take(random.integers(distinct, size=rows))
        columns = dict(zip(chosen.column_names, chosen.columns, strict=True))
        columns |= {"few": random.integers(10, size=rows), "x": random.normal(size=rows).round(6)}
        columns["n"] = random.integers(1000, size=rows)
        holed = {
            name: pc.if_else(random.random(rows) < null_share, None, own) for name, own in columns.items()
        }
        facts = pa.table({"id": np.arange(rows), **holed})
        keys = keys.append_column("weight", [random.random(distinct)]).take(random.permutation(distinct))
        pq.write_table(facts, folder / "facts.parquet", row_group_size=122_880)
        pq.write_table(keys, folder / "keys.parquet", row_group_size=122_880)
        pyarrow.csv.write_csv(facts.slice(0, 2_000_000), folder / "lines.csv")
        return cls(folder, threads)

    def builder(self, engine, name):
        pl, files = self._module(engine), {file.stem: file for file in self.folder.iterdir()}

        def scan(table):
            return (pl.scan_csv if files[table].suffix == ".csv" else pl.scan_parquet)(files[table])

        return lambda: OPERATORS[name][0](pl, scan)

    def sql(self, name):
        return OPERATORS[name][1]

    def is_ordered(self, name):
        return not name.startswith(("group-by", "join"))
