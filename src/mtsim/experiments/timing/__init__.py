"""`mtsim timing`."""
