import sys

import pytest

from powerproof.cli import main


@pytest.fixture
def invoke(monkeypatch, capsys):
    """Run the command in this process, and return its exit status, output and errors."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["powerproof", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command
