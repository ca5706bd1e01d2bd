"""Power traces: probes and scopes, campaigns, their store, statistics and export."""
