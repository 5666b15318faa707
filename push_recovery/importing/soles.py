"""The soles: the flat parts of the feet that bear the weight, as two mirrored boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from push_recovery.errors import UserError
from push_recovery.importing.anatomy import Anatomy, Leg
from push_recovery.importing.maker import Piece, outline
from push_recovery.robot.geometry import UP, Array, cross, length, vector
from push_recovery.robot.robot_file import Sole
from push_recovery.robot.symmetry import FLIP_Y

LEVEL, STEEPEST = 0.02, 0.6  # rad, of a sole with all joints at zero
FLAT = 0.015  # of the foot's length: what is no higher than this above the ground bears weight
SPECK = 0.15  # of the foot's length: a smaller piece is a contact point, or else a marker
NARROWEST = 0.005  # m
CURE = "Give it in metres with --sole LENGTH WIDTH [DEPTH [FORWARD]]"


@dataclass(frozen=True)
class Patch:
    """A flat rectangle under a left foot, in m."""

    rotation: Array
    """Its axes, with all joints at zero."""
    size: tuple[float, float]
    middle: Array
    """From the foot's origin, in its own axes."""

    @property
    def area(self) -> float:
        """In m², and zero if it is a mere line."""
        return self.size[0] * self.size[1] if min(self.size) >= NARROWEST else 0.0


def fit_sole(anatomy: Anatomy, given: Sequence[float], notes: list[str]) -> Sole:
    """Return the left sole, and give both feet their soles' axes. `given` is that of --sole."""
    left, right = anatomy.legs
    if given:
        return _given_sole(left, given)
    ours, theirs = _measured(left, np.ones(3)), _measured(right, FLIP_Y)
    patch = theirs if theirs.area > 1.05 * ours.area else ours
    apart = max(length(ours.middle - theirs.middle), *np.abs(np.subtract(ours.size, theirs.size)))
    askew = np.arccos(np.clip(ours.rotation[:, 2] @ theirs.rotation[:, 2], -1, 1))
    if apart > 0.03 * patch.size[0] or askew > LEVEL:
        notes.append(
            f"the soles differ by {apart:.3f} m and {np.degrees(askew):.0f}° from mirror images. "
            f"Both are now that of '{(left if patch is ours else right).foot.name}'"
        )
    if (tilt := np.arccos(min(patch.rotation[2, 2], 1.0))) > LEVEL:
        notes.append(f"the soles are tilted {np.degrees(tilt):.0f}° at zero")
    left.foot.rotation = patch.rotation
    right.foot.rotation = patch.rotation * np.outer(FLIP_Y, FLIP_Y)
    (long, wide), depth = patch.size, -patch.middle[2]
    if not (0.08 < long / left.length < 1 and wide < 1.25 * long and depth < 0.45 * left.length):
        raise UserError(
            f"the sole of link '{left.foot.name}' comes out {long:.3g} m long, {wide:.3g} m wide "
            f"and {depth:.3g} m below the ankle, on a leg of {left.length:.2f} m. Check the scale "
            f"and the origin of its geometry. {CURE}"
        )
    return Sole((round(long, 4), round(wide, 4)), vector(patch.middle.round(4) + 0.0))


def _given_sole(leg: Leg, given: Sequence[float]) -> Sole:
    com = leg.foot.frame.inverse.apply(leg.foot.inertial.com)
    guesses = [0.0, 0.0, max(-1.5 * com[2], given[0] / 5), com[0]]
    long, wide, depth, ahead = list(given) + guesses[len(given) :]
    if min(long, wide) <= 0:
        raise UserError("--sole needs a positive length and width")
    return Sole((long, wide), (round(ahead, 4), 0.0, round(-depth, 4)))


def _measured(leg: Leg, flip: Array) -> Patch:
    """Return a foot's sole from what it collides with, or else from what it looks like."""
    missing: list[str] = []
    for visual in (False, True):
        pieces = [
            Piece((piece.points - leg.foot.origin) * flip, piece.radius, piece.missing)
            for body in leg.foot.subtree()
            for link in body.parts
            for piece in body.pieces(link, visual)
        ]
        # Without one of its meshes, what is left of a foot may be only the ankle's cover.
        if absent := [piece.missing for piece in pieces if piece.missing]:
            missing += absent
        elif pieces and (patch := _bearing_patch(pieces)).area:
            return patch
    cause = missing[0] if missing else "it has no geometry with a flat underside"
    raise UserError(f"the sole of link '{leg.foot.name}' is unknown: {cause}. {CURE}")


def _bearing_patch(pieces: list[Piece]) -> Patch:
    """Return the sole. Specks that stand just proud of a larger one only mark points on it."""
    reach = np.ptp(outline(pieces)[:, 0])
    large = [each for each in pieces if np.ptp(outline([each]), axis=0).max() > SPECK * reach]
    patch = _flattest(pieces, reach)
    if large and len(large) < len(pieces):
        plate, lowest = _flattest(large, reach), outline(pieces)
        proud = plate.middle[2] - (lowest @ plate.rotation)[:, 2].min()
        askew = plate.rotation[:, 2] @ patch.rotation[:, 2] < np.cos(LEVEL)
        if plate.area and proud < 0.08 * reach and (askew or patch.area < plate.area / 2):
            return plate
    return patch


def _flattest(pieces: list[Piece], reach: float) -> Patch:
    """Return the level underside, unless the largest one is tilted and clearly larger."""
    level = _patch(pieces, np.eye(3), reach)
    points = np.concatenate([piece.points - piece.radius * UP for piece in pieces])
    top = points.mean(axis=0) + reach * UP  # so that even a flat set of points has a volume
    points = np.vstack([points, top])
    if len(points) < 4:
        return level
    hull = ConvexHull(points, qhull_options="QJ")
    under = hull.equations[:, 2] < -np.cos(STEEPEST)
    ups, (first, second, third) = -hull.equations[under, :3], points[hull.simplices[under].T]
    areas = length(cross(second - first, third - first))
    largest = ups[np.argsort(-areas)[:200]]
    up = max(largest, key=lambda up: areas @ (ups @ up > np.cos(LEVEL)), default=UP)
    tilted = _patch(pieces, Rotation.align_vectors(up, UP)[0].as_matrix(), reach)
    return level if level.area >= 0.7 * tilted.area else tilted


def _patch(pieces: list[Piece], rotation: Array, reach: float) -> Patch:
    """Return a rectangle within what touches the ground, if that is normal to `rotation`'s z."""
    points = np.concatenate([piece.points @ rotation - piece.radius * UP for piece in pieces])
    ground = points[:, 2].min()
    x, y, _ = points[points[:, 2] - ground <= FLAT * reach].T
    ahead = (x.min() + x.max()) / 2
    heel, toe = y[x <= ahead], y[x >= ahead]
    low, high = max(heel.min(), toe.min()), min(heel.max(), toe.max())
    if high - low < np.ptp(y) / 4:  # a triangle, which is half as wide on average
        low, high = np.interp([0.25, 0.75], [0, 1], [y.min(), y.max()])
    size = float(np.ptp(x)), float(high - low)
    return Patch(rotation, size, np.array([ahead, (low + high) / 2, ground]))
