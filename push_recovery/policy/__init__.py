"""The model file, and the policy that it describes: observation, filter and actor."""
