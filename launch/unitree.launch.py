"""`unitree_node`, with its parameters from a file."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

ARGUMENTS = {
    "params_file": "A YAML file with the node's parameters",
    "model": "A model file, or the name of a shipped one, in place of the file's",
    "network_interface": "The one that leads to the robot, in place of the file's",
    "namespace": "Move the node into this namespace. A real robot's topics are in none",
}


def _nodes(context: LaunchContext) -> list[Node]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    overrides = {
        name: ParameterValue(given[name], value_type=str)
        for name in ("model", "network_interface")
        if given[name]
    }
    # As an argument, a file that is missing is an error. Among `parameters` it would be skipped.
    file = ["--ros-args", "--params-file", given["params_file"]] if given["params_file"] else []
    return [
        Node(
            package="push_recovery",
            executable="unitree_node",
            namespace=given["namespace"],
            arguments=file,
            parameters=[overrides] if overrides else [],
            output="screen",
            on_exit=Shutdown(),
        )
    ]


def generate_launch_description() -> LaunchDescription:
    """Describe the node. It starts its own standby."""
    declarations = (
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    )
    return LaunchDescription([*declarations, OpaqueFunction(function=_nodes)])
