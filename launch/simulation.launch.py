"""The Gazebo bridge and the policy node, in real time."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

ARGUMENTS = {
    "model": ("valkyrie", "A model file, or the name of a shipped one"),
    "gui": ("false", "Open Gazebo's window"),
    "policy": ("true", "Start the policy node too"),
    "namespace": ("", "Move the whole robot into this namespace"),
}


def generate_launch_description() -> LaunchDescription:
    """Describe the nodes. When the bridge ends, so does the launch."""
    model = {"model": ParameterValue(LaunchConfiguration("model"), value_type=str)}
    gui = {"gui": ParameterValue(LaunchConfiguration("gui"), value_type=bool)}
    shared = {
        "package": "push_recovery",
        "namespace": LaunchConfiguration("namespace"),
        "output": "screen",
    }
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in ARGUMENTS.items()
            ),
            Node(
                executable="gazebo_bridge", parameters=[model | gui], on_exit=Shutdown(), **shared
            ),
            Node(
                executable="policy_node",
                parameters=[model],
                condition=IfCondition(LaunchConfiguration("policy")),
                **shared,
            ),
        ]
    )
