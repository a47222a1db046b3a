"""Servers as child processes that never outlive us."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from . import LOOPBACK

_START_S = 120.0
_STOP_S = 30.0
# On Linux the kernel ends the children even if we are killed outright.
_DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []


class StackError(Exception):
    """A part of the stack did not do its job."""


def free_port() -> int:
    """Return a TCP port that nothing on loopback uses."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def child_command(*words: str | Path) -> list[str]:
    """Return a command line whose process ends with ours."""
    return [*_DIE_WITH_PARENT, *map(str, words)]


async def until(done: Callable[[], object], what: str, timeout_s: float = 30.0) -> None:
    """Wait for a condition that nothing announces."""
    deadline = asyncio.get_running_loop().time() + timeout_s
    while not done():
        if asyncio.get_running_loop().time() > deadline:
            raise StackError(f"waited {timeout_s:.0f} s in vain for {what}")
        await asyncio.sleep(0.02)


class Server:
    """A program that listens on one port, and keeps its files and its log in one folder."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self.port = free_port()
        self.log = folder / "output.log"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        """The running program's process id."""
        assert self._process
        return self._process.pid

    def command(self) -> Sequence[str | Path]:
        """Return the program and its arguments."""
        raise NotImplementedError

    async def __aenter__(self) -> Self:
        try:
            await self.start()
        except BaseException:
            await self.stop(signal.SIGKILL)
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def start(self) -> None:
        """Start the program, and return once its port is open."""
        self._spawn()
        await until(self._listening, f"{type(self).__name__} to listen", _START_S)

    async def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        """End the program, by force if need be."""
        if process := self._process:
            self._process = None
            process.send_signal(how)
            try:
                await until(lambda: process.poll() is not None, "a server to stop", _STOP_S)
            finally:
                process.kill()
                process.wait()

    def _spawn(self) -> None:
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                child_command(*self.command()),
                cwd=self.folder,
                env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C is for us, and we stop the servers in order.
                start_new_session=True,
            )

    def _listening(self) -> bool:
        if self._process is None or self._process.poll() is not None:
            raise StackError(f"{type(self).__name__} stopped:\n{self.log.read_text()[-2000:]}")
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
