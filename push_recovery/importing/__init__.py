"""From a URDF as its maker publishes it to a robot that can be trained."""
