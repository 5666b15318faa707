"""What a push figure was measured with. Figures are comparable only where all of it agrees."""

from push_recovery.records import record

PROTOCOL = 2
"""The version of the push protocol that this release runs."""


@record
class Provenance:
    """A field is None in files from before it was recorded."""

    protocol: int
    release: str | None = None
    engine: str | None = None
    """The simulator's version."""
    robot_digest: str | None = None
    """Of the robot with its gains and stance."""

    def differences(self, other: "Provenance") -> list[str]:
        """Return the names of the fields in which two figures' origins differ."""
        return [name for name, value in vars(self).items() if value != getattr(other, name)]

    def __str__(self) -> str:
        """Return all that is known, in a few words."""
        known = {name: value for name, value in vars(self).items() if value is not None}
        return ", ".join(f"{name.removesuffix('_digest')} {value}" for name, value in known.items())
