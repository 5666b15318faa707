"""The robot: its description, its state and its servos. Imports no other subpackage."""
