"""What the crawler knows of URLs and sites, and what it will visit when."""
