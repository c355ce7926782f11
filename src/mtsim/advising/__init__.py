"""What `mtsim advise` does with a position: read it, set it up, and rank its moves."""
