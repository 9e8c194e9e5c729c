"""What stands on the finished ground or spans it: buildings, bridges, obstacles and lamps."""
