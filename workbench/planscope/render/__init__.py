"""A Recording, drawn: for the viewer, as an image and in a terminal."""
