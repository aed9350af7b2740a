"""JSON, searches for many patterns and sets of items, on seeded random values, against Polars."""

import json
import random

import polars
import pytest

import morselflow
from tests.support.comparing import assert_same
from tests.support.differential import assert_engines_agree

SCALARS = [
    *(
        "null",
        "true",
        "false",
        "0",
        "-0",
        "7",
        "-1.7",
        "1.50",
        "300",
        "1e2",
        "1E+30",
        "-2.5e-7",
        "0.00001",
        "-0.0",
    ),
    *("1e15", "1e16", "123456789012345678.0", "9223372036854775808", "-9223372036854775809"),
    *(
        '""',
        '"a"',
        '"12"',
        r'"é\n\/\"\\"',
        r'"\u00e9\u20AC\ud83d\ude00\u0001"',
        '"2020-01-02"',
        '"2020-2-30"',
        '"2020-01-02 "',
        r'"cut \ud83d"',
        r'"\\ud83d"',
    ),
]
NOT_JSON = [
    "",
    " ",
    "01",
    "1.",
    "-",
    "+1",
    ".5",
    "1e",
    "nul",
    "True",
    "[1,]",
    "[1 2]",
    "[1}",
    "[[",
    "]",
    "{,}",
]
NOT_JSON += ['{"a"}', '{"a":}', '{"a":1,}', "{a:1}", "{1:1}", '"a', r'"\x"', r'"\u12"', '"\t"', "1 x", "[1]]"]


def agree(columns, expression):
    assert_engines_agree(
        lambda pl: pl.LazyFrame(columns).select(expression(pl)), settings=[{"morsel_rows": 37, "threads": 1}]
    )


def document(rng, depth=3):
    kind = rng.choice("saoo" if depth else "s")
    if kind == "s":
        return rng.choice(SCALARS)
    items = [document(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind == "a":
        return f"[{' , '.join(items)}]"
    return "{ " + ",".join(f'"{rng.choice(["a", "b", "c d", "é"])}":\n{item}' for item in items) + "}"


@pytest.mark.parametrize(
    "path",
    [
        "$",
        "$.a",
        "$.a.b",
        "$['c d']",
        '$["é"][0]',
        "$[-1]",
        "$[-9]",
        "$.*",
        "$[*].a",
        "$.*.*",
        "$[1:]",
        "$[:-1].b",
        "$[-2:2]",
    ],
)
def test_a_path_finds_what_polars_finds(path):
    rng = random.Random(1)
    texts = [*(document(rng) for _ in range(300)), None, *SCALARS, *NOT_JSON]
    agree({"j": texts}, lambda pl: pl.col("j").str.json_path_match(path))


@pytest.mark.parametrize("path", ["$..a", "$[?(@.a > 1)]", "$[0,1]", "$.a b"])
def test_a_path_that_is_not_understood_is_refused(path):
    with pytest.raises(morselflow.exceptions.ComputeError, match="not a JSON path"):
        morselflow.Series(["{}"]).str.json_path_match(path)


@pytest.mark.parametrize(
    "dtype",
    [
        *(
            "pl.Int64",
            "pl.UInt8",
            "pl.UInt64",
            "pl.Float64",
            "pl.Float32",
            "pl.Boolean",
            "pl.String",
            "pl.Date",
        ),
        *("pl.Categorical", "pl.Duration('ms')", "pl.List(pl.Int32)", "pl.List(pl.List(pl.String))"),
        *("pl.Struct({'a': pl.Int64})", "pl.List(pl.Struct({'a': pl.Categorical}))"),
    ],
)
def test_each_kind_of_value_is_decoded_or_refused_as_by_polars(dtype):
    def decoded(pl, texts):
        return pl.LazyFrame({"j": texts}).select(pl.col("j").str.json_decode(eval(dtype, {"pl": pl})))

    taken = [None]
    for text in [
        *SCALARS,
        "[]",
        "[1, null]",
        "[[1], 2]",
        "{}",
        '{"b": [], "a": 1, "a": 2}',
        '[{"a": 1}, null]',
    ]:
        try:
            decoded(polars, [text]).collect()
        except polars.exceptions.PolarsError:
            with pytest.raises(morselflow.exceptions.ComputeError, match="cannot be read as"):
                decoded(morselflow, [text]).collect(engine="in-memory")
        else:
            taken.append(text)
    assert_engines_agree(lambda pl: decoded(pl, taken), settings=[{"morsel_rows": 3, "threads": 1}])


def test_times_decimals_and_enums_are_decoded():
    moments = [
        "2020-01-02 03:04:05.5",
        "2020-01-02T03:04:05Z",
        "2020-01-02T03:04:05+01:00",
        "2020-01-02T03:04",
        "x",
    ]
    rows = [
        json.dumps({"at": at, "oslo": at, "time": at[11:], "price": 1.25, "size": "s"})
        for at in moments[:1] + moments[-1:]
    ]
    rows += [json.dumps({"at": at, "oslo": at, "price": "1.999"}) for at in moments]

    def dtype(pl):
        times = {"at": pl.Datetime("ms"), "oslo": pl.Datetime("us", "Europe/Oslo"), "time": pl.Time}
        return pl.Struct(times | {"price": pl.Decimal(10, 2), "size": pl.Enum(["m", "s"])})

    agree({"j": rows}, lambda pl: pl.col("j").str.json_decode(dtype(pl)))


@pytest.mark.parametrize("text", [*NOT_JSON, r'"\udc00"', "1,2"])
def test_a_text_that_is_not_json_is_named(text):
    with pytest.raises(morselflow.exceptions.ComputeError, match="not JSON"):
        morselflow.Series(["1", text]).str.json_decode(morselflow.String)


def test_deep_json_needs_no_stack():
    deep = "[" * 50_000 + "]" * 50_000
    assert morselflow.Series([deep]).str.json_path_match("$[0]").to_list() == [deep[1:-1]]


def test_floats_are_encoded_as_by_polars():
    floats = [sign * 1.25 * 10.0**power for power in range(-9, 24) for sign in (1, -0.8)]
    agree({"x": floats}, lambda pl: pl.struct("x").struct.json_encode())


@pytest.mark.parametrize("seed", range(12))
def test_overlapping_patterns_are_replaced_as_by_polars(seed):
    rng = random.Random(seed)

    def word(least, most):
        return "".join(rng.choices("abAé", k=rng.randint(least, most)))

    patterns = [word(1 + seed % 3, 4) for _ in range(12)]
    options = {"leftmost": seed % 2 == 1, "ascii_case_insensitive": seed % 4 > 1}
    replacements = [f"<{number}>" for number in range(12)]
    texts = [None, *(word(0, 20) for _ in range(100))]
    agree({"s": texts}, lambda pl: pl.col("s").str.replace_many(patterns, replacements, **options))


@pytest.mark.parametrize("operation", ["union", "intersection", "difference", "symmetric_difference"])
@pytest.mark.parametrize("items", [range(7), "abcdefg", [0.0, 1.5, float("nan")]], ids=str)
def test_sets_have_polars_order(operation, items):
    rng = random.Random(2)
    columns = {
        name: [
            rng.choices([None, *items], k=rng.randrange(8)) if rng.random() < 0.9 else None for _ in range(99)
        ]
        for name in "ab"
    }
    agree(columns, lambda pl: getattr(pl.col("a").list, f"set_{operation}")("b"))


def test_a_sample_of_items_is_even_and_does_not_depend_on_morsels():
    query = morselflow.LazyFrame({"l": [[0, 1, 2]] * 600}).select(morselflow.col("l").list.sample(2, seed=1))
    with morselflow.Config(morsel_rows=7):
        drawn = query.collect()
    assert_same(drawn, query.collect(engine="in-memory"))
    pairs = drawn["l"].to_list()
    assert all(160 < pairs.count(pair) < 240 for pair in ([0, 1], [0, 2], [1, 2]))


@pytest.mark.parametrize("engine", ["streaming", "in-memory"])
def test_an_asof_join_checks_the_order_unless_told_not_to(engine):
    rows = morselflow.LazyFrame({"k": [3, 1, 2]})
    with pytest.raises(morselflow.exceptions.InvalidOperationError, match="sorted"):
        rows.join_asof(rows, on="k").collect(engine=engine)
    assert rows.join_asof(rows, on="k", check_sortedness=False).collect(engine=engine).height == 3
