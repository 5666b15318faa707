"""Whether the two legs are mirror images, as training takes them to be."""

import numpy as np

from push_recovery.errors import UserError
from push_recovery.importing.anatomy import Anatomy
from push_recovery.importing.bodies import Body
from push_recovery.importing.maker import listed
from push_recovery.robot.geometry import length
from push_recovery.robot.symmetry import FLIP_Y

AXIS_OFFSET = 0.025  # of the leg's length
AXIS_ANGLE = 0.06  # rad
RANGE = 0.1  # rad
NOTABLE, TOO_MUCH = 0.03, 0.3  # differences in the legs' masses


def mirror_sign(left: Body, right: Body) -> float:
    """Return the right joint's angle when the left one's is 1 and the two are mirrored."""
    return float(np.sign(-FLIP_Y * left.axis @ right.axis))


def check_sides(anatomy: Anatomy, notes: list[str]) -> None:
    """Refuse legs that are different mechanisms, and note the lesser differences."""
    left, right = anatomy.legs
    if [len(part) for part in vars(left).values()] != [len(part) for part in vars(right).values()]:
        raise UserError(
            f"the legs of '{left.foot.name}' and '{right.foot.name}' differ in their hips, knees "
            "or ankles. Check their joints' axes"
        )
    pairs, middle = list(zip(left.bodies, right.bodies, strict=True)), (left.hip + right.hip) / 2
    for ours, theirs in pairs:
        image = middle + FLIP_Y * (ours.origin - middle)
        offset = length(theirs.nearest_on_axis(image) - image)
        angle = np.arccos(np.abs(FLIP_Y * ours.axis @ theirs.axis).clip(max=1))
        if offset > AXIS_OFFSET * left.length or angle > AXIS_ANGLE:
            raise UserError(
                f"with all joints at zero, the axis of '{theirs.hinge.name}' is {offset:.3f} m and "
                f"{np.degrees(angle):.0f}° from the mirror image of '{ours.hinge.name}'. "
                "Mend the origin or the axis of one, or of the joint above it"
            )
        if fault := _range_fault(ours, theirs):
            lower, upper = shared_range(ours, theirs)
            if upper - lower < (ours.hinge.upper - ours.hinge.lower) / 4:
                raise UserError(fault)
            notes.append(fault)

    masses = [leg.hips[0].carried().mass for leg in anatomy.legs]
    fault = f"the left leg has {masses[0]:.3g} kg and the right {masses[1]:.3g} kg"
    if np.ptp(masses) > TOO_MUCH * max(masses):
        worst = max(pairs, key=lambda pair: abs(pair[0].inertial.mass - pair[1].inertial.mass))
        raise UserError(f"{fault}. Mend the mass of '{worst[0].name}' or '{worst[1].name}'")
    if np.ptp(masses) > NOTABLE * max(masses):
        notes.append(fault)
    uneven = [
        theirs.hinge.name
        for ours, theirs in pairs
        if not np.isclose(ours.hinge.actuator.max_torque, theirs.hinge.actuator.max_torque, 0.05)
    ]
    if uneven:
        notes.append(f"the torque limits differ from the left leg's: {listed(uneven)}")


def _mirrored_range(left: Body, right: Body) -> list[float]:
    """Return the right joint's range, in the left one's angles."""
    return sorted(mirror_sign(left, right) * end for end in (right.hinge.lower, right.hinge.upper))


def shared_range(left: Body, right: Body) -> tuple[float, float]:
    """Return the left joint's angles that the right one can mirror."""
    lower, upper = _mirrored_range(left, right)
    return max(lower, left.hinge.lower), min(upper, left.hinge.upper)


def _range_fault(left: Body, right: Body) -> str | None:
    ours, theirs = left.hinge, right.hinge
    own, (lower, upper) = (ours.lower, ours.upper), _mirrored_range(left, right)
    if np.allclose(own, (lower, upper), rtol=0, atol=RANGE):
        return None
    fault = (
        f"the ranges of '{ours.name}', [{ours.lower:.3g}, {ours.upper:.3g}], and '{theirs.name}', "
        f"[{theirs.lower:.3g}, {theirs.upper:.3g}], are not mirror images"
    )
    if np.allclose(own, (-upper, -lower), rtol=0, atol=RANGE):
        return f"{fault}: one is flipped. Negate its limits or its axis, whichever is wrong"
    return f"{fault}. Check their limits"
