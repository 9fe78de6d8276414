"""The compiled loops behind the measures and the invariants."""
