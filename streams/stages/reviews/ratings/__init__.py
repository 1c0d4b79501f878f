"""A review's rating, and a page's overall one."""
