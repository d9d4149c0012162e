"""Games between separate programs: the table server and its client. docs/protocol.md describes the wire."""
