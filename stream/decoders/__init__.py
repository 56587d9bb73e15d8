"""The shapes that services give to posts, shared by live sources and files."""
