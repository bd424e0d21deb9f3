"""A JACK client, "daw", with two ports that play one sine. Usage: jack_client.py LIBJACK HZ DBFS"""

import ctypes
import math
import signal
import sys
from array import array

RATE = 48000
SAMPLE_BYTES = 4
PORT_IS_OUTPUT = 2


def main(library, hz, dbfs):
    jack = ctypes.CDLL(library)
    for function in (jack.jack_client_open, jack.jack_port_register, jack.jack_port_get_buffer):
        function.restype = ctypes.c_void_p
    client = ctypes.c_void_p(jack.jack_client_open(b"daw", 0, None))
    ports = [ctypes.c_void_p(jack.jack_port_register(
        client, name, b"32 bit float mono audio", ctypes.c_ulong(PORT_IS_OUTPUT),
        ctypes.c_ulong(0))) for name in (b"left", b"right")]
    samples = array("f", (10 ** (dbfs / 20) * math.sin(2 * math.pi * hz * frame / RATE)
                          for frame in range(2 * RATE)))
    position = 0

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint32, ctypes.c_void_p)
    def process(frames, _):
        nonlocal position
        for port in ports:
            ctypes.memmove(jack.jack_port_get_buffer(port, frames),
                           samples.buffer_info()[0] + position * SAMPLE_BYTES,
                           frames * SAMPLE_BYTES)
        position = (position + frames) % RATE
        return 0

    jack.jack_set_process_callback(client, process, None)
    jack.jack_activate(client)
    signal.pause()


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), float(sys.argv[3]))
