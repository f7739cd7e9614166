"""The corruptions, by family. Each kind is one file in its family's `kinds` folder."""
