"""Where pages come from: the crawler, WARC files and folders."""
