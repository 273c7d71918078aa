"""What an operator appends about earlier events: corrections, hides, redactions and releases."""
