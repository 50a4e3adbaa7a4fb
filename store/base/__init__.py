"""What every room needs: errors, progress, limits, times, JSON and files."""
