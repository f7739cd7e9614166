"""The types that every family shares: bundles, ledgers, results, environments and agents."""
