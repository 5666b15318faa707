"""A `Lab` whose control loop is a real `unitree_node`, at the other end of real DDS."""

import re

import numpy as np
from sensor_msgs.msg import JointState as JointMessage

from push_recovery import JointCommand
from push_recovery.control.controller import Mode
from push_recovery.nodes.motion_switcher import SELECT, SwitcherServer
from push_recovery.nodes.unitree_topics import LOWCMD, LOWSTATE, advertise, subscribe
from push_recovery.robot.state import JointState
from push_recovery.unitree.firmware import Firmware
from push_recovery.unitree.protocol import LOW_CMD, LOW_STATE, intact

from graph import Peer
from lab import Lab, load

NODE = "unitree_node"
SERVICES = [f"{NODE}/{name}" for name in ("enable", "stop", "release", "restore")]
# Without a /clock the watchdog's time stands still, so a slow machine changes nothing.
PATIENT = {"use_sim_time": True, "standby_timeout": 30.0}


class CountingSwitcher(SwitcherServer):
    selections = 0

    def _serve(self, request):
        super()._serve(request)
        self.selections += request.header.identity.api_id == SELECT


class Tether(Peer):
    """Stands in for a `ControlLoop`, and for its controller. It sends one state a period."""

    def __init__(self, namespace):
        super().__init__(namespace, load("g1").robot, SERVICES)
        self.switcher = CountingSwitcher(self.node, "ai")
        self.states, self.commands = advertise(self.node, LOWSTATE), []
        subscribe(self.node, LOWCMD, self._take, depth=100)
        self.readings = self.listen(JointMessage, "joint_states")
        self.controller, self.tick = self, 0

    def _take(self, wire):
        self.commands.append(LOW_CMD.decode(wire))
        assert intact(self.commands[-1])

    def check_targets(self):
        for command in self.commands:
            motors = command["motor_cmd"]
            assert all(np.isfinite(motors[field]).all() for field in ("q", "kp", "kd"))
            for name, motor in zip(self.robot.unitree.motors, motors, strict=False):
                lower, upper = np.float32(self.robot.ranges[name])
                assert lower <= motor["q"] <= upper or not motor["kp"]

    def status(self, name=NODE):
        return super().status(name)

    def await_status(self, words, name=NODE):
        super().await_status(words, name)

    def connect(self, lab):
        """Send a robot's states until the node has heard one."""
        self.firmware, self.names = Firmware(lab.plant), lab.robot.joint_names
        while not (self.readings and self.status()):
            self.send(lab.sensors.read())
            self.events.spin_once(0.05)
            self.drain()
        return lab

    def lab(self, **options):
        """Return a new robot, for a node that has forgotten the last."""
        lab = self.connect(Lab(load("g1"), loop=self, **options))
        self.call(f"{NODE}/stop")
        self.await_status("stopped")
        # `restore` resets the node. Then the built-in controller goes off again, as by L2+R2.
        selected = self.switcher.selections
        self.until(lambda: self.call(f"{NODE}/restore").success)
        self.until(lambda: self.switcher.selections > selected)
        self.switcher.mode = ""
        self.until(lambda: re.match("waiting: (the sensors|stale input)", self.status()))
        self.drain()
        self.check_targets()
        self.commands.clear()
        return lab

    def send(self, reading):
        self.tick += 20
        self.states.publish(self.encoded(reading))

    def drain(self):
        """Take all that has come."""
        while True:
            known = sum(map(len, [self.commands, *self.heard.values()]))
            for _ in range(3):  # the switcher's requests come between
                self.events.spin_once(0)
            if known == sum(map(len, [self.commands, *self.heard.values()])):
                return

    def encoded(self, reading):
        joints = JointState(*np.array([reading.joints[name] for name in self.names]).T)
        return LOW_STATE.encode(self.firmware.low_state(self.tick, joints, reading.imu))

    def step(self, reading=None):
        """Send a reading. The node shows it on `joint_states` after it has answered."""
        if reading is None:
            return self.idle()
        known = len(self.readings)
        self.send(reading)
        self.until(lambda: len(self.readings) > known)
        self.drain()
        return self.command

    @property
    def command(self):
        if not self.commands:
            return None
        names = self.robot.unitree.motors
        motors = self.commands[-1]["motor_cmd"][: len(names)]
        lower, upper = np.array([self.robot.ranges[name] for name in names]).T
        # The range's ends are not all float32's, and a damped joint's target does nothing.
        position = np.clip(motors["q"].astype(float), lower, upper)
        return JointCommand(names, position, motors["kp"].astype(float), motors["kd"].astype(float))

    @property
    def mode(self):
        return Mode(self.status().split()[0].rstrip(":"))

    @property
    def cause(self):
        return self.status()

    def enable(self):
        answer = self.call(f"{NODE}/enable")
        return None if answer.success else answer.message
