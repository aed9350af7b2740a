"""A recording's picture, as `planscope export` draws it."""

from planscope.analysis.alike import folded_plan
from planscope.render.graphviz.dot import plan_dot
from planscope.render.graphviz.images import draw


def svg_of(recording):
    drawn = folded_plan(recording)
    return draw(drawn, plan_dot(drawn, metrics=True), "svg").decode()
