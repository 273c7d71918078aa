"""What pages are written with: templates, prose, paging and filters."""
