"""The agent on a drone: its microphone, its calibration and its flight controller."""
