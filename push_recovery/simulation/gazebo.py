"""One robot in a Gazebo server that lives inside this process."""

import contextlib
import importlib
import importlib.util
import os
import queue
import re
import signal
import sys
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from push_recovery.errors import UserError
from push_recovery.robot.actuator import JointCommand
from push_recovery.robot.geometry import Array, rotation_from_quaternion
from push_recovery.robot.state import Frame, JointState
from push_recovery.simulation.drives import Drives
from push_recovery.simulation.interface import PHYSICS_RATE, Load, Start, World
from push_recovery.simulation.sdf import build_sdf

SENSOR_TIMEOUT = 10.0  # s of wall time
RELEASES = {
    "Jetty": {"math": "", "sim": "", "transport": "", "msgs": ""},
    "Ionic": {"math": "8", "sim": "9", "transport": "14", "msgs": "11"},  # ROS Kilted's
    "Harmonic": {"math": "7", "sim": "8", "transport": "13", "msgs": "10"},  # ROS Jazzy's
}
"""What each release of Gazebo adds to the names of its modules."""


def _import_gazebo() -> list[ModuleType]:
    """Return math, sim, transport and the wrench's module, all of one release."""
    for versions in RELEASES.values():
        names = [f"gz.{library}{version}" for library, version in versions.items()]
        with contextlib.suppress(ModuleNotFoundError):
            if all(map(importlib.util.find_spec, names)):
                return [
                    importlib.import_module(name) for name in (*names[:3], f"{names[3]}.wrench_pb2")
                ]
    raise UserError(
        f"{sys.executable} cannot import Gazebo's gz.sim, gz.math, gz.transport and gz.msgs. Use "
        "--simulator mujoco, or get Gazebo: ./run installs it, and so does "
        "`apt install ros-$ROS_DISTRO-gz-sim-vendor`"
    )


def _isolate_transport() -> None:
    """Stay on loopback, and unless the user names a partition, out of other servers' hearing.

    A partition is not enough for that: gz-transport 15 opens another socket each second for as long
    as it can discover a server of another partition. So discovery gets its own ports too.
    """
    os.environ.setdefault("GZ_IP", "127.0.0.1")
    if "GZ_PARTITION" not in os.environ:
        os.environ["GZ_PARTITION"] = f"push_recovery_{os.getpid()}"
        port = 28000 + 2 * (os.getpid() % 2000)  # below the ports that Linux hands out
        os.environ.setdefault("GZ_DISCOVERY_MSG_PORT", str(port))
        os.environ.setdefault("GZ_DISCOVERY_SRV_PORT", str(port + 1))


gz_math, gz_sim, gz_transport, _wrench = _import_gazebo()
Wrench = _wrench.Wrench


def version() -> str:
    """Return Gazebo's version, which its bindings tell only by the library that they load."""
    loaded = re.search(r"libgz-sim\d*\.so\.([\d.]+)", Path("/proc/self/maps").read_text())
    return loaded[1] if loaded else "unknown"


class _Systems:
    """What the server calls before each step. It holds no server, so that one can be freed."""

    def __init__(self, world: World, drives: Drives) -> None:
        self._robot, self._drives = world.robot, drives
        self.start: Start | None = None
        self.command = world.robot.command(world.robot.stance)
        self.loads: Sequence[Load] = ()
        self.iteration = 0

    def before_step(self, info: Any, ecm: Any) -> None:
        self.iteration = info.iterations
        if self.iteration == 1:
            self._place(ecm)
        elif self.iteration > 1:
            torques = self._drives.torque(self.command, *self.read_joints())
            for joint, torque in zip(self.joints, torques[:, None].tolist(), strict=True):
                joint.set_force(ecm, torque)
            for load in self.loads:
                link = self.links[self._robot.link_index[load.link]]
                vectors = (gz_math.Vector3d(*v) for v in (load.force, load.torque, load.point))
                link.add_world_wrench(ecm, *vectors)

    def read_joints(self) -> tuple[Array, Array]:
        ecm = self.ecm
        angles = [joint.position(ecm)[0] for joint in self.joints]
        return np.array(angles), np.array([joint.velocity(ecm)[0] for joint in self.joints])

    def _place(self, ecm: Any) -> None:
        """Find the robot, ask for its state and pose it. A reset undoes all three."""
        assert self.start
        self.ecm = ecm
        model = gz_sim.Model(gz_sim.World(gz_sim.world_entity(ecm)).model_by_name(ecm, "robot"))
        indices = range(len(self._robot.links))
        self.links = [gz_sim.Link(model.link_by_name(ecm, f"link{i}")) for i in indices]
        self.joints = [gz_sim.Joint(model.joint_by_name(ecm, f"joint{i}")) for i in indices[1:]]
        for link in self.links:
            link.enable_velocity_checks(ecm, True)
        for joint, angle in zip(self.joints, self.start.angles, strict=True):
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            joint.reset_position(ecm, [angle])
        pelvis = self.start.pelvis
        model.set_world_pose_cmd(ecm, gz_math.Pose3d(*pelvis.xyz, *pelvis.rpy))


class Engine:
    """The `Simulator` interface on Gazebo with DART."""

    def __init__(self, world: World) -> None:
        """Start the server."""
        _isolate_transport()
        self.world = world
        self.drives = Drives(world.true_robot, world.perturbation.plain_drive, world.sensor_steps)
        self._systems = _Systems(world, self.drives)
        self._wrenches = np.zeros((world.sensor_steps, 2, 6))
        self._readings: list[queue.SimpleQueue[bytes]] = [queue.SimpleQueue() for _ in range(2)]
        self._topics = topics = [f"/ankle_{uuid.uuid4().hex}" for _ in self._readings]
        self._transport = gz_transport.Node()
        for topic, readings in zip(topics, self._readings, strict=True):
            # The queue takes the callback's second argument for `block`, which it ignores.
            options = gz_transport.SubscribeOptions()
            self._transport.subscribe_raw(topic, readings.put, Wrench.DESCRIPTOR.full_name, options)
        self._start_server()

    def _start_server(self) -> None:
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        with tempfile.NamedTemporaryFile("w", suffix=".sdf") as file:
            file.write(build_sdf(self.world, self._topics))
            file.flush()
            self._fixture = gz_sim.TestFixture(file.name)
        self._fixture.on_pre_update(self._systems.before_step)
        self._fixture.finalize()
        self._server = self._fixture.server()
        for number, handler in handlers.items():  # the server takes them for itself
            signal.signal(number, handler)

    def reset(self, start: Start) -> None:
        """Forget the past, then hold `start`'s angles until the sensors' first reading."""
        systems = self._systems
        systems.start, systems.loads = start, ()
        if systems.iteration and hasattr(self._server, "reset_all"):
            self._server.reset_all()
            self._run(2)  # one to notice the request, and one to carry it out
        elif systems.iteration:  # older bindings have no reset, so it takes a new server
            del self._server, self._fixture
            self._start_server()
        systems.iteration = 0
        self.drives.forget()
        self.step(self.world.robot.command(start.angles), self.world.sensor_steps)

    def step(self, command: JointCommand, steps: int, loads: Sequence[Load] = ()) -> None:
        """Take physics steps, with the servos following a command for the robot's joints."""
        self._systems.command, self._systems.loads = command, loads
        expected = self._systems.iteration + steps
        self._run(steps)
        if self._systems.iteration != expected:
            raise UserError("Gazebo was reset from its window. Use the bridge's `reset` service")
        if self._systems.iteration % self.world.sensor_steps == 0:
            self._wrenches = np.stack([self._await_period(each) for each in self._readings], axis=1)

    def _run(self, steps: int) -> None:
        if not self._server.run(True, steps, False):
            raise RuntimeError("the Gazebo server stopped")

    def _await_period(self, readings: queue.SimpleQueue[bytes]) -> Array:
        """Return one ankle's wrench at each step of this period. Another thread delivers them."""
        now, wrenches = self._systems.iteration, np.zeros((self.world.sensor_steps, 6))
        while True:
            message = Wrench.FromString(readings.get(timeout=SENSOR_TIMEOUT))
            stamp, force, torque = message.header.stamp, message.force, message.torque
            age = now - round((stamp.sec + stamp.nsec * 1e-9) * PHYSICS_RATE)
            if 0 <= age < len(wrenches):
                wrenches[-1 - age] = force.x, force.y, force.z, torque.x, torque.y, torque.z
            if age == 0:
                return wrenches

    def links(self) -> Frame:
        """Return the frames of all links."""
        ecm, rows = self._systems.ecm, []
        for link in self._systems.links:
            pose = link.world_pose(ecm)
            quaternion = pose.rot()
            row = [quaternion.w(), quaternion.x(), quaternion.y(), quaternion.z()]
            for each in (pose, link.world_linear_velocity(ecm), link.world_angular_velocity(ecm)):
                row += each.x(), each.y(), each.z()
            rows.append(row)
        table = np.array(rows)
        rotation = rotation_from_quaternion(table[:, :4])
        return Frame(table[:, 4:7], rotation, table[:, 7:10], table[:, 10:])

    def joints(self) -> JointState:
        """Return the joints' state, with the torques averaged over a control period."""
        return JointState(*self._systems.read_joints(), self.drives.mean_torque())

    def ankle_wrenches(self) -> Array:
        """Return the shins' wrenches in the feet's frames over the last period, (steps, 2, 6)."""
        return self._wrenches
