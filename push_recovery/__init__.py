"""Teach a humanoid to stay on its feet when pushed, and run what it learned over ROS 2."""
