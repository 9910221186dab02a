"""Recommends next items or predicts links in a graph, and evaluates the recommendations.

These terms are used throughout the package:

- A sentence is one user's sequence of events, and each event is one item.
- A history is the input of a recommendation: a user's items so far, or one node of a graph.
- An answer is a recommended item. A right answer is a held-out item, which an evaluation expects to
  find among the recommended items.
- Counting means the baselines that need no training, such as popularity and co-occurrence.
- A blend is a weighted mean of the model's scores and the scores from counting.

The model, each baseline and the blend are each a `Recommender`, which only scores the items of a
`Catalog`. One `Ranker` turns any recommender's scores into answers, and applies every rule about
which items may be recommended.
"""
