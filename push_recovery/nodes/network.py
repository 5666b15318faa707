"""Keeping DDS to loopback, and to one named interface beside it, whatever the environment says.

On Unitree's topics, whoever is heard can move a robot. ROS's own settings would not do: Humble
lacks `ROS_AUTOMATIC_DISCOVERY_RANGE`, its `LOCALHOST` misses the maker's SDK, and it knows nothing
between that and every interface.
"""

import fcntl
import os
import socket
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from push_recovery.errors import UserError

LOOPBACK, LOOPBACK_ADDRESS = "lo", "127.0.0.1"
ANY_ADDRESS = "00000000"
PARTICIPANTS = 64  # on this machine, that are looked for without multicast
LEASE = 3  # s, after which the others forget a process that was killed
HANDOVER = "_PUSH_RECOVERY_INTERFACE"  # tells a restarted process what its parameters will
SIOCGIFADDR = 0x8915
OVERRIDING = (
    "ROS_LOCALHOST_ONLY", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTDDS_ENVIRONMENT_FILE",
    "ROS2_EASY_MODE",
)  # fmt: skip

# Without shared memory, whose locks a killed or frozen process may take with it.
FAST_DDS = """\
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors><transport_descriptor>
    <transport_id>udp</transport_id><type>UDPv4</type>
    <maxInitialPeersRange>{participants}</maxInitialPeersRange>
    <interfaceWhiteList>{addresses}</interfaceWhiteList>
  </transport_descriptor></transport_descriptors>
  <participant profile_name="confined" is_default_profile="true"><rtps>
    <useBuiltinTransports>false</useBuiltinTransports>
    <userTransports><transport_id>udp</transport_id></userTransports>
    <builtin>
      <discovery_config>
        <leaseDuration><sec>{lease}</sec></leaseDuration>
        <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
      </discovery_config>
      <initialPeersList>
        <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        <locator><udpv4><address>239.255.0.1</address></udpv4></locator>
      </initialPeersList>
    </builtin>
  </rtps></participant>
</profiles>
"""
CYCLONE_DDS = """\
<CycloneDDS><Domain>
  <General><Interfaces><NetworkInterface name="{interface}"/></Interfaces></General>
  <Discovery>
    <ParticipantIndex>auto</ParticipantIndex>
    <MaxAutoParticipantIndex>{participants}</MaxAutoParticipantIndex>
    <Peers><Peer address="{address}"/></Peers>
  </Discovery>
</Domain></CycloneDDS>
"""

_confined_to: str | None = None


class _RestartError(Exception):
    """DDS has started on other interfaces than the one named. It reads its settings only once."""


def address_of(interface: str) -> str:
    """Return an interface's IPv4 address, or raise a `UserError`."""
    names = [name for _, name in socket.if_nameindex()]
    if interface not in names:
        raise UserError(f"no network interface '{interface}'. Valid ones: {', '.join(names)}")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            answer = fcntl.ioctl(probe, SIOCGIFADDR, struct.pack("40s", interface.encode()))
        except OSError:
            raise UserError(
                f"the network interface '{interface}' has no IPv4 address. Give it one on the "
                "robot's subnet"
            ) from None
    return socket.inet_ntoa(answer[20:24])


@contextmanager
def confined(interface: str) -> Iterator[None]:
    """Keep DDS to loopback and `interface`. ROS must start inside the block."""
    global _confined_to
    middleware, address = _middleware(), address_of(interface)
    if not middleware.startswith(("rmw_fastrtps", "rmw_cyclonedds")):
        raise UserError(
            f"Unitree's robots speak DDS, and {middleware} cannot be kept to one interface here. "
            "Set RMW_IMPLEMENTATION to rmw_fastrtps_cpp or rmw_cyclonedds_cpp"
        )
    allowed = dict.fromkeys((address, LOOPBACK_ADDRESS))
    fields = {
        "interface": interface,
        "address": address,
        "addresses": "".join(f"<address>{each}</address>" for each in allowed),
        "participants": PARTICIPANTS,
        "lease": LEASE,
    }
    with tempfile.NamedTemporaryFile("w", prefix="fast_dds_", suffix=".xml") as profile:
        profile.write(FAST_DDS.format(**fields))
        profile.flush()
        for name in OVERRIDING:
            os.environ.pop(name, None)
        os.environ.update(
            ROS_AUTOMATIC_DISCOVERY_RANGE="SYSTEM_DEFAULT",
            FASTRTPS_DEFAULT_PROFILES_FILE=profile.name,
            FASTDDS_DEFAULT_PROFILES_FILE=profile.name,
            SKIP_DEFAULT_XML_FILE="1",
            CYCLONEDDS_URI=CYCLONE_DDS.format(**fields),
        )
        _confined_to = interface
        yield


def require(node: Any, interface: str) -> None:
    """Make sure, in a node that has just started, that DDS is confined to this interface.

    Only a running node can read its parameters, and by then DDS has chosen its interfaces. If those
    are others, `restartable` starts the process again.
    """
    if interface != _confined_to:
        address_of(interface)
        node.destroy_node()  # or the new process would inherit its sockets
        raise _RestartError(interface)
    # Fast DDS only logs a profile that it cannot read, and then listens everywhere.
    if _middleware().startswith("rmw_fastrtps") and ANY_ADDRESS in _udp_addresses():
        raise UserError(f"Fast DDS has not taken the profile that keeps it to '{interface}'")


@contextmanager
def restartable(interface: str | None) -> Iterator[None]:
    """Surround a node's whole life. Any `interface` confines its first attempt."""
    interface = os.environ.pop(HANDOVER, interface)
    try:
        with confined(interface) if interface else nullcontext():
            yield
    except _RestartError as restart:
        os.execve(sys.executable, sys.orig_argv, os.environ | {HANDOVER: str(restart)})


def _middleware() -> str:
    from rclpy.utilities import get_rmw_implementation_identifier  # its absence is one message

    return get_rmw_implementation_identifier()


def _udp_addresses() -> set[str]:
    """Return the addresses to which this process's UDP sockets are bound, in the kernel's hex."""
    own = {str(link.readlink()) for link in Path("/proc/self/fd").iterdir() if link.is_symlink()}
    rows = (line.split() for line in Path("/proc/self/net/udp").read_text().splitlines()[1:])
    return {row[1].partition(":")[0] for row in rows if f"socket:[{row[9]}]" in own}
