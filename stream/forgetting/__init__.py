"""Withdrawing posts that their authors have deleted."""
