"""Mosquitto."""

import os
import pwd
from pathlib import Path

from . import LOOPBACK
from .processes import Server


class Broker(Server):
    """An open broker that keeps its retained messages across a restart."""

    more_configuration = ""

    @property
    def url(self) -> str:
        """The address, as `h2auth drone` takes it."""
        return f"mqtt://{LOOPBACK}:{self.port}"

    def command(self) -> list[str | Path]:
        """Write the configuration, and return the command."""
        configuration = self.folder / "mosquitto.conf"
        configuration.write_text(
            f"listener {self.port} {LOOPBACK}\n"
            "allow_anonymous true\n"
            "persistence true\n"
            "set_tcp_nodelay true\n"
            # The smallest cap that brokers in the field are known to have.
            "max_packet_size 65536\n"
            f"user {pwd.getpwuid(os.geteuid()).pw_name}\n"
            f"{self.more_configuration}"
        )
        return ["mosquitto", "-c", configuration]
