"""Text analysis shared by training and serving: tokens, language, tags and lemmas."""
