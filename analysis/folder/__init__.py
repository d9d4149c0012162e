"""The format of a result folder."""
