"""`mtsim review`: what a strategy's choices cost, over a run or in one game."""
