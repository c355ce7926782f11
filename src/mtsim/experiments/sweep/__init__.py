"""`mtsim sweep`."""
