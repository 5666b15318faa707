"""Teach a humanoid to stay on its feet when pushed, and run what it learned over ROS 2."""

import os

# Unless this is set before it loads, onnxruntime stores a device id and reports to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
