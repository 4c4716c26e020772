"""All that knows Prometheus."""
