"""RViz markers for the centre of mass, the capture point, the foot forces and the push."""

from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from push_recovery.nodes import messages
from push_recovery.robot.geometry import Array, rotate
from push_recovery.simulation.plant import Plant

BLUE, GREEN, YELLOW, RED = (0.2, 0.4, 0.9), (0.1, 0.7, 0.4), (0.9, 0.7, 0.1), (0.9, 0.2, 0.2)
METRES_PER_WEIGHT = 0.5


def markers(plant: Plant) -> MarkerArray:
    """Return the markers of the plant's present state."""
    state, scale = plant.state, METRES_PER_WEIGHT / plant.robot.weight
    found = [
        _marker("com", 0, BLUE, state.com_position),
        _marker("capture_point", 0, GREEN, state.capture_point),
    ]
    forces = rotate(state.soles.rotation, state.sole_wrenches[:, :3])
    for side, (sole, force) in enumerate(zip(state.soles.position, forces, strict=True)):
        found.append(_marker("foot_force", side, YELLOW, sole, sole + scale * force))
    for number, (point, force) in enumerate(plant.acting_forces()):
        found.append(_marker("push", number, RED, point - scale * force, point))
        found[-1].lifetime.nanosec = 500_000_000  # a push is too short to see otherwise
    return MarkerArray(markers=found)


def _marker(name: str, number: int, colour: tuple[float, ...], *points: Array) -> Marker:
    """Return a ball at one point, or an arrow between two."""
    marker = Marker(ns=name, id=number, type=Marker.ARROW if points[1:] else Marker.SPHERE)
    marker.header.frame_id = messages.WORLD_FRAME
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = *colour, 1.0
    if points[1:]:
        marker.points = [Point(x=x, y=y, z=z) for x, y, z in (each.tolist() for each in points)]
        marker.scale.x, marker.scale.y = 0.025, 0.05
    else:
        messages.write_xyz(marker.pose.position, points[0])
        marker.scale.x = marker.scale.y = marker.scale.z = 0.07
    return marker
