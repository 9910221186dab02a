"""Plans and applies updates, merges rows, and sums them."""
