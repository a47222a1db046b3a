"""Finds a drone in a picture: windows that stand out, their learned features, and an SVM."""
