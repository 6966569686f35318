"""Ending a worker with all that it started, even after its parent has been killed outright.

The guard is a small process of its own. A thread in the worker would not do: it gets no turn
while compiled code holds the interpreter's lock.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil


def guard(pid: int) -> subprocess.Popen[bytes]:
    """Start a process that waits for this one to end, and then kills the family of `pid`."""
    return subprocess.Popen(
        [sys.executable, "-P", __file__, str(pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # A signal to our whole group must spare it.
    )


def lead_family() -> None:
    """Make this process head a group, by which its children are found even after it dies."""
    if sys.platform != "win32":
        os.setpgid(0, 0)
        # The group is in the background, where `stty tostop` would halt it for printing.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)


def family(head: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [head, *head.children(recursive=True)]
    return [head]


def kill_family(head: psutil.Process, *seen_earlier: psutil.Process) -> None:
    for member in (*family(head), *seen_earlier):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(head.pid, signal.SIGKILL)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.NoSuchProcess):
        worker = psutil.Process(int(sys.argv[1]))
        sys.stdin.buffer.read()  # Nothing is ever sent: this returns when the pipe closes.
        kill_family(worker)
