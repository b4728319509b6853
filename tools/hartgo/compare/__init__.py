"""`make compare`: every policy on the same jobs, as a table and as Gantt charts."""
