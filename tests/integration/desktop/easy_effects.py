"""A stand-in that routes as Easy Effects does, and leaves the sound as it is.

It has a sink, moves each app to it by metadata, and links it by hand, through a node that is
neither sink nor stream, to whichever other sink is the default.
"""

import json
import threading

from harness import pw_link, wait_for, wire

SINK = "easyeffects_sink"
LAST_FILTER = "ee_soe_output_level"
POLL_SECONDS = 0.1
PROPS = {
    "factory.name": "support.null-audio-sink",
    "application.id": "com.github.wwmm.easyeffects",
    "audio.position": "FL,FR",
    "node.virtual": True,
    "object.linger": True,
    "priority.session": 0,
    "priority.driver": 0,
    "session.suspend-timeout-seconds": 0,
}


class EasyEffects:
    def __init__(self, server):
        self._server = server
        self._moved = set()
        self._output = None
        self._ending = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def start(self):
        for props in (
            {"node.name": SINK, "node.description": "Easy Effects Sink",
             "media.class": "Audio/Sink"},
            {"node.name": LAST_FILTER, "media.class": "Audio/Filter", "media.role": "DSP",
             "adapter.auto-port-config": {"mode": "dsp", "monitor": True, "position": "preserve"}},
        ):
            self._server.run("pw-cli", "create-node", "adapter", json.dumps(PROPS | props))
        wire(self._server, SINK, LAST_FILTER)
        self._thread.start()
        wait_for(self.has_apps, "Easy Effects to move an app")

    def has_apps(self):
        return self._moved

    def stop(self):
        self._ending.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self):
        while not self._ending.wait(POLL_SECONDS):
            graph = self._server.graph()
            self._follow_default(graph)
            self._move_apps(graph)

    def _follow_default(self, graph):
        name = (graph.metadata("default.audio.sink") or {}).get("name")
        inputs = graph.ports(name, "input")
        if name == SINK or len(inputs) < 2 or serial(graph.node(name)) == self._output:
            return
        self._output = serial(graph.node(name))
        for link in graph.all("Link"):
            if link["info"]["output-node-id"] == graph.node(LAST_FILTER)["id"]:
                pw_link(self._server, "-d", link["id"], check=False)
        for output, input_ in zip(graph.ports(LAST_FILTER, "output"), inputs):
            pw_link(self._server, output["id"], input_["id"], check=False)

    def _move_apps(self, graph):
        sink = graph.node(SINK)
        for node in graph.all("Node"):
            if (node["info"]["props"].get("media.class") != "Stream/Output/Audio"
                    or serial(node) in self._moved):
                continue
            for key, value in (("target.node", sink["id"]), ("target.object", serial(sink))):
                self._server.run("pw-metadata", node["id"], key, value, "Spa:Id", check=False)
            self._moved.add(serial(node))


def serial(node):
    return node["info"]["props"]["object.serial"]
