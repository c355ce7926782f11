"""Statistics of stored runs. Nothing here plays a game or imports the engine."""
