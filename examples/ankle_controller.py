"""A controller that knows nothing of push_recovery: it keeps a stiff G1 up with its ankles.

push-recovery evaluate --robot g1 --controller "python examples/ankle_controller.py"
"""

import contextlib

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu, JointState

LEG = {
    "hip_pitch": -0.39,
    "hip_roll": 0.0,
    "hip_yaw": 0.0,
    "knee": 0.756,
    "ankle_pitch": -0.366,
    "ankle_roll": 0.0,
}
POSE = {f"{side}_{name}_joint": angle for side in ("left", "right") for name, angle in LEG.items()}
POSE |= {f"waist_{axis}_joint": 0.0 for axis in ("yaw", "roll", "pitch")}
KP, KD = 600.0, 8.0  # N·m/rad, N·m·s/rad
RATE_GAIN = 0.05  # rad at the ankles, for each rad/s of pitch
SMOOTHING = 0.5


class AnkleController(Node):
    """Answers each reading of the IMU."""

    def __init__(self) -> None:
        """Use relative names, since each simulation has a namespace of its own."""
        super().__init__("ankle_controller")
        self._targets = self.create_publisher(JointState, "joint_targets", 1)  # reliable
        self.create_subscription(Imu, "pelvis/imu", self._answer, qos_profile_sensor_data)
        self._stamp, self._pitch_rate = (0, 0), 0.0

    def _answer(self, imu: Imu) -> None:
        before, self._stamp = self._stamp, (imu.header.stamp.sec, imu.header.stamp.nanosec)
        if self._stamp < before:  # a new trial
            self._pitch_rate = 0.0
        if self._stamp != before:  # a state that comes again gets the same answer again
            self._pitch_rate += SMOOTHING * (imu.angular_velocity.y - self._pitch_rate)
        entries = {}
        for name, angle in POSE.items():
            entries[name] = angle + RATE_GAIN * self._pitch_rate * ("ankle_pitch" in name)
            entries[f"{name}/kp"], entries[f"{name}/kd"] = KP, KD  # or else the robot file's
        answer = JointState(name=list(entries), position=list(entries.values()))
        answer.header.stamp = imu.header.stamp
        self._targets.publish(answer)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(AnkleController())
