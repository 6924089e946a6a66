"""PageRank, by solving and by walking."""
