"""`python3 -m poly contract`: reads and runs the scenarios of docs/wave.md, word for word as `poly contract` does."""
