"""The agents. `catalogue` lists them, and `agent` says what one must provide."""
