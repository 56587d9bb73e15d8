"""The X API, through tweepy."""
