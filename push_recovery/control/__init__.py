"""From sensor readings to a checked joint command, without ROS."""
