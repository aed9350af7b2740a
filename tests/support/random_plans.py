"""Random plans over awkward tables.

A plan is a list of lines of Python, each of which makes a LazyFrame from earlier ones, so a failure prints
as a program. The order of rows is defined at every step: where an operation leaves it open, a sort by all
columns follows. `pick` makes every choice, from hypothesis or from a seeded generator.
"""

import datetime as dt
from decimal import Decimal

import pyarrow as pa

VALUES = {
    "int": (pa.int64(), [0, 1, 2, 3, -1, None, 2**63 - 1, -(2**63), 1, 2]),
    "small": (pa.int8(), [0, 1, 2, None, -128, 127]),
    "float": (pa.float64(), [1.5, 0.0, -0.0, float("nan"), None, -2.0, float("inf"), 1.5]),
    "text": (pa.large_string(), ["a", "b", "", None, "é", "日本語のテキスト", "a"]),
    "bool": (pa.bool_(), [True, False, None]),
    "date": (pa.date32(), [dt.date(2020, 2, 29), dt.date(1969, 12, 31), None, dt.date(2020, 3, 1)]),
    "decimal": (pa.decimal128(38, 2), [Decimal("1.25"), Decimal(0), None, Decimal("-0.05"), Decimal(10**19)]),
}
LITERALS = {
    "int": ["pl.lit(1, pl.Int64)", "pl.lit(-2, pl.Int64)", "pl.lit(None, pl.Int64)"],
    "small": ["pl.lit(2, pl.Int8)"],
    "float": ["pl.lit(0.5, pl.Float64)", "pl.lit(float('nan'), pl.Float64)"],
    "text": ["pl.lit('a')", "pl.lit('é')"],
    "bool": ["pl.lit(True)", "pl.lit(False)"],
    "date": ["pl.lit(dt.date(2020, 3, 1))"],
    "decimal": ["pl.lit(Decimal('0.50'))"],
}

# Templates by result kind. {same} is an expression of that kind, and {any} two of one random kind.
BY_ROW = {
    "int": [
        "({same} + {same})",
        "({same} * {small})",
        "({same} - 1)",
        "({same} // {small})",
        "({same} % 3)",
        "{text}.str.len_chars().cast(pl.Int64)",
        "{date}.dt.year().cast(pl.Int64)",
        "{float}.cast(pl.Int64, strict=False)",
    ],
    "small": ["({same} + {same})", "({same} * 2)", "{int}.cast(pl.Int8, strict=False)"],
    "float": [
        "({same} + {same})",
        "({same} * 2.0)",
        "({small} / 4)",
        "{same}.abs()",
        "{same}.fill_nan(1.0)",
        "{small}.cast(pl.Float64)",
    ],
    "text": [
        "({same} + {same})",
        "{same}.str.slice(1, 2)",
        "{same}.str.to_uppercase()",
        "{int}.cast(pl.String)",
    ],
    "bool": [
        "({any} == {any})",
        "({any} < {any})",
        "({any} >= {any})",
        "{any}.eq_missing({any})",
        "({same} & {same})",
        "({same} | {same})",
        "(~{same})",
        "{any}.is_null()",
        "{int}.is_in([1, 2])",
        "{text}.str.contains('a|本')",
        "({int} > 0)",
    ],
    "date": ["({same} + dt.timedelta(days=1))", "{same}.dt.month_end()"],
    "decimal": ["({same} + {same})", "({same} - {small})", "({same} * Decimal('0.50'))"],
}
BY_ROW_OF_ANY_KIND = ["pl.when({bool}).then({same}).otherwise({same})", "{same}.fill_null({same})"]
ALONG = {
    "int": [
        "{same}.cum_sum()",
        "{same}.diff()",
        "{same}.rolling_sum(2, min_samples=1)",
        "{small}.cum_sum(reverse=True)",
        "{any}.rle_id().cast(pl.Int64)",
        "{any}.rank('min').cast(pl.Int64)",
        "{any}.cum_count().cast(pl.Int64)",
        "{same}.cum_max()",
    ],
    "small": ["{same}.rolling_max(3, min_samples=1, center=True)", "{same}.cum_min()"],
    "float": ["{small}.rolling_mean(3, min_samples=2)", "{any}.rank()", "{small}.rolling_median(2)"],
    "bool": ["{any}.is_first_distinct()", "{any}.is_duplicated()", "{int}.is_in({int}.implode())"],
    "decimal": ["{same}.cum_sum()"],
}
ALONG_OF_ANY_KIND = [
    "{same}.shift(1)",
    "{same}.shift(-2)",
    "{same}.forward_fill()",
    "{same}.backward_fill()",
    "{same}.backward_fill(1)",
    "{same}.reverse()",
    "{same}.sort()",
]
REDUCED = {
    "int": [
        "{same}.sum()",
        "{small}.sum()",
        "{any}.n_unique().cast(pl.Int64)",
        "{any}.count().cast(pl.Int64)",
        "pl.len().cast(pl.Int64)",
        "{same}.filter({bool}).sum()",
    ],
    "float": ["{same}.sum()", "{small}.mean()", "{small}.median()", "{small}.var()"],
    "bool": ["{same}.any()", "{same}.all()"],
    "decimal": ["{same}.sum()"],
}
REDUCED_OF_ANY_KIND = [
    "{same}.min()",
    "{same}.max()",
    "{same}.first()",
    "{same}.last()",
    "{same}.drop_nulls().first()",
]


class Plan:
    def __init__(self, pick, heights=(4, 7, 1, 2, 10, 0, 5), steps=(1, 2, 3, 4, 5)):
        self.pick, self._heights = pick, heights
        self.tables = [self._table(), self._table()]
        self.lines = [f"q{n} = pl.from_arrow(tables[{n}]).lazy()" for n in range(2)]
        self._schemas = [{name: name[:-1] for name in table.column_names} for table in self.tables]
        self._names = (f"c{n}" for n in range(1000))
        for _ in range(pick(steps)):
            self._add_step()

    def __repr__(self):
        return "\n".join([*(str(table.to_pydict()) for table in self.tables), *self.lines])

    def build(self, module):
        scope = {"pl": module, "tables": self.tables, "dt": dt, "Decimal": Decimal}
        exec("\n".join(self.lines), scope)
        return scope[f"q{len(self.lines) - 1}"]

    def _table(self):
        height = self.pick(self._heights)
        kinds = ["int", *(self.pick(list(VALUES)) for _ in range(3))]
        return pa.table(
            {
                f"{kind}{n}": pa.array([self.pick(VALUES[kind][1]) for _ in range(height)], VALUES[kind][0])
                for n, kind in enumerate(kinds)
            }
        )

    # Expressions

    def _fill(self, template, kind, schema, depth):
        """Each hole becomes an expression that has a value for every row."""
        kinds = {"same": kind, "any": self.pick(list(schema.values()))}
        head, *holes = template.split("{")
        for hole in holes:
            name, rest = hole.split("}", 1)
            head += self._by_row(kinds.get(name, name), schema, depth) + rest
        return head

    def _by_row(self, kind, schema, depth):
        if depth and self.pick([False, True]):
            return self._fill(self.pick(BY_ROW[kind] + BY_ROW_OF_ANY_KIND), kind, schema, depth - 1)
        if columns := [name for name in schema if schema[name] == kind]:
            return f"pl.col('{self.pick(columns)}')"
        return f"pl.when(pl.col('{self.pick(list(schema))}').is_not_null()).then({self.pick(LITERALS[kind])})"

    def _reduced(self, kind, schema):
        return self._fill(self.pick(REDUCED.get(kind, []) + REDUCED_OF_ANY_KIND), kind, schema, 1)

    def _column(self, kind, schema):
        shape = self.pick(["by row", "by row", "along", "beside a scalar", "window"])
        if shape == "by row":
            return self._by_row(kind, schema, 2)
        if shape == "beside a scalar":
            return f"{self._by_row(kind, schema, 1)}.fill_null({self._reduced(kind, schema)})"
        along = self._fill(self.pick(ALONG.get(kind, []) + ALONG_OF_ANY_KIND), kind, schema, 1)
        if shape == "along":
            return along
        order = self.pick(["", "", f", order_by='{self.pick(list(schema))}'"])
        return f"{self.pick([along, self._reduced(kind, schema)])}.over('{self.pick(list(schema))}'{order})"

    def _new_columns(self, make, schema):
        kinds = {
            next(self._names): self.pick([*schema.values(), "int", "bool"]) for _ in range(self.pick([1, 2]))
        }
        return ", ".join(f"{name}={make(kind, schema)}" for name, kind in kinds.items()), kinds

    def _some(self, schema):
        return list(dict.fromkeys(self.pick(list(schema)) for _ in range(self.pick([1, 2]))))

    # Steps. Each returns the text that follows its input, and the new schema.

    def _add_step(self):
        latest = len(self.lines) - 1
        step = self.pick(
            [name for name in dir(self) if name.startswith("_step_")] + ["_step_join", "_step_filter"]
        )
        text, schema = getattr(self, step)(self._schemas[latest])
        self.lines.append(
            f"q{latest + 1} = "
            + (text.replace("THIS", f"q{latest}") if "THIS" in text else f"q{latest}{text}")
        )
        self._schemas.append(schema)

    def _other(self):
        """Any earlier frame, which makes diamonds, under new column names."""
        index = self.pick(range(len(self.lines)))
        renames = {
            name: next(self._names)
            for name in self._some(self._schemas[index]) + self._some(self._schemas[index])
        }
        selection = ", ".join(f"{new}='{old}'" for old, new in renames.items())
        cut = self.pick(["", "", ".head(2)", ".head(0)"])
        return f"q{index}{cut}.select({selection})", {
            new: self._schemas[index][old] for old, new in renames.items()
        }

    def _step_filter(self, schema):
        return f".filter({self._column('bool', schema)})", schema

    def _step_with_columns(self, schema):
        text, kinds = self._new_columns(self._column, schema)
        return f".with_columns({text})", schema | kinds

    def _step_overwrite(self, schema):
        name = self.pick(list(schema))
        return f".with_columns({name}={self._column(schema[name], schema)})", schema

    def _step_select(self, schema):
        kept, (text, kinds) = self._some(schema), self._new_columns(self._column, schema)
        return f".select({kept}, {text})", {name: schema[name] for name in kept} | kinds

    def _step_reduce(self, schema):
        text, kinds = self._new_columns(self._reduced, schema)
        return f".select({text})", kinds

    def _step_group_by(self, schema):
        keys, (text, kinds) = self._some(schema), self._new_columns(self._reduced, schema)
        before, order, after = self.pick(
            [("", True, ""), ("", False, f".sort({keys})"), (f".sort({keys}, maintain_order=True)", True, "")]
        )
        return f"{before}.group_by({keys}, maintain_order={order}).agg({text}){after}", {
            key: schema[key] for key in keys
        } | kinds

    def _step_resize(self, schema):
        kind, name, total = self.pick(list(schema.values())), next(self._names), next(self._names)
        shapes = [
            "{same}.filter({bool})",
            "{same}.unique(maintain_order=True)",
            "{same}.tail(2)",
            "{same}.sort().head(3)",
        ]
        values = self._fill(self.pick(shapes), kind, schema, 1)
        return f".select({name}={values}, {total}={self._reduced('int', schema)})", {name: kind, total: "int"}

    def _step_lists(self, schema):
        key, name, kind = self.pick(list(schema)), next(self._names), self.pick(list(schema.values()))
        values = self._fill(
            self.pick(["{same}", "{same}.filter({bool})", "{same}.shift(1).head(2)"]), kind, schema, 1
        )
        grouped = f".group_by('{key}', maintain_order=True).agg({name}={values})"
        return f"{grouped}.explode('{name}', empty_as_null={self.pick([False, True])})", {
            key: schema[key],
            name: kind,
        }

    def _step_time_windows(self, schema):
        index, (text, kinds) = next(self._names), self._new_columns(self._reduced, schema)
        every, period, offset = self.pick([1, 2, 5]), self.pick([1, 2, 7]), self.pick([0, 0, 1, -1])
        closed = self.pick(["left", "right", "both", "none"])
        options = f"every='{every}i', period='{period}i', offset='{offset}i', closed='{closed}'"
        indexed = f".with_columns({index}=pl.int_range(pl.len()) * 3 // 2 - 4)"
        return f"{indexed}.group_by_dynamic('{index}', {options}).agg({text})", {index: "int"} | kinds

    def _step_sort(self, schema):
        keys = self._some(schema)
        descending, nulls_last = ([self.pick([False, True]) for _ in keys] for _ in range(2))
        return f".sort({keys}, descending={descending}, nulls_last={nulls_last}, maintain_order=True)", schema

    def _step_slice(self, schema):
        return f".slice({self.pick([0, 0, 1, 3, -1, -4])}, {self.pick([3, 1, 0, 5, None])})", schema

    def _step_unique(self, schema):
        keys, keep = self._some(schema), self.pick(["first", "last", "none"])
        order, after = self.pick([(True, ""), (False, f".sort({keys})")])
        return f".unique({keys}, keep='{keep}', maintain_order={order}){after}", schema

    def _step_row_index(self, schema):
        name = next(self._names)
        return f".with_row_index('{name}').cast(dict({name}=pl.Int64))", {name: "int"} | schema

    def _step_concat(self, schema):
        branch, _ = self.pick([self._step_filter, self._step_slice, self._step_overwrite])(schema)
        function, after = self.pick([("concat", ""), ("union", ".sort(pl.all())")])
        return f"pl.{function}([THIS{branch}, THIS]){after}", schema

    def _step_side_by_side(self, schema):
        other, other_schema = self._other()
        return f"pl.concat([THIS, {other}], how='horizontal_extend')", schema | other_schema

    def _step_merge(self, schema):
        key, (branch, _) = self.pick(list(schema)), self._step_filter(schema)
        # Given both nulls and NaN, Polars' in-memory merge_sorted returns rows out of order.
        sort = f".drop_nulls('{key}')" * (schema[key] == "float") + f".sort('{key}', maintain_order=True)"
        return f"THIS{sort}.merge_sorted(THIS{branch}{sort}, '{key}', maintain_order=True)", schema

    def _step_join(self, schema):
        other, other_schema = self._other()
        pairs = [
            (left, right) for left in schema for right in other_schema if schema[left] == other_schema[right]
        ]
        how = (
            self.pick(["inner", "left", "right", "full", "semi", "anti", "where", "asof", "cross"])
            if pairs
            else "cross"
        )
        both = schema if how in ("semi", "anti") else schema | other_schema
        if how == "cross":
            return f".join({other}, how='cross', maintain_order='left_right').head(20)", both
        left, right = zip(*dict(self.pick(pairs) for _ in range(self.pick([1, 2]))).items(), strict=True)
        if how == "where":
            conditions = (
                f"pl.col('{a}') {self.pick(['<', '>=', '=='])} pl.col('{b}')"
                for a, b in zip(left, right, strict=True)
            )
            return f".join_where({other}, {', '.join(conditions)}).sort(pl.all())", both
        if how == "asof":
            ours, theirs = (f".sort('{keys[0]}', maintain_order=True)" for keys in (left, right))
            strategy, exact = self.pick(["backward", "forward"]), self.pick([True, False])
            options = f"strategy='{strategy}', allow_exact_matches={exact}"
            return (
                f"{ours}.join_asof({other}{theirs}, left_on='{left[0]}', right_on='{right[0]}', {options})",
                both,
            )
        order, after = self.pick(
            [("none", ".sort(pl.all())")] * 2 + [("left_right", "")] * (how not in ("right", "full"))
        )
        options = f"nulls_equal={self.pick([False, True])}, coalesce=False, maintain_order='{order}'"
        return (
            f".join({other}, left_on={list(left)}, right_on={list(right)}, how='{how}', {options}){after}",
            both,
        )
