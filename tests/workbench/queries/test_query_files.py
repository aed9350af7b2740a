import pytest

from planscope.queries.job import Job, Options
from planscope.queries.query_file import MAX_BYTES, UnreadableQueryError, find_query
from tests.workbench.runs import gallery_run, query_file, run_text

QUERY = 'import morselflow as pl\nquery = pl.LazyFrame({"word": ["café"]})\n'


def rows_of(path):
    return Job(find_query(str(path)), Options()).run().result.rows()


@pytest.mark.parametrize(
    "content",
    [
        QUERY.encode("utf-8-sig"),
        QUERY.replace("\n", "\r\n").encode(),
        f"# coding: latin-1\n{QUERY}".encode("latin-1"),
    ],
    ids=["bom", "crlf", "declared"],
)
def test_a_file_is_read_as_python_reads_it(tmp_path, content):
    (tmp_path / "q.py").write_bytes(content)
    assert rows_of(tmp_path / "q.py") == [("café",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [(QUERY.encode("utf-16"), "Save it as UTF-8"), (b"#" * (MAX_BYTES + 1), "larger than 1 MB")],
    ids=["utf-16", "large"],
)
def test_an_unreadable_file_is_refused(tmp_path, content, message):
    (tmp_path / "q.py").write_bytes(content)
    with pytest.raises(UnreadableQueryError, match=message):
        find_query(str(tmp_path / "q.py"))


def test_a_near_miss_of_a_gallery_name_gets_a_suggestion():
    with pytest.raises(UnreadableQueryError, match='Did you mean "examples/early_stop"'):
        find_query("examples/early-stop")


def test_a_query_imports_its_neighbours_afresh_on_each_run(tmp_path):
    (tmp_path / "q.py").write_text('import morselflow as pl, nearby\nquery = pl.LazyFrame({"n": [nearby.N]})')
    for number in (1, 200):
        (tmp_path / "nearby.py").write_text(f"N = {number}")
        assert rows_of(tmp_path / "q.py") == [(number,)]


def test_a_scripts_main_block_does_not_run():
    assert run_text(QUERY + 'if __name__ == "__main__":\n    1 / 0\n').outcome.status == "ok"


def test_the_scale_is_recorded_only_if_the_gallery_data_was_read():
    assert gallery_run("tpch/q06").tpch_scale == 0.01
    assert gallery_run("examples/own_data").tpch_scale is None


def test_a_job_cancelled_before_it_starts_does_not_run():
    job = Job(query_file(QUERY), Options())
    job.cancel()
    recording = job.run()
    assert (recording.outcome.status, recording.result) == ("cancelled", None)
