"""Ties a Unix process group to the app's life."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

assert sys.platform != "win32"

# However the app ends, the system closes its end of the pipe, and the second `read` returns.
_WATCH = 'read group && { read never; kill -s KILL -- "-$group"; }'


class ProcessGroup:
    """A watcher outside the group, a shell that costs a millisecond, ends the group if the app cannot."""

    CREATION_FLAGS = 0

    def __init__(self) -> None:
        self._group: int | None = None
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCH],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            cwd="/",
            start_new_session=True,
        )

    def adopt(self, leader: int) -> None:
        self._group = leader
        assert self._watcher.stdin
        if not self._watcher.stdin.closed:
            self._watcher.stdin.write(b"%d\n" % leader)

    def ask_to_end(self) -> None:
        self._signal(signal.SIGTERM)

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        # Once the group is empty its number can be given to another, which nothing here may signal.
        self._group = None
        with self._watcher:
            self._watcher.kill()

    def _signal(self, number: int) -> None:
        if self._group is not None:
            # macOS answers EPERM for a group that holds only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, number)
