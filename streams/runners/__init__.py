"""The embedded and the Kafka runner."""
