"""Both ends of the service that turns a Unitree robot's built-in controller off and on."""

import json
import math
import secrets
import time
from collections import deque
from typing import Any

from rclpy.node import Node

from push_recovery.nodes.unitree_topics import REQUEST, RESPONSE, advertise, message_type, subscribe

CHECK, SELECT, RELEASE = 1001, 1002, 1003  # the maker's `api_id`s
UNKNOWN_API = 3203
POLL_SECONDS = 0.25


class SwitcherClient:
    """Keeps asking which built-in controller is on. It never waits for an answer."""

    def __init__(self, node: Node) -> None:
        """Advertise and subscribe."""
        self._node, self._requests = node, advertise(node, REQUEST)
        self._responses = subscribe(node, RESPONSE, self._take)
        self._pending: deque[int] = deque(maxlen=20)  # ids: others ask on the same topic
        self._polled_at = -math.inf
        self.mode: str | None = None
        """The built-in controller's name: empty once it is released, and None while unknown."""
        self.last_mode = ""
        """The last name that was not empty."""

    @property
    def present(self) -> bool:
        """Whether anything offers the service. The maker's simulator does not."""
        return self._node.count_publishers(self._responses.topic_name) > 0

    def poll(self) -> None:
        """Ask again, if it is time to."""
        if time.monotonic() - self._polled_at > POLL_SECONDS:
            self._polled_at = time.monotonic()
            self.request(CHECK)

    def request(self, api_id: int, **parameters: str) -> None:
        """Send a request. What it has done shows in `mode`."""
        request = message_type(REQUEST)(parameter=json.dumps(parameters))
        identity = request.header.identity
        identity.id, identity.api_id = secrets.randbits(63), api_id
        self._pending.append(identity.id)
        self._requests.publish(request)

    def _take(self, response: Any) -> None:
        identity, code = response.header.identity, response.header.status.code
        if identity.id not in self._pending:
            return
        if identity.api_id == CHECK:
            self.mode = None if code else _name_in(response.data)
            self.last_mode = self.mode or self.last_mode
        elif code:
            self._node.get_logger().error(f"the motion switcher refused, with the code {code}")


class SwitcherServer:
    """A simulated robot's."""

    def __init__(self, node: Node, mode: str = "") -> None:
        """`mode` names the built-in controller, if it is on."""
        self.mode, self._responses = mode, advertise(node, RESPONSE)
        subscribe(node, REQUEST, self._serve)

    def _serve(self, request: Any) -> None:
        response, api_id = message_type(RESPONSE)(), request.header.identity.api_id
        response.header.identity = request.header.identity
        if api_id == CHECK:
            response.data = json.dumps({"form": "0", "name": self.mode})
        elif api_id in (SELECT, RELEASE):
            self.mode = (_name_in(request.parameter) or "") if api_id == SELECT else ""
        else:
            response.header.status.code = UNKNOWN_API
        self._responses.publish(response)


def _name_in(text: str) -> str | None:
    try:
        return str(json.loads(text)["name"])
    except (ValueError, KeyError, TypeError):
        return None
