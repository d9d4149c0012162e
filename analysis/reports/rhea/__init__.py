"""The two papers of Sfikas and Liapis on rolling-horizon evolution."""
