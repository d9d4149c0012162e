"""A module for each command. Those with more to them are packages beside this one, as `tune` is."""
