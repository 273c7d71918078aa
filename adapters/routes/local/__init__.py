"""Models run in this process by llama.cpp."""
