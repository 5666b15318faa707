"""When a robot has fallen: anything but a foot touches the ground.

Only a simulator can see that. `beyond_recovery` tells from the state alone that it is about to.
"""

from dataclasses import dataclass

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import UP, Array, Mask
from push_recovery.robot.state import Frame, RobotState

TOUCHING = 0.002
"""A shape this close to the ground is on it, in m. Contact solvers leave a gap or an overlap."""
COLLAPSED_HEIGHT = 0.35  # of the CoM above the lower sole, against the nominal
COLLAPSED_TILT = 1.5  # rad, of the pelvis


@dataclass(frozen=True)
class Clearance:
    """Gaps to the ground, in m."""

    feet: Array
    """(..., 2): left, right."""
    body: Array
    """(...): of the lowest shape that is not a foot."""

    @property
    def feet_down(self) -> Mask:
        """Which feet are on the ground."""
        return self.feet < TOUCHING

    @property
    def fallen(self) -> Mask:
        """Whether the robot has fallen."""
        return self.body < TOUCHING


class GroundGauge:
    """Measures heights above a ground plane through the world's origin."""

    def __init__(self, robot: Robot) -> None:
        """Lay out the corners of all shapes, so that their heights are one matrix product."""
        body = [index for index in range(len(robot.links)) if index not in robot.foot_indices]
        corners = [
            (index, corner, shape.radius)
            for index in (*robot.foot_indices, *body)
            for shape in robot.links[index].shapes
            for corner in shape.corners
        ]
        self._radii = np.array([radius for _, _, radius in corners])
        self._layout = np.zeros((len(robot.links), 4, len(corners)))
        for column, (index, corner, _) in enumerate(corners):
            self._layout[index, :, column] = *corner, 1.0

    def clearance(self, links: Frame, normal: Array = UP) -> Clearance:
        """Return the gaps under links (..., links) to the ground with this normal (..., 3)."""
        normal_in_link = np.einsum("...i,...lij->...lj", normal, links.rotation)
        link_height = np.einsum("...i,...li->...l", normal, links.position)
        planes = np.concatenate([normal_in_link, link_height[..., None]], axis=-1)
        heights = np.tensordot(planes, self._layout, axes=2) - self._radii
        feet, body = heights[..., :16], heights[..., 16:]  # each foot's box has eight corners
        feet = feet.reshape(*feet.shape[:-1], 2, 8)
        return Clearance(feet.min(axis=-1), body.min(axis=-1, initial=np.inf))


def beyond_recovery(robot: Robot, state: RobotState) -> bool:
    """Return whether one robot is so low, or so far over, that no policy could save it."""
    height = state.com_position[2] - state.soles.position[:, 2].min()
    too_low = height < COLLAPSED_HEIGHT * robot.com_height
    return bool(too_low or state.pelvis.rotation[2, 2] < np.cos(COLLAPSED_TILT))
