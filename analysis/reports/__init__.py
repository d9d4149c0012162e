"""The exhibits of the five reports, regenerated from stored games and judged. See docs/replication.md."""
