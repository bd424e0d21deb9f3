"""Boots a throw-away copy of an image from scripts/vm-image, with no network."""

import contextlib
import json
import socket
import subprocess
import time
import uuid

import numpy as np

RATE = 48000
WAV_HEADER = 44
FRAME_BYTES = 4
CARD_DB = 20 * np.log10(240 / 255)  # QEMU's own control, which nothing in the guest moves
PATIENCE_SECONDS = 900
HAS_CARD = "pactl list short sinks | cut -f 2 | grep -q ^alsa_output"
KERNEL_ARGS = " ".join(["root=/dev/vda rw console=ttyS0 quiet mitigations=off cryptomgr.notests", *(
    f"systemd.mask={unit}.service" for unit in ("serial-getty@ttyS0", "ldconfig", "e2scrub_reap"))])
# With icount the guest's clock counts instructions. A busy host then slows the guest's time,
# rather than causing dropouts and time-outs.
QEMU = f"""qemu-system-x86_64 -nodefaults -machine pc -smp 1 -m 1024 -nic none -display none
    -accel tcg -cpu Nehalem -icount shift=0 -serial file:console.log
    -qmp unix:qmp.sock,server=on,wait=off
    -chardev socket,id=agent,path=agent.sock,server=on,wait=off
    -device virtio-serial -device virtserialport,chardev=agent,name=agent -device qemu-xhci,id=xhci
    -audiodev wav,id=usb,path=usb.wav,out.frequency={RATE}""".split()


class Guest:
    """Its only sound card is a USB one, which plug() adds."""

    def __init__(self, image, folder):
        self.folder = folder
        self.plugged = False
        self.process = subprocess.Popen([
            *QEMU, "-kernel", image / "vmlinuz", "-initrd", image / "initrd.img",
            "-drive", f"file={image}/disk.img,format=raw,if=virtio,snapshot=on",
            "-append", KERNEL_ARGS], cwd=folder)

    def close(self):
        self.process.kill()
        self.process.wait()

    def run(self, command, root=False, timeout=60, patience=PATIENCE_SECONDS):
        """The output of a script that must succeed. `timeout` is in the guest's seconds."""
        request = {"id": uuid.uuid4().hex, "command": command, "root": root, "timeout": timeout}
        with self._connect("agent.sock", patience) as link:
            print(json.dumps(request), file=link, flush=True)
            # A reply to a request that was given up on may come first.
            reply = json.loads(next(line for line in link if request["id"] in line))
        assert reply["status"] == 0, f"{command} gave {reply['status']}: {reply['output']}"
        return reply["output"].strip()

    def until(self, condition, root=False, timeout=30):
        """The guest waits by itself, since being asked often slows it."""
        self.run(f"until {condition}; do sleep 0.5; done", root, timeout)

    def await_boot(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and self.process.poll() is None:
            with contextlib.suppress(OSError):
                self.run("true", root=True, patience=20)
                return self.await_session()
            time.sleep(1)
        raise TimeoutError("the guest did not boot")

    def await_session(self):
        self.until("systemctl --user is-active wireplumber", timeout=120)

    def log_in_again(self):
        self.run("systemctl stop getty@tty1", root=True)
        self.until("! test -e /run/user/1000", root=True, timeout=40)
        self.run("systemctl start getty@tty1", root=True)
        self.await_session()

    def plug(self):
        self._qmp("device_add", driver="usb-audio", id="usb", audiodev="usb", bus="xhci.0",
                  port="1", serial="usb", buffer=32 * 2304)
        self.plugged = True
        self.await_card()

    def await_card(self):
        self.until(HAS_CARD)

    def unplug(self):
        self._qmp("device_del", id="usb")
        self.plugged = False
        self.until(f"! {HAS_CARD}")

    def frames(self):
        """How much the card has played so far."""
        return max(0, (self.folder / "usb.wav").stat().st_size - WAV_HEADER) // FRAME_BYTES

    def audio(self, start):
        samples = np.fromfile(self.folder / "usb.wav", np.int16,
                              offset=WAV_HEADER + start * FRAME_BYTES)
        return samples[:len(samples) // 2 * 2].reshape(-1, 2) / 32768

    def _connect(self, name, timeout):
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(timeout)
            link.connect(str(self.folder / name))
            return link.makefile("rw")

    def _qmp(self, verb, **arguments):
        with self._connect("qmp.sock", 30) as link:
            for request in ({"execute": "qmp_capabilities"},
                            {"execute": verb, "arguments": arguments}):
                print(json.dumps(request), file=link, flush=True)
                reply = next(r for r in map(json.loads, link) if "return" in r or "error" in r)
                assert "error" not in reply, reply
