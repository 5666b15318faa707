"""A model on a simulated robot, in this process and without ROS."""

import numpy as np

from push_recovery.policy.controller import Controller
from push_recovery.policy.model_file import Model
from push_recovery.robot.state import RobotState
from push_recovery.simulation.interface import PHYSICS_RATE, Start, World, open_simulator
from push_recovery.simulation.plant import Plant


class ClosedLoop:
    """The controller of `policy_node`, wired straight to the plant of `gazebo_bridge`."""

    def __init__(
        self, model: Model, simulator: str = "mujoco", world: World | None = None, delay: float = 0
    ) -> None:
        """Stand the robot up. Targets take `delay` seconds to reach its servos."""
        world = world or World(model.robot, PHYSICS_RATE // model.info.state_rate)
        self.plant = Plant(open_simulator(simulator, world), delay=delay)
        self.controller = Controller(model)
        self.controller.enable(ramp=False)

    def reset(self, start: Start, rng: np.random.Generator | None = None) -> None:
        """Start the plant and the controller again."""
        self.plant.reset(start)
        self.controller.reset()
        self.controller.enable(ramp=False)

    def push(self, impulse: float, direction_deg: float = 0.0, seconds: float = 0.1) -> None:
        """Start a push on the pelvis, of `impulse` N·s. 0° is forward, and 90° left."""
        self.plant.shove(self.plant.robot.pelvis, impulse, direction_deg, seconds)

    def sense(self) -> RobotState:
        """Return what the controller is shown, which is the truth unless this is overridden."""
        return self.plant.state

    def cycle(self) -> RobotState:
        """Run one period of the controller, and return the true state after it."""
        plant, state = self.plant, self.sense()
        measured = dict(zip(plant.robot.joint_names, state.joints.position, strict=True))
        targets = self.controller.update(state, measured)
        plant.command(list(targets), list(targets.values()), plant.now)
        plant.advance(plant.now + plant.world.sensor_steps)
        return plant.state
