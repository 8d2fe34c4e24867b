"""The app's look, and the widgets that every screen is built from."""
