"""A snapshot of a PipeWire graph, as pw-dump prints it."""

import json
from typing import Any

Object = dict[str, Any]


class Graph:
    def __init__(self, dump: str) -> None:
        # Objects that change while pw-dump runs follow in further arrays; gone ones have no type.
        objects: dict[int, Object] = {}
        while dump := dump.lstrip():
            batch, end = json.JSONDecoder().raw_decode(dump)
            objects |= {item["id"]: item for item in batch}
            dump = dump[end:]
        self.objects = list(objects.values())

    def all(self, kind: str) -> list[Object]:
        """The objects of a kind such as "Node", "Port" or "Link"."""
        return [item for item in self.objects if item.get("type") == f"PipeWire:Interface:{kind}"]

    def node(self, name: str) -> Object | None:
        return next((node for node in self.all("Node")
                     if node["info"]["props"].get("node.name") == name), None)

    def velour_sinks(self) -> list[Object]:
        """The properties of each of Velour's sinks."""
        nodes = (node["info"]["props"] for node in self.all("Node"))
        return [props for props in nodes if props.get("node.name", "").startswith("velour")
                and props.get("media.class") in ("Audio/Sink", "Audio/Duplex")]

    def velour(self, device: str | None = None) -> str:
        """The name of the newest Velour sink for a device, or for the default one."""
        device = device or (self.metadata("default.audio.sink") or {}).get("name")
        sinks = [sink for sink in self.velour_sinks() if sink.get("velour.device") == device]
        return str(max(sinks, key=lambda sink: int(sink["object.serial"]))["node.name"]
                   if sinks else "velour")

    def ports(self, name: str, direction: str) -> list[Object]:
        """A node's "input" or "output" ports, in the order of its channels."""
        node = self.node(name)
        return sorted((port for port in self.all("Port")
                       if node and port["info"]["props"]["node.id"] == node["id"]
                       and port["info"]["direction"] == direction),
                      key=lambda port: int(port["info"]["props"]["port.id"]))

    def state(self, name: str) -> str | None:
        """A node's state: "running", "idle", "suspended"..."""
        node = self.node(name)
        return str(node["info"]["state"]) if node else None

    def links(self, playing: bool = False) -> set[tuple[str, str]]:
        """The names of each pair of linked nodes, the source first."""
        names = {node["id"]: node["info"]["props"].get("node.name") for node in self.all("Node")}
        ends = [(names.get(link["info"]["output-node-id"]),
                 names.get(link["info"]["input-node-id"])) for link in self.all("Link")
                if not playing or link["info"]["state"] == "active"]
        return {(source, sink) for source, sink in ends if source and sink}

    def port_links(self) -> set[tuple[int, int]]:
        """The ids of each pair of linked ports, the output first."""
        return {(link["info"]["output-port-id"], link["info"]["input-port-id"])
                for link in self.all("Link")}

    def props(self, name: str) -> Object:
        """A node's Props, such as "mute", with the controls of its `params` beside them."""
        merged: Object = {}
        node = self.node(name)
        for props in node["info"]["params"].get("Props", []) if node else []:
            params = props.get("params", [])
            merged = dict(zip(params[::2], params[1::2])) | props | merged
        return merged

    def metadata(self, key: str, subject: int = 0) -> Any:
        """A value of the "default" metadata, or None."""
        return next((entry["value"] for store in self.all("Metadata")
                     if store.get("props", {}).get("metadata.name") == "default"
                     for entry in store.get("metadata", [])
                     if (entry["subject"], entry["key"]) == (subject, key)), None)
