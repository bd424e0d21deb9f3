"""The real Easy Effects, on a display of its own."""

from .sandbox import Process, Sandbox, wait_for


def start_easy_effects(box: Sandbox) -> Process:
    display = box.spawn("Xvfb", "-displayfd", 1, "-nolisten", "tcp")
    number = wait_for(lambda: [line for line in box.log(display).splitlines() if line.isdigit()],
                      "a display")[0]
    box.env |= {"DISPLAY": f":{number}", "GSETTINGS_BACKEND": "memory", "GSK_RENDERER": "cairo",
                "GTK_A11Y": "none"}
    return box.spawn("easyeffects", "--gapplication-service")
