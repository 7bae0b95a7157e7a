"""How broadly each user listens, and how broad each tag's audience is."""
