"""Models run on this machine by llama.cpp."""
