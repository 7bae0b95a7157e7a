"""From outside files to staged rows, and the simulator."""
