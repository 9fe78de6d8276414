"""The compiled passes over the rows of a history."""
