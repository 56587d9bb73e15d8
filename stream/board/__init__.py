"""What the live page remembers: counts over time, and the posts behind them."""
