"""Where the maker's file puts the IMU and the foot sensors."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from push_recovery.robot.geometry import Pose, vector

IMU_NAME = re.compile(r"(^|[^a-z])imu|Imu|IMU")


@dataclass(frozen=True)
class Site:
    """A sensor's frame, in one of the maker's links."""

    link: str
    pose: Pose = Pose()
    frame: str = ""
    """Its own name, if it is not just the link's."""


def urdf_imu_sites(root: Element) -> list[Site]:
    """Return the IMUs that are declared for Gazebo, and then the links that are named as one."""
    names = (link.get("name", "") for link in root.findall("link"))
    return _declared(root, "imu") + [Site(name) for name in names if IMU_NAME.search(name)]


def urdf_force_sites(root: Element) -> list[Site]:
    """Return the force-torque sensors that are declared for Gazebo."""
    return _declared(root, "force_torque")


def mjcf_imu_sites(root: Element, sites: dict[str, Site]) -> list[Site]:
    """Return the sites that have a gyroscope or an accelerometer, and then those named as IMUs."""
    sensors = root.findall("sensor/gyro") + root.findall("sensor/accelerometer")
    names = [each.get("site", "") for each in sensors] + list(filter(IMU_NAME.search, sites))
    return [sites[name] for name in names if name in sites]


def mjcf_force_sites(root: Element, sites: dict[str, Site]) -> list[Site]:
    """Return the sites that have both a force and a torque sensor."""
    force, torque = (
        {each.get("site") for each in root.findall(f"sensor/{kind}")}
        for kind in ("force", "torque")
    )
    return [site for name, site in sites.items() if name in force & torque]


def _declared(root: Element, kind: str) -> list[Site]:
    """A sensor on a joint measures in the frame of that joint's child."""
    links = {link.get("name"): link.get("name", "") for link in root.findall("link")}
    children = {
        joint.get("name"): child.get("link", "")
        for joint in root.findall("joint")
        if (child := joint.find("child")) is not None
    }
    hosts = children | links
    return [
        Site(hosts[element.get("reference")], _pose(sensor))
        for element in root.findall("gazebo")
        if element.get("reference") in hosts
        for sensor in element.findall(f"sensor[@type='{kind}']")
    ]


def _pose(sensor: Element) -> Pose:
    numbers = np.array(sensor.findtext("pose", "").split() or ["0"] * 6, dtype=float)
    if numbers.shape != (6,):
        raise ValueError(f"the pose of the sensor '{sensor.get('name')}' needs six numbers")
    return Pose(vector(numbers[:3]), vector(numbers[3:]))
