"""Unitree's low-level protocol for humanoids, from both ends and without ROS."""
