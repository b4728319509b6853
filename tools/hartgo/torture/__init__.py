"""`make torture`: boots tests/torture again and again. See docs/guarantees.md."""
