"""The steps of the checklist that differ on a Unitree robot."""

import signal

from push_recovery.rehearsal.checklist import START_SECONDS, STOP_SECONDS, Checklist, Start, require
from push_recovery.rehearsal.unitree_robot import UnitreeRobot
from push_recovery.unitree import remote

STANDBY_SECONDS = 1.0  # of wall time, which a busy machine must not reach by itself


class UnitreeChecklist(Checklist):
    """For `unitree_node`."""

    robot: UnitreeRobot

    def __init__(self, robot: UnitreeRobot, start: Start) -> None:
        """Start the node."""
        super().__init__(robot, start)
        self.steps = {"hang": self.hang, "release": self.release} | self.steps

    def hang(self) -> str:
        """Start the node on a robot that hangs under its built-in controller."""
        self._await("waiting: the built-in controller", START_SECONDS)
        self.robot.press(remote.ENABLE[0])
        require(not self.robot.call("enable").success, "`enable` was accepted")
        require(self.robot.interface.switcher.mode, "it released the built-in controller unasked")
        require(not self.robot.commands, "it commanded against the built-in controller")
        return "while the built-in controller is on, it refuses `enable` and commands nothing"

    def release(self) -> str:
        """Release the built-in controller."""
        answer = self.robot.call("release")
        require(answer.success, f"`release` was refused: {answer.message}")
        return super().hang()

    def _enable(self) -> None:
        self.robot.press(remote.ENABLE[0])

    def kill(self) -> str:
        """Freeze the node, and then kill it."""
        self._driver.send_signal(signal.SIGSTOP)
        try:
            self._require_standby()
        finally:
            self._driver.send_signal(signal.SIGCONT)
        self._await("stopped", START_SECONDS)
        self._require_damping()
        self._enable_again()
        self._driver.kill()
        self._require_standby()
        self._restart_driver()
        return "frozen or killed, it is damped by its standby, and a new node waits"

    def _require_standby(self) -> None:
        require(self.robot.run(3 * STANDBY_SECONDS, self.robot.damps), "the standby does not damp")
        known = -1
        while self.robot.commands > known:  # until it has finished
            known = self.robot.commands
            self.robot.run(0.3)

    def stop(self) -> str:
        """Stop it by the remote too."""
        self.robot.press(remote.STOP[1])
        self._await("stopped", STOP_SECONDS)
        self._require_damping()
        self._enable_again()
        return f"the remote's L2+B, {super().stop()}"
