"""Finding a leg joint with the wrong sign, which agrees with its own speed, effort and command.

A sole that bears weight does not turn. If one joint's sign is wrong, the sole seems to turn about
that joint's axis at exactly twice the joint's speed, which a foot that really rolls seldom does.
Each time that a joint moves over a still sole counts in its favour, for good: signs do not change.

Yaw joints are left out. A loaded foot that pivots after a recovery looks just like a flipped one,
and a false alarm would drop the robot.
"""

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import Array, length, rotate
from push_recovery.robot.state import Frame, standing_links

LOADED = 0.2  # of the weight
MOVING = 0.15  # rad/s: above noise
TOLERANCE = 0.6  # of the joint's speed
NEAR_ZERO = 0.15  # rad
PROOF_SECONDS = 0.17
FOREIGN_PROOF_SECONDS = 0.5  # another's controller may balance for a while on the edge of a sole
UPRIGHT = 0.7  # the vertical part of a yaw joint's axis
UNCLEAR = 0.2  # the weight, in a joint's favour, of a sole that does neither


class LegMonitor:
    """Gathers evidence against each joint of the legs."""

    def __init__(self, robot: Robot, period: float) -> None:
        """Expect to be updated every `period` seconds."""
        self._robot, self._period = robot, period
        axes = np.array([joint.axis for joint in robot.joints])
        yaw = np.abs(rotate(standing_links(robot).rotation[1:], axes)[:, 2]) > UPRIGHT
        # Any other joint with the wrong sign already tilts the sole at rest.
        watched = (np.abs(robot.stance) < NEAR_ZERO) & ~yaw
        joints = [
            (robot.link_index[name], side)
            for side, foot in enumerate(robot.feet)
            for name in robot.chain(foot)
            if watched[robot.link_index[name] - 1]
        ]
        self._links, self._sides = np.array(joints, dtype=int).reshape(-1, 2).T
        self._feet = np.array(robot.foot_indices)[self._sides]
        self._axes = axes[self._links - 1]
        self._evidence = np.zeros(len(self._links))
        self._proof = FOREIGN_PROOF_SECONDS if robot.foreign else PROOF_SECONDS

    def update(self, links: Frame, speeds: Array, wrenches: Array) -> str | None:
        """Take the estimated links, joint speeds and sole wrenches, and return a joint's fault."""
        axes, speeds = rotate(links.rotation[self._links], self._axes), speeds[self._links - 1]
        turning, tolerance = links.angular_velocity[self._feet], TOLERANCE * np.abs(speeds)
        flipped = length(turning - 2 * speeds[:, None] * axes) < tolerance
        still = length(turning) < tolerance
        loaded = wrenches[self._sides, 2] > LOADED * self._robot.weight
        telling = loaded & (np.abs(speeds) > MOVING)
        self._evidence += self._period * telling * np.select([flipped, still], [1, -1], -UNCLEAR)
        if self._evidence.max(initial=0) < self._proof:
            return None
        suspects = self._links[self._evidence > self._proof / 2] - 1
        self._evidence[:] = 0.0
        names = " or ".join(self._robot.joint_names[joint] for joint in suspects)
        return f"a loaded sole seems to turn with {names}. Is its sign flipped?"
