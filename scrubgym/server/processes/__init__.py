"""Serving one port from several processes.

A supervisor accepts each connection and hands it to one of them. A session stays in the process
that opened it, and a request that arrives at another is relayed there.
"""
