"""`mtsim check`."""
