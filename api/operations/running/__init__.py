"""Starting debates, pricing them first, and continuing them."""
