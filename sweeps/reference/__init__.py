"""The games behind the reports: which are played, and how they are kept."""
