"""The workers of a watcher. Each build needs a new one for its steps, and all share one typesetter."""

from optreport.documents.text_jobs import TYPESETTER
from optreport.engine.run.tasks import preload_common_libraries
from optreport.engine.run.worker import STEPS, Worker, Workers


class BuildWorkers(Workers):
    """Closing these ends their jobs, and leaves the typesetter running."""

    def __init__(self, typesetter: Workers) -> None:
        super().__init__()
        self._typesetter = typesetter
        self.has_preloaded = False

    def __getitem__(self, name: str) -> Worker:
        return self._typesetter[name] if name == TYPESETTER else super().__getitem__(name)


class Crew:
    """Keeps the next build's worker ready, so that it imports its libraries while the user is typing."""

    def __init__(self, may_preload: bool) -> None:
        self.typesetter, self.may_preload = Workers(saves_reports=False), may_preload
        self._spare = BuildWorkers(self.typesetter)

    def prepare(self) -> None:
        if self.may_preload and not self._spare.has_preloaded:
            self._spare.has_preloaded = True
            self._spare.start(STEPS, preload_common_libraries)

    def take(self) -> BuildWorkers:
        taken, self._spare = self._spare, BuildWorkers(self.typesetter)
        return taken

    def close(self) -> None:
        self._spare.close()
        self.typesetter.close()
