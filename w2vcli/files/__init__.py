"""Reads bytes and text from files, and writes files safely."""
