"""`push-recovery push`."""

from push_recovery.nodes.push_client import push


def run(impulse: float, direction: float, namespace: str) -> None:
    """Push the running robot."""
    push(impulse, direction, namespace)
    print(f"Pushed with {impulse:g} N·s towards {direction:g}°")
