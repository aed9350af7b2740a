"""From a Polars frame as it was written to morselflow's logical plan, step by step."""

import polars as pl

import planscope.adapter.groups
import planscope.adapter.joins  # noqa: F401 (both register their kinds)
from morselflow.compute.frame import Frame
from morselflow.exceptions import SchemaError
from morselflow.logical import plan
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.node import LogicalNode
from morselflow.source import Source
from morselflow.traversal import post_order
from planscope.adapter.asking import DELEGATE, collected
from planscope.adapter.columns import engine_schema, from_arrays, to_frame
from planscope.adapter.delegation import python_function
from planscope.adapter.expressions import DECLINED
from planscope.adapter.lines import Lines
from planscope.adapter.operands import Unsupported, require
from planscope.adapter.scans import read_by_polars
from planscope.adapter.steps import TRANSLATIONS, Step
from planscope.adapter.trees import api_name, column_tree, columns_in, draws, mentions
from planscope.capture.written import Tree, UnreadableError, Written

_HEIGHT_COLUMN = "__POLARS_INTERNAL_HEIGHT_COLUMN"
_ALL_BUT_HEIGHT = {
    "Selector": {"Difference": ["Wildcard", {"ByName": {"names": [_HEIGHT_COLUMN], "strict": True}}]}
}
_ROW_BY_ROW = ("MatchToSchema", "Explode", "Unnest")
_STEP_NAMES = {"HStack": "with_columns", "Distinct": "unique", "Union": "concat", "HConcat": "concat"}


class PlanTranslator:
    """Translates frames that may share steps."""

    def __init__(self) -> None:
        self.lines = Lines()
        self._nodes: dict[Written, LogicalNode] = {}
        self._plain: dict[Written, Written] = {}
        self._drawing: set[Written] = set()
        """The steps whose rows depend on a random draw."""
        self._used: set[Written] = set()

    def translate(self, last: Written) -> LogicalNode:
        """The plan of the query up to this step. A faulty query raises Polars' error."""
        for written in post_order([last], self._inputs_left):
            if written not in self._nodes:
                plain = self._plainly(written)
                inputs = [self._for_one_use(each) for each in plain.inputs]
                self._nodes[written] = _translated(Step(plain, inputs, self._source(plain)))
                if inputs and (self._drawing.intersection(plain.inputs) or draws(dict(plain.fields))):
                    self._drawing.add(written)
        return self._for_one_use(last)

    def _inputs_left(self, written: Written) -> tuple[Written, ...]:
        return () if written in self._nodes else self._plainly(written).inputs

    def _for_one_use(self, written: Written) -> LogicalNode:
        """A frame that is used twice is one node, unless it draws at random. Polars draws for each use."""
        if written not in self._drawing or written not in self._used:
            self._used.add(written)
            return self._nodes[written]
        again = PlanTranslator()
        again.lines, again._plain = self.lines, self._plain
        again._nodes = {each: node for each, node in self._nodes.items() if each not in self._drawing}
        return again.translate(written)

    def _plainly(self, written: Written) -> Written:
        if written not in self._plain:
            self._plain[written] = _without_height_column(written)
        return self._plain[written]

    def _source(self, written: Written) -> Source | None:
        source = self.lines.source_of(written)
        try:
            if written.kind != "Sink":
                _ = written.schema
        except pl.exceptions.PolarsError as error:
            raise _in_the_whole_query(error, written, source) from None
        return source


def _in_the_whole_query(error: Exception, written: Written, source: Source | None) -> Exception:
    """The step was resolved on stand-ins for its inputs, which Polars' message would show."""
    try:
        written.frame().collect_schema()
    except pl.exceptions.PolarsError as own:
        error = own
    if source:
        vars(error)["source"] = source
        error.add_note(f"  at {source}")
    return error


def _without_height_column(last: Written) -> Written:
    """Around `sum`, `reverse` and the like, Polars adds a column in case there is no other."""
    if last.kind != "Select" or last.fields["expr"] != [_ALL_BUT_HEIGHT]:
        return last
    [middle] = last.inputs
    first = middle.inputs[0] if len(middle.inputs) == 1 else middle
    if (
        first.kind != "HStack"
        or not mentions(first.fields["exprs"], _HEIGHT_COLUMN)
        or not first.inputs[0].schema
    ):
        return last
    fields = dict(middle.fields)
    if middle.kind == "Select":
        fields["expr"] = [each for each in fields["expr"] if each != column_tree(_HEIGHT_COLUMN)]
    return Written(middle.kind, fields, first.inputs, middle.slots, last.call)


def _translated(step: Step) -> LogicalNode:
    kind, fields = step.kind_and_fields
    wanted = list(engine_schema(step.written.schema).items())
    missing = ""
    try:
        require(kind in TRANSLATIONS)
        node = TRANSLATIONS[kind](step, **fields)
        require(list(node.schema.items()) == wanted)
    except (*DECLINED, RecursionError) as error:
        missing = str(error) if isinstance(error, Unsupported) else ""
    else:
        return node
    return _left_to_polars(step, kind, fields, missing) if step.inputs else read_by_polars(step)


def _left_to_polars(step: Step, kind: str, fields: dict[str, Tree], missing: str) -> LogicalNode:
    """`missing` is the call within the step that morselflow lacks, if it is not the step itself."""
    written, python = step.written, None
    name = _STEP_NAMES.get(kind) or api_name(kind)
    if kind == "OpaquePython":
        if not fields["validate_output"]:
            raise UnreadableError("the columns that map_batches returns are not known until it has run")
        python = ("map_batches", python_function(fields["function"])[1])
    elif kind == "GroupBy" and fields["apply"]:
        python = ("map_groups", python_function(fields["apply"][0])[1])
    schemas = [dict(each.schema) for each in written.inputs]
    inputs = step.inputs
    if kind == "GroupBy" and not python and not mentions(fields, "Selector"):
        windows = fields["options"]["dynamic"] or fields["options"]["rolling"] or {}
        read = {*columns_in(fields), windows.get("index_column")}
        schemas = [{column: dtype for column, dtype in schemas[0].items() if column in read}]
        inputs = [plan.project(step.input, list(schemas[0]))]

    def compute(frames: list[Frame]) -> Frame:
        tables = [
            from_arrays([frame[column] for column in schema], schema, frame.height)
            for frame, schema in zip(frames, schemas, strict=True)
        ]
        result = collected(written.on(*map(pl.DataFrame.lazy, tables)))
        if result.schema != written.schema:
            raise SchemaError(f"Polars planned {written.schema} for {name}, and then gave {result.schema}")
        return to_frame(result)

    return DelegatedStep(
        tuple(inputs),
        DELEGATE,
        python[0] if python else f"{name} with {missing}" if missing else name,
        compute,
        tuple(engine_schema(written.schema).items()),
        streamable=kind in _ROW_BY_ROW or bool(fields.get("streamable")),
        python=python,
        source=step.source,
    )
