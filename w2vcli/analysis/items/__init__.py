"""What comes next: by the model, by counting, and which of them is right more often."""
