"""As much of a systemd user manager as Velour calls: it runs the ExecStart lines of real units.

Usage: manager.py UNIT_FOLDER CONFIGURED_BINDIR ACTUAL_BINDIR. It prints each call.
"""

import shlex
import subprocess
import sys
from pathlib import Path

import dbus
from dbus.lowlevel import HANDLER_RESULT_HANDLED, MethodCallMessage, MethodReturnMessage
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib


def serve(bus, call):
    if not isinstance(call, MethodCallMessage):
        return HANDLER_RESULT_HANDLED
    folder, configured, actual = sys.argv[1:]
    method, (unit, *_) = call.get_member(), call.get_args_list() or ["velourd.service"]
    unit = unit if isinstance(unit, str) else unit[0]
    lines = (Path(folder) / unit).read_text().splitlines()
    print(method, unit, flush=True)
    if method == "StartUnit":
        command, = (line.split("=", 1)[1] for line in lines if line.startswith("ExecStart="))
        subprocess.Popen([word.replace(configured, actual) for word in shlex.split(command)])
    bus.send_message(MethodReturnMessage(call))
    return HANDLER_RESULT_HANDLED


if __name__ == "__main__":
    session = dbus.SessionBus(mainloop=DBusGMainLoop())
    session.add_message_filter(serve)
    session.request_name("org.freedesktop.systemd1")
    print("ready", flush=True)
    GLib.MainLoop().run()
