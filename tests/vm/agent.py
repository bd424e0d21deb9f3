#!/usr/bin/python3
"""Runs the host's commands in the guest. It opens no session, so it keeps no manager alive."""

import json
import os
import subprocess
import tempfile
import time

ROOT = {"env": {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "LANG": "C.UTF-8"}}
USER = {"user": 1000, "group": 1000, "cwd": "/home/user", "env": {
    "PATH": "/usr/bin", "HOME": "/home/user", "LANG": "C.UTF-8",
    "XDG_RUNTIME_DIR": "/run/user/1000",
    "DBUS_SESSION_BUS_ADDRESS": "unix:path=/run/user/1000/bus"}}


def serve(request):
    account = ROOT if request["root"] else USER | {"extra_groups": os.getgrouplist("user", 1000)}
    with tempfile.TemporaryFile() as output:  # Not a pipe, so that "command &" returns.
        status = subprocess.call(
            ["timeout", "--foreground", str(request["timeout"]), "bash", "-ec", request["command"]],
            stdin=subprocess.DEVNULL, stdout=output, stderr=output, **account)
        output.seek(0)
        text = output.read().decode(errors="replace")
    return {"id": request["id"], "status": status, "output": text}


if __name__ == "__main__":
    port = os.open("/dev/virtio-ports/agent", os.O_RDWR)
    requests, replies = open(port, "rb"), open(os.dup(port), "wb")
    while True:
        if line := requests.readline():
            replies.write(json.dumps(serve(json.loads(line))).encode() + b"\n")
            replies.flush()
        else:  # The host is not connected.
            time.sleep(0.05)
