std_msgs/Header header
ContactState[] states
