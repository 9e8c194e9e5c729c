"""Other scenery that ours is laid over, into the store: its edge along our rim, and what our tiles would hide."""
