"""The audit as text, JSON, Markdown, SARIF, JUnit and GitHub issues."""
