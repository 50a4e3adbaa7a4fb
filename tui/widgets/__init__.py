"""What every screen is built from: the app's shell, keys, lists, panes, and stored things as text."""
