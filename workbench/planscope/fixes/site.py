"""What a fixer is given, and what it gives back."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from planscope.analysis.findings.finding import Edit, Effect
from planscope.analysis.findings.plan import Plan
from planscope.analysis.naming import name_of
from planscope.fixes.order import hidden_slice, is_repeatable, readers_of_order
from planscope.fixes.python.chains import Call, call_at
from planscope.fixes.python.editing import Editor
from planscope.fixes.python.helpers import is_in_pieces
from planscope.fixes.python.project import Project, PythonFile
from planscope.fixes.python.properties import takes_any_order
from planscope.fixes.python.values import is_reached_once
from planscope.recording.model import Node
from planscope.recording.sources import place_text
from planscope.recording.spelling import quoted

Use = tuple[Plan, Node]


class Remedy(NamedTuple):
    """What an edit does, and what becomes of the result."""

    idea: str
    effect: Effect = "same"
    difference: str = "The result is the same."
    keeps_result: bool = True

    def noting(self, remark: str) -> "Remedy":
        """With one more sentence on the result."""
        return self._replace(difference=f"{self.difference} {remark}")


def changing(idea: str, difference: str) -> Remedy:
    """For an edit that may change the result's values."""
    return Remedy(idea, "differs", difference, keeps_result=False)


def reordering(
    idea: str, uses: Sequence[Use], *, broken_promise: str | None = None, project: Project | None = None
) -> Remedy:
    """For an edit after which a step sends the same rows in another order.

    That keeps the result only if the step had promised no order, and no later step goes by it.
    `broken_promise` is a sentence on the order that is lost, if there was one.
    """
    lost = broken_promise or "The step's rows are the same, but may come in another order."
    for plan, node in uses:
        readers = readers_of_order(plan, node, past_sorts=broken_promise is not None)
        if reader := next(
            (each for each in readers if not (project and _is_order_free(project, plan, each))), None
        ):
            place = f" {place_text(reader.source)}" if reader.source else ""
            return changing(idea, f"{lost} The values of {name_of(reader)}{place} can depend on that order.")
        if step := hidden_slice(plan, node):
            return changing(
                idea, f"{lost} The rows that the later {step.method}() keeps depend on that order."
            )
        if project and _feeds_a_helper(project, plan):
            return changing(idea, f"{lost} The steps after it run in other queries, and may depend on that.")
    if broken_promise:
        return Remedy(idea, "order", f"The rows are the same. {broken_promise}", keeps_result=False)
    return Remedy(
        idea, "order", "The rows are the same. Their order, which the step never promised, may not be."
    )


def _feeds_a_helper(project: Project, plan: Plan) -> bool:
    """Whether the query is only the first part of one that an earlier fix has split."""
    calls = (call_at(project, step.source, step.method) for step in plan.recording.steps[-1:] if step.source)
    return any(call and is_in_pieces(call) for call in calls)


def _is_order_free(project: Project, plan: Plan, node: Node) -> bool:
    """The source may show what the plan leaves out, such as the method of a `rank` in a window."""
    steps = [step for step in plan.recording.steps if step.id in node.steps]
    calls = [step.source and call_at(project, step.source, step.method) for step in steps]
    is_placed = node.source is not None and not node.source.inferred and bool(calls)
    return is_placed and all(
        isinstance(call, Call) and call.method == "with_columns" and all(map(takes_any_order, call.terms()))
        for call in calls
    )


@dataclass
class Site:
    """A finding's node, and the call in the user's code that made it."""

    plan: Plan
    node: Node
    call: Call
    elsewhere: Sequence[Use] = ()
    """The other nodes of its kind that the same call made, in this query or in another of the run."""
    _editors: dict[PythonFile, Editor] = field(default_factory=dict)

    @property
    def editor(self) -> Editor:
        """For the call's file."""
        return self.editor_for(self.call.node)

    def editor_for(self, node: ast.AST) -> Editor:
        """An expression may be spelt out in another file than its step."""
        file = self.call.project.file_of(node)
        if file not in self._editors:
            self._editors[file] = Editor(self.call.project, file, can_hash=self.can_hash)
        return self._editors[file]

    def edits(self) -> list[Edit]:
        """All that the fixer has changed."""
        return [edit for editor in self._editors.values() for edit in editor.edits()]

    @property
    def uses(self) -> list[Use]:
        """Its node, and those elsewhere."""
        return [(self.plan, self.node), *self.elsewhere]

    def reordering(
        self, idea: str, uses: Sequence[Use] | None = None, *, broken_promise: str | None = None
    ) -> Remedy:
        """For an edit after which its step sends the same rows in another order."""
        uses = self.uses if uses is None else uses
        return reordering(idea, uses, broken_promise=broken_promise, project=self.call.project)

    def uses_after(self, count: int) -> list[Use]:
        """The same for an edit of `count` steps in a row, of which its own is the first."""
        return [(plan, _with_later_steps(plan, node, count)) for plan, node in self.uses]

    @property
    def is_repeatable(self) -> bool:
        """Whether the node's inputs give the same rows if they are computed a second time."""
        return all(is_repeatable(node) for node in self.plan.upstream(self.node))

    @property
    def can_hash(self) -> bool:
        """Whether the engine has `Expr.hash`."""
        return "hash" not in self.plan.recording.engine.lacks

    @property
    def is_only_use(self) -> bool:
        """Whether the call only ever meets the frame that the recording shows."""
        return not self.elsewhere and is_reached_once(self.call.project, self.call.node)

    def streams(self, method: str) -> bool:
        """Whether the recorded version of the engine streams it."""
        return method not in self.plan.recording.engine.falls_back_on

    def has_type(self, name: str | None, *types: str, port: int = 0) -> bool:
        """Whether an input column is known to have a type whose name starts like one of these."""
        inputs = self.plan.inputs(self.node)[port : port + 1]
        schemas = (each.columns or {} for first in inputs for each in self.plan.chain_before(first))
        found = next((schema[name] for schema in schemas if name in schema), "unknown")
        return all(each.startswith(types) for each in found.split(" or "))

    def new_column(self, wanted: str) -> str:
        """A string, as code, for a column's name that neither the plan nor the file has."""
        while wanted in self.plan.column_names or quoted(wanted) in self.call.file.text.replace("'", '"'):
            wanted += "_"
        return quoted(wanted)


def _with_later_steps(plan: Plan, node: Node, count: int) -> Node:
    steps = list(node.steps)
    for _ in range(count - 1):
        steps += [step.id for step in plan.recording.steps if not set(step.inputs).isdisjoint(steps)]
    return node.model_copy(update={"steps": steps})


Fixer = Callable[[Site], Remedy | None]
"""Returns None, or raises CannotEditError, if its conditions are not known to hold."""
