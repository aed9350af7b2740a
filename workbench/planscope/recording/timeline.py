"""What was sampled as time went by: memory, and each thread's work."""

from planscope.recording.part import Part


class MemorySample(Part):
    """The process's memory, and each node's, at one moment."""

    t_ns: int
    rss: int | None = None
    mapped: int | None = None
    """The part of `rss` that is pages of files, such as libraries and the files that a scan has mapped."""
    by_node: dict[str, int] | None = None
    working: dict[str, int] | None = None
    """The part of `by_node` that was not counted, but inferred from the process's growth."""
    spilled: dict[str, int] | None = None
    """The bytes that each node had written to disk by then."""
    read_back: dict[str, int] | None = None

    @property
    def held(self) -> int | None:
        """The bytes that all nodes held together."""
        return None if self.by_node is None else sum(self.by_node.values())


class Span(Part):
    """A stretch of one thread's work: one poll, or several for the same node that are taken together."""

    thread: int
    node: str | None = None
    """None for the tasks that move morsels between a pipe's lanes."""
    start_ns: int
    busy_ns: int
    cpu_ns: int | None = None
    polls: int = 1


class Thinning(Part):
    """What was given up to keep a long run's recording small. None means that nothing was."""

    memory_ns: int | None = None
    """The time between memory samples that was reached."""
    spans_ns: int | None = None
    """A thread's polls for one node were taken together within stretches of this length."""
