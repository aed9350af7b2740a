"""Random SQL queries over the tables of `tests.support.sql`, each with only one right answer."""

import random
from itertools import count

COLUMNS = {
    "t": {"id": "int", "k": "int", "i": "int", "g": "text", "c": "text", "d": "exact", "x": "float"},
    "u": {"uid": "int", "k": "int", "n": "int", "g": "text", "y": "float"},
    "v": {"n": "int", "label": "text"},
    "nobody": {"k": "int", "g": "text"},
}
CONSTANTS = {
    "int": ["0", "1", "2", "3", "7", "-7"],
    "text": ["'a'", "'b'", "'x'", "''"],
    "exact": ["1.25", "0.5", "-2.35"],
    "float": ["1.5e0", "4e0"],
}
FORMS = {
    "int": ["({} + {})", "({} - {})", "coalesce({}, {})", "nullif({}, {})", "greatest({}, {})", "({} % 3)"],
    "text": ["({} || {})", "coalesce({}, {})", "upper({})", "substr({}, 1, 1)", "least({}, {})"],
    "exact": ["({} + {})", "({} - {})", "round({}, 1)", "coalesce({}, {})", "({} * 2)"],
    "float": ["({} + {})", "({} / 2)", "abs({})", "coalesce({}, {})"],
}
COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">="]
FRAMES = ["", "RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING", "GROUPS 1 PRECEDING", "RANGE CURRENT ROW"]


class Generator:
    """Columns are passed around as pairs of their text and their kind."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.pick = self.random.choice

    def chance(self, share):
        return self.random.random() < share

    def column(self, columns, kind):
        fitting = [text for text, own in columns if own == kind]
        return self.pick(fitting if fitting and self.chance(0.9) else CONSTANTS[kind])

    def value(self, columns, kind, depth=0):
        if self.chance(0.72):
            return self.column(columns, kind)
        if depth and self.chance(0.5):
            tables, own = self.tables(depth - 1, columns)
            aggregate = self.aggregate(own, kind)
            return f"(SELECT {aggregate} FROM {tables} WHERE {self.link(columns, own, depth - 1)})"
        values = [self.value(columns, kind) for _ in range(2)]
        if self.chance(0.15):
            return f"CASE WHEN {self.condition(columns)} THEN {values[0]} ELSE {values[1]} END"
        return self.pick(FORMS[kind]).format(*values)

    def aggregate(self, columns, kind):
        value = self.column(columns, kind)
        forms = ["min({})", "max({})", *["sum({})", "sum(DISTINCT {})"] * (kind != "text")]
        forms += ["count({})", "count(*)", "count(DISTINCT {})"] * (kind == "int")
        only = f" FILTER (WHERE {self.condition(columns)})" if self.chance(0.15) else ""
        return self.pick(forms).format(value) + only

    def link(self, left, right, depth=0):
        kind = self.pick(["int", "int", "text"])
        text = f"{self.column(left, kind)} {self.pick(COMPARISONS)} {self.column(right, kind)}"
        if self.chance(0.6):
            return text
        return f"{text} {self.pick(['AND', 'AND', 'OR'])} {self.condition(left + right, depth)}"

    def condition(self, columns, depth=0):
        kind = self.pick(["int", "int", *CONSTANTS])
        value, negation = self.value(columns, kind), self.pick(["", "NOT "])
        if depth and self.chance(0.6):
            tables, own = self.tables(depth - 1, columns)
            where = self.link(columns, own, depth - 1) if self.chance(0.7) else self.condition(own)
            rows = f"(SELECT {self.value(own, kind)} FROM {tables} WHERE {where})"
            quantified = f"{self.pick(COMPARISONS)} {self.pick(['ANY', 'ALL'])}"
            return self.pick(
                [f"{negation}EXISTS {rows}", f"{value} {negation}IN {rows}", f"{value} {quantified} {rows}"]
            )
        if self.chance(0.2):
            first, second = (self.condition(columns, depth) for _ in range(2))
            return f"{negation}({first} {self.pick(['AND', 'OR'])} {second})"
        listed = ", ".join(self.random.sample([*CONSTANTS[kind], "NULL"], 2))
        other = self.value(columns, kind, depth)
        return self.pick(
            [
                f"{value} IS {negation}NULL",
                f"{value} {negation}IN ({listed})",
                *[f"{value} {self.pick(COMPARISONS)} {other}"] * 3,
            ]
        )

    def table(self, depth, outer):
        alias = f"r{next(self.numbers)}"
        if depth and self.chance(0.3):
            kinds = ["int", "text", self.pick(list(CONSTANTS))]
            text, columns = (
                f"({self.query(kinds, depth - 1, outer)})",
                {f"c{n}": kind for n, kind in enumerate(kinds)},
            )
        else:
            text = self.pick(["t", "u", "v"] * 4 + ["nobody"])
            columns = COLUMNS[text]
        return f"{text} AS {alias}", [(f"{alias}.{name}", kind) for name, kind in columns.items()]

    def tables(self, depth, outer=()):
        text, columns = self.table(depth, outer)
        for _ in range(self.pick([0, 0, 1, 1, 2])):
            right, own = self.table(depth, ())
            how = self.pick(["", "", "LEFT", "LEFT", "SEMI", "ANTI", *["RIGHT", "FULL"] * (not outer)])
            text += f" {how} JOIN {right} ON {self.link(columns, own)}"
            columns = columns if how in ("SEMI", "ANTI") else columns + own
        return text, columns

    def query(self, kinds, depth, outer=()):
        if depth and self.chance(0.15):
            operation = self.pick(["UNION", "INTERSECT", "EXCEPT"]) + self.pick(["", " ALL"])
            return f" {operation} ".join(f"({self.query(kinds, depth - 1, outer)})" for _ in range(2))
        tables, columns = self.tables(depth, outer)
        conditions = [self.condition(columns, depth)] * self.chance(0.6)
        conditions += [self.link(list(outer), columns)] if outer and self.chance(0.5) else []
        if self.chance(0.25):
            other, own = self.table(0, ())
            tables, columns, conditions = (
                f"{tables}, {other}",
                columns + own,
                [*conditions, self.link(columns, own)],
            )
        rest = " WHERE " + " AND ".join(f"({each})" for each in conditions) if conditions else ""
        if self.chance(0.35):
            keys = self.random.sample(columns, self.pick([0, 1, 2]))
            items = [
                self.value(keys, kind) if self.chance(0.4) and keys else self.aggregate(columns, kind)
                for kind in kinds
            ]
            grouping = self.pick(["{}", "{}", "ROLLUP ({})", "CUBE ({})"] if not outer else ["{}"])
            rest += " GROUP BY " + grouping.format(", ".join(text for text, _ in keys)) if keys else ""
            rest += f" HAVING {self.aggregate(columns, 'int')} > 1" * self.chance(0.3)
        else:
            items = [
                self.window(columns, kind) if self.chance(0.15) else self.value(columns, kind, depth)
                for kind in kinds
            ]
        if self.chance(0.2):
            order = (f"{n + 1} {self.pick(['', 'DESC', 'NULLS FIRST'])}" for n in range(len(kinds)))
            rest += f" ORDER BY {', '.join(order)} LIMIT {self.pick([1, 3])} OFFSET {self.pick([0, 0, 1])}"
        listed = ", ".join(f"{item} AS c{n}" for n, item in enumerate(items))
        return f"SELECT {'DISTINCT ' * self.chance(0.15)}{listed} FROM {tables}{rest}"

    def window(self, columns, kind):
        """Peers get equal values from all of these, so ties in the order do not matter."""
        partition = f"PARTITION BY {self.pick(columns)[0]} " * self.chance(0.6)
        order = f"ORDER BY {self.column(columns, 'int')} + 0 {self.pick(['', 'DESC', 'NULLS FIRST'])}"
        if kind == "int" and self.chance(0.4):
            return f"{self.pick(['rank', 'dense_rank'])}() OVER ({partition}{order})"
        return f"{self.aggregate(columns, kind)} OVER ({partition}{order} {self.pick(FRAMES)})"


def random_query(seed):
    generator = Generator(seed)
    return generator.query([generator.pick(list(CONSTANTS)) for _ in range(3)], depth=2)
