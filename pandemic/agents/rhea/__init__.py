"""The agents of Sfikas and Liapis: two scripted policies over macro-actions, and evolution on top of them."""
