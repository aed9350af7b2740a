"""What a Recording means, worked out from the Recording alone."""
