"""What runs on a robot, without ROS: observation, model file, controller and estimator."""
