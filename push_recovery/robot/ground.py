"""The fall rule: how far the robot's collision shapes are from the ground."""

import numpy as np

from push_recovery.robot.description import Robot
from push_recovery.robot.geometry import UP, Array
from push_recovery.robot.state import Frame

TOUCHING = 0.002
"""A shape this close to the ground is on it, in m. Contact solvers leave a gap or an overlap."""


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

    def clearances(self, links: Frame, normal: Array = UP) -> tuple[Array, Array]:
        """Return the gaps under the two feet (..., 2), and under the rest of the robot (...)."""
        normal_in_link = np.einsum("...i,...lij->...lj", normal, links.rotation)
        link_height = np.einsum("...i,...li->...l", normal, links.position)
        planes = np.concatenate([normal_in_link, link_height[..., None]], axis=-1)
        heights = np.tensordot(planes, self._layout, axes=2) - self._radii
        feet, body = heights[..., :16], heights[..., 16:]  # each foot's box has eight corners
        return feet.reshape(*feet.shape[:-1], 2, 8).min(axis=-1), body.min(axis=-1, initial=np.inf)
