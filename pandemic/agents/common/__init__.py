"""The random agent, and the parts that the agents of several reports share."""
