"""Posts, where they come from, and the stages and transports that they pass through."""
