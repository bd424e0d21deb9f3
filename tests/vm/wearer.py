#!/usr/bin/python3
"""Runs in the guest, at the headset's end. It agrees to pair, and records the music."""

import os
import subprocess
from pathlib import Path

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

AGENT = "/agent"
MUSIC_FILE = Path("/run/headset.raw")
PCM = "org.bluealsa.PCM1"


class Agent(dbus.service.Object):
    """To return is to agree."""

    @dbus.service.method("org.bluez.Agent1", in_signature="os")
    def AuthorizeService(self, device, uuid):
        pass

    @dbus.service.method("org.bluez.Agent1", in_signature="o")
    def RequestAuthorization(self, device):
        pass

    @dbus.service.method("org.bluez.Agent1", in_signature="ou")
    def RequestConfirmation(self, device, key):
        pass


def record(path, interfaces):
    if PCM not in interfaces or not path.endswith("/a2dpsnk/source"):
        return
    sound, control = (fd.take() for fd in bus.get_object("org.bluealsa", path).Open(
        dbus_interface=PCM))
    os.set_blocking(sound, True)
    with MUSIC_FILE.open("ab") as file:
        subprocess.Popen("cat", stdin=sound, stdout=file, pass_fds=[control])
    os.close(sound)
    os.close(control)


if __name__ == "__main__":
    bus = dbus.SystemBus(mainloop=DBusGMainLoop())
    bus.add_signal_receiver(record, "InterfacesAdded", bus_name="org.bluealsa")
    agent = Agent(bus, AGENT)
    manager = dbus.Interface(bus.get_object("org.bluez", "/org/bluez"), "org.bluez.AgentManager1")
    manager.RegisterAgent(AGENT, "NoInputNoOutput")
    manager.RequestDefaultAgent(AGENT)
    MUSIC_FILE.touch()
    GLib.MainLoop().run()
