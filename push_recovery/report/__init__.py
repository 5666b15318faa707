"""Results as pictures and as an HTML page."""
