"""What training makes: a vocabulary, its vectors, and the rows of any subwords."""
