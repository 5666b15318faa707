"""Thin ROS 2 nodes around the policy and the simulators."""
