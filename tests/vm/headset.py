"""A Bluetooth headset in the guest: real BlueZ on two emulated controllers, BlueALSA on one."""

import base64
import struct

import numpy as np

COMPUTER_SIDE = "/org/bluez/hci0/dev_00_AA_01_01_00_01"  # the headset, as the computer sees it
HEADSET_SIDE = "/org/bluez/hci1/dev_00_AA_01_00_00_00"
MUSIC_PCM = "/org/bluealsa/hci1/dev_00_AA_01_00_00_00/a2dpsnk/source"
MUSIC_FILE = "/run/headset.raw"  # wearer.py writes it
A2DP_SINK, HANDS_FREE = (f"0000{number}-0000-1000-8000-00805f9b34fb" for number in ("110b", "111e"))
IS_DEFAULT = "pactl get-default-sink | grep -q ^bluez_output"
# The controllers and the headset share the guest's CPU, and lose packets while they wait for it.
START_REAL_TIME = "systemd-run -p CPUSchedulingPolicy=fifo -p CPUSchedulingPriority=50 -u"
FRAME_BYTES = 4
MAX_VOLUME = 127
CALL_RATE = 8000
RECORD_MONITOR = ("timeout 2 parec --device=$(pactl get-default-sink).monitor --format=s16le "
                  f"--channels=1 --rate={CALL_RATE} --latency-msec=100")

BTSNOOP_HEADER_BYTES = 16
BTSNOOP_RECORD = struct.Struct(">4xIHH12x")  # the packet's length, controller and kind
SCO_SENT = 6
SCO_HEADER_BYTES = 3


def _set(path, interface, setting):
    return f"busctl set-property org.bluez {path} org.bluez.{interface} {setting}"


def _call(path, method):
    return f"busctl call org.bluez {path} org.bluez.Device1 {method}"


def _samples(data, channels):
    samples = np.frombuffer(data, "<i2", len(data) // (2 * channels) * channels)
    return samples.reshape(-1, channels) / 32768


def _sent_over_sco(trace):
    at = BTSNOOP_HEADER_BYTES
    while at + BTSNOOP_RECORD.size <= len(trace):
        length, controller, kind = BTSNOOP_RECORD.unpack_from(trace, at)
        at += BTSNOOP_RECORD.size
        if (controller, kind) == (0, SCO_SENT):
            yield trace[at + SCO_HEADER_BYTES:at + length]
        at += length


class Headset:
    """As a real one does, it gets the sound at full scale, and is told the volume."""

    def __init__(self, guest):
        self.guest = guest

    def pair(self):
        run, until = self._run, self._until
        run(f"modprobe -a hci_vhci rfcomm; {START_REAL_TIME} btvirt btvirt -B -l2; "
            "systemctl start bluetooth")
        for adapter in ("/org/bluez/hci0", "/org/bluez/hci1"):
            until(_set(adapter, "Adapter1", "Powered b true"))
        run("systemd-run -u wearer /usr/local/sbin/vm-wearer")
        until(f"test -e {MUSIC_FILE}")
        run(f"{START_REAL_TIME} headset bluealsa -i hci1 -p a2dp-sink -p hfp-hf --a2dp-volume")
        until("busctl status org.bluealsa")
        run(_set("/org/bluez/hci1", "Adapter1", "Discoverable b true"))
        # The emulated controllers go away after a scan that includes Low Energy.
        until(f"bluetoothctl --timeout 3 scan bredr; busctl tree org.bluez | grep {COMPUTER_SIDE}")
        run(_call(COMPUTER_SIDE, "Pair"))
        for side in (COMPUTER_SIDE, HEADSET_SIDE):
            run(_set(side, "Device1", "Trusted b true"))

    def connect(self):
        for profile in (A2DP_SINK, HANDS_FREE):
            self._run(_call(COMPUTER_SIDE, f"ConnectProfile s {profile}"))
        self.guest.until(IS_DEFAULT)

    def switch_off(self):
        self._run(_call(HEADSET_SIDE, "Disconnect"))
        self.guest.until("! pactl list short cards | grep -q bluez_card")

    def await_profile(self, name):
        self.guest.until(f"pactl list cards | grep -q 'Active Profile: {name}'")

    def volume(self):
        """The volume that it was told for music, from 0 to 1."""
        both = self._run(f"busctl get-property org.bluealsa {MUSIC_PCM} org.bluealsa.PCM1 Volume")
        return (int(both.split()[1]) & MAX_VOLUME) / MAX_VOLUME

    def frames(self):
        """How much music it has decoded so far."""
        return int(self._run(f"stat -c %s {MUSIC_FILE}")) // FRAME_BYTES

    def audio(self, start):
        return _samples(self._fetch(f"tail -c +{start * FRAME_BYTES + 1} {MUSIC_FILE}"), 2)

    def record_call(self, action):
        """What is sent in the call profile during `action`.

        BlueALSA gets none of that from the emulated controller, so this reads the packets. The
        controller of BlueZ 5.66 takes none, so there it is the sink's monitor after `action`.
        """
        if "SCO MTU: 0:0" in self._run("hciconfig hci0"):
            action()
            self.guest.run(f"{RECORD_MONITOR} >/tmp/monitor || test $? = 124")
            return _samples(self._fetch("cat /tmp/monitor"), 1)
        self._run("rm -f /run/trace; "
                  "systemd-run -u trace -p StandardOutput=null btmon -w /run/trace")
        try:
            self._until("test -s /run/trace")
            action()
        finally:
            self._run("systemctl stop trace")
        return _samples(b"".join(_sent_over_sco(self._fetch("cat /run/trace"))), 1)

    def _fetch(self, command):
        return base64.b64decode(self._run(f"{command} | base64 -w 0"))

    def _run(self, command):
        return self.guest.run(command, root=True)

    def _until(self, condition):
        self.guest.until(condition, root=True)
