"""Records the calls of changed functions, and makes them again on either side of a change."""
