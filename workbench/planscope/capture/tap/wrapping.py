"""Replacing Polars' functions in ways that the job does not notice."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any


def replace(undo: ExitStack, owner: object, name: str, value: object) -> None:
    """Set an attribute until `undo` is closed."""
    usual = vars(owner)[name] if name in vars(owner) else getattr(owner, name)
    undo.callback(setattr, owner, name, usual)
    setattr(owner, name, value)


def around(function: Callable[..., Any], context: Callable[..., AbstractContextManager[object]]) -> Any:
    """The function, run inside the context that `context` makes of its arguments."""

    @functools.wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        with context(*arguments, **options):
            try:
                return function(*arguments, **options)
            except BaseException as error:  # Its traceback is not to show this function.
                error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
                raise

    return _in_the_file_of(function, wrapper)


class Intercepted:
    """A call whose arguments may be changed before it is made, and whose result can be read after."""

    def __init__(self, arguments: list[Any], options: dict[str, Any]) -> None:
        self.arguments, self.options = arguments, options
        self.result: Any = None

    def first(self, name: str, position: int) -> Any:
        """The argument of this name, which is put at this position if it was passed by name."""
        if name in self.options and len(self.arguments) == position:
            self.arguments.append(self.options.pop(name))
        return self.arguments[position] if position < len(self.arguments) else None


def intercepting(
    function: Callable[..., Any], context: Callable[[Intercepted], AbstractContextManager[object]]
) -> Any:
    """As `around`, for a context that takes part in the call."""

    @functools.wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        call = Intercepted(list(arguments), options)
        with context(call):
            try:
                call.result = function(*call.arguments, **call.options)
            except BaseException as error:
                error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
                raise
        return call.result

    return _in_the_file_of(function, wrapper)


def _in_the_file_of(function: Callable[..., Any], wrapper: Any) -> Any:
    """Polars puts a warning on the first line that is outside its own files."""
    wrapper.__code__ = wrapper.__code__.replace(co_filename=function.__code__.co_filename)
    return wrapper
