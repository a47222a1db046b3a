"""The agent on a drone: its microphone, its flight controller and its witnesses."""
