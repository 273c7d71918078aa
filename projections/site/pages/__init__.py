"""The pages and files that every site has, one module for each kind."""
