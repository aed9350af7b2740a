"""A small lesson to start from."""

from planscope.lessons.reading import read_lesson

LESSON = """\
---
morsel_rows: 2
---

# Sorting

A sort waits.

```python
import morselflow as pl

query = pl.LazyFrame({"n": [3, 1, 2]}).sort("n")
```

## Phase 1: collect

It takes the rows.

```check
sort: rows_in = 3
```

## Phase 2

It sends them.

## End

That is all.

## Question

Why?

Answer: Because.
"""


def changed(old, new):
    assert old in LESSON
    return LESSON.replace(old, new, 1)


def read(text, folder=None):
    return read_lesson(text if isinstance(text, bytes) else text.encode(), "sorting.md", folder)
