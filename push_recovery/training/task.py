"""The learning task: a batch of robots, each pushed once an episode."""

from dataclasses import dataclass

import numpy as np

from push_recovery.policy.observation import normalisation, observe, targets_from_action
from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, Mask, heading, length, unrotate, yaw_rotation
from push_recovery.robot.ground import TOUCHING, GroundGauge
from push_recovery.robot.state import RobotState, standing_state
from push_recovery.training.physics import BatchedPhysics
from push_recovery.training.pushes import PushCurriculum
from push_recovery.training.reward import Reward
from push_recovery.training.settings import Settings

START_ERROR = 0.015  # rad, on each joint
SETTLED_SECONDS = 0.5  # how long an episode goes on, on average, once the robot has settled


@dataclass(frozen=True)
class Transition:
    """One control step of every simulation."""

    observation: Array
    """The actor's, with noise."""
    privileged: Array
    """The critic's: the observation without noise, then what only a simulator knows."""
    reward: Array
    terms: dict[str, Array]
    settled: Array
    """How nearly each robot rests in its stance, from 0 to 1."""
    fell: Mask
    ended: Mask
    """By a fall, a divergence or a cut. The next step starts a new episode."""
    diverged: Mask
    valid: Mask
    """False for a step that diverged or that started an episode: there is nothing to learn."""


class Task:
    """Episodes restart on the step after they end, so a cut episode's last state is seen."""

    def __init__(
        self, robot: Robot, settings: Settings, rng: np.random.Generator, threads: int = 0
    ) -> None:
        """Build the simulations. The first `step` starts their episodes."""
        self.robot, self.settings, self._rng = robot, settings, rng
        self.physics = BatchedPhysics(robot, settings, rng, threads)
        self.pushes = PushCurriculum(
            robot, settings.pushes, self.physics.hard, settings.control_rate, rng
        )
        self.reward = Reward(robot, settings.reward)
        self._gauge, self._standing = GroundGauge(robot), standing_state(robot)
        self._centre, self._spread = normalisation(robot, settings.observation)
        count = self.physics.count
        self._bias = np.zeros((count, len(self._centre)))
        self._action = np.zeros((count, len(robot.joints)))
        self._yaw = np.zeros(count)
        self._ended, self._unfit = np.ones((2, count), dtype=bool)

    def step(self, action: Array) -> Transition:
        """Apply actions (simulations, joints) for one control period."""
        robot, rng, rate = self.robot, self._rng, self.settings.control_rate
        restarted, fresh = self._ended, self._restart()
        last_action, self._action = self._action, np.where(fresh[:, None], 0.0, action)
        last_action[fresh] = 0.0
        targets = targets_from_action(robot, self._action)
        self.physics.push(*self.pushes.advance(self._yaw))
        diverged = self.physics.step(targets, targets_from_action(robot, last_action))

        with np.errstate(invalid="ignore", over="ignore"):  # diverged rows are wiped below
            links, state = self.physics.measure()
            foot_gaps, body_gap = self._gauge.clearances(links, self.physics.normal)
            terms, settled = self.reward.terms(
                state, self.physics.normal, foot_gaps, self._action, last_action
            )
            observation = observe(robot, self.settings.observation, state, targets)
            privileged = self._privileged(observation, state, foot_gaps)
            self._yaw = heading(state.pelvis.rotation)
        diverged |= ~np.isfinite(privileged.sum(axis=1) + sum(terms.values()))
        for values in (privileged, observation, self._yaw, settled, *terms.values()):
            values[diverged] = 0.0

        # Below half its height no robot gets up again, and the rest of the fall teaches nothing.
        sunk = privileged[:, -1] < -0.5
        fell = ((body_gap < TOUCHING) | sunk) & ~diverged
        seconds = self.pushes.clock / rate
        rested = (seconds > 0.8) & (rng.random(len(fell)) * SETTLED_SECONDS * rate < settled)
        self._ended = fell | diverged | rested | (seconds > self.settings.pushes.max_seconds)
        self._unfit = fell | diverged | ~rested
        self.pushes.score(self._ended & ~diverged, fell)

        noise = rng.standard_normal(observation.shape, dtype=np.float32) + self._bias
        observation += self.settings.randomisation.observation_noise * self._spread * noise
        reward = self.reward.total(terms) * ~fell
        valid = ~restarted & ~diverged
        return Transition(
            observation, privileged, reward, terms, settled, fell, self._ended, diverged, valid
        )

    def _restart(self) -> Mask:
        """Begin an episode wherever one ended. Return which robots were put back in the stance."""
        rng, ids = self._rng, np.flatnonzero(self._ended)
        reset = self._unfit[ids] | (rng.random(len(ids)) >= self.settings.pushes.follow_on)
        drop = self.pushes.plan(ids, reset)[reset]
        self._bias[ids] = 0.5 * rng.standard_normal(self._bias[ids].shape)
        ids = ids[reset]
        # Clear of the ground despite the joints' error, and despite the slope under the far corner.
        reach = length(self._standing.soles.position[0]) + self.robot.foot_boxes[0].size[0] / 2
        lift = reach * (START_ERROR + 0.8 * self.physics.normal[ids, 0])
        self.physics.place(
            ids,
            height=self._standing.pelvis.position[2] + lift + drop,
            yaw=rng.uniform(-np.pi, np.pi, len(ids)),
            angles=rng.normal(self.robot.stance, START_ERROR, (len(ids), len(self.robot.joints))),
        )
        fresh = np.zeros_like(self._ended)
        fresh[ids] = True
        return fresh

    def _privileged(self, observation: Array, state: RobotState, foot_gaps: Array) -> Array:
        """The last value is the CoM's height against the nominal, from −1 on the ground to 0."""
        height, normal = self._standing.com_position[2], self.physics.normal
        turn = yaw_rotation(heading(state.pelvis.rotation))
        return np.column_stack(
            [
                (observation - self._centre) / self._spread,
                self.pushes.preview(),
                self.physics.traits,
                10 * unrotate(turn, normal)[:, :2],
                np.tanh(10 * foot_gaps / height),
                np.einsum("ni,ni->n", state.com_position, normal) / height - 1,
            ]
        )
