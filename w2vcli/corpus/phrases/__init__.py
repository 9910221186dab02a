"""Finds pairs of words that form phrases, such as "new york", and joins them into one token."""
