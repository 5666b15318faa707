"""Where the sensors sit, from parameters in place of the model, and which frames they may name."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from push_recovery.control.checks import BadInputError
from push_recovery.errors import UserError
from push_recovery.records import record
from push_recovery.robot.checks import mount_fault
from push_recovery.robot.description import Mount, Robot
from push_recovery.robot.geometry import Pose, vector


@record
class ImuParameters:
    """Of any node that reads the IMU."""

    imu_link: Annotated[str, Field(description="The link that carries the IMU")] = ""
    imu_pose: Annotated[
        tuple[float, ...], Field(description="The IMU's x, y, z, roll, pitch and yaw in that link")
    ] = ()
    imu_frame: Annotated[str, Field(description="The frame_id of the IMU's messages")] = ""


def with_imu(robot: Robot, changes: ImuParameters) -> Robot:
    """Return the robot with these changes to its IMU. On another link, it starts at the origin."""
    link, pose, frame = changes.imu_link, changes.imu_pose, changes.imu_frame
    if not (link or pose or frame):
        return robot
    if link and link not in robot.link_index:
        raise UserError(
            f"imu_link: '{link}' is not a moving link. Valid: {', '.join(robot.link_index)}"
        )
    if len(pose) not in (0, 6):
        raise UserError("imu_pose takes x, y, z, roll, pitch and yaw")
    mount = Mount(link, frame=link) if link else robot.imu_mount
    return dataclasses.replace(robot, imu=_changed(robot, mount, pose, frame))


def with_foot_sensors(robot: Robot, poses: Sequence[float], frames: Sequence[str]) -> Robot:
    """Return the robot with these changes to its foot sensors."""
    if not (poses or frames):
        return robot
    if len(poses) not in (0, 12) or len(frames) not in (0, 2):
        raise UserError(
            "foot_sensor_poses takes two poses of six numbers, and foot_sensor_frames two names"
        )
    names = frames or robot.feet
    left, right = (
        _changed(robot, mount, poses[6 * side : 6 * side + 6], names[side])
        for side, mount in enumerate(robot.wrench_mounts)
    )
    return dataclasses.replace(robot, foot_mounts=(left, right))


def _changed(robot: Robot, mount: Mount, pose: Sequence[float], frame: str) -> Mount:
    placed = Pose(vector(pose[:3]), vector(pose[3:])) if pose else mount.pose
    mount = Mount(mount.link, placed, frame or mount.frame)
    if fault := mount_fault(robot, mount):
        raise UserError(fault)
    return mount


def check_frame(topic: str, frame_id: str, mount: Mount, parameter: str) -> None:
    """Raise `BadInputError` unless a message is in its sensor's frame, or names none."""
    # A prefix such as `robot1/` tells robots apart, and not their sensors.
    if frame_id != mount.frame and frame_id.rpartition("/")[2] not in ("", mount.frame, mount.link):
        raise BadInputError(
            f"{topic} is in the frame '{frame_id}', and not '{mount.frame}'. If it is the right "
            f"sensor, give its frame as `{parameter}`"
        )
