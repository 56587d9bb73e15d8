"""The whole pipeline under one command, with or without a broker."""
