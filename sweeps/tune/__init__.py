"""Parameter search: space -> proposals -> race -> confirmation. docs/tuning.md gives the method."""
