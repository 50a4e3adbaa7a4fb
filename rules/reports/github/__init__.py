"""One GitHub issue per violated rule."""
