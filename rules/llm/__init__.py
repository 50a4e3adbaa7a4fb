"""Asking a language model on an OpenAI-compatible server. Nothing here runs without --llm."""
