"""Plans that grow in one direction. Each function gives a query, and the value in its last row and column."""

import morselflow as pl


def steps_on_one_column(size):
    frame = pl.LazyFrame({"a": [0, 1]})
    for _ in range(size):
        frame = frame.with_columns(pl.col("a") + 1)
    return frame.filter(pl.col("a") > 0), size + 1


def steps_that_each_add_a_column(size):
    frame = pl.LazyFrame({"c0": [0, 1]})
    for n in range(size):
        frame = frame.with_columns((pl.col(f"c{n}") + 1).alias(f"c{n + 1}"))
    return frame, size + 1


def terms_of_one_expression(size):
    total = sum(pl.col("a") * n for n in range(size))
    return pl.LazyFrame({"a": [0, 1]}).select(total), size * (size - 1) // 2


def columns_of_one_table(size):
    frame = pl.LazyFrame({f"c{n}": [0, n, n] for n in range(2 * size)})
    return frame.select(pl.all() + 1).filter(pl.col("c1") > 1).group_by("c0").sum().sort("c0"), 4 * size


SHAPES = {
    shape.__name__: shape
    for shape in (
        steps_on_one_column,
        steps_that_each_add_a_column,
        terms_of_one_expression,
        columns_of_one_table,
    )
}
