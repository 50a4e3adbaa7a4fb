"""Recall checks on a store, and evaluation cases on scratch stores."""
