"""Tasks for other people's trainers. The modules `trl` and `inspect_ai` are public."""
