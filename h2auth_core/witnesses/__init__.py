"""Second witnesses. Each can warn or refuse, none can open the box, and each is imported on use."""
