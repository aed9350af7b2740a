"""Running many small checks in few passes over the data.

A check is a generator. It yields the frames that it needs, and is sent their rows. All the frames that the
checks yield at one time run as one graph, in which what they have in common is computed once.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, TypeAlias

from planscope.data.written.operations import Frame, WrittenQuery

Row: TypeAlias = dict[str, Any]
Check: TypeAlias = Generator[Sequence[Frame], list[list[Row]], None]


class Passes:
    """`before_pass` is called with the number of frames that are about to run. It may raise, to stop."""

    def __init__(self, query: WrittenQuery, before_pass: Callable[[int], object]) -> None:
        self._query, self._before_pass = query, before_pass
        self.count = 0
        self.errors: list[str] = []
        """The type of each error that ended a check. Its message may quote the data."""

    def run(self, checks: Iterable[Check]) -> None:
        """Each to its end, or until a frame of its own fails."""
        waiting = self._resumed(dict.fromkeys(checks))
        while waiting:
            waiting = self._resumed(self._answers(waiting))

    def _resumed(self, answers: dict[Check, Any]) -> dict[Check, Sequence[Frame]]:
        waiting = {}
        for check, answer in answers.items():
            try:
                waiting[check] = check.send(answer)
            except StopIteration:
                continue
            except Exception as error:  # The engine refuses an expression, as for a type that it lacks.
                self.errors.append(type(error).__name__)
        return waiting

    def _answers(self, waiting: dict[Check, Sequence[Frame]]) -> dict[Check, list[list[Row]]]:
        """If the graph fails, each half is tried by itself, so that a bad step costs only its counts."""
        frames = [frame for own in waiting.values() for frame in own]
        self._before_pass(len(frames))
        self.count += 1
        try:
            results = iter(self._query.collect(frames))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # Polars' panics are not Exceptions.
            if len(waiting) == 1:
                self.errors.append(type(error).__name__)
                return {}
        else:
            return {check: [next(results).to_dicts() for _ in own] for check, own in waiting.items()}
        checks, half = list(waiting.items()), len(waiting) // 2
        return self._answers(dict(checks[:half])) | self._answers(dict(checks[half:]))
