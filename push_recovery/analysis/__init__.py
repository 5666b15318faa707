"""What a policy does when it recovers: its strategies, and the shape of its CoM's path."""
