"""The fields that a redacted recording keeps. One that is added later is dropped until it is listed."""

from planscope.recording import audits, expressions, model, operators
from planscope.recording.functions import FunctionUse
from planscope.recording.part import Part
from planscope.recording.quantities import Quantities, Share

KEPT: dict[type[Part], str] = {
    model.Recording: "tpch_scale engine outcome source wall_ns paused_ns steps nodes pipes phases memory "
    "audit spans thinned optimizer",
    model.Engine: "name version threads lanes morsel_rows memory_limit how_to_spill falls_back_on lacks "
    "adapted_from reports",
    model.Outcome: "status node step source updating last_seen inferred suspects signal memory_allowed",
    model.Suspect: "cause node rows row_bytes held_bytes",
    model.Source: "line column end_line end_column is_sql inferred caller",
    model.Caller: "line",
    model.Step: "id method inputs source rows join other_joins columns conversions null_drops choices",
    audits.Audit: "wall_ns passes failed",
    audits.JoinCounts: "how pairs nulls_equal left right",
    audits.JoinSide: "rows null_keys unmatched repeated matched_keys duplicate_keys near_misses lost "
    "multiplied overcounts",
    audits.Loss: "null_keys missing",
    audits.Overcount: "step function rows",
    audits.ColumnChanges: "",
    audits.TypeChange: "",
    audits.Conversion: "function values failed blank is_handled",
    audits.NullDrop: "test rows",
    audits.RowChoice: "function groups rows is_sorted",
    model.Node: "id kind style steps fallback_causes quantities implementation source other_sources traits "
    "delegated metrics functions",
    FunctionUse: "method source calls busy_ns summed_ns cpu_ns inferred",
    model.Traits: "table repeated_keys can_spill",
    model.TableTraits: "rows columns pieces",
    model.KeyTraits: "keys rows most pairs",
    model.Metrics: "rows_in rows_out morsels_in morsels_out busy_ns cpu_ns peak_bytes spilled_bytes polls "
    "read_back_bytes state_updates input_wait_ns output_wait_ns",
    model.Pipe: "id sender send_port receiver recv_port rows morsels",
    model.Phase: "update_start_ns start_ns end_ns inferred running ports states metrics runnable blockers "
    "expensive choice flows updates updates_left_out",
    model.Ports: "send recv",
    model.Flow: "link rows morsels",
    model.Update: "node start_ns busy_ns cpu_ns changes state",
    model.MemorySample: "t_ns rss mapped by_node working spilled read_back",
    model.Span: "thread node start_ns busy_ns cpu_ns polls",
    model.Thinning: "memory_ns spans_ns",
    model.Optimization: "steps build_sides",
    model.RuleStep: "rule enabled",
    Quantities: " ".join(Quantities.model_fields.keys() - {"most_groups"}),  # That one can be a literal.
    Share: "read skipped total",
    operators.Scan: "format filters slice",
    operators.Filter: "conditions is_internal",
    operators.Project: "keeps_others is_elementwise",
    operators.Aggregate: "maintain_order time_windows",
    operators.TimeWindows: "is_plain",
    operators.Join: "how keys filters maintain_order validation has_other_options",
    operators.JoinKey: "left right comparison",
    operators.Sort: "keys slice",
    operators.SortKey: "expression descending nulls_last",
    operators.Slice: "",
    operators.Window: "partition_by",
    operators.Function: "method keys",
    operators.Sink: "format",
    operators.Other: "operation slice keep maintain_order",
    operators.FallbackCause: "type expression polars_streams",
    expressions.Column: "",
    expressions.Choice: "",
    expressions.Values: "count",
    expressions.Call: "function form args",
    expressions.PythonCall: "method args",
    expressions.Over: "value partition_by order_by",
    expressions.Unknown: "",
    expressions.Redacted: "",
}
"""These hold nothing but figures, ids, the engine's own words, and further parts."""

COLUMN_NAMES: dict[type[Part], str] = {
    model.Traits: "reads",
    model.Step: "nulls_made",
    audits.JoinSide: "keys",
    audits.Overcount: "column",
    audits.ColumnChanges: "removed retyped",
    audits.Conversion: "column reads",
    audits.NullDrop: "columns",
    audits.RowChoice: "keys columns ties_in",
    operators.Scan: "row_index",
    operators.Project: "columns",
    operators.Aggregate: "keys aggregates",
    operators.TimeWindows: "index",
    operators.Window: "columns",
    operators.Other: "columns",
    expressions.Column: "name",
    expressions.Unknown: "columns",
    expressions.Call: "options",
}
"""These hold columns' names: one, a list, or the keys of a dict. A struct names its fields by options."""
