"""The gantry checklist, in simulation and through the real nodes."""
