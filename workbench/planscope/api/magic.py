"""IPython's `%%planscope` cell. Only `%load_ext planscope` imports this, so IPython is there."""

import ast
from contextlib import ExitStack
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from planscope.api.watching import Seen, watch
from planscope.capture.tap.importing import on_import
from planscope.capture.tap.tracing import tracer

_USAGE = "%%planscope [NAME] [--audit]"
_loaded = ExitStack()


def load(shell: Any) -> None:
    """From now on calls are traced, so that a frame which an earlier cell has built has its lines too."""

    def planscope(line: str, cell: str) -> object:
        """Run the cell, record its streaming queries, and draw them.

        %%planscope [NAME] [--audit]

        NAME is given what `planscope.watch` gives, with the list `NAME.recordings`. With --audit, extra
        queries count each step's rows and each join's keys. They call Python functions again.
        """
        return _run(shell, line, cell)

    shell.register_magic_function(planscope, "cell")
    on_import(_loaded, "polars", lambda: _loaded.enter_context(tracer().tracing()))


def unload(shell: Any) -> None:
    """Stop tracing, and take the cell magic away."""
    _loaded.close()
    shell.magics_manager.magics["cell"].pop("planscope", None)


def _run(shell: Any, line: str, cell: str) -> object:
    """The value of the cell's last expression, which IPython then shows as usual."""
    __tracebackhide__ = True
    name, audit = _arguments(line)
    statements, last = _compiled(shell, cell)
    seen: Seen | None = None
    try:
        with watch(audit=audit) as seen:
            if name:
                shell.user_ns[name] = seen
            exec(statements, shell.user_global_ns, shell.user_ns)
            value = last and eval(last, shell.user_global_ns, shell.user_ns)
    except BaseException:
        if seen and seen.recordings:  # A query that failed or was interrupted is the one to look at.
            display(seen)  # type: ignore[no-untyped-call]
        raise
    display(seen)  # type: ignore[no-untyped-call]
    return value


def _arguments(line: str) -> tuple[str | None, bool]:
    words = line.partition("#")[0].split()
    names = [word for word in words if word != "--audit"]
    if len(names) > 1 or not all(name.isidentifier() for name in names):
        raise UsageError(
            f"Write {_USAGE}, where NAME is a variable for the recordings, not {' '.join(names)!r}."
        )
    return next(iter(names), None), "--audit" in words


def _compiled(shell: Any, cell: str) -> tuple[Any, Any]:
    """The code of the cell but for a last expression, and that expression's or None."""
    __tracebackhide__ = True
    # The first line stands for the magic's own, so that lines have the numbers that the notebook shows.
    text = shell.transform_cell(f"# %%planscope\n{cell}")
    number = len(shell.history_manager.input_hist_raw) - 1
    file = shell.compile.cache(text, number, raw_code=f"# In[{number}]\n{text}")
    module = shell.transform_ast(shell.compile.ast_parse(text, file))
    last = None
    if module.body and isinstance(module.body[-1], ast.Expr):
        last = shell.compile(ast.Expression(module.body.pop().value), file, "eval")
    return shell.compile(module, file, "exec"), last
