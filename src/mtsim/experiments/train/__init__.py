"""`mtsim train`."""
