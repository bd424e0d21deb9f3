"""Orders a sandbox's threads so that a stall between two cycles only makes the sound late.

A block is lost when the server starts a cycle before its clients have finished the last one. It
cannot do so while they share one core with it, and are ahead of it there.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

# Real-time priorities, which apply where we have leave; the clients' audio threads are above them.
# The server's main thread has the router's, so a cycle can start while the two mend a link.
# WirePlumber has none. It would starve the instances, and lengthen other tests' hand-overs.
SERVER, DRIVER, APP = 1, 2, 3
# These handle sound on their main thread. A card has to answer before a mixer has quit.
APPS = ("pw-play", "pw-record", "pipewire-pulse", "pulseaudio", "pacat", "parec", "test-card")


def make_real_time(thread: int, priority: int) -> None:
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(thread, os.SCHED_RR, os.sched_param(priority))


def rank_server(pid: int) -> None:
    """Puts a running PipeWire server ahead of ordinary work, and behind its clients."""
    for thread in (int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()):
        make_real_time(thread, SERVER if thread == pid else DRIVER)


@contextlib.contextmanager
def one_core(index: int) -> Iterator[None]:
    """Within its block, root runs on one core. Without real time, that would only crowd it."""
    cores = sorted(os.sched_getaffinity(0))
    if os.geteuid() == 0:
        os.sched_setaffinity(0, {cores[index % len(cores)]})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
