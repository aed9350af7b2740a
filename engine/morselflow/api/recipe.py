"""What a LazyFrame holds: the steps that make its logical plan.

As in Polars, no file is opened and no column is looked up until the plan is needed.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from weakref import WeakKeyDictionary

from morselflow.exceptions import InvalidOperationError, located
from morselflow.logical.node import LogicalNode, require_plan_depth
from morselflow.logical.plan import Sink
from morselflow.source import Source, Step, current_step
from morselflow.traversal import post_order

Build = Callable[[list[LogicalNode], Source | None], LogicalNode]


class Recipe:
    """How to make one frame's plan. `build` gets the plans of its inputs, and the source for its nodes.

    It is a step of its own, unless it is given the `step` that it belongs to.
    """

    def __init__(self, build: Build, *inputs: "Recipe", step: Step | None = None) -> None:
        self.build, self.inputs = build, inputs
        self.step: Step = step or current_step(tuple(recipe.step for recipe in inputs))
        self.source = self.step.source
        self.depth: int = 1 + max((recipe.depth for recipe in inputs), default=0)
        require_plan_depth(self.depth, self.source)


_written_plans: ContextVar[dict[Recipe, LogicalNode] | None] = ContextVar("written_plans", default=None)
_recipes: WeakKeyDictionary[LogicalNode, Recipe] = WeakKeyDictionary()


def resolve(recipes: Sequence[Recipe]) -> list[LogicalNode]:
    """The logical plan of each. What they have in common is built once."""
    plans = _written_plans.get()
    plans = {} if plans is None else plans
    for recipe in post_order(recipes, lambda recipe: () if recipe in plans else recipe.inputs):
        if recipe not in plans:
            plans[recipe] = _built(recipe, [plans[each] for each in recipe.inputs])
    return [plans[recipe] for recipe in recipes]


def _built(recipe: Recipe, inputs: list[LogicalNode]) -> LogicalNode:
    with located(recipe.source):
        if any(isinstance(node, Sink) for node in inputs):
            raise InvalidOperationError("a query that ends in a sink can only be collected, not continued")
        return recipe.build(inputs, recipe.source)


def written_plans(recipes: Sequence[Recipe]) -> dict[Recipe, LogicalNode]:
    """For a debugger: the plan of every frame in these queries, with SQL's joins in their written order."""
    plans: dict[Recipe, LogicalNode] = {}
    token = _written_plans.set(plans)
    try:
        resolve(recipes)
    finally:
        _written_plans.reset(token)
    return plans


def keeps_written_order() -> bool:
    """Whether the plan that is being built is for `written_plans`."""
    return _written_plans.get() is not None


def resolve_to_sinks(recipes: Sequence[Recipe]) -> list[LogicalNode]:
    """Whole plans. One that does not end in a sink gets one that collects its result."""
    plans = zip(resolve(recipes), recipes, strict=True)
    sinks: list[LogicalNode] = [
        node if isinstance(node, Sink) else Sink((node,), source=recipe.source) for node, recipe in plans
    ]
    _recipes.update(zip(sinks, recipes, strict=True))
    return sinks


def recipe_of(sink: LogicalNode) -> Recipe:
    """The one that `resolve_to_sinks` made this plan from."""
    return _recipes[sink]
