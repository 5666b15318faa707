"""Finding the pelvis, legs, waist and arms from the tree and the geometry, never from names."""

from dataclasses import dataclass

import numpy as np

from push_recovery.errors import UserError
from push_recovery.importing.bodies import Body, make_root, rigid_bodies, rotate_bodies
from push_recovery.importing.maker import MakerRobot, listed
from push_recovery.robot.geometry import Array, Pose, length, yaw_rotation

MIN_LEG_JOINTS = 4
LEG_LENGTHS = (0.05, 3.0)  # m
NEEDS = "push_recovery needs a biped that stands along z with all joints at zero"


@dataclass(frozen=True)
class Leg:
    """A leg's bodies, each named for the joint that it hangs on."""

    hips: list[Body]
    knees: list[Body]
    ankles: list[Body]

    @property
    def bodies(self) -> list[Body]:
        """From the hip down to the foot."""
        return [*self.hips, *self.knees, *self.ankles]

    @property
    def shin(self) -> Body:
        """The body below the last joint of the knee."""
        return self.knees[-1]

    @property
    def foot(self) -> Body:
        """The last driven body. Toes are locked."""
        return self.ankles[-1]

    @property
    def hip(self) -> Array:
        """The point that is nearest to all the hip's axes."""
        return _centre(self.hips)

    @property
    def ankle(self) -> Array:
        """The point that is nearest to all the ankle's axes."""
        return _centre(self.ankles)

    @property
    def length(self) -> float:
        """From the hip over the knee to the ankle, in m."""
        points = [self.hip, *(body.origin for body in self.knees), self.ankle]
        return float(length(np.diff(points, axis=0)).sum())


@dataclass(frozen=True)
class Anatomy:
    """The parts of a humanoid that faces along x."""

    pelvis: Body
    legs: tuple[Leg, Leg]
    waist: list[Body]
    """The driven bodies from the pelvis, which is left out, up to the torso."""
    torso: Body
    """The body that carries the arms."""
    arms: list[Body]
    """The first body of each."""

    @property
    def driven(self) -> list[Body]:
        """The bodies whose joints the policy drives."""
        return [*self.legs[0].bodies, *self.legs[1].bodies, *self.waist]


def find_anatomy(maker: MakerRobot, notes: list[str]) -> Anatomy:
    """Return the robot's parts, with the tree rooted at the pelvis and turned to face along x."""
    bodies = rigid_bodies(maker)
    first, second = _lowest_pair(bodies)
    if not bodies[0].carried().mass:
        raise UserError("no link has a mass: the file needs <inertial> elements")
    between = first.path_to(second)
    pelvis = between[len(between) // 2]
    if len(between) % 2 == 0:
        raise UserError(
            f"the legs from '{first.name}' and '{second.name}' differ in their number of joints. "
            f"{NEEDS}"
        )
    if pelvis.parent:
        notes.append(f"made '{pelvis.name}' the root, in place of '{bodies[0].name}'")
        make_root(pelvis)
    chains = [pelvis.path_to(end)[1:] for end in (first, second)]
    if yaw := _facing(chains):
        notes.append(f"turned the robot by {-np.degrees(yaw):.0f}° to face along x")
        rotate_bodies(bodies, Pose.of(np.zeros(3), yaw_rotation(-yaw)))
    chains.sort(key=lambda chain: -chain[0].carried().com[1])
    left, right = map(_leg, chains)
    if not LEG_LENGTHS[0] < left.length < LEG_LENGTHS[1]:
        raise UserError(f"the legs are {left.length:.3g} m long. Lengths must be in metres")
    if len(left.knees) > 1:
        names = listed([body.hinge.name for body in left.knees])
        notes.append(f"each knee has several joints, which are driven apart: {names}")
    _centre_pelvis(pelvis, left, right, notes)
    spine, arms = _spine_and_arms(pelvis, left, right)
    waist = [body for body in spine[1:] if body.hinge.name not in maker.mimics]
    return Anatomy(pelvis, (left, right), waist, spine[-1], arms)


def _spine_and_arms(pelvis: Body, left: Leg, right: Leg) -> tuple[list[Body], list[Body]]:
    """Return the bodies from the pelvis up to the torso, and the first of each arm."""
    middle, width = pelvis.origin[1], left.foot.origin[1] - right.foot.origin[1]
    mass = pelvis.carried().mass
    spine, arms = [pelvis], dict[Body, list[Body]]()
    while True:
        children = [c for c in spine[-1].children if c not in (left.hips[0], right.hips[0])]
        aside = [c for c in children if abs(c.carried().com[1] - middle) > width / 4]
        arms[spine[-1]] = [c for c in aside if c.carried().mass > mass / 100]  # and no mere crank
        central = [c for c in children if c not in aside]
        if not central:
            break
        spine.append(max(central, key=lambda body: body.carried().mass))
    torso = max(spine, key=lambda body: (len(arms[body]) >= 2, body.inertial.mass))
    return spine[: spine.index(torso) + 1], arms[torso]


def _lowest_pair(bodies: list[Body]) -> tuple[Body, Body]:
    """Return the ends of the two legs: the lowest joints that are two legs' lengths apart."""
    ends = sorted((body for body in bodies if not body.children), key=lambda body: body.origin[2])
    first = ends[0]
    height = max(body.origin[2] for body in bodies) - first.origin[2]
    low = [body for body in ends if body.origin[2] - first.origin[2] < 0.15 * height + 0.01]
    far = [body for body in low if len(first.path_to(body)) > 2 * MIN_LEG_JOINTS]
    if not far:
        raise UserError(f"found no two legs of at least {MIN_LEG_JOINTS} joints each. {NEEDS}")
    if any(len(far[0].path_to(body)) > 2 * MIN_LEG_JOINTS for body in far):
        raise UserError(f"found more than two legs. {NEEDS}")
    depth = [len(bodies[0].path_to(body)) for body in (first, *far)]
    return first, min(far, key=lambda body: abs(depth[far.index(body) + 1] - depth[0]))


def _facing(chains: list[list[Body]]) -> float:
    """Return the robot's yaw. It is square to the line between the legs.

    Of the two ways, it is that nearer to x, unless toes or knees point back and neither forward.
    """
    x, y, _ = np.subtract(chains[0][0].carried().com, chains[1][0].carried().com)
    yaw = (np.arctan2(y, x) + np.pi) % np.pi - np.pi / 2
    square = np.round(yaw / (np.pi / 2)) * np.pi / 2
    yaw = square if abs(yaw - square) < 0.15 else yaw  # legs' masses are seldom quite even
    forward, left, _ = yaw_rotation(yaw).T
    toes = knees = 0.0
    for chain in chains:
        if pitches := [body for body in chain if abs(body.axis @ left) > 0.7]:
            ankle, knee = pitches[-1], _nearest_to_halfway(pitches, chain)
            surface = np.concatenate([body.surface() for body in ankle.subtree()])
            reach = ((surface if len(surface) else [ankle.carried().com]) - ankle.origin) @ forward
            toes += (reach.min() + reach.max()) / 4
            knees += (knee.hinge.lower + knee.hinge.upper) * (knee.axis @ left) / 2
    votes = [np.trunc(toes / (0.05 * np.hypot(x, y) + 1e-9)), np.round(knees)]
    return float(yaw + np.pi * (min(votes) < 0 and max(votes) <= 0))


def _nearest_to_halfway(bodies: list[Body], chain: list[Body]) -> Body:
    halfway = (chain[0].origin[2] + chain[-1].origin[2]) / 2
    return min(bodies, key=lambda body: abs(body.origin[2] - halfway))


def _leg(chain: list[Body]) -> Leg:
    """The knee is the pitch joints about halfway down. Below it, a second pitch is a toe."""
    bottom, height = chain[-1].origin[2], chain[0].origin[2] - chain[-1].origin[2]
    pitches = [body for body in chain if abs(body.axis[1]) > 0.7]
    knees = [
        body
        for body in pitches
        if body is _nearest_to_halfway(pitches, chain)
        or (body in pitches[1:-1] and 0.2 * height < body.origin[2] - bottom < 0.75 * height)
    ]
    if not knees or knees[0] is chain[0] or knees[-1] is pitches[-1]:
        raise UserError(f"the leg of '{chain[-1].name}' lacks a hip, a knee or an ankle. {NEEDS}")
    below = pitches[pitches.index(knees[-1]) + 1 :]
    start, stop = chain.index(knees[0]), chain.index(knees[-1]) + 1
    end = chain.index(below[1]) if below[1:] else len(chain)
    leg = Leg(chain[:start], chain[start:stop], chain[stop:end])

    # A joint is a line, and the file may put its origin anywhere on it.
    hip, ankle = leg.hip, leg.ankle
    for group, centre in ((leg.hips, hip), (leg.knees, (hip + ankle) / 2), (leg.ankles, ankle)):
        for body in group:
            body.origin = body.nearest_on_axis(centre)
    return leg


def _centre(bodies: list[Body]) -> Array:
    """Return the point nearest to some axes. Where they leave it free, it is by their load."""
    load = bodies[-1].carried()
    near = np.array(load.com) if load.mass else bodies[-1].origin
    across = np.concatenate([np.eye(3) - np.outer(body.axis, body.axis) for body in bodies])
    offsets = np.concatenate([body.nearest_on_axis(near) - near for body in bodies])
    return near + np.linalg.lstsq(across, offsets, rcond=0.1)[0]


def _centre_pelvis(pelvis: Body, left: Leg, right: Leg, notes: list[str]) -> None:
    """Put the pelvis's origin in the plane of symmetry, and not far from the hips."""
    hips, origin = (left.hip + right.hip) / 2, pelvis.origin.copy()
    if abs(origin[1] - hips[1]) > 0.005 * left.length:
        origin[1] = hips[1]
    if length(origin - hips) > 0.75 * left.length:
        origin = hips
    if moved := float(length(origin - pelvis.origin)):
        notes.append(f"moved the origin of '{pelvis.name}' by {moved:.3f} m, to between the hips")
        pelvis.origin = origin
