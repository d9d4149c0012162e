"""From files and `key=value` words to checked cells."""
