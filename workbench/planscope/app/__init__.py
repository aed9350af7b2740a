"""The page: a Streamlit app around the viewer, and the server that guards it."""
