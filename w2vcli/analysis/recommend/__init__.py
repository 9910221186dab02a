"""Recommends items or links, and scores the recommendations.

The model, each way of counting and their blend are each a `Recommender`, which only scores the
items of a `Catalog`. One `Ranker` turns any scores into answers, and applies every rule about what
may be an answer.
"""
