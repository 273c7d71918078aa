"""The outside world: model routes, the web and the files that users write."""
