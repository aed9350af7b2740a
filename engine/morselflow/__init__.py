"""morselflow: a streaming query engine with Polars' lazy API. Use it as `import morselflow as pl`."""

from morselflow import exceptions
from morselflow.api.dataframe import DataFrame, from_arrow, from_dict
from morselflow.api.datatypes import (
    Binary,
    Boolean,
    Categorical,
    DataType,
    Date,
    Datetime,
    Decimal,
    Duration,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    List,
    Null,
    Schema,
    String,
    Struct,
    Time,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Utf8,
)
from morselflow.api.expr import Expr
from morselflow.api.functions import all_ as all
from morselflow.api.functions import (
    coalesce,
    col,
    count,
    date,
    exclude,
    first,
    last,
    lit,
    mean,
    n_unique,
    std,
    struct,
    var,
    when,
)
from morselflow.api.functions import len_ as len
from morselflow.api.functions import max_ as max
from morselflow.api.functions import min_ as min
from morselflow.api.functions import sum_ as sum
from morselflow.api.lazyframe import LazyFrame, collect_all
from morselflow.api.series import Series
from morselflow.api.sources import concat, scan_parquet
from morselflow.config import Config

__version__ = "0.1.0"

__all__ = [
    "Binary",
    "Boolean",
    "Categorical",
    "Config",
    "DataFrame",
    "DataType",
    "Date",
    "Datetime",
    "Decimal",
    "Duration",
    "Expr",
    "Float32",
    "Float64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "LazyFrame",
    "List",
    "Null",
    "Schema",
    "Series",
    "String",
    "Struct",
    "Time",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
    "Utf8",
    "__version__",
    "all",
    "coalesce",
    "col",
    "collect_all",
    "concat",
    "count",
    "date",
    "exceptions",
    "exclude",
    "first",
    "from_arrow",
    "from_dict",
    "last",
    "len",
    "lit",
    "max",
    "mean",
    "min",
    "n_unique",
    "scan_parquet",
    "std",
    "struct",
    "sum",
    "var",
    "when",
]
