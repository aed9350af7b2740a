import pytest


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    """A step in pieces writes its files to the working directory."""
    monkeypatch.chdir(tmp_path)
