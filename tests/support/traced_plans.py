"""Seeded chains of steps, each as a line of the lazy API and as plain Python that keeps every row's origins.

Every row has a key `k` and a value `v`. Each join and union brings a table of its own.
"""

import random
from typing import NamedTuple

import pyarrow as pa


class Row(NamedTuple):
    k: int | None
    v: int
    parts: frozenset
    """The (table, row number) of each row that it is made of."""
    read: frozenset = frozenset()
    """Those that a window or a semi join looked at."""


def merged(k, v, rows, looked_at=()):
    parts = frozenset().union(*(row.parts for row in rows))
    return Row(k, v, parts, frozenset().union(*(row.parts | row.read for row in [*rows, *looked_at])))


class Chain:
    def __init__(self, seed):
        self._rng = random.Random(seed)
        self.tables, self.lines, self.outputs = [], [], []
        rows = self._table()[1]
        for _ in range(self._rng.randint(2, 5)):
            step = self._rng.choice([name for name in dir(self) if name.startswith("_step_")])
            text, rows = getattr(self, step)(rows)
            self.lines.append(f"q = {text}")
            self.outputs.append(rows)

    def __repr__(self):
        return "\n".join([*(str(table.to_pydict()) for table in self.tables), *self.lines])

    def build(self, pl, tables=None):
        """The query, and its tables' frames. Step `n` is on line `n + 1`."""
        frames = [pl.from_arrow(table).lazy() for table in tables or self.tables]
        scope = {"pl": pl, "t": frames, "q": frames[0], "k": pl.col("k"), "v": pl.col("v")}
        exec(compile("\n".join(self.lines), "chain.py", "exec"), scope)
        return scope["q"], frames

    def _table(self):
        number, height = len(self.tables), self._rng.randint(3, 7)
        keys = [self._rng.choice([0, 1, 2, 3, None]) for _ in range(height)]
        values = [self._rng.randrange(10) + 10 * number for _ in range(height)]
        self.tables.append(pa.table({"k": pa.array(keys, pa.int64()), "v": values}))
        rows = [Row(keys[n], values[n], frozenset({(number, n)})) for n in range(height)]
        return f"t[{number}]", rows

    def _step_filter(self, rows):
        bound = self._rng.randrange(3)
        kept = [row for row in rows if row.k is not None and row.k != bound and row.v % 7 != 0]
        return f"q.filter(k != {bound}, v % 7 != 0)", kept

    def _step_project(self, rows):
        return "q.select(pl.all() // 2)", [r._replace(k=r.k and r.k // 2, v=r.v // 2) for r in rows]

    def _step_window(self, rows):
        def total(row):
            group = [other for other in rows if other.k == row.k]
            return merged(row.k, row.v + sum(other.v for other in group), [row], group)

        return "q.with_columns(v + v.sum().over('k'))", list(map(total, rows))

    def _step_group(self, rows):
        groups = {key: [row for row in rows if row.k == key] for key in {row.k for row in rows}}
        made = [merged(key, sum(row.v for row in own), own) for key, own in groups.items()]
        return "q.group_by('k').agg(v.sum())", made

    def _step_distinct(self, rows):
        values = {row[:2] for row in rows}
        return "q.unique()", [merged(*each, [row for row in rows if row[:2] == each]) for each in values]

    def _step_union(self, rows):
        name, others = self._table()
        return f"pl.concat([q, {name}])", rows + others

    def _step_explode(self, rows):
        made = [row._replace(v=v) for row in rows for v in (row.v, row.v % 4)]
        return "q.with_columns(v=pl.concat_list(v, v % 4)).explode('v')", made

    def _step_top(self, rows):
        best = sorted({row.v for row in rows}, reverse=True)[:3]
        kept = [merged(r.k, r.v, [r], rows) for r in rows if r.v in best]
        return "q.filter(v.rank('dense', descending=True) <= 3)", kept

    def _step_pairing_join(self, rows):
        how, (name, others) = self._rng.choice(["inner", "left", "right", "full"]), self._table()
        made = [merged(a.k, a.v + b.v, [a, b]) for a in rows for b in _matches(a, others)]
        if how in ("left", "full"):
            made += [row for row in rows if not _matches(row, others)]
        if how in ("right", "full"):
            made += [row for row in others if not _matches(row, rows)]
        tidy = ".select('k', v=pl.sum_horizontal('v', 'v_right'))"
        return f"q.join({name}, on='k', how='{how}', coalesce=True){tidy}", made

    def _step_semi_join(self, rows):
        name, others = self._table()
        kept = [merged(r.k, r.v, [r], found) for r in rows if (found := _matches(r, others))]
        return f"q.join({name}, on='k', how='semi')", kept

    def _step_anti_join(self, rows):
        name, others = self._table()
        return f"q.join({name}, on='k', how='anti')", [row for row in rows if not _matches(row, others)]


def _matches(row, others):
    return [other for other in others if row.k is not None and other.k == row.k]
