"""How solutions debates are shown and totalled."""
