"""Killing, starving and crowding runs, to show what a project survives."""
