"""The folders that mtsim writes. No other package knows their layout."""
