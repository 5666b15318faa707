"""The links of the reduced URDF: one for each body, with an inertia that a real one could have."""

import dataclasses

import numpy as np

from push_recovery.importing.anatomy import Anatomy
from push_recovery.importing.bodies import Body
from push_recovery.importing.maker import listed
from push_recovery.robot.geometry import Shape, moved_shapes, vector
from push_recovery.robot.links import Inertial, Joint, Link

LEAST_MASS = 1e-5  # of the robot's, for a link that moves
LEAST_RADIUS = 0.003  # m, of gyration


def reduced_links(
    anatomy: Anatomy, shapes: dict[Body, list[Shape]], notes: list[str]
) -> list[Link]:
    """Return one link a body, in the robot's axes. The parts where pushes land keep their own."""
    links, mended, bodies = [], [], anatomy.pelvis.subtree()
    least_mass = max(LEAST_MASS * anatomy.pelvis.carried().mass, 1e-5)
    pushed = [anatomy.pelvis, anatomy.torso, *(leg.shin for leg in anatomy.legs)]
    for body in bodies:
        local = body.frame.inverse
        others = [part for name, part in body.parts.items() if name != body.name and part.mass]
        split = body in pushed and others
        inertial = (body.parts[body.name] if split else body.inertial).moved(local)
        if not body.joint or body in anatomy.driven or body.joint.actuator.max_torque:
            if (valid := _physical(inertial, least_mass)) is not inertial:
                mended.append(body.name)
            inertial = valid
        joint = None
        if body.parent and body.joint:
            origin, axis = body.parent.frame.inverse @ body.frame, vector(body.axis @ body.rotation)
            joint = dataclasses.replace(
                body.joint, parent=body.parent.name, origin=origin, axis=axis
            )
        own_shapes = moved_shapes(shapes.get(body, []), local)
        links.append(Link(body.name, inertial, own_shapes, joint, inertial.com))
        if split:
            name = f"{body.name}_attachments"
            links.append(
                Link(name, sum(others, Inertial()).moved(local), (), Joint(name, body.name))
            )
    if merged := sum(len(body.parts.keys() - {body.name, "world"}) for body in bodies):
        notes.append(f"merged {merged} fixed links and frames into the links that carry them")
    if mended:
        notes.append(f"gave a physically possible mass and inertia to {listed(mended)}")
    return links


def _physical(inertial: Inertial, least_mass: float) -> Inertial:
    """Return the same inertial if a real body could have it, or else the nearest that one could."""
    mass = max(inertial.mass, least_mass)
    moments, axes = np.linalg.eigh(inertial.inertia)
    valid = np.maximum(moments, mass * LEAST_RADIUS**2)
    valid[:2] += max(0.0, 1.001 * valid[2] - valid[0] - valid[1]) / 2  # the triangle inequality
    if mass == inertial.mass and (valid == moments).all():
        return inertial
    com = inertial.com if inertial.mass else (0.0, 0.0, 0.0)
    return Inertial(mass, com, (axes * valid @ axes.T).tolist())
