"""Scheduler traces: from the console's bytes to events, and from events to files."""
