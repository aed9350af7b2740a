"""What one tab shows of a folder: the run that it has chosen, and the one that it is compared with."""

from pathlib import Path

from planscope.analysis.jobs.comparison import matched_queries
from planscope.app.actions import ChooseRuns
from planscope.app.entries import SavedRun
from planscope.app.folders import Listing, RunFolder
from planscope.capture.folders import ListedFile
from planscope.recording.runs import Run, run_before
from planscope.render.html.job_view import JobView, RunChoice, ShownRun, job_view
from plantext import printable

_MOST_LISTED = 200


class FolderTab:
    """Until the user chooses, it shows the latest run beside the one before, and so follows new runs."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self._name = folder.path.resolve().name
        self.summary_label = printable(f"{self._name}/ · the whole job")
        """What the page's list calls the summary."""
        self._choice = ChooseRuns()
        self._summary: tuple[Listing, ChooseRuns, str] | None = None

    def choose(self, choice: ChooseRuns) -> None:
        """Turn the summary to other runs."""
        self._choice = choice

    def summary_json(self) -> str:
        """The `JobView`. It is made again only if the folder or the choice has changed."""
        listing = self.folder.listing()
        if self._summary is None or self._summary[:2] != (listing, self._choice):
            self._summary = listing, self._choice, self._view(listing).model_dump_json()
        return self._summary[2]

    def files(self) -> list[Path]:
        """All its recordings, the latest last."""
        return [each.file for run in self.folder.listing().runs for each in run.queries]

    def latest_files(self) -> list[Path]:
        """Those for the page's list. The summary leads to the others."""
        return self.files()[-_MOST_LISTED:]

    def entry_for(self, file: Path) -> SavedRun:
        """Its label has the folder's name, so that no upload can have the same."""
        return SavedRun(printable(f"{self._name}/{file.name}"), path=file)

    def is_running(self, file: Path) -> bool:
        """Whether the file is a draft of a query that is going on."""
        listing = self.folder.listing()
        queries = (each for index in listing.running for each in listing.runs[index].queries)
        return any(each.file == file and each.status == "incomplete" for each in queries)

    def partner_of(self, file: Path) -> Path | None:
        """The same query's recording in the run that the file's own is compared with."""
        listing = self.folder.listing()
        own = next((run for run in listing.runs if any(each.file == file for each in run.queries)), None)
        if own is None:
            return None
        shown, baseline = self._chosen(listing)
        earlier = baseline if own is shown else run_before(listing.runs, own)
        a, b = self.folder.loaded(earlier) if earlier else None, self.folder.loaded(own)
        pairs = (pair for match in matched_queries(a, b) for pair in match.pairs) if a and b else ()
        return next((one.file for one, other in pairs if other.file == file), None)

    def _chosen(self, listing: Listing) -> tuple[Run[ListedFile] | None, Run[ListedFile] | None]:
        runs = dict(enumerate(listing.runs, 1))
        shown = runs.get(self._choice.run or 0) or runs.get(len(runs))
        if shown is None or self._choice.baseline == 0:
            return shown, None
        baseline = runs.get(self._choice.baseline or 0)
        return shown, baseline if baseline and baseline is not shown else run_before(listing.runs, shown)

    def _view(self, listing: Listing) -> JobView:
        choices = [
            RunChoice(
                number=index + 1,
                script=run.job.script if run.job else None,
                started=run.job.started if run.job else None,
                status=run.status,
                is_running=index in listing.running,
            )
            for index, run in enumerate(listing.runs)
        ]

        def with_its_queries(run: Run[ListedFile] | None) -> ShownRun | None:
            queries = self.folder.loaded(run) if run else None
            return ShownRun(choices[listing.runs.index(run)], queries) if run and queries else None

        shown, baseline = map(with_its_queries, self._chosen(listing))
        return job_view(str(self.folder.path), choices, shown, baseline, listing.problems)
