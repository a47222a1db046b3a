"""The agent for a dock: it serves Home Assistant, or verifies drones by itself."""
