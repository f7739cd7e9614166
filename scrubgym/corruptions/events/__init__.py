"""Incidents: faults that a system leaves in a run of events, with every cell still valid."""
