"""What a crawler tells Prometheus."""

from prometheus_client import Counter, Gauge

QUEUED = Gauge("webgloss_frontier_urls", "URLs that are queued on this crawler's sites.")
RESPONSES = Counter("webgloss_http_responses", "Answers to the crawler, also for robots.txt.", ["status"])
FAILURES = Counter("webgloss_http_failures", "Requests that got no answer.", ["reason"])
