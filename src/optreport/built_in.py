"""Internal: the documents whose steps come with optreport, which are the course report and studies."""

from pathlib import Path

from optreport.config import convert, merged, read_yaml
from optreport.documents.document import Document
from optreport.engine.project import Request
from optreport.errors import InputError
from optreport.paths import CONFIG


def load_built_in(request: Request) -> list[Document]:
    def find(file: str, key: str) -> Path:
        """A user's file is relative to the build's folder, or else to where the command was typed."""
        for folder in (Path.cwd(), request.typed_in):
            if (path := folder / Path(file).expanduser()).is_file():
                return path.resolve()
        raise InputError(f"{key}: there is no file {file}")

    settings = merged(read_yaml("config.yaml"), request.config)
    studies, models = convert(settings.pop("studies"), dict, "studies"), settings.pop("models")
    documents = []
    if convert(settings.pop("build_report"), bool, "build_report"):
        from optreport.course.project import project

        documents.append(project(settings, find))
    if studies:
        from optreport.study.project import projects

        documents += projects(studies, models, find)
    for document in documents:
        document.watched += sorted(CONFIG.glob("*.*"))
    return documents
