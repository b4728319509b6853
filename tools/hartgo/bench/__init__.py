"""`make bench`, `make figures` and `make check-figures`. docs/performance.md has the method."""
