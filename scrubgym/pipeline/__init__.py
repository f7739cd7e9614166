"""The work of each asset as plain functions over shards, which need no Dagster to be tested."""
