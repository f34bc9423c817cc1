"""What is particular to pytest."""
