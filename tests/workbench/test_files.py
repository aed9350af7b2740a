import pytest

from planscope.files import replacing


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    target = tmp_path / "run.json"
    target.write_text("old")
    with pytest.raises(RuntimeError), replacing(target) as draft:
        draft.write_text("half")
        raise RuntimeError
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_link_is_followed_and_the_file_keeps_its_mode(tmp_path):
    target, link = tmp_path / "private", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_error_names_the_target_and_not_the_draft(tmp_path):
    target = tmp_path / "missing" / "run.json"
    with pytest.raises(FileNotFoundError) as caught, replacing(target) as draft:
        draft.write_text("new")
    assert caught.value.filename == str(target)
