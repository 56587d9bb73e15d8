"""Live sources of posts."""
