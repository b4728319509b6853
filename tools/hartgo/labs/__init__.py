"""The labs: starting one, running its tests, grading, and the hand-out. See docs/teaching.md."""
