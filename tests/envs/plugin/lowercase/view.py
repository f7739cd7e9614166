"""What the page and the report show. `FamilyView()` alone would do."""

from scrubgym.plugins import FamilyView, TableView


class WordsView(FamilyView):
    def tables(self, task, output):
        rows = list(enumerate(output.decode().split("\n")))
        return [TableView("words", ["line", "word"], rows, total=len(rows))]

    def report_files(self, task, private, output, *, aligned):
        return {"Words given": task.files["input.txt"], "Words handed in": output}


VIEW = WordsView()
