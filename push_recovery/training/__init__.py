"""TRPO on batched MuJoCo. Imports neither ROS nor Gazebo."""
