"""The recorder file, which records a job on a machine that has no planscope.

Making a recording takes libraries that the machine may lack. So the file only writes down what the tap says,
in a journal, and `capture.unpacking` makes the recordings wherever the folder is opened. This package, and
all that `bundle` lists, use only the standard library of Python 3.10.
"""

JOURNAL_FORMAT = "planscope-journal"
JOURNAL_VERSION = 1
SUFFIX = ".journal"
WHAT_IT_HOLDS = (
    "A journal holds more than a recording: the whole text of each source file that built a query, and "
    "Polars' own text of each plan, which quotes literals and some values of any list or Series in "
    "an expression."
)
