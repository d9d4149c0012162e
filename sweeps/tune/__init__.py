"""Parameter search: space -> proposals -> race -> confirmation -> ablation. See docs/tuning.md."""
