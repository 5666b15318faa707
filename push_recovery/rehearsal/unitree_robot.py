"""The gantry's robot, behind Unitree's protocol."""

import numpy as np

from push_recovery.nodes.unitree_interface import UnitreeInterface
from push_recovery.rehearsal.gantry_robot import Cable, GantryRobot
from push_recovery.simulation.plant import Plant
from push_recovery.unitree.protocol import echo_in


class UnitreeRobot(GantryRobot):
    """Starts as a real one does, with its built-in controller on."""

    driver = "unitree_node"
    triggers = ("enable", "stop", "release", "restore")

    def __init__(self, plant: Plant, rng: np.random.Generator) -> None:
        """`rng` draws the sensors' errors."""
        super().__init__(plant)
        self.interface = UnitreeInterface(self, plant, False, self.get_logger().error)
        self.interface.reset(rng)
        self.interface.switcher.mode = "ai"
        self._answering = False

    def exchange(self) -> None:
        """Wait for the answer to the period's first state, unless the node has fallen silent."""
        interface, before = self.interface, self.interface.last_command

        def answered() -> bool:
            last = interface.last_command
            return last is not None and echo_in(last) == interface.tick

        interface.measure()
        interface.publish()
        expected = self._answering and not interface.unplugged
        self._await_answer(lambda: answered() or not expected, keep_time=not expected)
        if not interface.unplugged:
            self._answering = answered()
        self.commands += interface.last_command is not before
        interface.run_period(None)

    def unplug(self, what: Cable | None) -> None:
        """One message has every sensor, so all of them go."""
        self.interface.unplugged = bool(what)

    def damps(self) -> bool:
        """It has no stiffness, and damping on every motor that is on."""
        if self.interface.last_command is None:
            return False
        motors = self.interface.last_command["motor_cmd"]
        driven = motors[motors["mode"] > 0]
        return len(driven) > 0 and not driven["kp"].any() and driven["kd"].all()

    def press(self, buttons: int) -> None:
        """Hold these buttons of the remote down for a moment."""
        self.interface.firmware.buttons = buttons
        self.run(0.1)
        self.interface.firmware.buttons = 0
