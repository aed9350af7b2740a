"""Looking at what a scan did."""

from tests.support.rules import run_checked


def scanned(query):
    """The result's rows, and the query's one scan node."""
    result, graph, _ = run_checked(query)
    [scan] = [node for node in graph.nodes if node.compute.name.startswith("multi-scan")]
    return result.rows(), scan


def written(folder, content, name="t.csv"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
