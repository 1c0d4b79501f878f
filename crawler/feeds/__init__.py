"""Feeds, sitemaps, and the subscriptions that a feed reader exports."""
