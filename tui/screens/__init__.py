"""The screens behind the tabs, a file each."""
