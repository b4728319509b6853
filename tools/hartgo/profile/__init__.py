"""`make profile`: exact counts of the instructions that a program executes."""
