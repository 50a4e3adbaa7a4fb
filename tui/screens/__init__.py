"""A module or package for each tab, with the flows that its keys start."""
