"""What people read: findings drawn from the published tables."""
