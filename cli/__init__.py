"""The `umore` command: thin commands over the other packages."""
