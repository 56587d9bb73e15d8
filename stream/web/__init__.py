"""The live page, the evaluation report and the HTTP endpoints."""
