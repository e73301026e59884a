"""The client for `poly run`. Its public names are those of `poly`."""
