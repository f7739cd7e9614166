"""JSON documents, their schemas, and the tasks made of them."""
