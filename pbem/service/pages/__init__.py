"""What the web page shows and does. It knows nothing of HTTP."""
