"""One small simulator interface, with Gazebo and MuJoCo behind it."""
