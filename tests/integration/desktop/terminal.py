"""Runs velourctl as a person at a keyboard does."""

import contextlib
import os
import pty
import select
import subprocess

from harness import wait_for


class Terminal:
    """A command on a terminal of 80 by 24."""

    def __init__(self, velour, *args):
        self.fd, theirs = pty.openpty()
        self.text = ""
        self.process = subprocess.Popen(
            [velour.program, *args], stdin=theirs, stdout=theirs, stderr=theirs,
            env=velour.box.env | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"})
        os.close(theirs)

    def shows(self, text):
        while select.select([self.fd], [], [], 0)[0]:
            try:
                self.text += os.read(self.fd, 65536).decode(errors="replace")
            except OSError:
                break
        return text in self.text

    def press(self, keys, until):
        self.text = ""
        os.write(self.fd, keys.encode())
        wait_for(lambda: self.shows(until), f"{until!r} on the screen")

    def quit(self):
        os.write(self.fd, b"q")
        wait_for(lambda: self.shows("") and self.process.poll() is not None, "the end")
        assert self.process.returncode == 0, self.text

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


def terminal(velour, *args):
    return contextlib.closing(Terminal(velour, *args))
