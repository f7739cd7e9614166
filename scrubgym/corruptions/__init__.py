"""The kinds of damage, by family. Each kind is one file in its family's `kinds` folder."""
