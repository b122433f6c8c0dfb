import pytest

from saphir.cli.main import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SAPHIR_TRACEBACK", raising=False)
    return tmp_path


@pytest.fixture
def saphir(folder, capfd):
    """Run a command in this process, and return its status, output and messages."""

    def run(command):
        status = main(command.split())
        return status, *capfd.readouterr()

    return run
